/* The summary's notes on how the fit was made, and warnings of what the input contradicts or
 * leaves open. */
#include "clones/describe.h"

#include "base/text.h"

/* A stated purity is overruled past this many of its errors. */
static const double OVERRULED_SDS = 3;

/* The weight on other purities, or other clone counts, that is worth a warning. */
static const double DOUBTFUL = 0.1;

/* A sample shares no mutation if those present in it and elsewhere are under this share of its own.
 */
static const double LEAST_SHARED = 0.02;

static const char *sample_name(const struct description *self, size_t s)
{
    return self->evidence->problem->tumour->samples[s];
}

static bool is_present(const struct description *self, size_t cluster, size_t s)
{
    const double prevalence =
        self->matched->ccf[s * TREE_MAX_NODES + cluster] * fit_purity(self->fit, s);
    return prevalence >
               3 * sqrt(self->worker->centres.variance[cluster * self->fit->samples + s]) &&
           self->matched->ccf[s * TREE_MAX_NODES + cluster] > 0.05;
}

/* The mutations of the clusters that are present in a sample, and of those also present elsewhere.
 */
static void count_present(const struct description *self, size_t s, double *own, double *shared)
{
    *own = *shared = 0;
    for (size_t k = 1; k <= self->fit->clusters; k++) {
        bool elsewhere = false;
        for (size_t other = 0; other < self->fit->samples && !elsewhere; other++)
            elsewhere = other != s && is_present(self, k, other);
        const double sites = is_present(self, k, s) ? self->fit->cluster[k].weight : 0;
        *own += sites;
        *shared += elsewhere ? sites : 0;
    }
}

void describe_unknown_purity(struct solution *solution, size_t s)
{
    for (size_t k = 0; k <= solution->clones; k++)
        solution->phi[s * (solution->clones + 1) + k] =
            solution->phi_std[s * (solution->clones + 1) + k] = NAN;
}

static void doubt_sample(const struct description *self, size_t s, double everywhere)
{
    const struct evidence *evidence = self->evidence;
    struct solution *solution = self->solution;
    const double stated = evidence->purity[s], purity = fit_purity(self->fit, s);
    const bool read = evidence->reads.sample[s].depth > 0;
    double own, shared;
    count_present(self, s, &own, &shared);
    if (!read && !evidence_is_measured(evidence) && isnan(stated)) {
        describe_unknown_purity(solution, s);
        solution_warn(solution, "no_reads", (int32_t)s,
                      "sample %s has no reads, so its purity is unknown", sample_name(self, s));
    } else if (read && own >= 1 && shared <= LEAST_SHARED * own && everywhere - own >= 1) {
        solution_warn(
            solution, "unrelated_sample", (int32_t)s,
            "sample %s shares no mutation with the others: it may be swapped, or another tumour",
            sample_name(self, s));
    } else if (read && own < 1 && everywhere >= 1) {
        solution_warn(
            solution, "no_tumour", (int32_t)s,
            "sample %s shares no mutation with the others: it may hold no tumour, or be swapped",
            sample_name(self, s));
    }
    if (fabs(purity - stated) > OVERRULED_SDS * evidence->purity_sd[s] + 1e-6)
        solution_warn(solution, "purity_overruled", (int32_t)s,
                      "the reads overrule the stated purity of sample %s: it is %.2f, not %.2f",
                      sample_name(self, s), purity, stated);
}

static void doubt_rivals(const struct description *self)
{
    double other_purity = 0, other_count = 0;
    for (const struct matched *m = self->matched + 1; m < self->matched + self->count; m++) {
        other_purity += fits_are_alike(m->fit, self->fit) ? 0 : m->weight;
        other_count += m->fit->clones == self->fit->clones ? 0 : m->weight;
    }
    if (other_purity > DOUBTFUL)
        solution_warn(
            self->solution, "uncertain_purity", UNKNOWN,
            "fits with another purity or ploidy have %.0f%% of the weight; see the solutions",
            100 * other_purity);
    if (other_count > DOUBTFUL)
        solution_warn(
            self->solution, "uncertain_clone_count", UNKNOWN,
            "fits with another number of clones have %.0f%% of the weight; see the solutions",
            100 * other_count);
}

static void doubt_tree(const struct description *self)
{
    const struct fit *fit = self->fit;
    const struct settings *settings = self->evidence->problem->settings;
    size_t off = 0;
    for (size_t site = 0; site < self->evidence->reads.sites; site++)
        off += self->solution->mutations[site].class == CLASS_OFF_TREE;
    solution_note(self->solution, "tree_fits", fit->clusters > fit->clones ? "no" : "yes");
    if (fit->clusters > fit->clones)
        solution_warn(self->solution, "off_tree", UNKNOWN,
                      "%zu clusters, with %zu mutations, fit no place on the tree: they may "
                      "be artefacts, miscalled copy number or another person's cells",
                      fit->clusters - fit->clones, off);
    if (fit->clones > 1 && fit->cluster[FOUNDER].weight < 0.5 &&
        !evidence_is_measured(self->evidence))
        solution_warn(self->solution, "empty_founder", UNKNOWN,
                      "no mutation is in every tumour cell, so the founder is a placeholder and "
                      "the purity a lower bound");
    if (!settings->clones && fit->clusters >= (size_t)settings->max_clones)
        solution_warn(self->solution, "max_clones", UNKNOWN,
                      "the clone count has reached max-clones");
}

static void note_reads(const struct description *self)
{
    const struct evidence *evidence = self->evidence;
    const struct reads *reads = &evidence->reads;
    struct solution *solution = self->solution;
    if (reads->limit.reads > 0)
        solution_note(solution, "detection_limit_reads", "%.0f", reads->limit.reads);
    if (reads->limit.vaf > 0)
        solution_note(solution, "detection_limit_fraction", "%.4f", reads->limit.vaf);
    solution_note(solution, "mutations_below_limit", "%zu", reads->below_limit);
    solution_note(solution, "mutations_fitted", "%zu", evidence->fitted_sites);
    if (reads->called_apart)
        solution_note(solution, reads->zeroed ? "zero_counts" : "missing_rows",
                      "taken to mean below the detection limit, as no row shows less");
    for (size_t s = 0; s < evidence->samples; s++) {
        char key[ERROR_MESSAGE_SIZE];
        text_format(key, sizeof key, "error_rate.%s", sample_name(self, s));
        solution_note(solution, key, "%.2g", reads->sample[s].error_rate);
    }
    if (!evidence->any_stated && !evidence_is_measured(evidence))
        solution_warn(solution, "no_copy_number", UNKNOWN,
                      "no copy number was given, so the tumour is taken to have the normal cells' "
                      "wherever its mutations allow");
}

void describe_doubts(struct description *self)
{
    const struct evidence *evidence = self->evidence;
    bool held = true;
    double everywhere = 0;
    for (size_t k = 1; k <= self->fit->clusters; k++)
        everywhere += self->fit->cluster[k].weight;
    for (size_t s = 0; s < evidence->samples; s++) {
        held &= !isnan(evidence->purity[s]);
        doubt_sample(self, s, everywhere);
    }
    solution_note(self->solution, "purity_source",
                  held                             ? "given"
                  : evidence_is_measured(evidence) ? "copy number"
                                                   : "the founding clone");
    solution_note(self->solution, "score", "%.2f", self->fit->score);
    doubt_rivals(self);
    if (evidence->reads.sites) {
        doubt_tree(self);
        note_reads(self);
    }
}
