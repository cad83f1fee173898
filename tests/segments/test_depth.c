/* From files to measurements: pileups, bins, segments and GC content. */
#include "base/rng.h"
#include "base/text.h"
#include "io/span.h"
#include "segments/measured.h"
#include "support/support.h"

#include <string.h>

enum { CONTIGS = 8, POSITIONS = 1500, SPACING = 50000, MIDDLE = POSITIONS * SPACING / 2 };
static const double PURITY = 0.8;

/* The tumour lost a copy of contigs 1 and 2, and gained 18 over 300 kb of contig 3. The last contig
 * is X. */
struct patient {
    bool male, inbred, other_normal;
    double tumour_in_normal; /* The share of the normal's cells. */
    double gc_slope;
};

static double gc_at(int contig, int position)
{
    return 0.45 + 0.1 * sin(position / 9.0) + 0.02 * (contig - 4);
}

static void put_reads(struct buffer *text, struct rng *rng, double a, double b, int genotype)
{
    const int64_t depth = rng_poisson(rng, 30 * (a + b));
    const double alt_share = ((genotype & 1) * a + (genotype >> 1) * b) / (a + b);
    const int64_t alt = rng_binomial(rng, depth, clamp(alt_share, 0.001, 0.999));
    buffer_printf(text, ",%lld,%lld", (long long)(depth - alt), (long long)alt);
}

static void put_position(struct buffer *text, struct rng *rng, struct patient patient, int contig,
                         int position)
{
    const bool one_x = patient.male && contig == CONTIGS;
    const int genotype = (int)rng_below(rng, 4) * !patient.inbred;
    const double a = contig == 3 && position >= 100 && position < 106 ? 19 : 1, b = contig > 2;
    const double gc = exp2(patient.gc_slope * (gc_at(contig, position) - 0.45));
    const double share = patient.tumour_in_normal;
    if (contig == CONTIGS)
        buffer_printf(text, "X,%d", position * SPACING);
    else
        buffer_printf(text, "%d,%d", contig, position * SPACING);
    put_reads(text, rng, 1 + share * (a - 1), one_x ? 0 : 1 + share * (b - 1),
              patient.other_normal ? (int)rng_below(rng, 4) : genotype);
    put_reads(text, rng, gc * (1 + PURITY * (a - 1)), one_x ? 0 : gc * (1 + PURITY * (b - 1)),
              genotype);
    buffer_add_text(text, "\n");
}

static const char *keep(const char *name, struct buffer *text)
{
    const char *path = scratch_file(name, text->bytes);
    buffer_release(text);
    return path;
}

static const char *pileup_of(struct patient patient)
{
    struct buffer text = {0};
    struct rng rng = rng_seeded(1, 0);
    buffer_add_text(&text, "Chromosome,Position,File1R,File1A,File2R,File2A\n");
    for (int contig = 1; contig <= CONTIGS; contig++)
        for (int position = 1; position <= POSITIONS; position++)
            put_position(&text, &rng, patient, contig, position);
    return keep("pileup.csv", &text);
}

struct run {
    clonal_model *model;
    struct study study;
    struct problem problem;
    struct segments segments;
};

static clonal_status run_on(struct run *run, clonal_model *model, const char *path,
                            const char *also)
{
    clonal_dataset *dataset;
    *run = (struct run){.model = model ? model : model_with("")};
    ASSERT_OK(clonal_dataset_init(&dataset, run->model));
    ASSERT_OK(clonal_dataset_read(dataset, path));
    if (also)
        ASSERT_OK(clonal_dataset_read(dataset, also));
    ASSERT_OK(study_build(&run->study, dataset, STUDY_ONE_TUMOUR));
    clonal_dataset_finalize(dataset);
    run->problem = (struct problem){
        .settings = model_settings(run->model), .study = &run->study, .tumour = run->study.tumours};
    ck_assert(segments_apply(run->problem.tumour));
    return measure_all(&run->segments, &run->problem);
}

static void release(struct run *run)
{
    segments_release(&run->segments);
    study_release(&run->study);
    clonal_model_finalize(run->model);
}

/* Against the middle of contig 4. */
static double ratio_at(const struct run *run, int contig, int64_t pos)
{
    return measured_at(&run->segments, contig - 1, pos, 0)->log_ratio -
           measured_at(&run->segments, 3, MIDDLE, 0)->log_ratio;
}

static size_t count_warnings(const struct run *run, const char *key)
{
    size_t count = 0;
    for (size_t i = 0; i < run->study.note_count; i++)
        count += strncmp(run->study.notes[i].key, key, strlen(key)) == 0;
    return count;
}

