/* One draw of the hidden variables, for hosts that drive the halves. */
#include "clones/describe.h"

#include "numeric/vector.h"

static void record_tract(void *context, const struct point *point,
                         const struct tract_posterior *posterior)
{
    struct drawn_mutation *drawn = context;
    for (size_t i = 0; i < posterior->sites.count; i++) {
        double probability[TREE_MAX_NODES];
        const bool stray = posterior_clusters(posterior, i, point->fit->clusters, probability) > 0;
        const size_t k = vector_argmax(point->fit->clusters + 1, probability);
        size_t j = 0;
        const struct genotype *genotype = posterior_genotype(posterior, i, (int32_t)k, &j);
        while (posterior->state[j][i] == 0)
            j = (j + 1) % posterior->shortlist->count;
        const struct state *state = &posterior->shortlist->listed[j].state;
        drawn[posterior->sites.site[i]] = (struct drawn_mutation){
            .cluster = (int32_t)k,
            .class = stray                    ? describe_stray_class(point->evidence, posterior, i)
                     : !k                     ? CLASS_GERMLINE
                     : k > point->fit->clones ? CLASS_OFF_TREE
                                              : CLASS_CLONE,
            .multiplicity = stray ? 0 : genotype->copies,
            .copies_a = state_copies(state, &point->topology, (int32_t)k, 0),
            .copies_b = state_copies(state, &point->topology, (int32_t)k, 1)};
    }
}

static void record_segments(const struct expectation *expectation, struct drawn_segment *drawn)
{
    const struct point *point = &expectation->point;
    const struct segments *segments = &point->evidence->segments;
    for (const struct segment_span *span = segments->span; span < segments->span + segments->count;
         span++) {
        const struct shortlist *shortlist = &expectation->shortlist[span->unit];
        const struct listed *listed = shortlist->listed;
        for (size_t j = 1; j < shortlist->count; j++)
            listed =
                shortlist->listed[j].posterior > listed->posterior ? &shortlist->listed[j] : listed;
        for (int32_t k = 1; k <= (int32_t)point->fit->clones; k++)
            *drawn++ = (struct drawn_segment){span->start,
                                              span->end,
                                              span->contig,
                                              k,
                                              state_copies(&listed->state, &point->topology, k, 0),
                                              state_copies(&listed->state, &point->topology, k, 1)};
    }
}

void describe_draw(struct worker *worker, const struct fit *fit, struct rng *rng,
                   struct solution *solution)
{
    const struct evidence *evidence = worker->centres.evidence;
    solution->drawn_segment_count = evidence->segments.count * fit->clones;
    solution->drawn_segments =
        POOL_ARRAY(&solution->pool, struct drawn_segment, solution->drawn_segment_count);
    solution->drawn_mutations =
        POOL_ARRAY(&solution->pool, struct drawn_mutation, evidence->reads.sites);
    if (solution->pool.failed)
        return;
    halves_draw(worker, fit, rng, record_tract, solution->drawn_mutations);
    if (worker->expectation.status == CLONAL_OK && evidence->segments.count)
        record_segments(&worker->expectation, solution->drawn_segments);
}
