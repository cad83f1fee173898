/* Single-site Gibbs sampling (section 3.2).
 *
 * A chain's emissions at a site depend only on the other chains there. So they are found for a tile
 * of sites at once, in vectors, and only the draws go one by one.
 */
#include "base/parallel.h"
#include "hetfhmm/paper/fit.h"

#include <string.h>

enum {
    TILE = 64,          /* Sites whose work fits the first-level cache. */
    STRETCH = 8 * TILE, /* Sites that share a task and a stream of random numbers. */
    LEVELS = GENOTYPE_MAX_COPIES + 1,
};

struct tile {
    size_t first, count;
    float emission[GENOTYPE_COUNT][TILE]; /* Equation 4, over its largest value at the site. */
    double total[TILE];
};

/* Equation 4's logarithm splits into a term for each of a chain's copies of A, of B and in all. */
struct terms {
    double a[LEVELS][TILE], b[LEVELS][TILE], total[LEVELS][TILE];
};

/* The mixed copies of every chain but one. */
static SIMD_BODY void mix_others(const struct sequence *sequence, const struct paper_fit *fit,
                                 size_t clone, const double *phi, const struct tile *tile,
                                 double *a, double *b)
{
    for (size_t t = 0; t < tile->count; t++)
        a[t] = b[t] = COPY_FLOOR;
    for (size_t k = 0; k <= fit->clones; k++) {
        const uint8_t *chain = paper_chain(sequence, fit, k) + tile->first;
        const double share = k == clone ? 0 : phi[k];
#pragma omp simd
        for (size_t t = 0; t < tile->count; t++) {
            a[t] += share * genotype_a(chain[t]);
            b[t] += share * genotype_b(chain[t]);
        }
    }
}

static SIMD_BODY void add_sample(const struct sequence *sequence, const struct paper_fit *fit,
                                 size_t clone, size_t sample, const struct tile *tile,
                                 struct terms *terms)
{
    const struct paper_track *track = &sequence->tracks[sample];
    const double *ref = track->ref + tile->first, *alt = track->alt + tile->first;
    const double *ratio = track->log_ratio + tile->first, *has = track->has_ratio + tile->first;
    const double *phi = paper_phi(fit, sample), sigma = fit->sigma[sample];
    const double offset = genotype_paper_offset(phi[0], sequence->problem->settings->paper_ploidy);
    const double half_precision = 0.5 / (sigma * sigma);
    double a[TILE], b[TILE];
    mix_others(sequence, fit, clone, phi, tile, a, b);
    for (int copies = 0; copies < LEVELS; copies++) {
        const double own = phi[clone] * copies;
#pragma omp simd
        for (size_t t = 0; t < tile->count; t++) {
            const double total = a[t] + b[t] + own;
            const double miss = ratio[t] - genotype_log_ratio(total, offset);
            terms->a[copies][t] += ref[t] * log(a[t] + own);
            terms->b[copies][t] += alt[t] * log(b[t] + own);
            terms->total[copies][t] -=
                (ref[t] + alt[t]) * log(total) + has[t] * half_precision * miss * miss;
        }
    }
}

static SIMD_BODY double log_emission(const struct terms *terms, int a, int b, size_t t)
{
    return terms->a[a][t] + terms->b[b][t] + terms->total[a + b][t];
}

static SIMD_BODY void emit_body(const struct sequence *sequence, const struct paper_fit *fit,
                                size_t clone, struct tile *tile)
{
    struct terms terms = {0};
    double top[TILE];
    for (size_t s = 0; s < sequence->samples; s++)
        add_sample(sequence, fit, clone, s, tile, &terms);
    for (size_t t = 0; t < TILE; t++) {
        top[t] = -INFINITY;
        tile->total[t] = 0;
    }
    for (int g = 0; g < GENOTYPE_COUNT; g++) {
        const int a = genotype_a(g), b = genotype_b(g);
#pragma omp simd
        for (size_t t = 0; t < TILE; t++)
            top[t] = greater(top[t], log_emission(&terms, a, b, t));
    }
    for (int g = 0; g < GENOTYPE_COUNT; g++) {
        const int a = genotype_a(g), b = genotype_b(g);
#pragma omp simd
        for (size_t t = 0; t < TILE; t++) {
            const double relative = greater(log_emission(&terms, a, b, t) - top[t], EXPF_FLOOR);
            tile->emission[g][t] = expf((float)relative);
            tile->total[t] += tile->emission[g][t];
        }
    }
}
static SIMD_KERNEL(emit,
                   (const struct sequence *sequence, const struct paper_fit *fit, size_t clone,
                    struct tile *tile),
                   (sequence, fit, clone, tile))

static void fill_tile(const struct sequence *sequence, const struct paper_fit *fit, size_t clone,
                      size_t first, struct tile *tile)
{
    tile->first = first;
    tile->count = sequence->count - first < TILE ? sequence->count - first : TILE;
    emit(sequence->problem->settings->isa, sequence, fit, clone, tile);
}

/* Equation 10 at one site. Only the neighbours' genotypes have odds other than 1. */
struct conditional {
    const struct tile *tile;
    size_t t;
    int before, after;
    double odds_before, odds_after, total;
};

