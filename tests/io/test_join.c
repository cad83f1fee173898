/* Several rows and files become the sites of one tumour. */
#include "base/rng.h"
#include "base/text.h"
#include "io/inputs.h"

#define NAMED "mutation_id sample_id ref_counts alt_counts\n"
#define PLACED "chrom pos ref_counts alt_counts\n"
#define KINDS "kind chrom pos ref_counts alt_counts\n"
#define SEGMENTS "chrom start end major_cn minor_cn total_cn\n"

START_TEST(nothing_is_dropped_for_lack_of_reads)
{
    const char *path = tabbed_file("a", NAMED "m10 B 5 0\nm2 A 0 0\nm1 A 50000 3\nm1 B NA NA\n");
    ASSERT_SITES("", PATHS(path), "mutation_id sample_id ref_counts alt_counts",
                 "m1 A 50000 3; m1 B 0 0; m2 A 0 0; m2 B 0 0; m10 A 0 0; m10 B 5 0");
    ASSERT_ROWS("", PATHS(path), "read 4; used 3; no_read_counts 1");
}
END_TEST

START_TEST(repeats_count_once_or_are_refused)
{
    ASSERT_ROWS("", PATHS(tabbed_file("a", NAMED "m A 5 1\nn A 5 1\nm A 5 1\n")),
                "read 3; used 2; repeated 1");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", NAMED "m A 5 1\nn A 5 1\nm A 5 2\n")),
                   "a, line 4: 'm' is repeated in sample A with different counts");
    const char *snps = tabbed_file("b", KINDS "germline 1 7 5 5\ngermline 1 7 9 9\n");
    ASSERT_SITES("", PATHS(snps), "ref_counts", "5");
    ASSERT_REFUSED("", PATHS(snps, tabbed_file("c", KINDS "germline 1 7 6 5\n")), "sample sheet");
    ASSERT_SITES("", PATHS(FIXTURE("titan.tsv"), FIXTURE("varscan.vcf")), "pos ref_counts",
                 "100 60; 100 30; 900 4");
    ASSERT_REFUSED("", PATHS(tabbed_file("d", "mutation_id " PLACED "m 1 5 1 1\nm 1 6 1 1\n")),
                   "'m' is at 1:6 here");
}
END_TEST

START_TEST(counts_alone_are_a_table)
{
    ASSERT_SITES("", PATHS(tabbed_file("a", "ref_counts alt_counts\n9 1\n5 5\n5 5\n")),
                 "mutation_id alt_counts", "m1 5; m2 5; m3 1");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", "sample_id ref_counts alt_counts\nA 9 1\nB 5 5\n")),
                   "needs a mutation_id");
}
END_TEST

START_TEST(contigs_join_whatever_their_spelling)
{
    const char *sites = tabbed_file(
        "a", PLACED "chrM 5 1 1\nchrUn_gl000220 5 1 1\nchrX 5 1 1\nchr10 5 1 1\nchr2 5 1 1\n");
    const char *segments = tabbed_file(
        "b",
        SEGMENTS "23 1 9 2 0 2\nMT 1 9 3 0 3\n2 1 9 4 0 4\nUn_gl000220 1 9 5 0 5\n7 1 9 6 0 6\n");
    ASSERT_SITES("", PATHS(segments, sites), "chrom total_cn",
                 "chr2 4; chr10 -; chrM 3; chrUn_gl000220 5; chrX 2");
    const char *cattle = tabbed_file("c", SEGMENTS "23 1 9 2 0 2\n25 1 9 3 0 3\n2 1 9 4 0 4\n");
    ASSERT_SITES("", PATHS(cattle, sites), "total_cn", "4; -; -; -; -");
    ASSERT_REFUSED("", PATHS(sites, tabbed_file("d", SEGMENTS "scaffold_2 1 9 1 1 2\n")),
                   "d shares no contig");
    ASSERT_REFUSED("", PATHS(sites, FIXTURE("titan.tsv")), "titan.tsv shares no contig");
    ASSERT_REFUSED("", PATHS(FIXTURE("pyclone.tsv"), segments), "no chrom and pos");
}
END_TEST

