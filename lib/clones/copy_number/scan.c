#include "clones/copy_number/scan.h"

#include "base/parallel.h"
#include "clones/copy_number/climb.h"
#include "clones/copy_number/term.h"
#include "numeric/vector.h"

enum { PURITIES = 24, ANCHORS = 2, CLIMB_ROUNDS = 4, MATCH_ROUNDS = 3 };

/* The noise that is assumed on the grid, which is about half of its steps. */
static const struct signal GRID_SD = {0.035, 0.012};

/* The total copies of the commonest log ratio, and the founder's doublings. */
static const struct {
    int copies, doublings;
} PLOIDIES[SCAN_PLOIDIES] = {{2, 0}, {4, 1}, {3, 1}, {3, 0}, {1, 0}, {5, 1}, {2, 1}, {6, 2}};

struct scan {
    const struct measured *all;
    struct segments segments; /* As the one sample shows them. */
    struct measured *measured;
    struct fit fit;
    size_t sample;
    double anchor[ANCHORS]; /* Log ratios that are taken to be of whole copies. */
};

static bool is_held(const struct scan *scan, size_t sample)
{
    return scan->all->holds_purity && purity_is_fixed(scan->all->evidence, sample);
}

static double grid_purity(const struct scan *scan, size_t sample, size_t i)
{
    return is_held(scan, sample) ? scan->all->evidence->purity[sample]
                                 : (double)(i + 2) / (PURITIES + 1.5);
}

static const struct measurement *seen_in(const struct measured *measured, size_t unit,
                                         size_t sample)
{
    return &measured->segments->measurement[unit * measured->samples + sample];
}

/* The units' chi-squared distances from an unaltered genome, with no one counting for much. */
static double signal_in(const struct measured *measured, size_t sample)
{
    double signal = 0;
    for (size_t u = 0; u < measured->segments->unit_count; u++) {
        const struct measurement *seen = seen_in(measured, u, sample);
        const double ratio = seen->log_ratio - measured->median[sample];
        const double imbalance =
            seen->imbalance - sqrt(measured->segments->noise[sample].imbalance_shift);
        signal += measured->weight[u] *
                  log1p(ratio * ratio / (seen->log_ratio_variance + GRID_SD.ratio * GRID_SD.ratio) +
                        imbalance * imbalance /
                            (seen->imbalance_variance + GRID_SD.imbalance * GRID_SD.imbalance));
    }
    return signal;
}

static double modal_log_ratio(const struct segments *segments)
{
    double mode = 0, most = 0;
    for (size_t u = 0; u < segments->unit_count; u++) {
        double near = 0, sum = 0;
        for (size_t v = 0; v < segments->unit_count; v++) {
            const struct measurement *other = &segments->measurement[v];
            if (fabs(other->log_ratio - segments->measurement[u].log_ratio) < GRID_SD.ratio &&
                isfinite(other->log_ratio_variance)) {
                near += segments->unit[v].length;
                sum += segments->unit[v].length * other->log_ratio;
            }
        }
        mode = near > most ? sum / near : mode;
        most = greater(most, near);
    }
    return mode;
}

struct scan *scan_take(struct pool *pool, const struct measured *measured)
{
    const struct segments *all = measured->segments;
    struct scan *scan = POOL_ARRAY(pool, struct scan, 1);
    struct measurement *seen = POOL_ARRAY(pool, struct measurement, all->unit_count);
    if (!scan || !seen)
        return NULL;
    for (size_t s = 1; s < all->samples; s++)
        scan->sample =
            signal_in(measured, s) > signal_in(measured, scan->sample) ? s : scan->sample;
    for (size_t u = 0; u < all->unit_count; u++)
        seen[u] = *seen_in(measured, u, scan->sample);
    scan->all = measured;
    scan->segments = *all;
    scan->segments.samples = 1;
    scan->segments.measurement = seen;
    scan->segments.noise += scan->sample;
    scan->measured = measured_take(pool, measured->evidence, &scan->segments);
    fit_init(&scan->fit, 1, pool);
    if (pool->failed)
        return NULL;
    scan->measured->counted_only = true;
    scan->anchor[0] = modal_log_ratio(&scan->segments);
    scan->anchor[1] = measured->median[scan->sample];
    return scan;
}

static void set_grid_point(struct scan *scan, size_t ploidy, double purity, double anchor)
{
    struct fit *fit = &scan->fit;
    fit->cluster[FOUNDER].doublings = PLOIDIES[ploidy].doublings;
    fit_set_purity(fit, 0, purity);
    measured_start(scan->measured, fit);
    fit->complex_share *= 2;
    fit->sample[0].offset = anchor - log2(1 - purity + purity * PLOIDIES[ploidy].copies / 2);
    fit->sample[0].log_ratio_sd = GRID_SD.ratio;
    fit->sample[0].imbalance_sd = GRID_SD.imbalance;
}

/* Another sample may share the scanned one's copies, or have its own: the usual ones, changed by
 * one event or by none. */
static const struct {
    int change[2];
    double chance;
} OWN_COPIES[] = {{{0, 0}, 0.3}, {{0, -1}, 0.08}, {{1, 0}, 0.08}, {{1, -1}, 0.04}};
static const double SHARED_CHANCE = 0.5;

/* Sums for a step of reweighted least squares on an offset. */
struct match {
    double density, slope, information;
};

