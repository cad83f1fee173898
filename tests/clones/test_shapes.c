/* Tumours of shapes that the library's simulator does not make, drawn from their VAFs. */
#include "base/rng.h"
#include "base/text.h"
#include "clones/fitted.h"

enum { MOST_SAMPLES = 12 };

/* Mutations that share their VAFs. In the first sample they have this many copies of the minor
 * allele. */
struct group {
    int sites, minor;
    double vaf[MOST_SAMPLES];
};

struct shape {
    size_t samples, groups;
    double depth, least_vaf;
    struct group group[8];
};

static void draw_site(const struct shape *shape, const struct group *group, bool zeroed, int id,
                      struct rng *rng, struct buffer *text)
{
    int64_t alt[MOST_SAMPLES], depth[MOST_SAMPLES];
    bool called = false;
    for (size_t s = 0; s < shape->samples; s++) {
        depth[s] = rng_poisson(rng, shape->depth);
        alt[s] = rng_binomial(rng, depth[s], group->vaf[s] + 0.001);
        const bool passes = alt[s] >= 3 && (double)alt[s] >= shape->least_vaf * (double)depth[s];
        alt[s] = zeroed && !passes ? 0 : alt[s];
        called |= passes;
    }
    for (size_t s = 0; called && s < shape->samples; s++)
        buffer_printf(text, "m%05d\tS%02zu\t%d\t%d\t1\t%d\n", id, s, (int)(depth[s] - alt[s]),
                      (int)alt[s], s ? 1 : group->minor);
}

/* If `zeroed`, a sample that would not call a mutation is given no variant reads. */
static void fit_drawn(struct fitted *fitted, const struct shape *shape, bool zeroed)
{
    struct rng rng = rng_seeded(1, 0);
    struct buffer text = {0};
    int id = 0;
    buffer_add_text(&text, "mutation_id\tsample_id\tref_counts\talt_counts\tmajor_cn\tminor_cn\n");
    for (const struct group *group = shape->group; group < shape->group + shape->groups; group++)
        for (int i = 0; i < group->sites; i++)
            draw_site(shape, group, zeroed, id++, &rng, &text);
    fitted_read(fitted, scratch_file("shape.tsv", text.bytes), NULL);
    buffer_release(&text);
    fitted_run(fitted, "");
}

static void fit_shape(struct fitted *fitted, const struct shape *shape)
{
    fit_drawn(fitted, shape, false);
}

static double second_ccf(struct fitted *fitted)
{
    return fitted_reals(fitted, "clones", "subtree_prevalence")[2] / fitted_purity(fitted, 0);
}

START_TEST(a_low_clones_flank_is_no_detection_limit)
{
    struct fitted fitted;
    fit_shape(&fitted, &(struct shape){1, 2, 130, 0, {{900, 1, {0.175}}, {500, 1, {0.1}}}});
    ck_assert_double_le(fitted_summary(&fitted, "mutations_below_limit"), 10);
    ck_assert_uint_eq(fitted_clones(&fitted), 2);
    ck_assert_double_eq_tol(second_ccf(&fitted), 0.57, 0.04);
    fitted_release(&fitted);
}
END_TEST

START_TEST(a_clone_that_the_limit_cuts_in_half_is_no_tail)
{
    struct fitted fitted;
    fit_shape(&fitted, &(struct shape){1, 2, 200, 0.075, {{1500, 1, {0.15}}, {1500, 1, {0.075}}}});
    ck_assert_double_eq_tol(fitted_summary(&fitted, "detection_limit_fraction"), 0.08, 0.01);
    ck_assert_uint_eq(fitted_clones(&fitted), 2);
    ck_assert_double_eq_tol(second_ccf(&fitted), 0.5, 0.04);
    fitted_release(&fitted);
}
END_TEST

/* Each lineage has the more cells in some sample, and every clone has cells of its own in all. */
START_TEST(lineages_that_share_no_mutation_hang_from_an_empty_founder)
{
    struct shape shape = {MOST_SAMPLES, 3, 400, 0, {{40, 1, {0}}, {40, 1, {0}}, {40, 1, {0}}}};
    for (size_t s = 0; s < MOST_SAMPLES; s++) {
        shape.group[0].vaf[s] = s == 1 ? 0.12 : 0.3 + 0.008 * (double)s;
        shape.group[1].vaf[s] = shape.group[0].vaf[s] - 0.05;
        shape.group[2].vaf[s] = s == 1 ? 0.33 : 0.1;
    }
    struct fitted fitted;
    fit_shape(&fitted, &shape);
    ck_assert_uint_eq(fitted_clones(&fitted), 4);
    ck_assert_int_ge(fitted_warning(&fitted, "empty_founder"), 0);
    ck_assert_int_lt(fitted_warning(&fitted, "off_tree"), 0);
    ck_assert_double_eq_tol(fitted_purity(&fitted, 3), 2 * (shape.group[0].vaf[3] + 0.1), 0.04);
    fitted_release(&fitted);
}
END_TEST

/* A clone of 80%, 30% and 10% of a pure tumour lacks one haplotype of a region, which the caller
 * sees in the first sample alone. Half of the truncal mutations there were on it. */
START_TEST(unplaced_mutations_that_a_subclone_lost_make_no_clone)
{
    static const double CCF[] = {0.8, 0.3, 0.1};
    struct shape shape = {
        3, 4, 200, 0, {{40, 0, {0}}, {40, 0, {0}}, {200, 1, {0.5, 0.5, 0.5}}, {100, 1, {0}}}};
    for (size_t s = 0; s < shape.samples; s++) {
        shape.group[0].vaf[s] = (1 - CCF[s]) / (2 - CCF[s]);
        shape.group[1].vaf[s] = 1 / (2 - CCF[s]);
        shape.group[3].vaf[s] = CCF[s] / 2;
    }
    struct fitted fitted;
    fit_shape(&fitted, &shape);
    ck_assert_uint_eq(fitted_clones(&fitted), 2);
    for (size_t site = 0; site < 40; site++)
        ck_assert(fitted_cluster(&fitted, site) == 1 && fitted_is(&fitted, site, "clone"));
    fitted_release(&fitted);
}
END_TEST

/* Two clones straddle the limit in some samples, so each shows several patterns of zeros. */
START_TEST(zeros_written_for_uncalled_variants_split_no_clone)
{
    struct shape shape = {.samples = 3, .groups = 3, .depth = 100, .least_vaf = 0.05};
    shape.group[0] = (struct group){200, 1, {0.4, 0.4, 0.4}};
    shape.group[1] = (struct group){300, 1, {0.25, 0.06, 0.05}};
    shape.group[2] = (struct group){300, 1, {0.06, 0.25, 0}};
    for (int zeroed = 0; zeroed < 2; zeroed++) {
        struct fitted fitted;
        fit_drawn(&fitted, &shape, zeroed);
        ck_assert_uint_eq(fitted_clones(&fitted), 3);
        ck_assert_int_lt(fitted_warning(&fitted, "off_tree"), 0);
        fitted_release(&fitted);
    }
}
END_TEST

SUITE("shapes", a_low_clones_flank_is_no_detection_limit,
      a_clone_that_the_limit_cuts_in_half_is_no_tail,
      lineages_that_share_no_mutation_hang_from_an_empty_founder,
      unplaced_mutations_that_a_subclone_lost_make_no_clone,
      zeros_written_for_uncalled_variants_split_no_clone)
