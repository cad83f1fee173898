#include "fhmm/genome/rivals.h"

#include "tree/tree.h"

#include <string.h>

enum { MOST_RIVALS = 12, FEWEST_RIVALS = 4 };

static const double LEAST_WEIGHT = 1e-4; /* Against the best's. */
static const double DOUBTFUL = 0.9; /* The weight that a purity needs, to go without warning. */
static const double NEAR_PURITY = 0.05;
static const double UNKNOWN_VARIANCE = 1.0 / 12; /* Of a share that could be anything. */

struct report {
    const struct search *search;
    const struct lineage *chosen;
    struct solution *solution;
    double *chosen_fractions, *fractions;
    double agreeing; /* The weight of the rivals with about the chosen purity. */
};

/* A few are listed however poor, to show by how much they lost. */
static size_t count_rivals(const struct search *search, double *total_weight)
{
    const double top = search_ranked(search, 0)->score;
    size_t count = 0;
    *total_weight = 0;
    for (; count < MOST_RIVALS && search_ranked(search, count); count++) {
        const double weight = exp(greater(search_ranked(search, count)->score - top, EXP_FLOOR));
        if (count >= FEWEST_RIVALS && weight < LEAST_WEIGHT)
            break;
        *total_weight += weight;
    }
    return count;
}

/* For each chosen clone, the rival's with the nearest subtree fractions. */
static void find_partners(const struct report *report, const struct lineage *rival, size_t *partner)
{
    const size_t nodes = report->chosen->clones + 1, rival_nodes = rival->clones + 1;
    lineage_fractions(rival, report->fractions);
    partner[0] = 0;
    for (size_t clone = 1; clone < nodes; clone++) {
        double least = INFINITY;
        partner[clone] = rival->clones > 0;
        for (size_t other = 2; other < rival_nodes && clone > 1; other++) {
            double distance = 0;
            for (size_t sample = 0; sample < rival->samples; sample++)
                distance += fabs(report->chosen_fractions[sample * nodes + clone] -
                                 report->fractions[sample * rival_nodes + other]);
            partner[clone] = distance < least ? other : partner[clone];
            least = lesser(distance, least);
        }
        if (rival == report->chosen)
            partner[clone] = clone;
    }
}

/* Adds the rival's weighted squared errors about the chosen prevalences, and its vote on each edge.
 * Follows its evaluation. */
static void add_doubt(struct report *report, const struct lineage *rival, double weight)
{
    struct solution *solution = report->solution;
    const struct lineage *chosen = report->chosen;
    size_t partner[LINEAGE_MAX_NODES];
    bool agrees = rival->clones > 0;
    find_partners(report, rival, partner);
    for (size_t sample = 0; sample < chosen->samples; sample++) {
        const double *phi = lineage_phi(chosen, sample), *other = lineage_phi(rival, sample);
        double variance[LINEAGE_MAX_NODES];
        related_variances(report->search->fit[0], rival, sample, variance);
        for (size_t clone = 0; clone <= chosen->clones; clone++) {
            const double gap = phi[clone] - other[partner[clone]];
            solution->phi_std[sample * (chosen->clones + 1) + clone] +=
                weight * (rival->clones ? variance[partner[clone]] + gap * gap : UNKNOWN_VARIANCE);
        }
        agrees &= fabs(phi[0] - other[0]) < NEAR_PURITY;
    }
    for (size_t clone = 1; clone <= chosen->clones; clone++)
        if (rival->parent[partner[clone]] == (int32_t)partner[chosen->parent[clone]])
            solution->edge_probability[clone] += weight;
    report->agreeing += agrees ? weight : 0;
}

static double mean_ploidy(const struct related *fit, const struct lineage *lineage)
{
    double sum = 0, known = 0;
    for (size_t sample = 0; sample < lineage->samples; sample++) {
        const double ploidy = related_ploidy(fit, lineage, sample);
        sum += isnan(ploidy) ? 0 : ploidy;
        known += !isnan(ploidy);
    }
    return known > 0 ? sum / known : NAN;
}

