/* What is said of each mutation: its cluster, class, genotypes and own cancer cell fractions. */
#include "clones/describe.h"

#include "clones/constants.h"
#include "clones/maximise.h"
#include "clones/score.h"
#include "numeric/vector.h"

#include <string.h>

/* A fit with less weight than this is taken to agree with the reported one. */
static const double LEAST_WEIGHT = 0.02;

static const double Z_95 = 1.96;

struct caller {
    struct description *description;
    double
        *clonal; /* [sample * (clusters + 1) + cluster]: that every tumour cell descends from it. */
    size_t *driver_of; /* [somatic site]: its place among the drivers. */
    const struct matched *rival;
};

/* No tumour cell lies outside the subtree: what is left of the founder's centre is zero. */
static double clonal_probability(const struct description *self, size_t k, size_t s)
{
    const struct fit *fit = self->fit;
    const struct centres *centres = &self->worker->centres;
    if (k == FOUNDER || k > fit->clones || self->matched->ccf[s * TREE_MAX_NODES + k] < 0.5)
        return k == FOUNDER;
    const double purity = fit_purity(fit, s),
                 left = purity * (1 - self->matched->ccf[s * TREE_MAX_NODES + k]);
    const double founder =
        centres_is_empty(centres, fit, FOUNDER) ? 0 : centres->variance[FOUNDER * fit->samples + s];
    double present;
    spike_and_slab(left, founder + centres->variance[k * fit->samples + s], fit->absent_share,
                   prevalence_slab(fit->absent_share, fit->clones, purity), &present);
    return 1 - present;
}

static enum copy_source copy_source(const struct evidence *evidence, const struct tract *tract,
                                    size_t site)
{
    const struct reading *readings =
        evidence->problem->tumour->somatic.reading + site * evidence->samples;
    enum copy_source worst = tract->kind == TRACT_MEASURED ? COPIES_FITTED : COPIES_GIVEN;
    for (size_t s = 0; tract->kind != TRACT_MEASURED && s < evidence->samples; s++) {
        const struct reading *reading = &readings[s];
        if (reading->total_cn == 0 || reading->major_cn == 0)
            return COPIES_ZERO;
        if (!evidence_states(reading) && reading->alt + reading->ref > 0)
            worst = evidence->any_stated || evidence_is_measured(evidence) ? COPIES_UNKNOWN
                                                                           : COPIES_ASSUMED;
    }
    return worst;
}

enum mutation_class describe_stray_class(const struct evidence *evidence,
                                         const struct tract_posterior *posterior, size_t i)
{
    const struct stray *stray = &evidence->strays[posterior->sites.site[i]];
    const struct stray_prior *prior = &posterior->stray_prior[stray->sample];
    const double likelihood[] = {stray_tail(stray, prior),
                                 prior->kind[STRAY_RECURRENT] * stray->kind[STRAY_RECURRENT] +
                                     prior->kind[STRAY_PRIVATE] * stray->kind[STRAY_PRIVATE],
                                 prior->kind[STRAY_OUTLIER] * stray->kind[STRAY_OUTLIER]};
    static const enum mutation_class CLASSES[] = {CLASS_TAIL, CLASS_ARTEFACT, CLASS_OUTLIER};
    return CLASSES[vector_argmax(COUNT_OF(likelihood), likelihood)];
}

/* Where the rows cannot tell clusters apart, as for a far outlier, the counts can. */
static size_t nearest_cluster(const struct point *point, const struct tract_posterior *posterior,
                              size_t i)
{
    const struct mixture *mixture = posterior->mixture[0];
    const size_t samples = point->fit->samples;
    const float *counts = reads_of(mixture->reads, posterior->sites.site[i]);
    double best = -INFINITY;
    size_t cluster = FOUNDER;
    for (size_t g = 0; g < mixture->count; g++) {
        double sum = mixture_priors(mixture)[g];
        for (size_t s = 0; s < samples; s++) {
            const double vaf = mixture_shares(mixture, s)[g];
            sum += counts[s] * log(vaf) + (counts[samples + s] - counts[s]) * log(1 - vaf);
        }
        if (mixture->genotypes[g].cluster && sum > best) {
            best = sum;
            cluster = (size_t)mixture->genotypes[g].cluster;
        }
    }
    return cluster;
}

