/* Tables as people save them, and files that must be refused. */
#include "base/file.h"
#include "base/rng.h"
#include "base/text.h"
#include "io/digits.h"
#include "io/inputs.h"

#include <fcntl.h>
#include <htslib/bgzf.h>
#include <unistd.h>

#define COLUMNS "mutation_id chrom pos ref_counts alt_counts log_ratio"
#define HEADER "mutation_id\tchrom\tpos\tref_counts\talt_counts\tlog_ratio"
#define ROWS "m1\t1\t69424\t60\t40\t-0.25\nm2\t2\t100000\t7\t0\tNA\n"
#define CLEAN "m1 1 69424 60 40 -0.25; m2 2 100000 7 0 -"

START_TEST(each_way_of_saving_gives_the_clean_result)
{
    static const char *const files[] = {
        HEADER "\n" ROWS,
        "mutation_id,chrom,pos,ref_counts,alt_counts,log_ratio\nm1,1,69424,60,40,-0.25\n"
        "m2,2,100000,7,0,",
        "mutation_id;chrom;pos;ref_counts;alt_counts;log_ratio\nm1;1;69424,0;60;40;-0,25\n"
        "m2;2;100000;7;0;.\n",
        "\"\",\"Mutation ID\", \"CHROM\",\" Pos \",\"Ref.Counts\",\"altCounts\",\"log-ratio\"\n"
        "\"1\",\"m1\",\"1\",69424,\"60\",40,-2.5e-1\n\"2\",\"m2\",\"2\",1e+05,7,0,NaN\n",
        "\xEF\xBB\xBF" HEADER "\r\nm1\t1\t69424\t60\t40\t-0.25\r\nm2\t2\t100000\t7\t0\t-Inf\r\n",
        HEADER "\rm1\t1\t69424\t60\t40\t-0.25\rm2\t2\t100000\t7\t0\tn/a\r",
        "Patient\tP1\n\n# ref_counts, alt_counts\n" HEADER "\n\n# a remark\n" ROWS "\t\t\t\t\t\n",
        "#" HEADER "\n" ROWS "#" HEADER "\n",
        HEADER "\n1\tm1\t1\t69424\t60\t40\t-0.25\n2\tm2\t2\t100000\t7\t0\tNA\n",
        HEADER "\t\n m1 \t1.0\t69424.0\t 60\t40.0 \t-0.25\t\nm2\xC2\xA0\t2.0\t1E5\t7\t0\t\t\n",
        HEADER "\tremark\nm1\t1\t69424\t60\t40\t-0.25\t\"two\nlines\"\nm2\t2\t100000\t7\t0\t\n",
        "log_ratio\tdepth\talt_counts\tpos\tchrom\tmutation_id\nNA\t7\t0\t100000\t2\tm2\n"
        "-0.25\t100\t40\t69424\t1\tm1\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        ASSERT_SITES("", PATHS(scratch_file("a", files[i])), COLUMNS, CLEAN);
        ASSERT_SITES("", PATHS(gzipped_file("b", files[i])), COLUMNS, CLEAN);
    }
}
END_TEST

START_TEST(standard_input_is_read_and_left_open)
{
    const int saved = dup(STDIN_FILENO), file = open(gzipped_file("a", HEADER "\n" ROWS), O_RDONLY);
    dup2(file, STDIN_FILENO);
    ASSERT_SITES("", PATHS("-"), COLUMNS, CLEAN);
    ck_assert_int_ge(fcntl(STDIN_FILENO, F_GETFD), 0);
    dup2(saved, STDIN_FILENO);
    close(saved);
    close(file);
}
END_TEST

START_TEST(names_pass_through_unchanged)
{
    const char *path = scratch_file("a", "mutation_id,sample_id,ref_counts,alt_counts\n"
                                         "\"=a,\"\"b\"\"\tc\",007,1,2\n#2 \xC3\xA9,007,3,4\n");
    ASSERT_SITES("", PATHS(path), "mutation_id sample_id", "#2 \xC3\xA9 007; =a,\"b\"\tc 007");
}
END_TEST

