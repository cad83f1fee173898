#include "simulate/sequencing.h"

#include "numeric/genotype.h"
#include "simulate/history.h"

#include <string.h>

/* Reads are a little wider than binomial, and some show the wrong base. */
struct assay {
    double coverage, precision, error;
};

static const double BIOPSY_PRECISION = 800, BIOPSY_ERROR = 0.001;

/* A deep panel, with molecular barcodes. */
static const struct assay PLASMA = {.coverage = 20000, .precision = 1e5, .error = 1e-4};

/* The log ratio's noise is Student's t, for its outliers. Waves last about this many bases. */
static const double NOISE_DEGREES = 8, WAVE_LENGTH = 3e6;

static double draw_student(struct rng *rng)
{
    const double normal = rng_normal(rng), chi_square = 2 * rng_gamma(rng, NOISE_DEGREES / 2);
    return normal * sqrt((NOISE_DEGREES - 2) / chi_square);
}

static double true_vaf(const struct true_site *site, size_t sample, struct mixed_copies mixed)
{
    const double at_home = (size_t)site->home == sample ? site->level : 0;
    switch (site->class) {
    case TRUE_TAIL:
        return genotype_allele_fraction(at_home, mixed.total);
    case TRUE_ARTEFACT:
        return site->level;
    case TRUE_PRIVATE_ARTEFACT:
        return at_home;
    default:
        return genotype_allele_fraction(mixed.variants, mixed.total);
    }
}

static void draw_counts(struct drawn_reading *reading, struct assay assay, double vaf, double bias,
                        struct rng *rng)
{
    const int64_t depth = rng_poisson(rng, assay.coverage);
    const double fair = assay.error + (1 - 2 * assay.error) * vaf;
    const double seen = bias == 0 ? fair : fair / (fair + (1 - fair) * exp(-bias));
    const double drawn = rng_beta(rng, assay.precision * seen, assay.precision * (1 - seen));
    reading->alt = (int32_t)rng_binomial(rng, depth, drawn);
    reading->ref = (int32_t)depth - reading->alt;
}

/* Depth is relative to the sample's mean, so the log ratio says nothing of the ploidy. */
static void draw_sample(struct true_tumour *tumour, size_t sample, struct assay assay,
                        const struct settings *settings, struct rng *rng)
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
        struct assay here = assay;
        here.coverage = assay.coverage * mixed.total / mean_copies;
        draw_counts(reading, here, true_vaf(&tumour->sites[site], sample, mixed),
                    tumour->sites[site].bias, rng);
        wave = memory * wave + sqrt(1 - memory * memory) * rng_normal(rng);
        reading->log_ratio = genotype_log_ratio(mixed.total / mean_copies, settings->waves * wave) +
                             settings->log_ratio_noise * draw_student(rng);
    }
}

/* Whether any biopsy passes the detection limit. Called apart, the others lose their rows. */
static bool call_site(struct drawn_reading *readings, const struct settings *settings)
{
    bool called = false;
    for (struct drawn_reading *r = readings; r < readings + settings->sample_count; r++) {
        const bool passes =
            r->alt >= settings->least_reads && r->alt >= settings->least_vaf * (r->ref + r->alt);
        r->omitted = settings->calling && !passes;
        called |= passes;
    }
    return called;
}

static void keep_called_sites(struct true_tumour *tumour, const struct settings *settings)
{
    const size_t nodes = tumour->clones + 1, samples = tumour->samples;
    size_t kept = 0;
    for (size_t site = 0; site < tumour->site_count; site++) {
        if (tumour->sites[site].kind == SITE_SOMATIC &&
            !call_site(tumour->readings + site * samples, settings))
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

void sequence_tumour(struct true_tumour *tumour, const struct settings *settings, struct rng *rng)
{
    const struct assay biopsy = {(double)settings->coverage, BIOPSY_PRECISION, BIOPSY_ERROR};
    for (size_t sample = 0; sample < tumour->samples; sample++)
        draw_sample(tumour, sample, sample < (size_t)settings->sample_count ? biopsy : PLASMA,
                    settings, rng);
    keep_called_sites(tumour, settings);
}
