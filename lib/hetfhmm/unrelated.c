#include "hetfhmm/unrelated.h"

#include "numeric/genotype.h"
#include "numeric/vector.h"

/* One for each clone count that either fit can try. */
enum { MOST_RIVALS = 32 };

static bool continues(const struct segment_call *segment, const struct sites *germline, size_t site,
                      int genotype)
{
    return genotype_of(segment->copies_a, segment->copies_b) == genotype &&
           germline->site[site].contig == germline->site[segment->last].contig;
}

void unrelated_add_sites(struct solution *solution, const struct sites *germline, size_t clone,
                         size_t first, size_t last, int genotype, double probability)
{
    struct segment_call *segments = solution->segments;
    if (first == 0 || !continues(&segments[solution->segment_count - 1], germline, first, genotype))
        segments[solution->segment_count++] = (struct segment_call){
            .first = first,
            .clone = (int32_t)clone,
            .copies_a = genotype_a(genotype),
            .copies_b = genotype_b(genotype),
        };
    struct segment_call *segment = &segments[solution->segment_count - 1];
    const double share = (double)(last + 1 - first) / (double)(last + 1 - segment->first);
    segment->probability += share * (probability - segment->probability);
    segment->last = last;
}

double *unrelated_add_rival(struct solution *solution, size_t clones, double log_likelihood,
                            double score)
{
    struct pool *pool = &solution->pool;
    if (!solution->rivals)
        solution->rivals = POOL_ARRAY(pool, struct rival, MOST_RIVALS);
    const struct rival rival = {
        .clones = clones,
        .parent = POOL_ARRAY(pool, int32_t, clones + 1),
        .phi = POOL_ARRAY(pool, double, (clones + 1) * solution->samples),
        .independent = true,
        .ploidy = NAN,
        .log_likelihood = log_likelihood,
        .weight = score,
    };
    if (pool_status(pool) != CLONAL_OK)
        return NULL;
    rival.parent[0] = -1;
    solution->rivals[solution->rival_count++] = rival;
    return rival.phi;
}

static double mean_ploidy(const struct solution *solution, const struct sites *germline,
                          const double *phi)
{
    double copies = 0, weight = 0;
    for (size_t i = 0; i < solution->segment_count; i++) {
        const struct segment_call *call = &solution->segments[i];
        const struct site *first = &germline->site[call->first],
                          *last = &germline->site[call->last];
        const bool ends = call->last + 1 == germline->count || last[1].contig != last->contig;
        const double length = (double)((ends ? last->pos + 1 : last[1].pos) - first->pos);
        copies += length * phi[call->clone] * (call->copies_a + call->copies_b);
        weight += length * phi[call->clone];
    }
    return weight > 0 ? copies / weight : NAN;
}

clonal_status unrelated_finish(struct solution *solution, const struct sites *germline)
{
    double weights[MOST_RIVALS];
    solution_note(solution, "chains", "independent");
    if (pool_status(&solution->pool) != CLONAL_OK)
        return pool_status(&solution->pool);
    for (size_t s = 0; s < solution->samples; s++)
        solution->ploidy[s] =
            mean_ploidy(solution, germline, solution->phi + s * (solution->clones + 1));
    solution->rivals[0].ploidy =
        vector_sum(ISA_BASELINE, solution->samples, solution->ploidy) / (double)solution->samples;
    for (size_t i = 0; i < solution->rival_count; i++)
        weights[i] = solution->rivals[i].weight;
    vector_softmax(ISA_BASELINE, solution->rival_count, weights);
    for (size_t i = 0; i < solution->rival_count; i++)
        solution->rivals[i].weight = weights[i];
    return CLONAL_OK;
}