START_TEST(a_message_names_file_line_column_and_value)
{
    static const char *const cases[][2] = {
        {HEADER "\n\n" ROWS "m3\t1\t5\t6\tmany\t0\n",
         "a, line 5: column 'alt_counts': 'many' is not"},
        {HEADER "\nm1\t1\t5\t-6\t1\t0\n", "line 2: column 'ref_counts': '-6' is not between 0"},
        {HEADER "\nm1\t1\t5\t6.5\t1\t0\n", "'6.5' is not a whole number"},
        {HEADER "\nm1\t1\t5\t1,000\t1\t0\n",
         "line 2: column 'ref_counts': the last three zeros may be"},
        {"ref_counts;alt_counts\n1.000;5\n", "may be decimals or thousands"},
        {"ref_counts,alt_counts\n9.000,5\n40,5\n", "line 2: column 'ref_counts': the last three"},
        {"ref_counts\talt_counts\tlog_ratio\n9.000\t5\t0,5\n", "may be decimals or thousands"},
        {HEADER "\n" ROWS "m3\tTotal\t5\t6\t1\t0\n", "line 4: 'Total' is no contig"},
        {HEADER "\nm1\t1\t5\t60,20\t1\t0\n", "'60,20' is not a plain number"},
        {HEADER "\nm1\t1\t5\t1.234\t1\t0\n", "'1.234' is not a whole number"},
        {HEADER "\nm1\t1\t5\t6\t1\n" ROWS, "line 2: 5 cells where the header has 6"},
        {HEADER "\n" ROWS "m3\t1\t5\t6\t1\t0\t9\n", "line 4: 7 cells where the header has 6"},
        {HEADER "\n" ROWS "m3\t1\t5", "the file is truncated"},
        {HEADER "\n\"m0\t1\t5\t6\t1\t0\n" ROWS, "line 2: a quote is not closed"},
        {HEADER "\nm\xE9\t1\t5\t6\t1\t0\n", "line 2: a name is not UTF-8"},
        {"ref_counts,alt_counts,Alt Counts\n1,2,3\n", "two columns are named 'alt_counts'"},
        {"sample_id,ref_counts,alts\nS,1,2\n", "needs a column 'alt_counts'"},
        {"ref_counts,alt_counts,kind\n1,2,snp\n", "'snp' is not somatic, germline or phased"},
        {"ref_counts,alt_counts,kind\n1,2,germline\n", "a germline site needs a chrom and a pos"},
        {"ref_counts,alt_counts,tumour_content\n1,2,80\n",
         "'80' is not a purity from 0 to 1: divide"},
        {"ref_counts,alt_counts,purity\n1,2,0.8\n1,2,0.5\n",
         "line 3: column 'purity': '0.5' differs"},
        {"depth,alt_counts\n10,12\n", "line 2: column 'alt_counts': '12' variant reads exceed"},
        {"sample_id,ref_counts,alt_counts\nS,1,2\n,3,4\n", "line 3: column 'sample_id'"},
        {"Dear colleague\n", "no header of a known format"},
        {HEADER "\n", "no read counts"},
        {"", "the file is empty"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_REFUSED("", PATHS(scratch_file("a", cases[i][0])), cases[i][1]);
}
END_TEST

START_TEST(thousands_may_be_separated)
{
    static const char *const files[] = {
        "chrom\tpos\tref_counts\talt_counts\n1\t1,234,567\t2,000\t1,001\n1\t2,000,000\t5\t6\n",
        "chrom,pos,ref_counts,alt_counts\n1,\"1,234,567\",\"2,000\",\"1,001\"\n1,2000000,5,6\n",
        "chrom;pos;ref_counts;alt_counts\n1;1.234.567;2.000;1.001\n1;2.000.000;5;6\n",
        "chrom;pos;ref_counts;alt_counts\n1;1 234 567;2'000;1\302\240001\n1;2000000;5,0;6\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        ASSERT_SITES("", PATHS(scratch_file("a", files[i])), "pos ref_counts alt_counts",
                     "1234567 2000 1001; 2000000 5 6");
}
END_TEST

static const char *bgzipped_file(const char *name, const char *contents)
{
    BGZF *file = bgzf_open(scratch_path(name), "w");
    ck_assert_int_eq(bgzf_write(file, contents, strlen(contents)), strlen(contents));
    ck_assert_int_eq(bgzf_close(file), 0);
    return scratch_path(name);
}

/* Reads a small file from a pipe, after these many zeros have been added to it. */
static clonal_status read_piped(const char *path, size_t zeros)
{
    int ends[2];
    struct buffer bytes = {0};
    ASSERT_OK(file_read(path, SIZE_MAX, &bytes));
    for (; zeros > 0; zeros--)
        buffer_add(&bytes, "", 1);
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], bytes.bytes, bytes.size), bytes.size);
    close(ends[1]);
    buffer_release(&bytes);
    char name[TEXT_NUMBER_SIZE];
    text_format(name, sizeof name, "/dev/fd/%d", ends[0]);
    const clonal_status status = try_study(STUDY_ONE_TUMOUR, "", PATHS(name));
    close(ends[0]);
    return status;
}

START_TEST(every_gzip_member_must_be_whole)
{
    enum { LAST_BLOCK_SIZE = 28 };
    ASSERT_REFUSED("", PATHS(FIXTURE("gz_second_member_damaged.vcf.gz")), "is damaged");
    const char *whole = bgzipped_file("whole", HEADER "\n" ROWS);
    ASSERT_OK(read_piped(whole, 0));
    ASSERT_OK(read_piped(whole, 100));
    ASSERT_FAILS(read_piped(truncated_file("cut", whole, LAST_BLOCK_SIZE), 0), CLONAL_ERROR_INPUT,
                 "truncated");
}
END_TEST

