/* A fit under the paper's method as a solution: the last Gibbs draw, with its conditional
 * probabilities. */
#include "base/names.h"
#include "hetfhmm/paper/fit.h"
#include "hetfhmm/unrelated.h"
#include "numeric/simplex.h"

struct paper_decoder {
    const struct sequence *sequence;
    const struct paper_fit *fit;
    struct solution *solution;
    double *of_genotype, *of_carrying; /* One chain's, from gibbs_confidence. */
    double *covariance;                /* One sample's. */
    struct names carriers;             /* For each cluster, a flag for each tumour clone. */
};

static void add_segments(const struct paper_decoder *decoder, size_t clone)
{
    const struct sites *germline = &decoder->sequence->problem->tumour->germline;
    const uint8_t *chain = paper_chain(decoder->sequence, decoder->fit, clone);
    for (size_t g = 0; g < germline->count; g++) {
        const size_t t = decoder->sequence->germline_at[g];
        unrelated_add_sites(decoder->solution, germline, clone, g, g, chain[t],
                            decoder->of_genotype[t]);
    }
}

static void add_genotypes(const struct paper_decoder *decoder, size_t clone)
{
    const uint8_t *chain = paper_chain(decoder->sequence, decoder->fit, clone);
    struct solution *solution = decoder->solution;
    for (size_t m = 0; m < decoder->sequence->problem->tumour->somatic.count; m++) {
        const size_t t = decoder->sequence->somatic_at[m];
        solution->genotypes[m * solution->clones + clone - 1] =
            (struct genotype_call){(int16_t)genotype_a(chain[t]), (int16_t)genotype_b(chain[t]),
                                   (float)decoder->of_genotype[t]};
        solution->mutations[m].probability *= (float)decoder->of_carrying[t];
    }
}

/* The site's cluster is its set of carriers, numbered in order of first appearance. Cluster 0 means
 * that memory ran out. */
static struct mutation_call call_mutation(struct paper_decoder *decoder, size_t t)
{
    const struct paper_fit *fit = decoder->fit;
    bool carries[SIMPLEX_MAX_SIZE];
    double cells = COPY_FLOOR, copies = 0;
    for (size_t clone = 1; clone <= fit->clones; clone++) {
        const int variant = genotype_b(paper_chain(decoder->sequence, fit, clone)[t]);
        carries[clone - 1] = variant > 0;
        for (size_t s = 0; variant > 0 && s < decoder->sequence->samples; s++) {
            cells += paper_phi(fit, s)[clone];
            copies += paper_phi(fit, s)[clone] * variant;
        }
    }
    return (struct mutation_call){
        .cluster = names_intern(&decoder->carriers, carries, fit->clones) + 1,
        .probability = 1,
        .multiplicity = (float)(copies / cells),
        .copy_source = COPIES_FITTED,
    };
}

/* The clusters must be counted before the solution has room for the calls, so there are two passes.
 */
static clonal_status add_mutations(struct paper_decoder *decoder)
{
    const size_t count = decoder->sequence->problem->tumour->somatic.count;
    for (size_t m = 0; m < count; m++)
        if (call_mutation(decoder, decoder->sequence->somatic_at[m]).cluster == 0)
            return CLONAL_ERROR_MEMORY;
    const clonal_status status =
        solution_begin_mutations(decoder->solution, count, decoder->carriers.count);
    for (size_t m = 0; status == CLONAL_OK && m < count; m++) {
        decoder->solution->mutations[m] = call_mutation(decoder, decoder->sequence->somatic_at[m]);
        if (decoder->solution->mutations[m].cluster == 0)
            return CLONAL_ERROR_MEMORY;
    }
    return status;
}

/* The carriers' share of tumour cells, and its error by the delta method. */
static void add_cell_fraction(const struct paper_decoder *decoder, size_t sample, size_t cluster)
{
    const char *carries = names_text(&decoder->carriers, (int32_t)cluster - 1);
    const size_t n = decoder->fit->clones + 1;
    const double *phi = paper_phi(decoder->fit, sample);
    double purity = COPY_FLOOR, carrying = 0, variance = 0;
    for (size_t k = 1; k < n; k++) {
        purity += phi[k];
        carrying += carries[k - 1] * phi[k];
    }
    const double fraction = carrying / purity;
    for (size_t j = 1; j < n; j++)
        for (size_t k = 1; k < n; k++)
            variance += (carries[j - 1] - fraction) * (carries[k - 1] - fraction) *
                        decoder->covariance[j * n + k];
    const size_t at = sample * (decoder->solution->clusters + 1) + cluster;
    decoder->solution->cell_fraction[at] = fraction;
    /* Nothing between 0 and 1 spreads further than a half. */
    decoder->solution->cell_fraction_std[at] = lesser(sqrt(greater(variance, 0)) / purity, 0.5);
}

static clonal_status add_sample(const struct paper_decoder *decoder, size_t sample)
{
    const struct sequence *sequence = decoder->sequence;
    struct solution *solution = decoder->solution;
    const size_t n = decoder->fit->clones + 1;
    const double *phi = paper_phi(decoder->fit, sample);
    const clonal_status status =
        prevalence_covariance(sequence, decoder->fit, sample, decoder->covariance);
    if (status != CLONAL_OK)
        return status;
    for (size_t k = 0; k < n; k++) {
        solution->phi[sample * n + k] = phi[k];
        solution->phi_std[sample * n + k] = sqrt(greater(decoder->covariance[k * n + k], 0));
    }
    for (size_t cluster = 1; cluster <= decoder->carriers.count; cluster++)
        add_cell_fraction(decoder, sample, cluster);
    if (sequence->tracks[sample].ratio_count > 0)
        solution->log_ratio_offset[sample] =
            genotype_paper_offset(phi[0], sequence->problem->settings->paper_ploidy);
    return CLONAL_OK;
}

static clonal_status decode(struct paper_decoder *decoder)
{
    const struct sequence *sequence = decoder->sequence;
    struct solution *solution = decoder->solution;
    solution->segments =
        POOL_ARRAY(&solution->pool, struct segment_call,
                   decoder->fit->clones * sequence->problem->tumour->germline.count);
    clonal_status status = solution_begin(solution, sequence->samples, decoder->fit->clones);
    if (status == CLONAL_OK && sequence->problem->tumour->somatic.count > 0)
        status = add_mutations(decoder);
    for (size_t clone = 1; status == CLONAL_OK && clone <= solution->clones; clone++) {
        gibbs_confidence(sequence, decoder->fit, clone, decoder->of_genotype, decoder->of_carrying);
        add_segments(decoder, clone);
        add_genotypes(decoder, clone);
    }
    for (size_t s = 0; status == CLONAL_OK && s < sequence->samples; s++)
        status = add_sample(decoder, s);
    return status;
}

clonal_status paper_decode(const struct sequence *sequence, const struct paper_fit *fit,
                           struct solution *solution)
{
    struct pool pool = {0};
    struct paper_decoder decoder = {
        .sequence = sequence,
        .fit = fit,
        .solution = solution,
        .of_genotype = POOL_ARRAY(&pool, double, sequence->count),
        .of_carrying = POOL_ARRAY(&pool, double, sequence->count),
        .covariance = POOL_ARRAY(&pool, double, (fit->clones + 1) * (fit->clones + 1)),
    };
    clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK)
        status = decode(&decoder);
    names_release(&decoder.carriers);
    pool_release(&pool);
    return status;
}