START_TEST(what_segments_do_not_say_stays_unknown)
{
    const char *sites =
        tabbed_file("a", PLACED "1 10 1 1\n1 20 1 1\n1 30 1 1\n1 40 1 1\n1 41 1 1\n1 50 1 1\n");
    const char *segments = tabbed_file(
        "b", SEGMENTS "1 40 40 0 0 NA\n1 35 60 1 2 NA\n1 1 10 NA NA 3\n1 11 20 2 NA NA\n");
    ASSERT_SITES("", PATHS(sites, segments), "major_cn minor_cn total_cn",
                 "- - 3; 2 - -; - - -; 0 0 0; 2 1 3; 2 1 3");
}
END_TEST

START_TEST(snps_take_bins_and_mutations_take_segments)
{
    const char *sites = tabbed_file(
        "a",
        KINDS "somatic 1 150 1 1\ngermline 1 150 1 1\ngermline 1 420 1 1\ngermline 1 900 1 1\n");
    const char *bins =
        tabbed_file("b", "chromosome start end log2\n1 0 100 0.1\n1 100 200 0.2\n1 200 400 0.3\n");
    ASSERT_SITES("", PATHS(sites, bins, FIXTURE("cnvkit.cns")), "kind log_ratio",
                 "somatic -0.5; germline 0.2; germline 0.3; germline -");
    const char *own = tabbed_file("c", "log_ratio " KINDS "0.7 germline 1 150 1 1\n");
    ASSERT_SITES("", PATHS(own, bins), "log_ratio", "0.7");
}
END_TEST

START_TEST(segments_find_their_sample)
{
    const char *sites = tabbed_file("a", "sample_id " PLACED "R1 1 5 1 1\nR10 1 5 1 1\n");
    const char *first = tabbed_file("P.R1.cn", SEGMENTS "1 1 9 1 0 1\n"),
               *tenth = tabbed_file("P.R10.cn", SEGMENTS "1 1 9 2 2 4\n");
    ASSERT_SITES("", PATHS(tenth, sites, first), "sample_id total_cn", "R1 1; R10 4");
    ASSERT_SITES("", PATHS(sites, tenth), "sample_id total_cn", "R1 -; R10 4");
    const char *all = tabbed_file("b", "sample " SEGMENTS "R2 1 1 9 1 0 1\nR1 1 1 9 3 0 3\n");
    ASSERT_SITES("", PATHS(sites, all), "total_cn", "3; -");
    ASSERT_ROWS("", PATHS(all, sites), "read 2; used 1; other_sample 1; read 2; used 2");
    ASSERT_REFUSED("", PATHS(sites, FIXTURE("cnvkit.cns")), "does not say which sample");
    ASSERT_REFUSED("", PATHS(sites, FIXTURE("ascat.tsv")), "matches no sample: it has 'P1'");
}
END_TEST

START_TEST(a_man_has_one_x_and_one_y)
{
    const char *with_y = tabbed_file("a", PLACED "1 5 1 1\nX 5 1 1\nY 5 1 1\n");
    const char *without = tabbed_file("b", PLACED "1 5 1 1\nchrX 5 1 1\n");
    ASSERT_SITES("", PATHS(with_y), "normal_cn", "2; 1; 1");
    ASSERT_SITES("sex=female", PATHS(with_y), "normal_cn", "2; 2; 1");
    ASSERT_SITES("", PATHS(without), "normal_cn", "2; 2");
    ASSERT_SITES("sex=male", PATHS(without), "normal_cn", "2; 1");
    ASSERT_SITES("", PATHS(without, tabbed_file("c", "sample_id sex\nS1 M\n")), "normal_cn",
                 "2; 1");
    ASSERT_SITES("", PATHS(without, tabbed_file("d", SEGMENTS "1 1 9 1 1 2\nY 1 9 1 0 1\n")),
                 "normal_cn", "2; 1");
}
END_TEST