/* With Student's errors, of two degrees of freedom. */
static void add_option(struct match *match, const struct view *view, int major, int minor,
                       double chance)
{
    const double mixed[] = {view->normal[0] + view->x[0] * major,
                            view->normal[1] + view->x[0] * greater(minor, 0)};
    const struct signal gap = view_gap(view, view_expected(view, mixed));
    const double distance = 1 + (gap.ratio * gap.ratio / view->marginal.ratio +
                                 gap.imbalance * gap.imbalance / view->marginal.imbalance) /
                                    2;
    const double density = chance / (distance * distance);
    match->density += density;
    match->slope += density / distance * gap.ratio / view->marginal.ratio;
    match->information += density / distance / view->marginal.ratio;
}

static struct match match_unit(const struct scan *scan, const struct fit *fit, const double *x,
                               size_t sample, size_t unit)
{
    const struct view view = view_of(scan->all, fit, x, unit, sample);
    const struct state *state = &shortlist_likeliest(&scan->measured->lists[unit])->state;
    const int usual = 1 << fit->cluster[FOUNDER].doublings;
    struct match match = {0};
    add_option(&match, &view, state->copies[0], state->copies[1], SHARED_CHANCE);
    for (size_t i = 0; i < COUNT_OF(OWN_COPIES); i++)
        add_option(&match, &view, usual + OWN_COPIES[i].change[0],
                   usual * (view.normal_copies - 1) + OWN_COPIES[i].change[1],
                   OWN_COPIES[i].chance);
    return match;
}

/* One sample's best offset at each purity. */
struct matching {
    const struct scan *scan;
    const struct fit *fit;
    size_t ploidy, sample;
    double offset[PURITIES], score[PURITIES];
};

static clonal_status match_purity(void *context, size_t i, size_t worker)
{
    (void)worker;
    struct matching *matching = context;
    const struct scan *scan = matching->scan;
    const double purity = grid_purity(scan, matching->sample, i);
    double score = 0, offset = scan->all->median[matching->sample] -
                               log2(1 - purity + purity * PLOIDIES[matching->ploidy].copies / 2);
    for (int round = 0; round < MATCH_ROUNDS; round++) {
        const double x[] = {purity, purity, 1 - purity, offset};
        double slope = 0, information = 1e-9;
        score = 0;
        for (size_t u = 0; u < scan->segments.unit_count; u++) {
            const double weight = scan->all->weight[u];
            if (weight == 0)
                continue;
            const struct match match = match_unit(scan, matching->fit, x, matching->sample, u);
            score += weight * log(match.density);
            slope += weight * match.slope / match.density;
            information += weight * match.information / match.density;
        }
        offset += slope / information;
    }
    matching->score[i] = score;
    matching->offset[i] = offset;
    return CLONAL_OK;
}

static void match_sample(const struct scan *scan, size_t ploidy, struct fit *fit, size_t sample)
{
    struct matching matching = {.scan = scan, .fit = fit, .ploidy = ploidy, .sample = sample};
    fit->sample[sample] =
        (struct sample_fit){.log_ratio_sd = GRID_SD.ratio, .imbalance_sd = GRID_SD.imbalance};
    parallel_for(scan->all->threads, PURITIES, match_purity, &matching);
    const size_t best = vector_argmax(PURITIES, matching.score);
    fit_set_purity(fit, sample, grid_purity(scan, sample, best));
    fit->sample[sample].offset = matching.offset[best];
}

static void make_fit(struct scan *scan, size_t ploidy, struct fit *fit)
{
    climb(scan->measured, &scan->fit, is_held(scan, scan->sample) ? 0 : CLIMB_ROUNDS);
    const struct fit own = *fit;
    *fit = scan->fit;
    fit->samples = own.samples;
    fit->sample = own.sample;
    fit->phi = own.phi;
    for (size_t s = 0; s < fit->samples; s++)
        if (s != scan->sample)
            match_sample(scan, ploidy, fit, s);
    fit_set_purity(fit, scan->sample, fit_purity(&scan->fit, 0));
    fit->sample[scan->sample] = scan->fit.sample[0];
}

/* Scores each purity under the better of the anchors. */
static void score_grid(struct scan *scan, size_t ploidy, double *score, double *anchor)
{
    struct topology topology;
    topology_build(&topology, &scan->fit);
    const size_t anchors = fabs(scan->anchor[0] - scan->anchor[1]) > GRID_SD.ratio ? ANCHORS : 1;
    for (size_t i = 0; i < PURITIES; i++) {
        score[i] = -INFINITY;
        for (size_t j = 0; j < anchors; j++) {
            set_grid_point(scan, ploidy, grid_purity(scan, scan->sample, i), scan->anchor[j]);
            const double tried =
                measured_list(scan->measured, &scan->fit, &topology, scan->measured->lists);
            anchor[i] = j == 0 || tried > score[i] ? scan->anchor[j] : anchor[i];
            score[i] = greater(score[i], tried);
        }
    }
}

size_t scan_ploidy(struct scan *scan, size_t ploidy, struct fit fits[SCAN_PEAKS])
{
    double score[PURITIES], anchor[PURITIES], peak[PURITIES];
    score_grid(scan, ploidy, score, anchor);
    for (size_t i = 0; i < PURITIES; i++)
        peak[i] =
            (i == 0 || score[i] > score[i - 1]) && (i + 1 == PURITIES || score[i] >= score[i + 1])
                ? score[i]
                : -INFINITY;
    size_t count = 0;
    for (size_t i; count < SCAN_PEAKS && isfinite(peak[i = vector_argmax(PURITIES, peak)]);
         count++) {
        peak[i] = -INFINITY;
        set_grid_point(scan, ploidy, grid_purity(scan, scan->sample, i), anchor[i]);
        make_fit(scan, ploidy, &fits[count]);
    }
    return count;
}
