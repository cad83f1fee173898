#include "clones/describe.h"

#include "clones/copy_number/describe.h"
#include "clones/copy_number/measured.h"

#include <stdlib.h>

static double ccf_distance(const struct matched *ours, size_t k, const struct matched *theirs,
                           size_t j)
{
    double sum = 0;
    for (size_t s = 0; s < ours->fit->samples; s++) {
        const double gap = ours->ccf[s * TREE_MAX_NODES + k] - theirs->ccf[s * TREE_MAX_NODES + j];
        sum += gap * gap;
    }
    return sum;
}

static int32_t nearest_cluster(const struct matched *ours, size_t k, const struct matched *theirs)
{
    size_t best = FOUNDER;
    for (size_t j = FOUNDER + 1; j <= theirs->fit->clusters; j++)
        best = ccf_distance(ours, k, theirs, j) < ccf_distance(ours, k, theirs, best) ? j : best;
    return (int32_t)best;
}

static void add_matched(struct description *self, const struct fit *fit, double weight)
{
    struct matched *ours = self->matched, *theirs = &self->matched[self->count];
    *theirs = (struct matched){.fit = fit, .weight = weight};
    if (!(theirs->ccf = POOL_ARRAY(&self->pool, double, fit->samples *TREE_MAX_NODES)))
        return;
    self->count++;
    for (size_t s = 0; s < fit->samples; s++)
        fit_cell_fractions(fit, s, theirs->ccf + s * TREE_MAX_NODES);
    for (int32_t k = 1; k <= (int32_t)ours->fit->clusters; k++) {
        const int32_t j = theirs->nearest[k] =
            ours == theirs ? k : nearest_cluster(ours, (size_t)k, theirs);
        theirs->partner[k] =
            ours == theirs || nearest_cluster(theirs, (size_t)j, ours) == k ? j : 0;
    }
}

static void match_rivals(struct description *self, const struct rivals *rivals)
{
    double weight[MOST_RIVALS] = {1};
    if (rivals->count)
        rivals_weigh(rivals, weight);
    add_matched(self, self->fit, weight[0]);
    for (size_t i = 1; self->count && i < rivals->count; i++)
        add_matched(self, &rivals->kept[i]->fit, weight[i]);
}

/* The share of the drawn trees that have the edge, times the weight of the fits that have it. */
static double edge_probability(const struct description *self, size_t k)
{
    const struct posterior *posterior = self->posterior;
    const int32_t parent = self->fit->parent[k];
    double drawn = 0, weight = 0;
    for (size_t t = 0; t < posterior->tree_count; t++)
        drawn += posterior->trees[t * (self->fit->clones + 1) + k] == parent;
    for (const struct matched *m = self->matched; m < self->matched + self->count; m++)
        if (m->partner[k] && m->fit->parent[m->partner[k]] >= 0 && (!parent || m->partner[parent]))
            weight += m->weight * (!parent == !m->fit->parent[m->partner[k]]);
    return lesser(weight * drawn / (double)posterior->tree_count, 1);
}

/* An error has three parts: given the hidden variables, between their draws, and between fits. */
static void describe_sample(const struct description *self, size_t s, const double *variance)
{
    const struct fit *fit = self->fit;
    const struct posterior *posterior = self->posterior;
    const double *centre = self->worker->centres.variance, *phi = fit_phi(fit, s);
    const double *ccf = self->matched->ccf + s * TREE_MAX_NODES,
                 purity = greater(fit_purity(fit, s), 1e-6);
    struct solution *solution = self->solution;
    for (size_t k = 0; k <= fit->clusters; k++) {
        const size_t at = k * fit->samples + s;
        double own = variance[k] + moments_variance(posterior->own[at], posterior->rounds);
        double fraction = moments_variance(posterior->ccf[at], posterior->rounds);
        if (k > FOUNDER)
            fraction += (centre[at] + ccf[k] * ccf[k] * variance[0]) / (purity * purity);
        for (const struct matched *m = self->matched + 1; m < self->matched + self->count; m++) {
            const double theirs = k && !m->partner[k] ? 0 : fit_phi(m->fit, s)[m->partner[k]];
            own += m->weight * pow(theirs - phi[k], 2);
            fraction +=
                m->weight * pow(m->ccf[s * TREE_MAX_NODES + (size_t)m->nearest[k]] - ccf[k], 2);
        }
        if (k <= fit->clones) {
            solution->phi[s * (fit->clones + 1) + k] = phi[k];
            solution->phi_std[s * (fit->clones + 1) + k] = sqrt(own);
        }
        solution->cell_fraction[s * (fit->clusters + 1) + k] = lesser(ccf[k], 1);
        solution->cell_fraction_std[s * (fit->clusters + 1) + k] = lesser(sqrt(fraction), 0.5);
    }
    solution->ploidy[s] = describe_ploidy(&self->worker->expectation, s);
}

double describe_ploidy(const struct expectation *expectation, size_t sample)
{
    const struct evidence *evidence = expectation->point.evidence;
    if (evidence_is_measured(evidence))
        return measured_ploidy(expectation->measured, expectation->shortlist, sample);
    return evidence->any_stated ? evidence->ploidy[sample] : NAN;
}

static clonal_status status_of(const struct description *self)
{
    return self->pool.failed || self->solution->pool.failed ? CLONAL_ERROR_MEMORY
                                                            : self->worker->expectation.status;
}

static void describe_clones(struct description *self)
{
    const struct fit *fit = self->fit;
    /* The expectation points to it for the rest of the description. */
    struct fit *scored = POOL_ARRAY(&self->pool, struct fit, 1);
    if (scored)
        fit_init(scored, fit->samples, &self->pool);
    double *variance = POOL_ARRAY(&self->pool, double, fit->samples *TREE_MAX_NODES);
    if (self->pool.failed)
        return;
    fit_copy(scored, fit);
    assess(self->worker, scored, variance);
    point_set(&self->worker->expectation.point, fit);
    for (size_t k = 1; k <= fit->clones; k++) {
        self->solution->parent[k] = fit->parent[k];
        self->solution->edge_probability[k] = edge_probability(self, k);
    }
    for (size_t s = 0; status_of(self) == CLONAL_OK && s < fit->samples; s++)
        describe_sample(self, s, variance + s * TREE_MAX_NODES);
}

static void describe_genome(struct description *self)
{
    if (evidence_is_measured(self->evidence))
        genome_describe(self);
    events_describe(self);
    if (self->evidence->segments.problem)
        segments_describe(&self->evidence->segments, self->solution);
}

clonal_status describe(struct worker *worker, const struct fit *fit,
                       const struct posterior *posterior, const struct rivals *rivals,
                       struct solution *solution)
{
    static void (*const PARTS[])(struct description *) = {describe_clones,    describe_rivals,
                                                          describe_mutations, describe_relations,
                                                          describe_genome,    describe_doubts};
    const struct evidence *evidence = worker->centres.evidence;
    struct description *self = memory_zeroed(1, sizeof *self);
    if (!self)
        return CLONAL_ERROR_MEMORY;
    *self = (struct description){.evidence = evidence,
                                 .worker = worker,
                                 .fit = fit,
                                 .posterior = posterior,
                                 .solution = solution};
    solution_begin(solution, fit->samples, fit->clones);
    solution_begin_mutations(solution, evidence->reads.sites, fit->clusters);
    match_rivals(self, rivals);
    for (size_t i = 0; i < COUNT_OF(PARTS) && status_of(self) == CLONAL_OK; i++)
        PARTS[i](self);
    const clonal_status status = status_of(self);
    pool_release(&self->pool);
    free(self);
    return status;
}
