#include "clones/copy_number/proposals.h"

#include "clones/copy_number/climb.h"
#include "clones/copy_number/term.h"
#include "data/study.h"

#include <stdlib.h>

/* CCFs within the first of these are taken for one clone's, and one below the second for noise. */
static const double CCF_BANDWIDTH = 0.08, LEAST_CCF = 0.08;
/* A place on the tree may break the sum rule by this share of the tumour cells. */
static const double MOST_EXCESS = 0.15;
/* A clone needs the support of this many units to be tried. */
static const double LEAST_SUPPORT = 0.5;

/* How far a unit's complex state strays from whole copies in one sample. */
static double stray_of(const struct shortlist *list, size_t sample)
{
    const struct state *state = &list->listed[list->count - 1].state;
    const float *real = list->real_copies + 2 * sample;
    return lesser(
        greater(fabsf(real[0] - (float)state->copies[0]), fabsf(real[1] - (float)state->copies[1])),
        1);
}

static int count_steps(const struct state *state)
{
    int steps = 0;
    for (const struct event *e = state->event; e < state->event + state->event_count; e++)
        steps += abs(e->change[0]) + abs(e->change[1]);
    return steps;
}

/* How much a unit asks for another clone: in full if it is complex, and in part if it takes loose
 * errors or several steps. Slight strays are mostly waves. */
static double misfit_of(const struct measured *measured, const struct shortlist *list, size_t unit)
{
    double misfit = 0, largest = 0;
    for (size_t j = 0; j < list->count; j++) {
        const struct state *state = &list->listed[j].state;
        const double doubt = count_steps(state) > 1 ? 1 : measured->errors[unit][j][LOOSE].share;
        misfit += list->listed[j].posterior * (state->complex ? 1 : doubt / 2);
    }
    for (size_t s = 0; s < measured->samples; s++)
        largest = greater(largest, stray_of(list, s));
    return misfit * lesser(largest / (3 * CCF_BANDWIDTH), 1);
}

/* A gain in some cells looks like a loss, from one more copy, in the rest. So this is the kernel of
 * the nearer of a unit's strays and their complements, and negative for the latter. */
static double likeness(const struct shortlist *list, size_t samples, const double *ccf)
{
    double same = 0, complement = 0;
    for (size_t s = 0; s < samples; s++) {
        const double stray = stray_of(list, s);
        same += (stray - ccf[s]) * (stray - ccf[s]);
        complement += (1 - stray - ccf[s]) * (1 - stray - ccf[s]);
    }
    const double spread = 2 * CCF_BANDWIDTH * CCF_BANDWIDTH * sqrt((double)samples);
    return copysign(exp(greater(-lesser(same, complement) / spread, EXP_FLOOR)), complement - same);
}

/* The weight of the badly explained units near some CCFs, and their mean, if that is wanted. */
static double support_of(const struct measured *measured, const struct shortlist *lists,
                         const double *ccf, double *mean)
{
    double support = 0;
    for (size_t u = 0; u < measured->segments->unit_count; u++) {
        if (measured->unexplained[u] == 0)
            continue;
        const double like = likeness(&lists[u], measured->samples, ccf);
        const double weight = fabs(like) * measured->unexplained[u];
        support += weight;
        for (size_t s = 0; mean && s < measured->samples; s++) {
            const double stray = stray_of(&lists[u], s);
            mean[s] += weight / support * ((like < 0 ? 1 - stray : stray) - mean[s]);
        }
    }
    return support;
}

/* Returns the largest. */
static double copy_strays(const struct shortlist *list, size_t samples, double *ccf)
{
    double largest = 0;
    for (size_t s = 0; s < samples; s++)
        largest = greater(largest, ccf[s] = stray_of(list, s));
    return largest;
}

/* One step of mean shift from the best supported unit. `pair` gets it and its complement. */
static bool find_clone(const struct measured *measured, const struct shortlist *lists, double *pair)
{
    const size_t units = measured->segments->unit_count, samples = measured->samples;
    double *other = pair + samples, most = LEAST_SUPPORT;
    size_t best = units;
    for (size_t u = 0; u < units; u++) {
        if (measured->unexplained[u] == 0 || copy_strays(&lists[u], samples, other) < LEAST_CCF)
            continue;
        const double support = support_of(measured, lists, other, NULL);
        best = support > most ? u : best;
        most = greater(most, support);
    }
    if (best == units)
        return false;
    copy_strays(&lists[best], samples, other);
    copy_strays(&lists[best], samples, pair);
    support_of(measured, lists, other, pair);
    for (size_t s = 0; s < samples; s++)
        other[s] = 1 - pair[s];
    for (size_t u = 0; u < units; u++)
        if (measured->unexplained[u] > 0 &&
            (u == best || fabs(likeness(&lists[u], samples, pair)) > 0.5))
            measured->unexplained[u] = 0;
    return true;
}

