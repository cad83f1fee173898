#include "clones/attempt.h"

#include "clones/changes.h"
#include "clones/consensus.h"
#include "clones/constants.h"
#include "clones/copy_number/proposals.h"
#include "clones/founders.h"

/* The steps of EM between a change and its settling. */
enum { FREE_STEPS = 6 };

/* A move is given up once its log-likelihood trails by more than it could save in prior: so many
 * nats, and so many for each sample. */
static const double HOPELESS = 30, HOPELESS_EACH = 3;

/* A split that trails by more nats than this is kept as a rival, and not pursued. */
static const double NEAR = 3;

static bool have_seeds_taken(struct attempt *self)
{
    const struct evidence *evidence = self->worker->centres.evidence;
    const size_t before = self->base->clusters, most = most_clusters(evidence);
    const size_t kept = self->fit.clusters -
                        prune(&self->worker->centres, &self->fit, least_clusters(evidence), most);
    return kept > before ||
           (before == most && self->fit.log_likelihood > self->base->log_likelihood + NEAR);
}

static bool then_refine(struct attempt *self, size_t steps, double rival)
{
    refine_begin(self->worker, &self->fit, steps, rival);
    return true;
}

/* Changes the fit and the worker's centres, and may begin to refine them. False if it cannot. */
static bool change(struct attempt *self)
{
    const struct survey *survey = self->survey;
    struct centres *centres = &self->worker->centres;
    struct fit *fit = &self->fit;
    const size_t rank = self->move.rank;
    switch (self->move.kind) {
    case MOVE_GRAFT:
        centres_graft(centres, fit, !isfinite(self->base->score));
        return then_refine(self, FREE_STEPS, -INFINITY);
    case MOVE_NOISE:
        fit->loose_share = fit->loose_share > 0 ? 0 : LOOSE_SHARE;
        return then_refine(self, FREE_STEPS, self->rival);
    case MOVE_BIAS:
        fit->clean = !fit->clean;
        return then_refine(self, FREE_STEPS, self->rival);
    case MOVE_REMOVE:
        remove_clusters(survey, centres, fit, rank);
        return true;
    case MOVE_TAILS:
        if (!leave_to_tails(centres, fit, 1 / (double)(1 << rank)))
            return false;
        centres_graft(centres, fit, true);
        return then_refine(self, FREE_STEPS, self->rival - HOPELESS);
    case MOVE_NO_TAILS:
        return close_tails(survey, fit) && then_refine(self, FREE_STEPS, -INFINITY);
    case MOVE_GROW:
    case MOVE_SEED:
        if (self->move.kind == MOVE_SEED || rank > 0)
            add_seeds(survey, &self->rng, fit);
        return then_refine(self, FREE_STEPS, -INFINITY);
    case MOVE_SPLIT:
        split_clusters(survey, centres, fit, rank);
        centres_graft(centres, fit, true);
        return then_refine(self, 2 * FREE_STEPS, self->base->log_likelihood);
    case MOVE_FOUNDER:
        found_on(centres, fit, survey->rivals[rank]);
        return true;
    case MOVE_EMPTY_FOUNDER:
        return found_on_nothing(centres, fit);
    case MOVE_RAISE:
        seed_highest(survey, fit);
        fit->loose_share /= 10; /* Or noise would go on explaining those sites. */
        return then_refine(self, 2, -INFINITY);
    case MOVE_GERMLINE:
        found_on_germline(centres, fit);
        return true;
    case MOVE_HALVE:
        found_on_two_copies(centres, fit);
        return true;
    case MOVE_GAINS:
        if (rank == 0)
            return take_own_gains(centres, fit);
        offer_own_gains(fit);
        return then_refine(self, FREE_STEPS, -INFINITY);
    case MOVE_COPY_NUMBER:
        return proposal_make(self->worker->expectation.measured, rank, fit) &&
               then_refine(self, FREE_STEPS, -INFINITY);
    case MOVE_CONSENSUS:
        return take_consensus(self->worker, fit, &self->rng) &&
               then_refine(self, 2 * FREE_STEPS, -INFINITY);
    default:
        return then_refine(self, FREE_STEPS, -INFINITY);
    }
}

/* After the change's own refinement: whether the fit is worth settling. If not, it stands as it is.
 */
static bool follow(struct attempt *self)
{
    struct centres *centres = &self->worker->centres;
    struct fit *fit = &self->fit;
    bool promising = isfinite(fit->score);
    switch (self->move.kind) {
    case MOVE_GROW:
        if (self->move.rank > 0) {
            prune(centres, fit, 1, FIT_MAX_CLUSTERS - MOST_SEEDS);
            centres_place(centres, fit);
            fit_arrange(fit);
        }
        return false;
    case MOVE_CONSENSUS:
        return false;
    case MOVE_SPLIT:
        if (fit->clusters > most_clusters(centres->evidence) ||
            fit->clusters == self->base->clusters)
            break;
        return promising &&
               (fit->score > self->base->score - NEAR || fit->clusters > self->base->clusters + 1);
    case MOVE_SEED:
        promising = promising && have_seeds_taken(self);
        break;
    case MOVE_GAINS:
        promising = promising && keep_used_gains(self->base, fit);
        break;
    case MOVE_RAISE:
        if ((promising = fit->cluster[fit->clusters].weight >= 0.5))
            found_on(centres, fit, fit->clusters);
        break;
    default:
        break;
    }
    fit->score = promising ? fit->score : -INFINITY;
    return promising;
}

double hopeless_below(const struct fit *fit, double overlap_penalty)
{
    double bound =
        fit->log_likelihood - HOPELESS - HOPELESS_EACH * (double)fit->samples - overlap_penalty;
    for (size_t k = fit->clones + 1; k <= fit->clusters; k++)
        bound -= OFF_TREE_SITE_PENALTY * fit->cluster[k].weight;
    return bound;
}

bool attempt_begin(struct attempt *self)
{
    struct worker *worker = self->worker;
    fit_copy(&self->fit, self->base);
    centres_copy(&worker->centres, &self->survey->centres, self->base->clusters);
    worker->refinement.running = false;
    worker->keeps_closed = self->move.kind == MOVE_NO_TAILS;
    const bool changed = self->base->clusters < FIT_MAX_CLUSTERS && change(self);
    self->fit.score = changed ? self->fit.score : -INFINITY;
    self->round = worker->refinement.running ? -1 : 0;
    return changed;
}

bool attempt_step(struct attempt *self)
{
    struct worker *worker = self->worker;
    if (worker->refinement.running) {
        refine_step(worker, &self->fit);
        return worker->expectation.status == CLONAL_OK;
    }
    return self->round++ < 0 ? follow(self)
                             : settle(worker, &self->fit, self->round - 1, self->rival);
}