/* The site's reads alone, on the line from its cluster's CCF and VAF through its multiplicity. The
 * interval is Wilson's, on counts that allow for the site's bias too. */
static void own_ccf(const struct point *point, const struct tract_posterior *posterior, size_t i,
                    size_t state, const struct genotype *genotype, size_t s, double cluster_ccf,
                    struct site_estimate *estimate)
{
    const struct reads *reads = &point->evidence->reads;
    const float *counts = reads_of(reads, posterior->sites.site[i]);
    const double purity = fit_purity(point->fit, s), error = reads->sample[s].error_rate;
    double total;
    const double share = posterior_share(point, posterior, state, genotype, s, &total);
    const double copies = genotype_multiplicity(genotype, posterior->shortlist->real_copies, s);
    const double slope =
        (1 - 2 * error) * (share > 1e-4 && cluster_ccf > 0 ? share / cluster_ccf
                                                           : greater(copies, 1) * purity / total);
    const double vaf = counts[s] / counts[reads->samples + s];
    const double depth =
        1 / (1 / counts[reads->samples + s] + vaf * (1 - vaf) * SITE_BIAS_SD * SITE_BIAS_SD);
    const double pull = Z_95 * Z_95 / depth, middle = (vaf + pull / 2) / (1 + pull);
    const double half = sqrt(pull * vaf * (1 - vaf) + pull * pull / 4) / (1 + pull);
    const bool known = counts[reads->samples + s] > 0 && slope > 0;
    estimate->ccf = known ? (float)clamp((vaf - error) / slope, 0, 1) : NAN;
    estimate->low = known ? (float)clamp((middle - half - error) / slope, 0, 1) : NAN;
    estimate->high = known ? (float)clamp((middle + half - error) / slope, 0, 1) : NAN;
}

/* Each clone's genotype if the likeliest holds, and the chance that its variant copies are those.
 */
static void call_genotypes(const struct point *point, const struct tract_posterior *posterior,
                           size_t i, size_t state, const struct genotype *best,
                           struct genotype_call *calls)
{
    const struct state *listed = &posterior->shortlist->listed[state].state;
    const int32_t clones = (int32_t)point->fit->clones;
    for (int32_t k = 1; k <= clones; k++) {
        const int32_t total = state_copies(listed, &point->topology, k, 0) +
                              state_copies(listed, &point->topology, k, 1);
        const int32_t variant = genotype_copies_in(best, listed, &point->topology, k);
        calls[k - 1] = (struct genotype_call){(int16_t)(total > variant ? total - variant : 0),
                                              (int16_t)variant, 0};
    }
    for (size_t j = 0; j < posterior->shortlist->count; j++)
        for (size_t g = 0; g < posterior->mixture[j]->count; g++) {
            const float probability =
                posterior->state[j][i] * posterior->rows[j][i * posterior->mixture[j]->stride + g];
            for (int32_t k = 1; probability > 1e-3F && k <= clones; k++)
                if (calls[k - 1].copies_alt ==
                    genotype_copies_in(&posterior->mixture[j]->genotypes[g],
                                       &posterior->shortlist->listed[j].state, &point->topology, k))
                    calls[k - 1].probability = fminf(calls[k - 1].probability + probability, 1);
        }
}

/* In a complex state nothing says which clone has what. Each is given the copies of the sample that
 * it has the most of, no more surely than that share. */