size_t proposals_find_clones(const struct measured *measured, const struct shortlist *lists,
                             double *ccf)
{
    for (size_t u = 0; u < measured->segments->unit_count; u++) {
        const double misfit =
            measured->weight[u] > 0 ? measured->weight[u] * misfit_of(measured, &lists[u], u) : 0;
        measured->unexplained[u] = misfit > LOOSE_SHARE / 2 ? misfit : 0;
    }
    size_t count = 0;
    while (count < 2 * (size_t)PROPOSED_PAIRS &&
           find_clone(measured, lists, ccf + count * measured->samples))
        count += 2;
    /* Where a parent has died out, its last child's events pass for its own, undone in the rest. */
    const struct fit *fit = measured->fit;
    for (size_t k = FOUNDER; k < fit->clones && count < PROPOSED_CLONES; k++) {
        for (size_t s = 0; s < fit->samples; s++)
            ccf[count * fit->samples + s] =
                fit_phi(fit, s)[k] / greater(measured_x(measured, s)[0], 1e-9);
        count += fit->parent[k + 1] == (int32_t)k;
    }
    return count;
}

/* Puts each clone's coordinate in the place of its own prevalence. */
static void to_coordinates(struct fit *fit)
{
    struct topology topology;
    topology_build(&topology, fit);
    for (size_t s = 0; s < fit->samples; s++) {
        double x[TREE_MAX_NODES + 1];
        fit_coordinates(fit, &topology, s, fit_phi(fit, s), x);
        for (size_t k = FOUNDER; k <= fit->clones; k++)
            fit_phi(fit, s)[k] = x[k];
    }
}

static double inherited(const struct fit *fit, size_t sample, size_t clone)
{
    return fit_phi(fit, sample)[clone] * (1 << fit->cluster[clone].doublings);
}

/* One sample's clones, in preorder. Children that outgrow their parent are scaled down to fit. */
static void take_own_shares(struct fit *fit, size_t sample)
{
    double *phi = fit_phi(fit, sample), below[TREE_MAX_NODES] = {0}, scale[TREE_MAX_NODES];
    for (size_t k = FOUNDER + 1; k <= fit->clones; k++)
        below[fit->parent[k]] += inherited(fit, sample, k);
    double sum = phi[0] += 1e-12;
    for (size_t k = FOUNDER; k <= fit->clones; k++) {
        phi[k] *= k > FOUNDER ? scale[fit->parent[k]] : 1;
        scale[k] = below[k] > phi[k] ? phi[k] / below[k] : 1;
        sum += phi[k] = greater(phi[k] - below[k], 0);
    }
    for (size_t k = 0; k <= fit->clusters; k++)
        phi[k] /= sum;
    fit->sample[sample].offset += log2(sum);
}

/* The inverse of to_coordinates, after any change to the tree. */
static void from_coordinates(struct fit *fit)
{
    fit_arrange(fit);
    for (size_t s = 0; s < fit->samples; s++)
        take_own_shares(fit, s);
    fit_arrange(fit);
}

/* A new clone's parent, and which of that one's children it adopts. */
enum { ADOPTS_NONE = 0, ADOPTS_ALL = -1 };
struct tree_place {
    int32_t parent, adopts;
    double excess;
};

static bool adopts(const struct fit *fit, struct tree_place place, size_t clone)
{
    return fit->parent[clone] == place.parent &&
           (place.adopts == ADOPTS_ALL || place.adopts == (int32_t)clone);
}

/* The root mean square over the samples by which a place breaks the sum rule, as a CCF. */
static double excess_at(const struct fit *fit, const double *ccf, struct tree_place place)
{
    double excess = 0;
    for (size_t s = 0; s < fit->samples; s++) {
        const double *x = fit_phi(fit, s), own = ccf[s] * x[FOUNDER];
        double adopted = 0, siblings = 0;
        for (size_t k = FOUNDER + 1; k <= fit->clones; k++)
            if (fit->parent[k] == place.parent)
                *(adopts(fit, place, k) ? &adopted : &siblings) += inherited(fit, s, k);
        const double over = greater(adopted - own, own + siblings - x[place.parent]);
        excess += pow(greater(over, 0) / greater(x[FOUNDER], LEAST_CCF), 2);
    }
    return sqrt(excess / (double)fit->samples);
}

/* The best place that is worse than a given one. Ties go to the first. */
static struct tree_place next_place(const struct fit *fit, const double *ccf, double above)
{
    struct tree_place best = {.excess = INFINITY};
    double tie_break = 0;
    for (int32_t parent = FOUNDER; parent <= (int32_t)fit->clones; parent++) {
        int children = 0;
        for (int32_t child = (int32_t)fit->clones; child >= ADOPTS_ALL; child--) {
            if (child > 0 ? fit->parent[child] != parent : child == ADOPTS_ALL && children < 2)
                continue;
            children += child > 0;
            struct tree_place place = {parent, child, 0};
            place.excess = excess_at(fit, ccf, place) + (tie_break += 1e-9);
            best = place.excess > above && place.excess < best.excess ? place : best;
        }
    }
    return best;
}

