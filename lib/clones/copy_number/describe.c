#include "clones/copy_number/describe.h"

#include "clones/copy_number/term.h"

/* A sample shows tumour if that gains so many nats; below this purity it has hardly any. */
static const double LEAST_SIGNAL = 5, LEAST_PURITY = 0.05;

/* The share of the genome's length in complex units that is worth a warning. */
static const double MUCH_UNEXPLAINED = 0.1;

void describe_copies(const struct point *point, const struct shortlist *list, int32_t normal_copies,
                     int32_t clone, int32_t copies[2])
{
    const struct state *state = &shortlist_likeliest(list)->state;
    size_t best = 0;
    for (size_t s = 1; state->complex && s < point->fit->samples; s++)
        best = fit_phi(point->fit, s)[clone] > fit_phi(point->fit, best)[clone] ? s : best;
    const int swap =
        state->complex && list->real_copies[2 * best] < list->real_copies[2 * best + 1];
    for (int h = 0; h < 2; h++)
        copies[h] =
            clone == 0 ? normal_haplotype(normal_copies, h)
            : state->complex
                ? (int32_t)lround(state_founder_copies(state, list->real_copies, best, h ^ swap) *
                                  (1 << point->topology.doubled[clone]))
                : state_copies(state, &point->topology, clone, h);
}

/* That whole copies on the tree explain a unit, and give a clone these, in either order. */
static double probability_of(const struct point *point, const struct shortlist *list, int32_t clone,
                             const int32_t copies[2])
{
    double probability = 0;
    for (const struct listed *l = list->listed; l < list->listed + list->count; l++) {
        const int32_t a = state_copies(&l->state, &point->topology, clone, 0);
        const int32_t b = state_copies(&l->state, &point->topology, clone, 1);
        if (!l->state.complex && a + b == copies[0] + copies[1] &&
            (a == copies[0] || a == copies[1]))
            probability += l->posterior;
    }
    return lesser(probability, 1);
}

/* A clone's neighbouring segments are one if they have the same copies. */
static void call_clone(const struct description *self, int32_t clone)
{
    const struct expectation *expectation = &self->worker->expectation;
    const struct segments *segments = &self->evidence->segments;
    struct solution *solution = self->solution;
    struct segment_call *call = NULL;
    for (const struct segment_span *span = segments->span; span < segments->span + segments->count;
         span++) {
        const struct shortlist *list = &expectation->shortlist[span->unit];
        int32_t copies[2];
        describe_copies(&expectation->point, list, segments->unit[span->unit].normal_copies, clone,
                        copies);
        const double probability = probability_of(&expectation->point, list, clone, copies);
        if (!call || span[-1].contig != span->contig || call->copies_a != copies[0] ||
            call->copies_b != copies[1] || (call->probability < 0.5) != (probability < 0.5)) {
            call = &solution->segments[solution->segment_count++];
            *call = (struct segment_call){span->first, 0, clone, copies[0], copies[1], 0};
        }
        call->last = span->first + span->sites - 1;
        call->probability += (probability - call->probability) * (double)span->sites /
                             (double)(call->last + 1 - call->first);
    }
}

static struct measured_call measure_unit(const struct description *self, size_t unit, size_t sample)
{
    const struct expectation *expectation = &self->worker->expectation;
    const struct shortlist *list = &expectation->shortlist[unit];
    const struct state *state = &shortlist_likeliest(list)->state;
    const double *x = point_x(&expectation->point, sample);
    const struct view view = view_of(expectation->measured, self->fit, x, unit, sample);
    const double purity = fit_purity(self->fit, sample), per_cell = x[0] / greater(purity, 1e-9);
    const double error = purity < LEAST_PURITY ? INFINITY : sqrt(view.marginal.ratio);
    const double square = view.seen.imbalance * view.seen.imbalance - view.shift - view.floor;
    const bool has_baf = isfinite(view.marginal.imbalance);
    double copies[2];
    view_invert(&view, (double[]){state->copies[0], state->copies[1]}, copies);
    const bool has_alleles = isfinite(error) && (has_baf || view.normal_copies == 1);
    return (struct measured_call){
        .log_ratio = isfinite(view.marginal.ratio) ? (float)view.seen.ratio : NAN,
        .baf = has_baf ? (float)(0.5 - sqrt(clamp(square / (1 - 4 * view.floor), 0, 0.25))) : NAN,
        .major = has_alleles ? (float)(per_cell * copies[0]) : NAN,
        .minor = has_alleles ? (float)(per_cell * copies[1]) : NAN,
        .total = isfinite(error) ? (float)(per_cell * (copies[0] + copies[1])) : NAN,
        .total_sd = (float)(M_LN2 * error * exp2(view.seen.ratio - view.offset) / purity),
        .baseline =
            (float)(per_cell * view.normal_copies * (1 << self->fit->cluster[FOUNDER].doublings)),
        .fitted = {(float)state_tumour_copies(state, list->real_copies, sample, x, 0),
                   (float)state_tumour_copies(state, list->real_copies, sample, x, 1)},
        .fits = !state->complex};
}