static void call_by_sample(const struct point *point, const struct tract_posterior *posterior,
                           const struct genotype *best, struct genotype_call *calls)
{
    const struct fit *fit = point->fit;
    const float *real = posterior->shortlist->real_copies;
    for (size_t k = 1; k <= fit->clones; k++) {
        size_t home = 0;
        for (size_t s = 1; s < fit->samples; s++)
            home = fit_phi(fit, s)[k] * fit_purity(fit, home) >
                           fit_phi(fit, home)[k] * fit_purity(fit, s)
                       ? s
                       : home;
        const bool carries = topology_is_within(&point->topology, (int32_t)k, best->cluster);
        const long variant = !carries ? 0
                                      : lrint(greater(genotype_multiplicity(best, real, home),
                                                      (int32_t)k == best->cluster));
        const long total = lrintf(real[2 * home] + real[2 * home + 1]);
        calls[k - 1].copies_alt = (int16_t)variant;
        calls[k - 1].copies_ref = (int16_t)(total > variant ? total - variant : 0);
        calls[k - 1].probability *=
            (float)lesser(fit_phi(fit, home)[k] / greater(fit_purity(fit, home), 1e-9), 1);
    }
}

/* Over every cluster that it may be of. One that follows an ancestor's doubling is timed by that.
 */
static float early_probability(const struct point *point, const struct tract_posterior *posterior,
                               size_t i, int32_t cluster)
{
    double timed = 0, ours = 0, early = 0, all = 0;
    for (size_t j = 0; j < posterior->shortlist->count; j++)
        for (size_t g = 0; g < posterior->mixture[j]->count; g++) {
            const struct genotype *genotype = &posterior->mixture[j]->genotypes[g];
            const double probability = (double)posterior->state[j][i] *
                                       posterior->rows[j][i * posterior->mixture[j]->stride + g];
            ours += genotype->cluster == cluster ? probability : 0;
            timed += genotype->cluster == cluster && genotype->early >= 0 ? probability : 0;
            all += genotype->cluster ? probability : 0;
            early += genotype->early >= 0 ? probability * genotype->early : 0;
        }
    const bool after_doubling =
        point->fit->cluster[FOUNDER].doublings + point->topology.doubled[cluster] > 0;
    return all > 0 && (timed > ours / 2 || after_doubling) ? (float)(early / all) : NAN;
}

/* The first clone below the origin that has no variant copy, or 0. */
static int32_t lost_in(const struct point *point, size_t origin, const struct genotype_call *calls)
{
    const struct topology *topology = &point->topology;
    for (int32_t i = topology->enter[origin] + 1; i < topology->leave[origin]; i++)
        if (calls[topology->order[i] - 1].copies_alt == 0)
            return topology->order[i];
    return 0;
}

static void call_site(struct caller *caller, const struct point *point,
                      const struct tract_posterior *posterior, size_t i)
{
    const struct description *self = caller->description;
    const struct fit *fit = point->fit;
    const size_t site = posterior->sites.site[i], clusters = fit->clusters;
    struct solution *solution = self->solution;
    double probability[TREE_MAX_NODES];
    const double stray = posterior_clusters(posterior, i, clusters, probability);
    const double clustered = vector_sum(ISA_BASELINE, clusters, probability + 1);
    const size_t k = clustered > 1e-9 ? 1 + vector_argmax(clusters, probability + 1)
                                      : nearest_cluster(point, posterior, i);
    size_t state = 0;
    const struct genotype single = {.cluster = (int16_t)k, .copies = 1, .whole = UNKNOWN};
    const struct genotype *found = posterior_genotype(posterior, i, (int32_t)k, &state),
                          *genotype = found ? found : &single;
    struct genotype_call *calls = solution->genotypes + site * fit->clones;
    call_genotypes(point, posterior, i, state, genotype, calls);
    if (posterior->shortlist->listed[state].state.complex)
        call_by_sample(point, posterior, genotype, calls);
    solution->mutations[site] = (struct mutation_call){
        .cluster = (int32_t)k,
        .probability =
            (float)(self->matched->weight * lesser(probability[k] / greater(clustered, 1e-9), 1)),
        .multiplicity = (float)genotype->copies,
        .class = clustered >= greater(stray, probability[0])
                     ? (k > fit->clones ? CLASS_OFF_TREE : CLASS_CLONE)
                 : probability[0] > stray ? CLASS_GERMLINE
                                          : describe_stray_class(self->evidence, posterior, i),
        .early_probability = early_probability(point, posterior, i, (int32_t)k),
        .lost_in = lost_in(point, k, calls),
        .copy_source = copy_source(self->evidence, posterior->tract, site)};
    for (size_t s = 0; s < fit->samples; s++) {
        struct site_estimate *estimate = &solution->estimates[site * fit->samples + s];
        own_ccf(point, posterior, i, state, genotype, s, self->matched->ccf[s * TREE_MAX_NODES + k],
                estimate);
        estimate->clonal_probability =
            (float)lesser(vector_dot(ISA_BASELINE, clusters + 1, probability,
                                     caller->clonal + s * (clusters + 1)),
                          1);
    }

    if (self->evidence->problem->driver && self->evidence->problem->driver[site])
        memcpy(self->driver_clusters + caller->driver_of[site] * (clusters + 1), probability,
               (clusters + 1) * sizeof *probability);
}

