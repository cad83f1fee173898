/* What the files of the measured term share. */
#ifndef CLONAL_CLONES_COPY_NUMBER_TERM_H
#define CLONAL_CLONES_COPY_NUMBER_TERM_H

#include "clones/copy_number/constants.h"
#include "clones/copy_number/measured.h"
#include "clones/copy_number/prior.h"

/* The values of a state's `complex`: which haplotypes have real copies. */
enum { FIRST_FREE = 1, SECOND_FREE, BOTH_FREE };

/* A log ratio and an imbalance; or their residuals, variances or slopes. */
struct signal {
    double ratio, imbalance;
};

enum { NEAR_STATES = 4, KINDS = 3 };

/* A unit's errors are tight, or else loose: LOOSE_FACTOR times as large. */
enum { TIGHT, LOOSE, WIDTHS };

/* What the last E-step found of one listed state at one width. The wave is a standard normal that
 * the samples share; its posterior has the precision 1 + information and the mean score / that. */
struct errors {
    double share; /* Of the state's posterior. */
    double score, information;
};

/* What one thread needs to weigh a unit. */
struct unit_scratch {
    float scores[2 * WIDTHS * CATALOGUE_SIZE];
    float *copies; /* The real copies of each complex state that is tried. */
    struct edge_memo memo;
};

struct measured {
    const struct evidence *evidence;
    const struct segments *segments;
    enum isa isa;
    size_t samples, threads;
    struct unit_scratch *scratch; /* [thread]; the caller's is the first. */
    bool counted_only;            /* Units that do not count in the score are passed over. */
    bool holds_purity;            /* A purity that the user fixed is held; or else it is ignored. */
    double *weight;               /* [unit] */
    double *penalty;              /* [unit]: nats if a clone has no copy of it. */
    double *wave;                 /* [sample]: the SD of the waves, before the fit scales it. */
    double *wave_share;           /* [unit]: what is left of that in its mean. */
    double *median;               /* [sample]: of the log ratios, over length. */
    double units;                 /* The sum of the weights. */

    /* For fits to copy number alone, and proposals. */
    struct shortlist *lists; /* [unit] */
    double *unexplained;     /* [unit] */
    double *ccf;             /* [PROPOSED_CLONES * samples] */

    /* For the fit in hand. */
    const struct fit *fit;
    const struct topology *topology;
    double *x;                                       /* See measured_x. */
    struct errors (*errors)[SHORTLIST_SIZE][WIDTHS]; /* [unit] */
    struct edge_prior *priors;
    double log_quiet;
    struct catalogue catalogue;
    float
        *expected; /* [(2 * sample + {0, 1}) * CATALOGUE_SIZE + state]: log ratio and imbalance. */
    float *empty;  /* [state]: its share of the penalty for having no copy. */
};

static inline double *measured_x(const struct measured *measured, size_t sample)
{
    return measured->x + sample * (TREE_MAX_NODES + 1);
}

static inline bool purity_is_fixed(const struct evidence *evidence, size_t sample)
{
    return !isnan(evidence->purity[sample]) && evidence->purity_sd[sample] == 0;
}

/* As measured_take, for so many threads. */
struct measured *measured_take_for(struct pool *pool, const struct evidence *evidence,
                                   const struct segments *segments, size_t threads);

/* Makes a fit the one in hand. */
void measured_prepare(struct measured *measured, const struct fit *fit,
                      const struct topology *topology);

static inline double measured_founder_chance(const struct measured *measured,
                                             struct edge_memo *memo, int32_t normal_copies,
                                             int32_t major, int32_t minor)
{
    return founder_chance(memo, &measured->priors[FOUNDER], normal_copies,
                          (int32_t[]){major, minor})
        .p;
}

/* One unit in one sample, under a fit. */
struct view {
    struct signal seen;
    struct signal variance[WIDTHS]; /* Without the wave; INFINITY without data. */
    double wave[WIDTHS];            /* Its SD. */
    struct signal marginal;         /* The tight variance with the wave's. */
    const double *x;
    double normal[2];    /* Each haplotype's copies from the normal cells, in an average cell. */
    double offset;       /* Less log2 of the normal copies. */
    double floor, shift; /* d0^2 and h. */
    size_t sample;
    int32_t normal_copies;
};