START_TEST(files_that_are_not_whole_text_are_refused)
{
    const char *whole = gzipped_file("whole", HEADER "\n" ROWS);
    for (size_t lost = 1; lost < 40; lost++)
        ASSERT_REFUSED("", PATHS(truncated_file("cut", whole, lost)), "truncated");
    const int wide = creat(scratch_path("wide"), S_IRUSR | S_IWUSR);
    ck_assert_int_eq(write(wide, "\xFF\xFEr\0e\0f\0", 8), 8);
    close(wide);
    ASSERT_REFUSED("", PATHS(scratch_path("wide")), "save it as UTF-8");
    ASSERT_FAILS(try_study(STUDY_AS_IS, "", PATHS(scratch_path("absent"))), CLONAL_ERROR_FILE,
                 "absent");
}
END_TEST

static const char *repeated(const char *start, const char *piece, size_t times)
{
    struct buffer text = {0};
    buffer_add_text(&text, start);
    for (size_t i = 0; i < times; i++)
        buffer_printf(&text, "%*s%s", *piece ? 0 : 1 << 20, "", piece);
    const char *path = gzipped_file("large", text.bytes);
    buffer_release(&text);
    return path;
}

START_TEST(input_past_a_limit_is_refused_by_name)
{
    ASSERT_FAILS(try_study(STUDY_AS_IS, "", PATHS(repeated(HEADER "\n", "", 17))),
                 CLONAL_ERROR_LIMIT, "line length passes the limit of 16 MiB");
    char remark[1 << 12] = {[sizeof remark - 2] = '\n'};
    memset(remark, '#', sizeof remark - 2);
    ASSERT_FAILS(try_study(STUDY_AS_IS, "", PATHS(repeated(HEADER "\n", remark, 9000))),
                 CLONAL_ERROR_LIMIT, "unpacked size passes the limit");
    ASSERT_FAILS(try_study(STUDY_AS_IS, "max-rows=5", PATHS(FIXTURE("counts.tsv"))),
                 CLONAL_ERROR_LIMIT, "line 7: the rows pass the limit of 5");
    struct buffer text = {0};
    buffer_add_text(&text, "mutation_id,sample_id,ref_counts,alt_counts\n");
    for (int sample = 0; sample <= 1000; sample++)
        buffer_printf(&text, "m,S%d,1,1\n", sample);
    ASSERT_FAILS(try_study(STUDY_AS_IS, "", PATHS(scratch_file("a", text.bytes))),
                 CLONAL_ERROR_LIMIT, "1001 samples, and the limit is 1000");
    buffer_release(&text);
}
END_TEST

START_TEST(lines_of_any_length_cross_the_ends_of_the_buffer)
{
    enum { COUNT = 3000 };
    struct buffer text = {0};
    buffer_add_text(&text, "remark,ref_counts,mutation_id,alt_counts\n");
    for (int i = 0; i < COUNT; i++)
        buffer_printf(&text, i % 7 ? "%*s,%d,m%d,%d\n" : "\"\n%*s\",%d,m%d,%d\r\n", i % 200, "", i,
                      i, 2 * i);
    struct study study;
    ASSERT_OK(study_of(&study, STUDY_AS_IS, "", PATHS(scratch_file("a", text.bytes))));
    ck_assert_uint_eq(study.tumours->somatic.count, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const struct reading reading = study.tumours->somatic.reading[i];
        ck_assert(reading.ref == i && reading.alt == 2 * i);
    }
    study_release(&study);
    buffer_release(&text);
}
END_TEST

START_TEST(quick_numbers_agree_with_the_general_parser)
{
    struct rng rng = rng_seeded(1, 0);
    size_t decimals = 0, wholes = 0;
    for (int trial = 0; trial < 200000; trial++) {
        static const char bytes[] =
            "01234567890123456789012345678901234567890123456789...--/:e\xB5";
        char text[32];
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = bytes[rng_below(&rng, sizeof bytes - 1)];
        const struct span span = {text, rng_below(&rng, 16)};
        const double decimal = digits_decimal(span);
        const int64_t whole = digits_whole(span);
        double wanted = NAN;
        const bool valid = text_to_real(text, span.length, &wanted);
        if ((!isnan(decimal) && (!valid || decimal != wanted)) ||
            (whole >= 0 && (!valid || (double)whole != wanted)))
            ck_abort_msg("'%.*s' is misread", (int)span.length, text);
        decimals += !isnan(decimal) && decimal != floor(decimal);
        wholes += whole > 100000000;
    }
    ck_assert(decimals > 1000 && wholes > 1000);
}
END_TEST

SUITE("text", each_way_of_saving_gives_the_clean_result, standard_input_is_read_and_left_open,
      names_pass_through_unchanged, a_message_names_file_line_column_and_value,
      thousands_may_be_separated, every_gzip_member_must_be_whole,
      files_that_are_not_whole_text_are_refused, input_past_a_limit_is_refused_by_name,
      lines_of_any_length_cross_the_ends_of_the_buffer, quick_numbers_agree_with_the_general_parser)