static inline double weight_of(const struct conditional *site, int genotype)
{
    return site->tile->emission[genotype][site->t] *
           (genotype == site->before ? site->odds_before : 1) *
           (genotype == site->after ? site->odds_after : 1);
}

static inline struct conditional conditional_at(const struct sequence *sequence,
                                                const uint8_t *chain, const struct tile *tile,
                                                size_t t)
{
    const size_t at = tile->first + t;
    const double *rho = sequence->stickiness + at;
    struct conditional site = {
        .tile = tile,
        .t = t,
        .before = chain[at > 0 ? at - 1 : at],
        .after = chain[at + 1 < sequence->count ? at + 1 : at],
        .odds_before = rho[0] / genotype_move(rho[0]),
        .odds_after = rho[1] / genotype_move(rho[1]),
    };
    site.total = tile->total[t] - tile->emission[site.before][t] + weight_of(&site, site.before);
    if (site.after != site.before)
        site.total += weight_of(&site, site.after) - tile->emission[site.after][t];
    return site;
}

/* Tries the genotype before first, since that is nearly always the one. */
static inline int draw(const struct conditional *site, double uniform)
{
    int genotype = site->before;
    double rest = uniform * site->total - weight_of(site, genotype);
    for (int tried = 1; rest >= 0 && tried < GENOTYPE_COUNT; tried++) {
        genotype = genotype + 1 < GENOTYPE_COUNT ? genotype + 1 : 0;
        rest -= weight_of(site, genotype);
    }
    return genotype;
}

/* One stream for each clone count, sweep and stretch. */
static struct rng stream_of(const struct sequence *sequence, const struct paper_fit *fit,
                            size_t stretch)
{
    const uint64_t stream = (uint64_t)fit->clones << 56 | (uint64_t)fit->draws << 24 | stretch;
    return rng_seeded((uint64_t)sequence->problem->settings->seed, stream);
}

struct half_sweep {
    const struct sequence *sequence;
    struct paper_fit *fit;
    size_t parity;
};

static clonal_status sweep_stretch(void *context, size_t index, size_t worker)
{
    const struct half_sweep *half = context;
    const struct sequence *sequence = half->sequence;
    const size_t stretch = 2 * index + half->parity, end = (stretch + 1) * STRETCH;
    struct rng rng = stream_of(sequence, half->fit, stretch);
    struct tile tile;
    (void)worker;
    for (size_t first = stretch * STRETCH; first < end && first < sequence->count; first += TILE) {
        for (size_t clone = 1; clone <= half->fit->clones; clone++) {
            uint8_t *chain = half->fit->genotypes + (clone - 1) * sequence->count;
            fill_tile(sequence, half->fit, clone, first, &tile);
            for (size_t t = 0; t < tile.count; t++) {
                const struct conditional site = conditional_at(sequence, chain, &tile, t);
                chain[first + t] = (uint8_t)draw(&site, rng_uniform(&rng));
            }
        }
    }
    return CLONAL_OK;
}

/* Even stretches go before odd ones, so that no two threads hold neighbouring sites. */
clonal_status gibbs_sweep(const struct sequence *sequence, struct paper_fit *fit)
{
    const size_t threads = (size_t)sequence->problem->settings->threads;
    const size_t stretches = (sequence->count + STRETCH - 1) / STRETCH;
    clonal_status status = CLONAL_OK;
    fit->draws++;
    for (size_t parity = 0; parity < 2 && status == CLONAL_OK; parity++) {
        struct half_sweep half = {sequence, fit, parity};
        status = parallel_for(threads, (stretches + 1 - parity) / 2, sweep_stretch, &half);
    }
    return status;
}

void gibbs_start(const struct sequence *sequence, struct paper_fit *fit)
{
    struct rng rng = stream_of(sequence, fit, 0);
    for (size_t i = 0; i < fit->clones * sequence->count; i++)
        fit->genotypes[i] = (uint8_t)rng_below(&rng, GENOTYPE_COUNT);
    /* Every sample starts alike, so that their order cannot matter. */
    rng_dirichlet(&rng, 1, fit->clones + 1, fit->phi);
    for (size_t s = 0; s < sequence->samples; s++) {
        memmove(paper_phi(fit, s), fit->phi, (fit->clones + 1) * sizeof *fit->phi);
        fit->sigma[s] = 1;
    }
}

void gibbs_confidence(const struct sequence *sequence, const struct paper_fit *fit, size_t clone,
                      double *of_genotype, double *of_carrying)
{
    const uint8_t *chain = paper_chain(sequence, fit, clone);
    struct tile tile;
    for (size_t at = 0; at < sequence->count; at++) {
        if (at % TILE == 0)
            fill_tile(sequence, fit, clone, at, &tile);
        const struct conditional site = conditional_at(sequence, chain, &tile, at % TILE);
        double without_b = 0;
        for (int a = 0; a < LEVELS; a++)
            without_b += weight_of(&site, genotype_of(a, 0)) / site.total;
        of_genotype[at] = clamp(weight_of(&site, chain[at]) / site.total, 0, 1);
        of_carrying[at] = clamp(genotype_b(chain[at]) > 0 ? 1 - without_b : without_b, 0, 1);
    }
}