static void call_segments(const struct description *self)
{
    const struct segments *segments = &self->evidence->segments;
    const size_t samples = segments->samples;
    struct solution *solution = self->solution;
    struct measured_call *calls =
        POOL_ARRAY(&solution->pool, struct measured_call, segments->unit_count * samples);
    struct measured_segment *all =
        POOL_ARRAY(&solution->pool, struct measured_segment, segments->count);
    solution->segments =
        POOL_ARRAY(&solution->pool, struct segment_call, segments->count * solution->clones);
    if (solution->pool.failed)
        return;
    for (size_t i = 0; i < segments->unit_count * samples; i++)
        calls[i] = measure_unit(self, i / samples, i % samples);
    for (size_t i = 0; i < segments->count; i++) {
        const struct segment_span *span = &segments->span[i];
        all[i] = (struct measured_segment){span->first, span->first + span->sites - 1,
                                           calls + span->unit * samples};
    }
    solution->genome.loci = segments->loci;
    solution->genome.segments = all;
    solution->genome.segment_count = segments->count;
    for (int32_t clone = FOUNDER; clone <= (int32_t)solution->clones; clone++)
        call_clone(self, clone);
}

static void note_unexplained(const struct description *self)
{
    const struct segments *segments = &self->evidence->segments;
    double length = 0, unexplained = 0;
    for (size_t u = 0; u < segments->unit_count; u++) {
        length += segments->unit[u].length;
        if (shortlist_likeliest(&self->worker->expectation.shortlist[u])->state.complex)
            unexplained += segments->unit[u].length;
    }
    solution_note(self->solution, "unexplained_share", "%.3f", unexplained / length);
    if (unexplained > MUCH_UNEXPLAINED * length)
        solution_warn(self->solution, "unexplained_segments", UNKNOWN,
                      "no clone explains %.0f%% of the genome, which may have more subclones; see "
                      "the table 'measured'",
                      100 * unexplained / length);
}

/* The nats that a sample's tumour cells gain over its having none. */
static double signal_in(struct measured *measured, const struct fit *fit, struct fit *without,
                        size_t sample)
{
    struct topology topology;
    topology_build(&topology, fit);
    fit_copy(without, fit);
    fit_set_purity(without, sample, 0);
    const double with = measured_list(measured, fit, &topology, measured->lists);
    const double cells = fit_purity(fit, sample),
                 ploidy = cells > 0 ? measured_ploidy(measured, measured->lists, sample) : 2;
    const double own = fit->sample[sample].offset;
    const double offsets[] = {measured->median[sample], own,
                              own + log2(1 + cells * (ploidy / 2 - 1))};
    double best = -INFINITY;
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        without->sample[sample].offset = offsets[i];
        best = greater(best, measured_list(measured, without, &topology, measured->lists));
    }
    return with - best;
}

/* Where no sample has any event, and there is no mutation, a genome looks the same at any purity.
 */
static void doubt_samples(struct description *self)
{
    const struct evidence *evidence = self->evidence;
    struct solution *solution = self->solution;
    struct measured *measured = measured_take(&self->pool, evidence, &evidence->segments);
    bool *shows = POOL_ARRAY(&self->pool, bool, evidence->samples), any = false;
    struct fit without;
    fit_init(&without, evidence->samples, &self->pool);
    if (self->pool.failed || evidence->fitted_sites > 0)
        return;
    measured->counted_only = true;
    for (size_t s = 0; s < evidence->samples; s++)
        any |= shows[s] = signal_in(measured, self->fit, &without, s) > LEAST_SIGNAL;
    for (size_t s = 0; s < evidence->samples; s++) {
        const char *name = evidence->problem->tumour->samples[s];
        const bool unknown = !any || !segments_has_sample(&evidence->segments, s);
        if (unknown && isnan(evidence->purity[s])) {
            describe_unknown_purity(solution, s);
            solution->ploidy[s] = NAN;
            solution_warn(
                solution, "no_signal", (int32_t)s,
                "sample %s has no copy-number signal, so its purity is unknown: its genome "
                "is flat, or has too few tumour cells or sites to show otherwise",
                name);
        } else if (!unknown && (!shows[s] || fit_purity(self->fit, s) < LEAST_PURITY)) {
            solution_warn(solution, "no_tumour", (int32_t)s,
                          "sample %s hardly shows the others' copy-number events: it holds little "
                          "or no tumour",
                          name);
        }
    }
}

static void doubt_ploidy(const struct description *self)
{
    const struct expectation *expectation = &self->worker->expectation;
    if (ploidy_excess(expectation->measured, expectation->shortlist) > PLOIDY_SD / 4)
        solution_warn(self->solution, "ploidy_not_found", UNKNOWN,
                      "no fit was found near a ploidy of %g, so this is the nearest",
                      self->evidence->problem->settings->ploidy);
}

void genome_describe(struct description *self)
{
    for (size_t s = 0; s < self->fit->samples; s++)
        self->solution->log_ratio_offset[s] = self->fit->sample[s].offset - 1;
    solution_note(self->solution, "chains", "related");
    solution_note(self->solution, "doubled", self->fit->cluster[FOUNDER].doublings ? "yes" : "no");
    call_segments(self);
    note_unexplained(self);
    doubt_ploidy(self);
    doubt_samples(self);
}
