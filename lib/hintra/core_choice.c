#include "hintra/core_choice.h"

#include "numeric/counts.h"
#include "numeric/lbfgs.h"

enum { EVALUATIONS = 20 };

static const double TOLERANCE = 1e-2; /* In nats. */

/* The sum over every choice of `size` nodes, but for one that is left out, of their odds' product.
 */
static double sum_choices(const double *odds, size_t nodes, size_t size, size_t left_out)
{
    double sums[CORE_NODES + 1] = {1};
    for (size_t node = 0; node < nodes; node++)
        for (size_t k = size; node != left_out && k > 0; k--)
            sums[k] += sums[k - 1] * odds[node];
    return sums[size];
}

/* Adds `weight` times the score's gradient, unless that is NULL. */
static double score_core(const struct profile *profile, size_t core, const double *log_odds,
                         double weight, double *gradient)
{
    const size_t nodes = profile->node_count;
    const struct mutation *end = profile->mutations + profile->gene_count;
    double odds[MAX_GENES] = {0}, score = counts_log_choose((double)(nodes - core), (double)core);
    for (const struct mutation *m = profile->mutations; m < end; m++)
        odds[m->node] += log_odds[m->gene];
    for (size_t node = 0; node < nodes; node++) {
        odds[node] = exp(clamp(odds[node], -MAX_LOG_FACTOR, MAX_LOG_FACTOR));
        score += node < core ? log(odds[node]) : 0;
    }
    const double total = sum_choices(odds, nodes, core, nodes);
    for (const struct mutation *m = profile->mutations; gradient && m < end; m++) {
        const size_t node = (size_t)m->node;
        gradient[m->gene] +=
            weight *
            ((node < core) - odds[node] * sum_choices(odds, nodes, core - 1, node) / total);
    }
    return score - log(total);
}

/* The tumour at this position, or NULL from the first that is no larger than a core. Those before
 * it all have cores of one size, and so fill their batches. */
static const struct profile *large_at(const struct design *design, size_t position)
{
    if (position >= design->tumour_count ||
        position % LANES >= design->batches[position / LANES].count)
        return NULL;
    const struct profile *profile = design->batches[position / LANES].profiles[position % LANES];
    return profile->node_count > design->core ? profile : NULL;
}

void core_choice_score(const struct design *design, const double *log_odds, double *scores)
{
    for (size_t i = 0; large_at(design, i); i++)
        scores[i] += score_core(large_at(design, i), design->core, log_odds, 0, NULL);
}

struct core_problem {
    const struct design *design;
    const double *tumour_weights;
    size_t genes;
};

static clonal_status measure(void *context, const double *log_odds, double *loss, double *gradient)
{
    const struct core_problem *problem = context;
    const struct design *design = problem->design;
    *loss = 0;
    for (size_t gene = 0; gene < problem->genes; gene++) {
        gradient[gene] = log_odds[gene] / (CORE_CHOICE_SD * CORE_CHOICE_SD);
        *loss += gradient[gene] * log_odds[gene] / 2;
    }
    for (size_t i = 0; large_at(design, i); i++) {
        const double weight = problem->tumour_weights[i];
        *loss -=
            weight * score_core(large_at(design, i), design->core, log_odds, -weight, gradient);
    }
    return CLONAL_OK;
}

clonal_status core_choice_fit(const struct design *design, const double *tumour_weights,
                              size_t genes, double *log_odds)
{
    if (!large_at(design, 0))
        return CLONAL_OK;
    struct lbfgs search;
    clonal_status status = lbfgs_init(&search, design->model->isa, genes);
    for (size_t gene = 0; status == CLONAL_OK && gene < genes; gene++)
        search.curvature[gene] = 1;
    if (status == CLONAL_OK)
        status = lbfgs_run(&search, measure, &(struct core_problem){design, tumour_weights, genes},
                           EVALUATIONS, TOLERANCE, log_odds);
    lbfgs_release(&search);
    return status;
}
