/* Whole fits of drawn genomes, through the public interface. */
#include "base/rng.h"
#include "base/text.h"
#include "segments/karyotyped.h"
#include "support/support.h"

enum { CONTIGS = 22, SITES = 300 };

/* The first contigs have these states, and the rest the last one. */
static size_t fill(struct stretch *all, const struct stretch *given, size_t count)
{
    for (size_t i = 0; i < CONTIGS; i++) {
        all[i] = given[i < count ? i : count - 1];
        all[i].contig = (int32_t)i;
        all[i].sites = SITES;
    }
    return CONTIGS;
}

static const char *table_of(struct sketch sketch)
{
    struct karyotyped tumour;
    struct buffer text = {0};
    karyotyped_init(&tumour, "", sketch);
    const struct sites *sites = &tumour.tumour.germline;
    const size_t samples = tumour.tumour.sample_count;
    buffer_add_text(&text, "chrom\tpos\tsample_id\tkind\tref_counts\talt_counts\tlog_ratio\n");
    for (size_t i = 0; i < sites->count * samples; i++)
        buffer_printf(&text, "%d\t%lld\tS%zu\tgermline\t%d\t%d\t%.3f\n",
                      sites->site[i / samples].contig + 1, (long long)sites->site[i / samples].pos,
                      i % samples + 1, sites->reading[i].ref, sites->reading[i].alt,
                      sites->reading[i].log_ratio);
    const char *path = scratch_file("snps.tsv", text.bytes);
    buffer_release(&text);
    pool_release(&tumour.pool);
    return path;
}

/* `also` is a second file, or NULL. */
static clonal_sampler *fit_files(clonal_model *model, const char *path, const char *also)
{
    clonal_dataset *dataset;
    clonal_sampler *sampler;
    ASSERT_OK(clonal_dataset_init(&dataset, model));
    ASSERT_OK(clonal_dataset_read(dataset, path));
    if (also)
        ASSERT_OK(clonal_dataset_read(dataset, also));
    ASSERT_OK(clonal_sampler_init(&sampler, model, dataset));
    clonal_status status = CLONAL_CONTINUE;
    while (status == CLONAL_CONTINUE)
        status = clonal_sampler_step(sampler);
    ASSERT_OK(status);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
    return sampler;
}

static clonal_sampler *fit_with(clonal_model *model, struct sketch sketch)
{
    return fit_files(model, table_of(sketch), NULL);
}

#define GENOME(all, given)                                                                         \
    .stretches = (all), .stretch_count = fill((all), (given), COUNT_OF(given))

static const char *text_of(clonal_sampler *sampler, const char *name)
{
    clonal_table *table;
    ASSERT_OK(clonal_sampler_table(sampler, name, &table));
    const char *text = table_contents(table);
    clonal_table_finalize(table);
    return text;
}

/* The number so many cells after the first place where a table has these words. */
static double number_after(clonal_sampler *sampler, const char *name, const char *words, int cells)
{
    const char *text = text_of(sampler, name), *at = strstr(text, words);
    ck_assert_msg(at, "no '%s' in %.900s", words, text);
    for (at += strlen(words); cells > 0; cells--)
        at = strchr(at, '\t') + 1;
    double value;
    return text_to_real(at, strcspn(at, "\t\n"), &value) ? value : NAN;
}

#define ASSERT_HAS(sampler, name, words) (void)number_after((sampler), (name), (words), 0)

static double purity_of(const clonal_sampler *sampler, size_t sample)
{
    return 1 - clonal_sampler_prevalence(sampler, sample, 0);
}

static const struct stretch DIPLOID[] = {
    {.copies = {{1, 0}}}, {.copies = {{2, 1}}}, {.copies = {{1, 0}}}, {.copies = {{2, 0}}},
    {.copies = {{2, 1}}}, {.copies = {{1, 0}}}, {.copies = {{1, 1}}}};

START_TEST(purity_is_within_its_stated_error_and_waves_make_no_clone)
{
    enum { TUMOURS = 12 };
    double squares = 0;
    for (uint64_t seed = 1; seed <= TUMOURS; seed++) {
        struct stretch all[CONTIGS];
        const double purity = 0.25 + 0.055 * (double)seed, phi[] = {1 - purity, purity};
        clonal_sampler *sampler = fit_with(
            model_with("ploidy=2"), (struct sketch){GENOME(all, DIPLOID), .clones = 1, .phi = phi,
                                                    .waves = 0.08, .seed = seed});
        const double error = number_after(sampler, "clones", "\nS1\t1\t0\t", 1);
        ck_assert_uint_eq(clonal_sampler_clone_count(sampler), 1);
        ck_assert_double_eq_tol(purity_of(sampler, 0), purity, 0.025);
        squares += pow((purity_of(sampler, 0) - purity) / error, 2) / TUMOURS;
        clonal_sampler_finalize(sampler);
    }
    ck_assert_double_gt(squares, 0.1);
    ck_assert_double_lt(squares, 2);
}
END_TEST