START_TEST(every_position_of_a_pileup_measures_depth_and_shows_the_sex)
{
    for (int kind = 0; kind < 4; kind++) {
        const struct patient patient = {.male = kind & 1, .inbred = kind & 2};
        struct run run;
        ASSERT_OK(run_on(&run, NULL, pileup_of(patient), NULL));
        ck_assert(run.problem.tumour->male == patient.male);
        ck_assert_double_eq_tol(ratio_at(&run, 1, MIDDLE), log2(0.6), 0.04);
        ck_assert_double_eq_tol(ratio_at(&run, 3, 103 * SPACING), log2(8.2), 0.3);
        ck_assert_double_eq_tol(ratio_at(&run, CONTIGS, MIDDLE), 0, 0.04);
        ck_assert_int_eq(run.segments.unit[run.segments.unit_count - 1].normal_copies,
                         2 - patient.male);
        ck_assert_uint_eq(count_warnings(&run, "warning"), 0);
        release(&run);
    }
}
END_TEST

START_TEST(a_faulty_normal_is_named_and_allowed_for)
{
    const struct patient patients[] = {{.other_normal = true}, {.tumour_in_normal = 0.3}};
    const char *const keys[] = {"warning:unmatched_normal", "warning:tumour_in_normal"};
    for (size_t i = 0; i < COUNT_OF(patients); i++) {
        struct run run;
        ASSERT_OK(run_on(&run, NULL, pileup_of(patients[i]), NULL));
        ck_assert_uint_eq(count_warnings(&run, keys[i]), 1);
        ck_assert_uint_eq(count_warnings(&run, "warning"), 1);
        ck_assert_double_eq_tol(ratio_at(&run, 1, MIDDLE), log2(0.6), 0.07);
        ck_assert_double_eq_tol(imbalance_at(&run.segments, 0, MIDDLE), 1.0 / 3, 0.02);
        ck_assert_double_lt(imbalance_at(&run.segments, 3, MIDDLE), 0.03);
        release(&run);
    }
}
END_TEST

/* One sample of a pileup, as GATK's CollectAllelicCounts writes it. */
static const char *counts_of(const char *name, const char *pileup, int file)
{
    struct buffer text = {0};
    buffer_add_text(&text, "CONTIG,POSITION,REF_COUNT,ALT_COUNT,REF_NUCLEOTIDE\n");
    struct span lines = span_of(file_contents(pileup));
    span_cut(&lines, '\n');
    while (lines.length > 0) {
        struct span line = span_cut(&lines, '\n');
        for (int cell = 0; cell < 6; cell++) {
            const struct span value = span_cut(&line, ',');
            if (cell < 2 || cell / 2 == file)
                buffer_printf(&text, "%.*s,", (int)value.length, value.text);
        }
        buffer_add_text(&text, "A\n");
    }
    return keep(name, &text);
}

START_TEST(counts_in_a_tumour_and_a_normal_measure_depth_as_a_pileup_does)
{
    for (int other = 0; other < 2; other++) {
        const char *pileup = pileup_of((struct patient){.male = !other, .other_normal = other});
        struct run run;
        ASSERT_OK(run_on(&run, NULL, counts_of("normal.csv", pileup, 1),
                         counts_of("tumour.csv", pileup, 2)));
        ck_assert(run.problem.tumour->male == !other);
        ck_assert_uint_eq(run.problem.tumour->depth.count, (size_t)CONTIGS * POSITIONS);
        ck_assert_double_eq_tol(ratio_at(&run, 3, 103 * SPACING), log2(8.2), 0.3);
        ck_assert_double_lt(imbalance_at(&run.segments, 3, MIDDLE), 0.03);
        ck_assert_uint_eq(count_warnings(&run, "warning:unmatched_normal"), other);
        release(&run);
    }
}
END_TEST

START_TEST(a_wig_file_takes_out_the_trend_of_gc_content)
{
    struct buffer text = {0};
    for (int contig = 1; contig < CONTIGS; contig++) {
        buffer_printf(&text, "fixedStep chrom=chr%d start=1 step=%d\n", contig, SPACING);
        for (int position = 1; position <= POSITIONS; position++)
            buffer_printf(&text, "%.4f\n", gc_at(contig, position));
    }
    const char *wig = keep("gc.wig", &text), *pileup = pileup_of((struct patient){.gc_slope = 2});
    for (int corrected = 0; corrected < 2; corrected++) {
        struct run run;
        ASSERT_OK(run_on(&run, NULL, pileup, corrected ? wig : NULL));
        ck_assert_double_eq_tol(ratio_at(&run, 7, MIDDLE), corrected ? 0 : 0.12, 0.04);
        release(&run);
    }
}
END_TEST

