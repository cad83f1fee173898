/* A tumour as a study finds one: related clones, unphased SNPs, somatic mutations, and the calls
 * that belong to no clone. What a setting leaves off takes no random number. */
#include "simulate/history.h"

#include "base/error.h"
#include "numeric/vector.h"
#include "simulate/sequencing.h"
#include "tree/tree.h"

/* This share of one sample's tumour cells is split evenly, so that no clone is too small to find.
 * It shrinks with more samples, each of which is another chance to see a clone. */
static const double EVEN_SHARE = 0.45;

/* The tumour's share of a plasma sample is log-uniform. */
static const double LOWEST_PLASMA = 0.002, HIGHEST_PLASMA = 0.05;

/* The founding clone has this many times the mutations of any other. */
enum { TRUNK_WEIGHT = 2 };

/* A tail's mutations arose as its clone grew from 2 cells to this many. */
static const double TAIL_LAST_CELLS = 32;

/* An artefact's VAF is log-normal. */
static const double ARTEFACT_MEDIAN = 0.035, ARTEFACT_SPREAD = 0.45;

static double draw_purity(const struct settings *settings, size_t sample, struct rng *rng)
{
    const double u = rng_uniform(rng);
    if (sample >= (size_t)settings->sample_count)
        return LOWEST_PLASMA * pow(HIGHEST_PLASMA / LOWEST_PLASMA, u);
    return settings->lowest_purity + (settings->highest_purity - settings->lowest_purity) * u;
}

/* Clones and biopsies are paired in turn, so that every clone is somewhere and no sample is empty.
 */
static void remove_clones(struct true_tumour *tumour, size_t sample,
                          const struct settings *settings, struct rng *rng)
{
    const size_t clones = tumour->clones;
    double *phi = tumour->phi + sample * (clones + 1), kept = 0;
    for (size_t k = 0; k < clones; k++) {
        const bool paired = k % (size_t)settings->sample_count == sample || k == sample % clones;
        kept += phi[k + 1] *= paired || rng_uniform(rng) >= settings->absent_share;
    }
    for (size_t clone = 1; clone <= clones; clone++)
        phi[clone] *= (1 - phi[0]) / kept;
}

static void draw_clones(struct true_tumour *tumour, const struct settings *settings,
                        struct rng *rng)
{
    const size_t clones = tumour->clones;
    const double even = EVEN_SHARE / (double)settings->sample_count;
    for (size_t clone = 2; clone <= clones; clone++)
        tumour->parent[clone] = 1 + (int32_t)rng_below(rng, clone - 1);
    for (size_t sample = 0; sample < tumour->samples; sample++) {
        double *phi = tumour->phi + sample * (clones + 1);
        const double purity = draw_purity(settings, sample, rng);
        rng_dirichlet(rng, 1, clones, phi + 1);
        phi[0] = 1 - purity;
        for (size_t clone = 1; clone <= clones; clone++)
            phi[clone] = purity * (even / (double)clones + (1 - even) * phi[clone]);
        if (settings->absent_share > 0)
            remove_clones(tumour, sample, settings, rng);
    }
}

/* The somatic sites that are still to be placed. */
struct quota {
    size_t all, of[TRUE_CLASSES];
};

static struct quota quota_of(const struct settings *settings)
{
    struct quota quota = {.of = {[TRUE_CLONE] = (size_t)settings->mutation_count,
                                 [TRUE_TAIL] = (size_t)settings->tail_count,
                                 [TRUE_ARTEFACT] = (size_t)settings->artefact_count,
                                 [TRUE_PRIVATE_ARTEFACT] = (size_t)settings->private_artefact_count,
                                 [TRUE_GERMLINE] = (size_t)settings->germline_count}};
    for (size_t class = 0; class < TRUE_CLASSES; class ++)
        quota.all += quota.of[class];
    return quota;
}

/* The class that holds a lot below the quota's `all`. */
static enum true_class quota_take(struct quota *quota, size_t lot)
{
    enum true_class class = TRUE_CLONE;
    for (; lot >= quota->of[class]; class ++)
        lot -= quota->of[class];
    quota->of[class]--;
    quota->all--;
    return class;
}

/* Under neutral growth mutations arrive evenly in the number of cells n, and each ends in 1/n of
 * the clone, which gives the density 1/f^2. The tail is that of the biopsy's largest clone. */
static void draw_stray(const struct true_tumour *tumour, size_t biopsies, struct true_site *site,
                       struct rng *rng)
{
    site->origin = UNKNOWN;
    site->home = (int32_t)rng_below(rng, biopsies);
    const double *own = tumour->phi + (size_t)site->home * (tumour->clones + 1) + 1;
    site->level = (float)(site->class == TRUE_TAIL
                              ? own[vector_argmax(tumour->clones, own)] /
                                    (2 + (TAIL_LAST_CELLS - 2) * rng_uniform(rng))
                              : ARTEFACT_MEDIAN * exp(ARTEFACT_SPREAD * rng_normal(rng)));
}