static void add_rival(struct report *report, const struct lineage *lineage, double weight)
{
    struct solution *solution = report->solution;
    struct related *fit = report->search->fit[0];
    const size_t nodes = lineage->clones + 1;
    struct rival *rival = &solution->rivals[solution->rival_count++];
    related_shortlist(fit, lineage);
    rival->log_likelihood = related_evaluate(fit, lineage);
    rival->clones = lineage->clones;
    rival->parent = pool_copy(&solution->pool, lineage->parent, nodes, sizeof *rival->parent);
    rival->phi = pool_copy(&solution->pool, lineage->phi, lineage->samples * nodes, sizeof(double));
    rival->doubled = lineage->doubled;
    rival->ploidy = mean_ploidy(fit, lineage);
    rival->weight = weight;
    add_doubt(report, lineage, weight);
}

static void fill(size_t n, double *values, double value)
{
    for (size_t i = 0; i < n; i++)
        values[i] = value;
}

/* With no event, every purity fits alike. */
static void withhold_prevalences(struct solution *solution)
{
    const size_t count = solution->samples * (solution->clones + 1);
    fill(count, solution->phi, NAN);
    fill(count, solution->phi_std, NAN);
    fill(count, solution->rivals[0].phi, NAN);
    solution_note(solution, "warning",
                  "no copy-number signal, so purity is unknown: the genome is flat, or has too few "
                  "tumour cells or sites to show otherwise");
}

static clonal_status report_rivals(struct report *report, bool flat)
{
    const struct search *search = report->search;
    const struct lineage *chosen = report->chosen;
    struct solution *solution = report->solution;
    const size_t nodes = chosen->clones + 1, cells = chosen->samples * nodes;
    double total;
    const size_t count = count_rivals(search, &total);
    solution->rivals = POOL_ARRAY(&solution->pool, struct rival, count);
    if (!solution->rivals)
        return CLONAL_ERROR_MEMORY;
    memcpy(solution->parent, chosen->parent, nodes * sizeof *solution->parent);
    memcpy(solution->phi, chosen->phi, cells * sizeof *solution->phi);
    fill(cells, solution->phi_std, 0);
    fill(chosen->clones, solution->edge_probability + 1, 0);
    lineage_fractions(chosen, report->chosen_fractions);

    add_rival(report, chosen, 1 / total);
    const clonal_status status = related_report(search->fit[0], chosen, solution);
    for (size_t rank = 1; rank < count; rank++) {
        const struct candidate *rival = search_ranked(search, rank);
        const double behind = rival->score - search_ranked(search, 0)->score;
        add_rival(report, &rival->lineage, exp(greater(behind, EXP_FLOOR)) / total);
    }
    if (status != CLONAL_OK || solution->pool.failed)
        return CLONAL_ERROR_MEMORY;
    for (size_t i = 0; i < cells; i++)
        solution->phi_std[i] = sqrt(solution->phi_std[i]);
    for (size_t clone = 1; clone < nodes; clone++)
        solution->edge_probability[clone] = lesser(solution->edge_probability[clone], 1);
    if (flat)
        withhold_prevalences(solution);
    else if (report->agreeing < DOUBTFUL)
        solution_note(solution, "warning",
                      "fits with another purity hold %.0f%% of the weight; see solutions.tsv",
                      100 * (1 - report->agreeing));
    return pool_status(&solution->pool);
}

clonal_status rivals_report(const struct search *search, const struct lineage *chosen, bool flat,
                            struct solution *solution)
{
    const size_t most = chosen->samples * LINEAGE_MAX_NODES;
    struct report report = {search,
                            chosen,
                            solution,
                            POOL_ARRAY(&solution->pool, double, most),
                            POOL_ARRAY(&solution->pool, double, most),
                            0};
    const clonal_status status = solution_begin(solution, chosen->samples, chosen->clones);
    return status == CLONAL_OK ? report_rivals(&report, flat) : status;
}