static inline struct view view_of(const struct measured *measured, const struct fit *fit,
                                  const double *x, size_t unit, size_t sample)
{
    const struct sample_fit *noise = &fit->sample[sample];
    const struct measurement *seen =
        &measured->segments->measurement[unit * measured->samples + sample];
    const struct signal base = {seen->log_ratio_variance, seen->imbalance_variance};
    const struct signal own = {noise->log_ratio_sd * noise->log_ratio_sd,
                               noise->imbalance_sd * noise->imbalance_sd};
    const double loose = LOOSE_FACTOR * LOOSE_FACTOR, normal = x[fit_normal(fit)];
    const double wave = fit->wave_scale * measured->wave[sample] * measured->wave_share[unit];
    const double chosen =
        1 + (SHORT_UNIT_FACTOR * SHORT_UNIT_FACTOR - 1) * (1 - measured->weight[unit]);
    const int32_t copies = measured->segments->unit[unit].normal_copies;
    return (struct view){
        .seen = {seen->log_ratio, seen->imbalance},
        .variance = {{base.ratio + own.ratio, base.imbalance + own.imbalance},
                     {chosen * base.ratio + loose * own.ratio,
                      chosen * base.imbalance + loose * own.imbalance}},
        .wave = {wave, LOOSE_FACTOR * wave},
        .marginal = {base.ratio + own.ratio + wave * wave, base.imbalance + own.imbalance},
        .x = x,
        .normal = {normal + STRAY_COPIES / 2, normal * (copies - 1) + STRAY_COPIES / 2},
        .offset = x[fit_offset(fit)] - (copies - 1),
        .floor = noise->imbalance_floor,
        .shift = measured->segments->noise[sample].imbalance_shift,
        .sample = sample,
        .normal_copies = copies};
}

/* With a and b copies of the haplotypes in an average cell, and d = (a - b) / 2 (a + b):
 *
 *     log ratio = offset + log2((a + b) / normal copies)
 *     imbalance = sqrt(d^2 + d0^2 (1 - 4 d^2) + h) */
static SIMD_BODY double view_imbalance(const struct view *view, double a, double b)
{
    const double lean = (a - b) / (a + b), square = lean * lean;
    return sqrt(0.25 * square + view->floor * (1 - square) + view->shift);
}

static inline struct signal view_expected(const struct view *view, const double mixed[2])
{
    return (struct signal){view->offset + log2(mixed[0] + mixed[1]),
                           view_imbalance(view, mixed[0], mixed[1])};
}

static inline struct signal view_gap(const struct view *view, struct signal expected)
{
    return (struct signal){view->seen.ratio - expected.ratio,
                           view->seen.imbalance - expected.imbalance};
}

/* The slopes of the expected values by one haplotype's mixed copies. */
static inline struct signal view_slope(const struct view *view, const double mixed[2],
                                       struct signal expected, int haplotype)
{
    const double total = mixed[0] + mixed[1],
                 lean = (mixed[haplotype] - mixed[1 - haplotype]) / total;
    return (struct signal){M_LOG2E / total,
                           (0.25 - view->floor) * lean * (1 - lean) / (total * expected.imbalance)};
}

static inline void view_mix(const struct view *view, const struct state *state,
                            const float *real_copies, double mixed[2])
{
    for (int h = 0; h < 2; h++)
        mixed[h] = view->normal[h] +
                   greater(state_tumour_copies(state, real_copies, view->sample, view->x, h), 0);
}

/* The tumour cells' mean copies, major first, that would give just what was seen, in units of the
 * founder's. What was not measured is taken from `guess`. */
void view_invert(const struct view *view, const double guess[2], double copies[2]);

/* A unit's density under all complex states, as a log; and the likeliest of them, with its real
 * copies. */
double complex_weigh(const struct measured *measured, struct unit_scratch *scratch, size_t unit,
                     struct state *state, float *real_copies);

/* States less likely than this add nothing to the slopes. */
static const double LEAST_POSTERIOR = 1e-3;

/* One listed state at one width, in one sample, given what the other samples say of the wave. */
struct residual {
    const struct state *state;
    const float *real_copies;
    double weight;
    int width;
    double mixed[2];
    struct signal expected, gap, precision;
    struct signal steep; /* The precision were the wave known, which keeps parallel steps safe. */
};

/* Lists those of a unit that count, and returns how many there are. */
size_t list_residuals(const struct measured *measured, const struct view *view, size_t unit,
                      const struct shortlist *list, struct residual *residuals);

/* How far the samples' mean ploidy, weighted by purity, is beyond what the setting allows, as a
 * logarithm. */
double ploidy_excess(const struct measured *measured, const struct shortlist *lists);
double ploidy_log_likelihood(const struct measured *measured, const struct shortlist *lists);

#endif