static bool is_male(const char *header, const char *autosomal, const char *on_x, int x_count)
{
    struct buffer text = {0};
    buffer_add_text(&text, header);
    for (int i = 1; i <= 1000 + x_count; i++)
        buffer_printf(&text, "%s %d %s\n", i > 1000 ? "X" : "1", i, i > 1000 ? on_x : autosomal);
    struct study study;
    ASSERT_OK(study_of(&study, STUDY_ONE_TUMOUR, "", PATHS(tabbed_file("a", text.bytes))));
    const bool male = study.tumours->male;
    study_release(&study);
    buffer_release(&text);
    return male;
}

START_TEST(sex_shows_in_the_snps_and_the_normals_depth)
{
    const char *snps = "chrom pos kind ref_counts alt_counts\n";
    ck_assert(is_male(snps, "germline 9 9", "germline 9 9", 3));
    ck_assert(!is_male(snps, "germline 9 9", "germline 9 9", 25));
    const char *maf =
        "Chromosome Start_Position Hugo_Symbol Tumor_Sample_Barcode t_depth t_alt_count n_depth\n";
    ck_assert(is_male(maf, "G S 9 3 60", "G S 9 3 31", 5));
    ck_assert(!is_male(maf, "G S 9 3 60", "G S 9 3 55", 5));
}
END_TEST

enum { SITE_COUNT = 60, SAMPLE_COUNT = 3, FILE_COUNT = 3 };

/* Writes one set of rows, of every kind of identity, in a seeded order across several files. */
static uint64_t fingerprint_of_shuffle(uint64_t seed)
{
    struct rng rng = rng_seeded(seed, 0);
    int order[SITE_COUNT * SAMPLE_COUNT] = {0};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const size_t j = rng_below(&rng, i + 1);
        order[i] = order[j];
        order[j] = (int)i;
    }
    const char *paths[FILE_COUNT + 1] = {NULL};
    for (size_t file = 0; file < FILE_COUNT; file++) {
        struct buffer text = {0};
        buffer_add_text(&text, "sample_id ref_counts alt_counts kind mutation_id gene chrom pos\n");
        for (size_t i = file; i < COUNT_OF(order); i += FILE_COUNT) {
            const int site = order[i] / SAMPLE_COUNT;
            buffer_printf(&text, "S%d %d %d %s ", order[i] % SAMPLE_COUNT, order[i], site,
                          site % 5 ? "somatic" : "germline");
            buffer_printf(&text, site % 5 == 1 || site % 5 == 2 ? "m%d " : "NA ", site);
            buffer_printf(&text, site % 5 == 1 || site % 5 == 3 ? "G%d NA NA\n" : "G%d %d %d\n",
                          site % 4, site % 12 + 1, site);
        }
        paths[file] = tabbed_file((char[]){(char)('a' + file), '\0'}, text.bytes);
        buffer_release(&text);
    }
    struct study study;
    ASSERT_OK(study_of(&study, STUDY_ONE_TUMOUR, "", paths));
    ck_assert_uint_eq(study.tumours->somatic.count + study.tumours->germline.count, SITE_COUNT);
    const uint64_t fingerprint = study_fingerprint(&study);
    study.tumours->somatic.reading[7].alt++;
    ck_assert_uint_ne(study_fingerprint(&study), fingerprint);
    study_release(&study);
    return fingerprint;
}

START_TEST(the_order_of_rows_and_files_changes_nothing)
{
    const uint64_t first = fingerprint_of_shuffle(0);
    for (uint64_t seed = 1; seed < 20; seed++)
        ck_assert_uint_eq(fingerprint_of_shuffle(seed), first);
}
END_TEST

SUITE("join", nothing_is_dropped_for_lack_of_reads, repeats_count_once_or_are_refused,
      counts_alone_are_a_table, contigs_join_whatever_their_spelling,
      what_segments_do_not_say_stays_unknown, snps_take_bins_and_mutations_take_segments,
      segments_find_their_sample, a_man_has_one_x_and_one_y,
      sex_shows_in_the_snps_and_the_normals_depth, the_order_of_rows_and_files_changes_nothing)