START_TEST(a_doubled_genome_is_not_halved_unless_the_ploidy_says_so)
{
    static const struct stretch given[] = {
        {.copies = {{2, 0}}}, {.copies = {{2, 0}}}, {.copies = {{4, 2}}}, {.copies = {{2, 0}}},
        {.copies = {{2, 1}}}, {.copies = {{2, 1}}}, {.copies = {{3, 2}}}, {.copies = {{2, 1}}},
        {.copies = {{2, 1}}}, {.copies = {{2, 1}}}, {.copies = {{2, 2}}}};
    struct stretch all[CONTIGS];
    const struct sketch sketch = {GENOME(all, given), .clones = 1, .phi = (double[]){0.4, 0.6}};
    clonal_sampler *sampler = fit_with(model_with(""), sketch);
    ck_assert_double_eq_tol(purity_of(sampler, 0), 0.6, 0.015);
    ck_assert_double_eq_tol(number_after(sampler, "summary", "ploidy.S1\t", 0), 3.64, 0.05);
    ASSERT_HAS(sampler, "events", "\n1\tdoubling\t");
    ASSERT_HAS(sampler, "events", "\n1\tloss\t5\t");
    clonal_sampler_finalize(sampler);
    sampler = fit_with(model_with("ploidy=1.8"), sketch);
    ck_assert_double_eq_tol(purity_of(sampler, 0), 0.75, 0.02);
    ck_assert_uint_eq(clonal_sampler_clone_count(sampler), 2);
    clonal_sampler_finalize(sampler);
}
END_TEST

START_TEST(several_events_make_a_clone_and_one_is_marked_as_unexplained)
{
    static const struct stretch given[] = {
        {.copies = {{1, 0}, {1, 0}, {1, 0}}}, {.copies = {{2, 1}, {2, 1}, {2, 1}}},
        {.copies = {{2, 0}, {2, 0}, {2, 0}}}, {.copies = {{1, 0}, {1, 0}, {1, 0}}},
        {.copies = {{1, 1}, {1, 0}, {1, 1}}}, {.copies = {{1, 1}, {2, 1}, {1, 1}}},
        {.copies = {{1, 1}, {1, 0}, {1, 1}}}, {.copies = {{1, 1}, {1, 0}, {1, 1}}},
        {.copies = {{1, 1}, {1, 1}, {1, 0}}}, {.copies = {{1, 1}, {1, 1}, {1, 1}}}};
    static const double phi[] = {0.2, 0.1, 0.5, 0.2, 0.3, 0.15, 0.2, 0.35};
    struct stretch all[CONTIGS];
    clonal_sampler *sampler = fit_with(
        model_with(""), (struct sketch){GENOME(all, given), .clones = 3, .samples = 2, .phi = phi});
    ck_assert_uint_eq(clonal_sampler_clone_count(sampler), 2);
    ck_assert_double_eq_tol(clonal_sampler_prevalence(sampler, 0, 2), 0.5, 0.03);
    ck_assert_double_eq_tol(clonal_sampler_prevalence(sampler, 1, 2), 0.2, 0.03);
    ASSERT_HAS(sampler, "events", "\n2\tgain\t6\t");
    ck_assert_double_eq_tol(number_after(sampler, "measured", "\nS2\t9\t", 5), 0.5, 0.1);
    ck_assert_double_eq(number_after(sampler, "measured", "\nS2\t9\t", 6), 0);
    ck_assert_double_eq(number_after(sampler, "measured", "\nS2\t8\t", 6), 1);
    ck_assert_double_eq_tol(fabs(number_after(sampler, "sites", "\nS2\t9\t", 5) - 0.5),
                            0.175 / 1.65, 0.02);
    clonal_sampler_finalize(sampler);
}
END_TEST

