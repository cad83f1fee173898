/* Complex states: units that no events on the tree explain, as where a subclone is too small or too
 * plain to be a clone. The founder has whole copies, and in each sample the tumour cells' mean
 * strays from them: on one haplotype, as a mixture of two normals, or on both, as Student's t. */
#include "clones/copy_number/term.h"

/* No amplicon has more copies; and a sample with fewer tumour cells says nothing of their copies.
 */
static const double MOST_COPIES = 1000, LEAST_CELLS = 1e-4;

/* Copies stray further in an amplicon: in proportion, from this many on. */
static const double AMPLICON_COPIES = 4;

/* Nats below its peak, where a normal density is far below that of Student's t. */
static const double NEGLIGIBLE = -15;

static const double SQRT_2PI = 2.5066282746310002;

void view_invert(const struct view *view, const double guess[2], double copies[2])
{
    const double cells = greater(view->x[0], LEAST_CELLS);
    const double normal = view->normal[0] + view->normal[1];
    const double total = isfinite(view->marginal.ratio) ? exp2(view->seen.ratio - view->offset)
                                                        : normal + cells * (guess[0] + guess[1]);
    const double square = view->seen.imbalance * view->seen.imbalance - view->shift - view->floor;
    const double lean = sqrt(clamp(square / (0.25 - view->floor), 0, 1));
    const double both = clamp((total - normal) / cells, 0, MOST_COPIES);
    const double minor = view->normal_copies == 1 ? 0
                         : isfinite(view->marginal.imbalance)
                             ? (total * (1 - lean) / 2 - view->normal[1]) / cells
                             : guess[1];
    copies[1] = clamp(minor, 0, both / 2);
    copies[0] = both - copies[1];
}

/* 1 without data. */
static double normal_density(double residual, double variance)
{
    if (!isfinite(variance))
        return 1;
    const double exponent = -0.5 * residual * residual / variance;
    return exponent > NEGLIGIBLE ? expf((float)exponent) / (SQRT_2PI * sqrt(variance)) : 0;
}

/* The log ratio measures the free haplotype's copies, and those then predict the imbalance. `total`
 * is the mixed copies that it shows. Gives the copies' posterior mean. */
static double one_free_density(const struct view *view, double total, const int32_t whole[2], int h,
                               float *real_copies)
{
    const double cells = view->x[0], scale = greater(whole[h] / AMPLICON_COPIES, 1) * cells;
    const double start[] = {view->normal[0] + cells * whole[0], view->normal[1] + cells * whole[1]};
    const double gap = total - start[0] - start[1], per_ratio = M_LN2 * total;
    const double error = per_ratio * per_ratio * view->marginal.ratio;
    double density = 0, shift = 0;
    for (size_t i = 0; i < COUNT_OF(FREE_SDS); i++) {
        const double spread = FREE_SDS[i] * FREE_SDS[i] * scale * scale;
        double part = normal_density(gap, spread + error) * (isfinite(error) ? per_ratio : 1);
        if (part == 0)
            continue;
        const double trust = spread / (spread + error);
        double mixed[] = {start[0], start[1]};
        mixed[h] = greater(start[h] + trust * gap, view->normal[h]);
        const struct signal expected = {0, view_imbalance(view, mixed[0], mixed[1])};
        const double slope = view_slope(view, mixed, expected, h).imbalance;
        part *= normal_density(view->seen.imbalance - expected.imbalance,
                               view->marginal.imbalance + slope * slope * spread * (1 - trust));
        density += part;
        shift += part * (mixed[h] - start[h]);
    }
    real_copies[h] =
        (float)(whole[h] + (density > 0 ? shift / density / greater(cells, LEAST_CELLS) : 0));
    real_copies[1 - h] = (float)whole[1 - h];
    return density / 2;
}

/* Student's t with 4 degrees of freedom, about the founder's copies. `seen` is the view inverted.
 */
static double both_free_density(const struct view *view, const double seen[2],
                                const int32_t whole[2], float *real_copies)
{
    const double cells = view->x[0];
    const double mixed[] = {view->normal[0] + cells * whole[0], view->normal[1] + cells * whole[1]};
    const struct signal expected = view_expected(view, mixed);
    /* The SD of a haplotype's copies, as a share of the total; the 0.3 bounds it in a deletion. */
    const double share =
        FREE_SDS[1] * greater(whole[0] / AMPLICON_COPIES, 1) * cells / (mixed[0] + mixed[1] + 0.3);
    const double spread[] = {2 * M_LOG2E * M_LOG2E * share * share, 0.5 * share * share};
    const double variance[] = {view->marginal.ratio + spread[0],
                               view->marginal.imbalance + spread[1]};
    const double gap[] = {view->seen.ratio - expected.ratio,
                          view->seen.imbalance - expected.imbalance};
    double distance = 1, density = 1, trust = 0;
    for (int i = 0; i < 2; i++) {
        distance += 0.25 * gap[i] * gap[i] / variance[i];
        density *= normal_density(0, variance[i]);
        trust = greater(trust, spread[i] / variance[i]);
    }
    for (int h = 0; h < 2; h++)
        real_copies[h] = (float)(whole[h] + trust * (seen[h] - whole[h]));
    return density / (distance * distance * distance);
}

