/* HetFHMM's Algorithm 2: independent chains over phased sites, drawn from the paper's own model. */
#include "simulate/scenario.h"

#include "numeric/genotype.h"

enum { TABLE_2_WIDTH = 8, SHORTEST_GAP = 6000, LONGEST_GAP = 7000 };

/* The paper's Table 2 in per cent, the normal cells first. The second row sums to 109. */
static const uint8_t TABLE_2[][TABLE_2_WIDTH] = {
    {20, 28, 52},
    {10, 4, 30, 65},
    {1, 5, 12, 22, 60},
    {1, 4, 8, 13, 25, 49},
    {1, 2, 4, 7, 13, 15, 22, 36},
    {30, 20, 50},
    {20, 8, 12, 60},
    {18, 6, 9, 15, 52},
    {17, 4, 8, 11, 13, 47},
    {15, 2, 4, 6, 8, 10, 13, 42},
    {17, 38, 45},
    {20, 12, 12, 56},
    {11, 11, 11, 15, 54},
    {9, 10, 11, 12, 13, 45},
    {3, 5, 7, 9, 10, 10, 16, 40},
};

/* What each level of `dependency` multiplies the gaps by. With none, every site is a restart. */
static const double GAP_SCALE[] = {1.0 / 3, 1, 3};

static double stickiness(const struct settings *settings, int64_t gap)
{
    if ((size_t)settings->dependency == COUNT_OF(GAP_SCALE))
        return GENOTYPE_RESTART;
    return genotype_stickiness((double)gap * GAP_SCALE[settings->dependency],
                               settings->transition_length);
}

static struct true_genotype phased_genotype(int genotype)
{
    const uint8_t a = (uint8_t)genotype_a(genotype), b = (uint8_t)genotype_b(genotype);
    return (struct true_genotype){{a, b}, b};
}

static void draw_chains(struct true_tumour *tumour, const struct settings *settings,
                        struct rng *rng)
{
    const size_t nodes = tumour->clones + 1;
    size_t state[TABLE_2_WIDTH] = {GENOTYPE_AB};
    int64_t pos = 0;
    for (size_t site = 0; site < tumour->site_count; site++) {
        const int64_t gap = SHORTEST_GAP + (int64_t)rng_below(rng, LONGEST_GAP - SHORTEST_GAP + 1);
        const double stay = site == 0 ? GENOTYPE_RESTART : stickiness(settings, gap);
        pos += gap;
        tumour->sites[site] = (struct true_site){.pos = pos, .chromosome = 1, .kind = SITE_PHASED};
        for (size_t clone = 0; clone < nodes; clone++) {
            if (clone > 0 && rng_uniform(rng) >= stay)
                state[clone] =
                    (state[clone] + 1 + rng_below(rng, GENOTYPE_COUNT - 1)) % GENOTYPE_COUNT;
            tumour->genotypes[site * nodes + clone] = phased_genotype((int)state[clone]);
        }
    }
}

static void draw_readings(struct true_tumour *tumour, const struct settings *settings,
                          struct rng *rng)
{
    const double offset = genotype_paper_offset(tumour->phi[0], settings->paper_ploidy);
    for (size_t site = 0; site < tumour->site_count; site++) {
        const struct mixed_copies mixed = true_tumour_mix(tumour, site, 0);
        struct drawn_reading *reading = &tumour->readings[site];
        reading->alt = (int32_t)rng_binomial(rng, settings->coverage,
                                             genotype_allele_fraction(mixed.variants, mixed.total));
        reading->ref = (int32_t)settings->coverage - reading->alt;
        reading->log_ratio =
            genotype_log_ratio(mixed.total, offset) + settings->log_ratio_noise * rng_normal(rng);
    }
}

clonal_status draw_hetfhmm(struct truth *truth, const struct settings *settings, struct rng *rng)
{
    const uint8_t *row = TABLE_2[settings->configuration - 1];
    size_t nodes = 0;
    double total = 0;
    while (nodes < TABLE_2_WIDTH && row[nodes] > 0)
        total += row[nodes++];

    const clonal_status status =
        true_tumour_begin(truth, 1, nodes - 1, (size_t)settings->snp_count);
    if (status < 0)
        return status;
    for (size_t clone = 0; clone < nodes; clone++)
        truth->tumour.phi[clone] = row[clone] / total;
    draw_chains(&truth->tumour, settings, rng);
    draw_readings(&truth->tumour, settings, rng);
    return CLONAL_OK;
}