START_TEST(samples_that_share_few_events_each_get_their_purity)
{
    struct stretch all[CONTIGS];
    for (int i = 0; i < CONTIGS; i++) /* Two losses are shared, and ten are the second's own. */
        all[i] = (struct stretch){i, SITES, {{1, i >= 2}, {1, i >= 14 || (i >= 2 && i % 6 == 0)}}};
    static const double phi[] = {0.1, 0.9, 0, 0.25, 0, 0.75};
    clonal_sampler *sampler = fit_with(
        model_with(""), (struct sketch){STRETCHES(all), .clones = 2, .samples = 2, .phi = phi});
    ck_assert_double_eq_tol(purity_of(sampler, 0), 0.9, 0.02);
    ck_assert_double_eq_tol(purity_of(sampler, 1), 0.75, 0.02);
    clonal_sampler_finalize(sampler);
}
END_TEST

START_TEST(a_doubling_is_found_on_a_later_edge)
{
    static const struct stretch given[] = {
        {.copies = {{1, 0}, {2, 0}}}, {.copies = {{2, 1}, {4, 2}}}, {.copies = {{1, 0}, {2, 0}}},
        {.copies = {{2, 0}, {4, 0}}}, {.copies = {{1, 0}, {1, 0}}}, {.copies = {{1, 1}, {2, 1}}},
        {.copies = {{1, 1}, {2, 1}}}, {.copies = {{1, 1}, {2, 0}}}, {.copies = {{1, 1}, {2, 1}}},
        {.copies = {{1, 1}, {3, 2}}}, {.copies = {{1, 1}, {2, 1}}}, {.copies = {{1, 1}, {2, 0}}},
        {.copies = {{1, 1}, {2, 1}}}, {.copies = {{1, 1}, {2, 1}}}, {.copies = {{1, 1}, {2, 2}}}};
    static const double phi[] = {0.4, 0.6, 0, 0.4, 0, 0.6};
    struct stretch all[CONTIGS];
    const struct sketch sketch = {GENOME(all, given), .clones = 2, .samples = 2, .phi = phi};
    clonal_sampler *sampler = fit_with(model_with("purity=0.6"), sketch);
    ASSERT_HAS(sampler, "events", "\n2\tdoubling\t");
    ck_assert_double_eq_tol(clonal_sampler_prevalence(sampler, 1, 2), 0.6, 0.04);
    ck_assert_double_eq_tol(number_after(sampler, "summary", "ploidy.S1\t", 0), 1.91, 0.05);
    clonal_sampler_finalize(sampler);
}
END_TEST

START_TEST(a_flat_genome_has_no_purity_and_a_sample_without_tumour_is_named)
{
    struct stretch all[CONTIGS];
    static const struct stretch flat[] = {{.copies = {{1, 1}}}};
    static const double phi[] = {0.3, 0.7, 1, 0};
    clonal_sampler *sampler =
        fit_with(model_with(""), (struct sketch){GENOME(all, flat), .clones = 1, .phi = phi});
    ck_assert(isnan(number_after(sampler, "summary", "purity.S1\t", 0)));
    ASSERT_HAS(sampler, "warnings", "no_signal\tS1");
    clonal_sampler_finalize(sampler);
    sampler = fit_with(model_with(""), (struct sketch){GENOME(all, DIPLOID), .clones = 1,
                                                       .samples = 2, .phi = phi});
    ck_assert_double_eq_tol(purity_of(sampler, 0), 0.7, 0.02);
    ck_assert_double_lt(purity_of(sampler, 1), 0.05);
    ASSERT_HAS(sampler, "warnings", "no_tumour\tS2");
    clonal_sampler_finalize(sampler);
}
END_TEST

START_TEST(focal_events_are_called_in_the_regions_that_they_cover)
{
    struct stretch all[CONTIGS + 4];
    fill(all, DIPLOID, COUNT_OF(DIPLOID));
    const struct stretch focal[] = {
        {21, 6, {{29, 1}}}, {21, 200, {{1, 1}}}, {21, 6, {{0, 0}}}, {21, 200, {{1, 1}}}};
    memcpy(all + CONTIGS, focal, sizeof focal);
    clonal_model *model = model_with("");
    ASSERT_OK(clonal_model_set(
        model, "regions",
        scratch_file("genes.bed", "track name=genes\nchr22\t660200000\t660300000\tAMP\n"
                                  "chr22\t660400000\t660500000\tAMP\n22 680800000 681000000 DEL\n"
                                  "4\t100000000\t110000000\tARM\nZ\t1\t2\tELSEWHERE\n")));
    clonal_sampler *sampler =
        fit_with(model, (struct sketch){STRETCHES(all), .clones = 1, .phi = (double[]){0.3, 0.7}});
    ck_assert_double_eq_tol(number_after(sampler, "regions", "\nAMP\tS1\t", 0), 30, 5);
    ck_assert_double_gt(number_after(sampler, "regions", "\tamplification\t", 0), 0.99);
    ck_assert_double_gt(number_after(sampler, "regions", "\thomozygous_deletion\t", 0), 0.9);
    ck_assert_double_gt(number_after(sampler, "regions", "\tloh\t", 0), 0.9);
    ck_assert(isnan(number_after(sampler, "regions", "\nELSEWHERE\tS1\t", 0)));
    ck_assert_double_eq_tol(number_after(sampler, "segments", "\n22\t660100000\t660600000\t1\t", 0),
                            29, 6);
    ASSERT_HAS(sampler, "segments", "\n22\t680700000\t681200000\t1\t0\t0\t");
    ASSERT_HAS(sampler, "events", "\tAMP\n");
    clonal_sampler_finalize(sampler);
}
END_TEST