static void draw_origin(const struct true_tumour *tumour, const struct settings *settings,
                        struct true_site *site, struct rng *rng)
{
    if (site->class == TRUE_CLONE) {
        const size_t lot = rng_below(rng, tumour->clones + TRUNK_WEIGHT - 1);
        site->origin = lot < tumour->clones ? 1 + (int32_t)lot : 1;
    } else if (site->class != TRUE_GERMLINE) {
        draw_stray(tumour, (size_t)settings->sample_count, site, rng);
    }
}

/* One site falls in each equal stretch of the genome, which leaves them distinct and in order. */
static void draw_sites(struct true_tumour *tumour, const struct history *history,
                       const struct settings *settings, struct rng *rng)
{
    const int64_t length = genome_length(), count = (int64_t)tumour->site_count;
    struct quota quota = quota_of(settings);
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = i * length / count + (int64_t)rng_below(rng, length / count);
        const size_t lot = rng_below(rng, count - i);
        struct true_site *site = &tumour->sites[i];
        genome_locate(place, site);
        site->kind = lot < quota.all ? SITE_SOMATIC : SITE_GERMLINE;
        site->class = lot < quota.all ? quota_take(&quota, lot) : TRUE_GERMLINE;
        site->bias = settings->site_bias > 0 ? (float)(settings->site_bias * rng_normal(rng)) : 0;
        draw_origin(tumour, settings, site, rng);
        history_replay(history, tumour, i, place, rng);
    }
}

/* Names one of a clone's mutations, chosen evenly, if it has any left without a name. */
static void name_driver(struct true_tumour *tumour, int32_t clone, int32_t gene, struct rng *rng)
{
    struct true_site *chosen = NULL;
    size_t seen = 0;
    for (struct true_site *site = tumour->sites; site < tumour->sites + tumour->site_count; site++)
        if (site->origin == clone && site->gene == 0 && rng_below(rng, ++seen) == 0)
            chosen = site;
    if (chosen)
        chosen->gene = gene;
}

/* Two drivers for the founding clone and one for each other. Low numbers tend to come first, so
 * that tumours of different seeds make a cohort with something to learn. */
static void name_drivers(struct true_tumour *tumour, struct rng *rng)
{
    const size_t genes = 2 * (tumour->clones + 1);
    double weights[2 * TREE_MAX_NODES];
    for (size_t gene = 0; gene < genes; gene++)
        weights[gene] = 1 / (double)((gene + 1) * (gene + 1));
    for (size_t driver = 0; driver <= tumour->clones; driver++) {
        const size_t gene = rng_choose(rng, weights, genes);
        weights[gene] = 0;
        name_driver(tumour, driver ? (int32_t)driver : 1, 1 + (int32_t)gene, rng);
    }
}

/* An error that would leave the range from 0 to 1 goes the other way, as far as it can. */
static clonal_status state_purities(struct truth *truth, const struct settings *settings,
                                    struct rng *rng)
{
    struct true_tumour *tumour = &truth->tumour;
    const double error = settings->purity_error;
    tumour->stated_purity = POOL_ARRAY(&truth->pool, double, tumour->samples);
    for (size_t sample = 0; tumour->stated_purity && sample < tumour->samples; sample++) {
        const double purity = 1 - tumour->phi[sample * (tumour->clones + 1)];
        const bool up = purity <= error || (purity + error <= 1 && rng_below(rng, 2));
        tumour->stated_purity[sample] = up ? fmin(purity + error, 1) : purity - error;
    }
    return pool_status(&truth->pool);
}

static const char *contradiction(const struct settings *settings)
{
    if (settings->lowest_purity > settings->highest_purity)
        return "lowest-purity is above highest-purity";
    if (!settings->doubling && (settings->doubled_clone > 1 || settings->doubling_time > 0))
        return "doubled-clone and doubling-time need doubling to be yes";
    if (settings->doubled_clone > settings->clone_count)
        return "doubled-clone is above clone-count";
    if (!settings->stated_purity && settings->purity_error > 0)
        return "purity-error needs stated-purity to be yes";
    return NULL;
}

clonal_status draw_genome(struct truth *truth, const struct settings *settings, struct rng *rng)
{
    if (contradiction(settings))
        return error_raise(CLONAL_ERROR_SETTING, "%s", contradiction(settings));
    struct true_tumour *tumour = &truth->tumour;
    struct history history;
    clonal_status status = true_tumour_begin(
        truth, (size_t)(settings->sample_count + settings->plasma_count),
        (size_t)settings->clone_count, (size_t)settings->snp_count + quota_of(settings).all);
    if (status == CLONAL_OK)
        status = history_draw(&history, &truth->pool, settings, rng);
    if (status < 0)
        return status;

    draw_clones(tumour, settings, rng);
    draw_sites(tumour, &history, settings, rng);
    sequence_tumour(tumour, settings, rng);
    name_drivers(tumour, rng);
    tumour->stated_copies = (enum stated_copies)settings->stated_copies;
    return settings->stated_purity ? state_purities(truth, settings, rng) : CLONAL_OK;
}
