/* A tumour as sequencing sees one: related clones, unphased SNPs and called somatic mutations. */
#include "simulate/history.h"

#include "numeric/genotype.h"
#include "tree/tree.h"

#include <string.h>

static const double LOWEST_PURITY = 0.45, HIGHEST_PURITY = 0.9;

/* This share of one sample's tumour cells is split evenly, so that no clone is too small to find.
 * It shrinks with more samples, each of which is another chance to see a clone. */
static const double EVEN_SHARE = 0.45;

/* The founding clone has this many times the mutations of any other. */
enum { TRUNK_WEIGHT = 2 };

/* Reads are a little wider than binomial, and some show the wrong base. */
static const double READ_PRECISION = 800, READ_ERROR = 0.001;

/* The log ratio's noise is Student's t, for its outliers. Waves last about this many bases. */
static const double NOISE_DEGREES = 8, WAVE_LENGTH = 3e6;

/* A caller reports a mutation with this many variant reads in some sample. */
enum { CALLED_READS = 3 };

static void draw_clones(struct true_tumour *tumour, struct rng *rng)
{
    const size_t clones = tumour->clones;
    const double even = EVEN_SHARE / (double)tumour->samples;
    for (size_t clone = 2; clone <= clones; clone++)
        tumour->parent[clone] = 1 + (int32_t)rng_below(rng, clone - 1);
    for (size_t sample = 0; sample < tumour->samples; sample++) {
        double *phi = tumour->phi + sample * (clones + 1);
        const double purity = LOWEST_PURITY + (HIGHEST_PURITY - LOWEST_PURITY) * rng_uniform(rng);
        rng_dirichlet(rng, 1, clones, phi + 1);
        phi[0] = 1 - purity;
        for (size_t clone = 1; clone <= clones; clone++)
            phi[clone] = purity * (even / (double)clones + (1 - even) * phi[clone]);
    }
}

/* One site falls in each equal stretch of the genome, which leaves them distinct and in order. */
static void draw_sites(struct true_tumour *tumour, const struct history *history, size_t mutations,
                       struct rng *rng)
{
    const int64_t length = genome_length(), count = (int64_t)tumour->site_count;
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = i * length / count + (int64_t)rng_below(rng, length / count);
        struct true_site *site = &tumour->sites[i];
        genome_locate(place, site);
        site->kind = rng_below(rng, count - i) < mutations ? SITE_SOMATIC : SITE_GERMLINE;
        if (site->kind == SITE_SOMATIC) {
            const size_t lot = rng_below(rng, tumour->clones + TRUNK_WEIGHT - 1);
            site->origin = lot < tumour->clones ? 1 + (int32_t)lot : 1;
            mutations--;
        }
        history_replay(history, tumour, i, place, rng);
    }
}

static double draw_student(struct rng *rng)
{
    const double normal = rng_normal(rng), chi_square = 2 * rng_gamma(rng, NOISE_DEGREES / 2);
    return normal * sqrt((NOISE_DEGREES - 2) / chi_square);
}

static void draw_counts(struct drawn_reading *reading, double mean_depth, double fraction,
                        struct rng *rng)
{
    const int64_t depth = rng_poisson(rng, mean_depth);
    const double seen = READ_ERROR + (1 - 2 * READ_ERROR) * fraction;
    const double drawn = rng_beta(rng, READ_PRECISION * seen, READ_PRECISION * (1 - seen));
    reading->alt = (int32_t)rng_binomial(rng, depth, drawn);
    reading->ref = (int32_t)depth - reading->alt;
}

/* Depth is relative to the sample's mean, so the log ratio says nothing of the ploidy. */
static void draw_sample(struct true_tumour *tumour, size_t sample, const struct settings *settings,
                        struct rng *rng)
{
    const double sites = (double)tumour->site_count;
    double mean_copies = 0;
    for (size_t site = 0; site < tumour->site_count; site++)
        mean_copies += true_tumour_mix(tumour, site, sample).total / sites;

    const double memory = exp(-(double)genome_length() / sites / WAVE_LENGTH);
    double wave = rng_normal(rng);
    for (size_t site = 0; site < tumour->site_count; site++) {
        const struct mixed_copies mixed = true_tumour_mix(tumour, site, sample);
        struct drawn_reading *reading = &tumour->readings[site * tumour->samples + sample];
        draw_counts(reading, (double)settings->coverage * mixed.total / mean_copies,
                    genotype_allele_fraction(mixed.variants, mixed.total), rng);
        wave = memory * wave + sqrt(1 - memory * memory) * rng_normal(rng);
        reading->log_ratio = genotype_log_ratio(mixed.total / mean_copies, settings->waves * wave) +
                             settings->log_ratio_noise * draw_student(rng);
    }
}

static bool is_called(const struct true_tumour *tumour, size_t site)
{
    bool called = tumour->sites[site].kind != SITE_SOMATIC;
    for (size_t sample = 0; sample < tumour->samples; sample++)
        called |= tumour->readings[site * tumour->samples + sample].alt >= CALLED_READS;
    return called;
}

static void keep_called_sites(struct true_tumour *tumour)
{
    const size_t nodes = tumour->clones + 1, samples = tumour->samples;
    size_t kept = 0;
    for (size_t site = 0; site < tumour->site_count; site++) {
        if (!is_called(tumour, site))
            continue;
        tumour->sites[kept] = tumour->sites[site];
        memmove(tumour->genotypes + kept * nodes, tumour->genotypes + site * nodes,
                nodes * sizeof *tumour->genotypes);
        memmove(tumour->readings + kept * samples, tumour->readings + site * samples,
                samples * sizeof *tumour->readings);
        kept++;
    }
    tumour->site_count = kept;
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

clonal_status draw_genome(struct truth *truth, const struct settings *settings, struct rng *rng)
{
    struct true_tumour *tumour = &truth->tumour;
    struct history history;
    clonal_status status =
        true_tumour_begin(truth, (size_t)settings->sample_count, (size_t)settings->clone_count,
                          (size_t)(settings->snp_count + settings->mutation_count));
    if (status == CLONAL_OK)
        status = history_draw(&history, &truth->pool, settings, rng);
    if (status < 0)
        return status;

    draw_clones(tumour, rng);
    draw_sites(tumour, &history, (size_t)settings->mutation_count, rng);
    for (size_t sample = 0; sample < tumour->samples; sample++)
        draw_sample(tumour, sample, settings, rng);
    keep_called_sites(tumour);
    name_drivers(tumour, rng);
    return CLONAL_OK;
}