enum { BIN = 1000, BINS = 300 };

/* Bins of 4 contigs whose log ratios are twice their GC content, and for that a column or not. */
static const char *bins_of(bool with_column)
{
    struct buffer text = {0};
    struct rng rng = rng_seeded(1, 0);
    buffer_printf(&text, "chrom\tstart\tend\tlog_ratio\t%s\n", with_column ? "gc" : "other");
    for (int i = 0; i < 4 * BINS; i++) {
        const double gc = gc_at(1 + i / BINS, i % BINS);
        buffer_printf(&text, "%d\t%d\t%d\t%.3f\t%.3f\n", 1 + i / BINS, i % BINS * BIN + 1,
                      (i % BINS + 1) * BIN, 2 * gc + 0.03 * rng_normal(&rng), gc);
    }
    return keep("bins.tsv", &text);
}

static clonal_model *model_with_reference(int bins)
{
    struct buffer text = {0}, index = {0};
    for (int contig = 1; contig <= 4; contig++) {
        const char *name = (const char *[]){"chr1", "2", "NC_000003.12", "CM000666.2"}[contig - 1];
        buffer_printf(&text, ">%s\n", name);
        buffer_printf(&index, "%s\t%d\t%zu\t%d\t%d\n", name, bins * BIN, text.size, BIN, BIN + 1);
        for (int bin = 0; bin < bins; bin++) {
            for (int base = 0; base < BIN; base++)
                buffer_add(&text, base < BIN * gc_at(contig, bin) ? "g" : "A", 1);
            buffer_add_text(&text, "\n");
        }
    }
    keep("genome.fa.fai", &index);
    clonal_model *model = model_with("");
    ASSERT_OK(clonal_model_set(model, "reference", keep("genome.fa", &text)));
    return model;
}

START_TEST(bins_alone_are_measured_and_corrected_by_a_column_or_the_reference)
{
    for (int source = 0; source < 3; source++) {
        struct run run;
        ASSERT_OK(run_on(&run, source == 2 ? model_with_reference(BINS) : NULL,
                         bins_of(source == 1), NULL));
        if (source == 0)
            ck_assert_double_gt(run.segments.noise[0].wave, 0.05);
        else
            ck_assert_double_lt(run.segments.noise[0].wave, 0.01);
        ck_assert(isinf(measured_at(&run.segments, 0, 1, 0)->imbalance_variance));
        release(&run);
    }
}
END_TEST

START_TEST(a_reference_that_is_missing_or_of_another_build_is_refused)
{
    struct run run;
    ASSERT_FAILS(run_on(&run, model_with_reference(BINS / 2), bins_of(false), NULL),
                 CLONAL_ERROR_INPUT, "another build");
    release(&run);
    ASSERT_FAILS(run_on(&run, model_with("reference=absent.fa"), bins_of(false), NULL),
                 CLONAL_ERROR_FILE, "samtools faidx");
    release(&run);
}
END_TEST

START_TEST(a_callers_segments_keep_their_extents_and_values)
{
    struct run run;
    ASSERT_OK(
        run_on(&run, NULL,
               scratch_file("a.seg", "chrom\tstart\tend\tseg.mean\n1\t1\t90000000\t0.02\n"
                                     "1\t90000001\t90400000\t2.5\n1\t90400001\t200000000\t-0.4\n"
                                     "2\t1\t100000000\t0.3\n"),
               NULL));
    ck_assert_uint_eq(run.segments.count, 4);
    ck_assert_int_eq(run.segments.span[1].start, 90000001);
    ck_assert_int_eq(run.segments.span[1].end, 90400000);
    ck_assert_double_eq_tol(measured_at(&run.segments, 0, 90200000, 0)->log_ratio, 2.5, 1e-6);
    release(&run);
}
END_TEST

SUITE("depth", every_position_of_a_pileup_measures_depth_and_shows_the_sex,
      a_faulty_normal_is_named_and_allowed_for,
      counts_in_a_tumour_and_a_normal_measure_depth_as_a_pileup_does,
      a_wig_file_takes_out_the_trend_of_gc_content,
      bins_alone_are_measured_and_corrected_by_a_column_or_the_reference,
      a_reference_that_is_missing_or_of_another_build_is_refused,
      a_callers_segments_keep_their_extents_and_values)