/* The founder's copies are near those of the sample with most tumour cells. */
static void guess_copies(const struct measured *measured, size_t unit, double copies[2])
{
    const double usual = 1 << measured->fit->cluster[FOUNDER].doublings;
    const double guess[] = {usual, usual * (measured->segments->unit[unit].normal_copies - 1)};
    size_t best = 0;
    for (size_t s = 1; s < measured->samples; s++)
        best = measured_x(measured, s)[0] > measured_x(measured, best)[0] ? s : best;
    const struct view view =
        view_of(measured, measured->fit, measured_x(measured, best), unit, best);
    view_invert(&view, guess, copies);
}

/* The complex states of one unit: the founder's copies, each with the three ways to stray. */
struct candidates {
    double copies[2]; /* Those that they lie around. */
    size_t count;
    int32_t whole[NEAR_STATES][2];
    double weight[NEAR_STATES][KINDS];
    float *real_copies; /* [state][kind][sample][haplotype] */
};

static void list_candidates(const struct measured *measured, struct edge_memo *memo, size_t unit,
                            struct candidates *all)
{
    const bool haploid = measured->segments->unit[unit].normal_copies == 1;
    const double *copies = all->copies;
    guess_copies(measured, unit, all->copies);
    for (int i = 0; i < NEAR_STATES; i++) {
        int32_t *whole = all->whole[all->count];
        whole[0] = (int32_t)copies[0] + i % 2;
        whole[1] = (int32_t)copies[1] + i / 2;
        if (whole[1] > whole[0] || (haploid && whole[1] > 0))
            continue;
        const double prior =
            measured_founder_chance(measured, memo, 2 - haploid, whole[0], whole[1]) *
            (whole[0] == 0 ? exp(-measured->penalty[unit]) : 1);
        /* Of two equal haplotypes, or with one that is lost, the first stands for either. */
        const double second = whole[1] == whole[0] || haploid ? 0 : ONE_FREE_SHARE / 2;
        double *weight = all->weight[all->count++];
        weight[0] = prior * (ONE_FREE_SHARE - second);
        weight[1] = prior * second;
        weight[2] = prior * (1 - ONE_FREE_SHARE);
    }
}

/* Returns the sum of the weights. */
static double weigh_sample(const struct measured *measured, size_t unit, size_t sample,
                           struct candidates *all)
{
    const struct view view =
        view_of(measured, measured->fit, measured_x(measured, sample), unit, sample);
    const double total = exp2(view.seen.ratio - view.offset);
    float *copies = all->real_copies + 2 * sample;
    double sum = 1e-300, seen[2];
    view_invert(&view, all->copies, seen);
    for (size_t i = 0; i < all->count * KINDS; i++, copies += 2 * measured->samples) {
        double *weight = &all->weight[i / KINDS][i % KINDS];
        const int32_t *whole = all->whole[i / KINDS];
        if (i % KINDS == KINDS - 1)
            *weight *= both_free_density(&view, seen, whole, copies);
        else if (*weight > 0)
            *weight *= one_free_density(&view, total, whole, (int)(i % KINDS), copies);
        sum += *weight;
    }
    for (size_t i = 0; i < all->count * KINDS; i++)
        all->weight[i / KINDS][i % KINDS] /= sum;
    return sum;
}

double complex_weigh(const struct measured *measured, struct unit_scratch *scratch, size_t unit,
                     struct state *state, float *real_copies)
{
    struct candidates all = {.real_copies = scratch->copies};
    list_candidates(measured, &scratch->memo, unit, &all);
    double log_density = log(measured->fit->complex_share);
    for (size_t s = 0; s < measured->samples; s++)
        log_density += log(weigh_sample(measured, unit, s, &all));
    size_t best = KINDS - 1;
    for (size_t i = 0; i < all.count * KINDS; i++)
        best = all.weight[i / KINDS][i % KINDS] > all.weight[best / KINDS][best % KINDS] ? i : best;
    const int32_t *whole = all.whole[best / KINDS];
    *state = (struct state){.copies = {(int16_t)whole[0], (int16_t)whole[1]},
                            .complex = (uint8_t)(FIRST_FREE + best % KINDS)};
    for (size_t i = 0; i < 2 * measured->samples; i++)
        real_copies[i] = all.real_copies[best * 2 * measured->samples + i];
    return log_density;
}