bool proposals_add_clone(struct fit *fit, const double *ccf, size_t rank)
{
    if (fit->clusters == FIT_MAX_CLUSTERS)
        return false;
    to_coordinates(fit);
    struct tree_place place = {0};
    for (size_t i = 0; i <= rank; i++)
        place = next_place(fit, ccf, place.excess);
    if (place.excess > MOST_EXCESS)
        return false;
    const size_t clone = fit_add_cluster(fit, 1);
    for (size_t k = FOUNDER + 1; k <= fit->clones; k++)
        if (adopts(fit, place, k))
            fit->parent[k] = (int32_t)clone;
    fit->parent[clone] = place.parent;
    measured_start_rate(fit, clone);
    for (size_t s = 0; s < fit->samples; s++)
        fit_phi(fit, s)[clone] = ccf[s] * fit_phi(fit, s)[FOUNDER];
    from_coordinates(fit);
    return true;
}

void proposals_remove_clone(struct fit *fit, size_t clone, double *ccf)
{
    to_coordinates(fit);
    for (size_t s = 0; s < fit->samples; s++)
        ccf[s] = fit_phi(fit, s)[clone] / greater(fit_phi(fit, s)[FOUNDER], 1e-9);
    for (size_t k = FOUNDER + 1; k <= fit->clones; k++)
        if (fit->parent[k] == (int32_t)clone)
            fit->parent[k] = fit->parent[clone];
    fit->parent[clone] = REMOVED;
    from_coordinates(fit);
}

bool proposals_drop_founder(struct fit *fit)
{
    for (size_t k = FOUNDER + 2; k <= fit->clones; k++)
        if (fit->parent[k] == FOUNDER)
            return false;
    if (fit->clones == 1 || fit->cluster[FOUNDER].doublings)
        return false;
    for (size_t s = 0; s < fit->samples; s++)
        fit_phi(fit, s)[0] += fit_phi(fit, s)[FOUNDER];
    fit->parent[FOUNDER] = REMOVED;
    fit->parent[FOUNDER + 1] = 0;
    fit_arrange(fit);
    return true;
}

bool proposals_change_doubling(struct fit *fit, size_t clone, int change, bool rescale)
{
    int32_t later = 0;
    for (size_t k = FOUNDER + 1; k <= fit->clones; k++)
        later += fit->cluster[k].doublings;
    const int32_t doublings = fit->cluster[clone].doublings + change;
    if (doublings < 0 || doublings > (clone == FOUNDER ? 2 : 1) ||
        (clone != FOUNDER && later + change > 2))
        return false;
    to_coordinates(fit);
    fit->cluster[clone].doublings = doublings;
    measured_start_rate(fit, clone);
    for (size_t s = 0; rescale && s < fit->samples; s++)
        fit_phi(fit, s)[clone] *= change > 0 ? 0.5 : 2;
    from_coordinates(fit);
    return true;
}

bool proposals_halve(struct fit *fit)
{
    if (fit->cluster[FOUNDER].doublings == 0)
        return false;
    to_coordinates(fit);
    fit->cluster[FOUNDER].doublings--;
    measured_start_rate(fit, FOUNDER);
    for (size_t s = 0; s < fit->samples; s++)
        for (size_t k = FOUNDER; k <= fit->clusters; k++)
            fit_phi(fit, s)[k] *= 2;
    from_coordinates(fit);
    return true;
}

/* Without mutations, the starts have tried them all, up to their count of clones. */
size_t proposal_count(const struct fit *fit)
{
    return fit->cluster[FOUNDER].weight > 0 || fit->clones >= CLIMB_MOST_CLONES
               ? 2 * (fit->clones + PROPOSED_PAIRS)
               : 0;
}

bool proposal_make(struct measured *measured, size_t index, struct fit *fit)
{
    const size_t clone = index / 2;
    if (clone == 0)
        return proposals_change_doubling(fit, FOUNDER, index % 2 ? -1 : 1, true);
    if (clone == FOUNDER)
        return index % 2 ? proposals_change_doubling(fit, FOUNDER, -1, false)
                         : fit->clones > 1 && proposals_halve(fit);
    if (clone <= fit->clones)
        return proposals_change_doubling(fit, clone, fit->cluster[clone].doublings ? -1 : 1,
                                         index % 2);
    struct topology topology;
    topology_build(&topology, fit);
    measured_list(measured, fit, &topology, measured->lists);
    index -= 2 * (fit->clones + 1);
    return index < proposals_find_clones(measured, measured->lists, measured->ccf) &&
           proposals_add_clone(fit, measured->ccf + index * fit->samples, 0);
}
