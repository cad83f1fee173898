#include "fhmm/somatic/calls.h"

#include <string.h>

/* Candidates below this add nothing that a probability's printed digits would show. */
static const float NEGLIGIBLE = 1e-6F;

struct calling {
    const struct data *data;
    const struct phylogeny *phylogeny;
    struct solution *solution;
    size_t clones;
    size_t home[MAX_CLUSTERS]; /* The sample in which each clone is most prevalent. */
    bool carries[MAX_CLUSTERS][MAX_CLUSTERS]; /* [origin][clone] */
    size_t *site_of_row;                      /* The first of its sites. */
    double in_tails[MAX_BATCHES];
};

/* A given copy number holds for a sample, so a clone gets that of its home. */
static int16_t variant_copies(const struct calling *calling, const struct candidate *candidate,
                              size_t clone)
{
    if (candidate->dose->variant)
        return candidate->dose->variant[clone];
    if (!calling->carries[candidate->cluster][clone])
        return 0;
    return (int16_t)candidate->dose->copies[calling->home[clone]];
}

/* The genotypes go with the best candidate; each probability sums over all that agree. */
static void call_genotypes(const struct calling *calling, const struct posterior *posterior,
                           size_t row, const struct candidate *best, struct genotype_call *calls)
{
    const struct region *region = &calling->data->regions->region[posterior->piece->region];
    for (size_t k = 0; k < calling->clones; k++) {
        const int32_t total = region->clone_total ? region->clone_total[k]
                                                  : region->stratum[calling->home[k]].locus.total;
        const int16_t alt = variant_copies(calling, best, k);
        calls[k] = (struct genotype_call){(int16_t)clamp(total - alt, 0, INT16_MAX), alt, 0};
    }
    for (size_t c = 0; c < posterior->candidates.count; c++) {
        const float probability = posterior_of(posterior, row, c);
        for (size_t k = 0; probability > NEGLIGIBLE && k < calling->clones; k++)
            if (variant_copies(calling, &posterior->candidates.list[c], k) == calls[k].copies_alt)
                calls[k].probability = (float)lesser(calls[k].probability + probability, 1);
    }
}

static float tail_probability(const struct posterior *posterior, size_t row)
{
    float sum = 0;
    for (size_t c = 0; c < posterior->candidates.count; c++)
        if (posterior->candidates.list[c].kind == DOSE_TAIL)
            sum += posterior_of(posterior, row, c);
    return sum;
}

static void flag_piece(void *context, struct posterior *posterior, size_t batch)
{
    struct calling *calling = context;
    for (size_t i = 0; i < posterior->piece->count; i++) {
        const size_t row = posterior->piece->first + i;
        const float in_tail = posterior->inlier[i] * tail_probability(posterior, i);
        calling->solution->mutations[calling->site_of_row[row]].outlier =
            posterior->inlier[i] - in_tail < 0.5;
        calling->in_tails[batch] += in_tail > 0.5 ? calling->data->panel->sites[row] : 0;
    }
}

static void call_piece(void *context, struct posterior *posterior, size_t batch)
{
    const struct calling *calling = context;
    (void)batch;
    const struct piece *piece = posterior->piece;
    for (size_t i = 0; i < piece->count; i++) {
        const size_t site = calling->site_of_row[piece->first + i];
        struct mutation_call *call = &calling->solution->mutations[site];
        const struct candidate *best =
            &posterior->candidates.list[posterior_best(posterior, i, &call->probability)];

        call->cluster = best->cluster + 1;
        call->multiplicity = variant_copies(calling, best, (size_t)best->cluster);

        call->copy_source = calling->data->regions->region[piece->region].source;

        call_genotypes(calling, posterior, i, best,
                       calling->solution->genotypes + site * calling->clones);
    }
}

static void relate_clones(struct calling *calling)
{
    const struct phylogeny *phylogeny = calling->phylogeny;
    for (size_t k = 0; k < calling->clones; k++) {
        for (size_t s = 1; s < phylogeny->samples; s++)
            if (phylogeny_phi(phylogeny, s)[k + 1] >
                phylogeny_phi(phylogeny, calling->home[k])[k + 1])
                calling->home[k] = s;
        for (int32_t above = (int32_t)k + 1; above > 0; above = phylogeny->parent[above])
            calling->carries[above - 1][k] = true;
    }
}

static void copy_to_twins(const struct calling *calling, size_t sites)
{
    struct solution *solution = calling->solution;
    const size_t clones = calling->clones;
    for (size_t site = 0; site < sites; site++) {
        const size_t twin = calling->site_of_row[calling->data->panel->row_of_site[site]];
        solution->mutations[site] = solution->mutations[twin];
        memmove(solution->genotypes + site * clones, solution->genotypes + twin * clones,
                clones * sizeof *solution->genotypes);
    }
}

static void note_calls(const struct calling *calling, size_t sites)
{
    struct solution *solution = calling->solution;
    size_t outliers = 0, sources[COPIES_ZERO + 1] = {0};
    double in_tails = 0;
    for (size_t site = 0; site < sites; site++) {
        outliers += solution->mutations[site].outlier;
        sources[solution->mutations[site].copy_source]++;
    }
    for (size_t batch = 0; batch < MAX_BATCHES; batch++)
        in_tails += calling->in_tails[batch];
    solution_note(solution, "outliers", "%zu", outliers);
    solution_note(solution, "outliers_in_tails", "%.0f", in_tails);
    if (sources[COPIES_ASSUMED])
        solution_note(solution, "warning",
                      "no copy number was given, so the tumour is assumed diploid");
    if (sources[COPIES_UNKNOWN])
        solution_note(
            solution, "warning",
            "mutations with no copy number in some sample, where the normal cells' is assumed: %zu",
            sources[COPIES_UNKNOWN]);
    if (sources[COPIES_ZERO])
        solution_note(solution, "warning",
                      "mutations with a copy number of zero in some sample, where the normal "
                      "cells' is assumed: %zu",
                      sources[COPIES_ZERO]);
    if (sources[COPIES_FITTED] && !solution->segment_count)
        solution_note(solution, "copy_number",
                      "from log ratios, taking each sample's median to mean two copies");
}

clonal_status calls_make(const struct data *data, const struct mixture *mixture,
                         const struct phylogeny *phylogeny, struct solution *solution)
{
    const size_t sites = (size_t)data->panel->site_count;
    struct pool pool = {0};
    struct calling calling = {.data = data,
                              .phylogeny = phylogeny,
                              .solution = solution,
                              .clones = mixture->count,
                              .site_of_row = POOL_ARRAY(&pool, size_t, data->panel->rows)};
    if (pool.failed)
        return CLONAL_ERROR_MEMORY;
    for (size_t site = sites; site-- > 0;)
        calling.site_of_row[data->panel->row_of_site[site]] = site;
    relate_clones(&calling);
    /* A site in a tail, like any outlier, goes to the clone whose own sites it is most like. */
    struct mixture bodies = *mixture;
    mixture_drop_tails(&bodies);
    clonal_status status = posterior_visit(data, mixture, flag_piece, &calling);
    if (status == CLONAL_OK)
        status = posterior_visit(data, &bodies, call_piece, &calling);
    if (status == CLONAL_OK) {
        copy_to_twins(&calling, sites);
        note_calls(&calling, sites);
    }
    pool_release(&pool);
    return status;
}