static void call_tract(void *context, const struct point *point,
                       const struct tract_posterior *posterior)
{
    for (size_t i = 0; i < posterior->sites.count; i++)
        call_site(context, point, posterior, i);
}

/* Adds a rival's share of the probability that each site is in its reported cluster. */
static void weigh_rival(void *context, const struct point *point,
                        const struct tract_posterior *posterior)
{
    const struct caller *caller = context;
    for (size_t i = 0; i < posterior->sites.count; i++) {
        struct mutation_call *call =
            &caller->description->solution->mutations[posterior->sites.site[i]];
        const int32_t partner = caller->rival->partner[call->cluster];
        double probability[TREE_MAX_NODES];
        posterior_clusters(posterior, i, point->fit->clusters, probability);
        const double clustered =
            greater(vector_sum(ISA_BASELINE, point->fit->clusters, probability + 1), 1e-9);
        call->probability +=
            partner ? (float)(caller->rival->weight * probability[partner] / clustered) : 0;
    }
}

static bool prepare(struct caller *caller)
{
    struct description *self = caller->description;
    const size_t sites = self->evidence->reads.sites, samples = self->fit->samples,
                 nodes = self->fit->clusters + 1;
    const bool *driver = self->evidence->problem->driver;
    size_t drivers = 0;
    caller->driver_of = POOL_ARRAY(&self->pool, size_t, driver ? sites : 0);
    for (size_t site = 0; driver && caller->driver_of && site < sites; drivers += driver[site++])
        caller->driver_of[site] = drivers;
    self->driver_clusters = POOL_ARRAY(&self->pool, double, drivers *nodes);
    caller->clonal = POOL_ARRAY(&self->pool, double, samples *nodes);
    for (size_t i = 0; caller->clonal && i < samples * nodes; i++)
        caller->clonal[i] = i % nodes ? clonal_probability(self, i % nodes, i / nodes) : 0;
    self->solution->estimates =
        POOL_ARRAY(&self->solution->pool, struct site_estimate, sites * samples);
    return !self->pool.failed && !self->solution->pool.failed;
}

void describe_mutations(struct description *self)
{
    struct expectation *expectation = &self->worker->expectation;
    struct caller caller = {.description = self};
    if (!prepare(&caller))
        return;
    struct expect_options options = {
        .relist = true, .every_site = true, .visit = call_tract, .context = &caller};
    expect(expectation, self->fit, options);
    double weighed = self->matched->weight;
    options.visit = weigh_rival;
    for (size_t i = 1;
         i < self->count && self->matched[i].weight > LEAST_WEIGHT && self->evidence->reads.sites;
         i++) {
        caller.rival = &self->matched[i];
        expect(expectation, caller.rival->fit, options);
        weighed += caller.rival->weight;
    }
    for (size_t site = 0; site < self->evidence->reads.sites; site++)
        self->solution->mutations[site].probability =
            fminf(self->solution->mutations[site].probability / (float)weighed, 1);
    if (caller.rival)
        expect(expectation, self->fit, (struct expect_options){.relist = true});
}