/* Truncal mutations at a purity of 0.7 and a depth of 100. Where the first haplotype was gained,
 * a share of them are on all its copies: one share for the even contigs, and one for the odd. */
static const char *mutations_of(const struct stretch *all, const double copied[2])
{
    enum { EACH = 100 };
    struct buffer text = {0};
    struct rng rng = rng_seeded(1, 0);
    buffer_add_text(&text, "chrom\tpos\tsample_id\tref_counts\talt_counts\n");
    for (int i = 0; i < CONTIGS * EACH; i++) {
        const int contig = i / EACH, *copies = all[contig].copies[0];
        const int variant = rng_uniform(&rng) < copied[contig % 2] ? copies[0] : 1;
        const int alt =
            (int)rng_binomial(&rng, 100, 0.7 * variant / (0.6 + 0.7 * (copies[0] + copies[1])));
        buffer_printf(&text, "%d\t%d\tS1\t%d\t%d\n", contig + 1,
                      (i * (SITES / EACH) + 1) * 100000 + 7, 100 - alt, alt);
    }
    const char *path = scratch_file("mutations.tsv", text.bytes);
    buffer_release(&text);
    return path;
}

START_TEST(mutations_time_each_gain_and_a_doubling)
{
    static const struct stretch gains[] = {{.copies = {{2, 0}}},
                                           {.copies = {{2, 0}}},
                                           {.copies = {{1, 0}}},
                                           {.copies = {{1, 0}}},
                                           {.copies = {{1, 1}}}};
    static const struct stretch doubled[] = {{.copies = {{2, 0}}}, {.copies = {{2, 0}}},
                                             {.copies = {{1, 1}}}, {.copies = {{1, 0}}},
                                             {.copies = {{2, 0}}}, {.copies = {{2, 2}}}};
    struct stretch all[CONTIGS];
    const double phi[] = {0.3, 0.7};
    const char *snps = table_of((struct sketch){GENOME(all, gains), .clones = 1, .phi = phi});
    clonal_sampler *sampler =
        fit_files(model_with(""), snps, mutations_of(all, (double[]){0.15, 0.85}));
    ck_assert_uint_eq(clonal_sampler_clone_count(sampler), 1);
    ck_assert_double_eq_tol(number_after(sampler, "events", "\n1\tloh\t1\t", 2), 0.15, 0.1);
    ck_assert_double_eq_tol(number_after(sampler, "events", "\n1\tloh\t2\t", 2), 0.85, 0.1);
    clonal_sampler_finalize(sampler);
    snps = table_of((struct sketch){GENOME(all, doubled), .clones = 1, .phi = phi});
    sampler = fit_files(model_with("ploidy=3.6"), snps, mutations_of(all, (double[]){0.4, 0.4}));
    ck_assert_uint_eq(clonal_sampler_clone_count(sampler), 1);
    ck_assert_double_eq_tol(number_after(sampler, "events", "\n1\tdoubling\t", 3), 0.4, 0.05);
    ck_assert_double_eq_tol(number_after(sampler, "events", "\n1\tdoubling\t", 5) -
                                number_after(sampler, "events", "\n1\tdoubling\t", 4),
                            0.045, 0.015);
    clonal_sampler_finalize(sampler);
}
END_TEST

SUITE("genomes", samples_that_share_few_events_each_get_their_purity,
      mutations_time_each_gain_and_a_doubling,
      purity_is_within_its_stated_error_and_waves_make_no_clone,
      a_doubled_genome_is_not_halved_unless_the_ploidy_says_so,
      several_events_make_a_clone_and_one_is_marked_as_unexplained,
      a_doubling_is_found_on_a_later_edge,
      a_flat_genome_has_no_purity_and_a_sample_without_tumour_is_named,
      focal_events_are_called_in_the_regions_that_they_cover)
