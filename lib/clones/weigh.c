#include "clones/weigh.h"

#include "clones/constants.h"
#include "clones/copy_number/stated.h"

#include <string.h>

/* Hidden states are tried on so many sites, each at least so many SDs worse than is usual. */
enum { MOST_SUSPECTS = 16, MOST_HIDDEN = 3, MOST_CANDIDATES = 12 };
static const double SUSPECT_SDS = 2;

/* In nats: a hidden state whose prior trails by more is not tried. */
static const double LEAST_HIDDEN_ODDS = 9.5;

double cluster_weight(const struct evidence *evidence, const struct fit *fit, size_t k)
{
    const double sites = (double)evidence->fitted_sites + 1, weight = fit->cluster[k].weight;
    const bool penalised = k > fit->clones && !fit->growing;
    return k ? (weight + 1e-6) * (penalised ? exp(-OFF_TREE_SITE_PENALTY) : 1)
             : stray_weight(weight, GERMLINE_PRIOR) * sites / (sites + SOMATIC_PRIOR);
}

static double total_weight(const struct evidence *evidence, const struct fit *fit)
{
    double total = 0;
    for (int kind = 0; kind < STRAY_KINDS; kind++)
        total += stray_weight(fit->stray_weight[kind], STRAY_PRIOR[kind]);
    for (size_t k = 0; k <= fit->clusters; k++)
        total += cluster_weight(evidence, fit, k);
    for (size_t s = 0; s < fit->samples; s++)
        total += stray_weight(fit->sample[s].tail_weight, TAIL_PRIOR);
    return total;
}

/* Lists a state's genotypes from `first` on, and returns their count: those of every cluster, or
 * else only of the clone `below` and its ancestors. */
static size_t list_genotypes(struct expectation *self, const struct state *state, int32_t below,
                             size_t first)
{
    const struct point *point = &self->point;
    size_t end = first;
    for (int32_t k = 0; k <= (int32_t)point->fit->clusters; k++) {
        if (below && !(k && topology_is_within(&point->topology, below, k)))
            continue;
        if (end + GENOTYPES_PER_CLUSTER > self->genotype_capacity &&
            memory_reserve(&self->genotypes, &self->genotype_capacity, end + GENOTYPES_PER_CLUSTER,
                           sizeof *self->genotypes) != CLONAL_OK) {
            self->status = CLONAL_ERROR_MEMORY;
            return 0;
        }
        end += genotypes_list(point->fit, &point->topology, state,
                              self->posterior.tract->normal_copies, k, self->genotypes + end);
    }
    return end - first;
}

static struct mixture shape_mixture(const struct expectation *self, const struct state *state,
                                    size_t count)
{

    return (struct mixture){.isa = self->point.evidence->isa,
                            .reads = &self->point.evidence->reads,
                            .count = count,
                            .stride = mixture_stride(count),
                            .loose_share =
                                state->complex ? 1 : (float)self->point.fit->loose_share};
}

static void tabulate(const struct expectation *self, const struct state *state,
                     struct mixture *mixture)
{
    const struct point *point = &self->point;
    const struct tract_posterior *posterior = &self->posterior;
    const float *real = posterior->shortlist->real_copies;
    for (size_t s = 0; s < point->fit->samples; s++) {
        const double *x = point_x(point, s), normal = x[fit_normal(point->fit)];
        const double scale =
            1 / total_copies(point->fit, posterior->tract->normal_copies, state, real, s, x);
        float *shares = mixture_shares(mixture, s);
        for (size_t j = 0; j < mixture->count; j++)
            shares[j] = (float)(scale * genotype_mixed_copies(&mixture->genotypes[j], state, real,
                                                              s, x, normal));
    }
    float *priors = mixture_priors(mixture);
    for (size_t j = 0; j < mixture->count; j++)
        priors[j] = mixture->genotypes[j].prior *
                    (float)(cluster_weight(point->evidence, point->fit,
                                           (size_t)mixture->genotypes[j].cluster) /
                            posterior->total_weight);
    mixture_tabulate(point->evidence->isa, mixture);
}

static SIMD_BODY void take_logs_body(size_t count, const float *shift, float *values)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = shift[i] + logf(values[i]);
}
static SIMD_KERNEL(take_logs, (size_t count, const float *shift, float *values),
                   (count, shift, values))

/* A tail's top follows the copy number of the tract's leading state. */
static void weigh_strays(struct expectation *self)
{
    const struct point *point = &self->point;
    const struct evidence *evidence = point->evidence;
    struct tract_posterior *posterior = &self->posterior;
    const struct shortlist *shortlist = posterior->shortlist;
    float scale[TRACT_MAX_SITES];
    for (size_t s = 0; s < evidence->samples; s++)
        posterior->stray_prior[s].first = UNKNOWN;
    for (size_t i = 0; i < posterior->sites.count; i++) {
        const struct stray *stray = &evidence->strays[posterior->sites.site[i]];
        const size_t s = (size_t)stray->sample;
        if (posterior->stray_prior[s].first == UNKNOWN) {
            const double *x = point_x(point, s);
            const double total =
                total_copies(point->fit, posterior->tract->normal_copies, &shortlist->listed->state,
                             shortlist->real_copies, s, x);
            posterior->stray_prior[s] =
                stray_prior(point->fit, s, x[0] / total, posterior->total_weight);
        }
        posterior->log_stray[i] = stray_likelihood(stray, &posterior->stray_prior[s]);
        scale[i] = stray->log_scale;
    }
    take_logs(evidence->isa, posterior->sites.count, scale, posterior->log_stray);
}

void weigh_tract(struct expectation *self, size_t index)
{
    const struct evidence *evidence = self->point.evidence;
    struct tract_posterior *posterior = &self->posterior;
    const struct tract *tract = posterior->tract = &evidence->tract[index];
    const struct shortlist *shortlist = posterior->shortlist = &self->shortlist[index];
    if (posterior->total_weight == 0)
        posterior->total_weight = total_weight(evidence, self->point.fit);
    posterior->sites = (struct mixture_sites){
        tract->count, evidence->site + tract->first, posterior->log_stray,
        self->ignores_labels ? NULL : evidence->problem->label, self->point.fit->cluster};
    size_t genotypes = 0, table_size = 0, columns = 0;
    for (size_t j = 0; j < shortlist->count; j++) {
        const struct state *state = &shortlist->listed[j].state;
        posterior->mixture[j] =
            shape_mixture(self, state, list_genotypes(self, state, 0, genotypes));
        genotypes += posterior->mixture[j].count;
        table_size += mixture_table_size(&posterior->mixture[j]);
        columns += posterior->mixture[j].stride;
    }
    float *table = expectation_room(self, &self->tables, table_size);
    float *rows =
        expectation_room(self, &self->rows, columns * (tract->count + MIXTURE_SPARE_ROWS));
    if (self->status != CLONAL_OK)
        return;
    weigh_strays(self);
    for (size_t j = genotypes = 0; j < shortlist->count; j++) {
        struct mixture *mixture = &posterior->mixture[j];
        mixture->genotypes = self->genotypes + genotypes;
        mixture->table = table;
        mixture->loose = posterior->loose[j];
        tabulate(self, &shortlist->listed[j].state, mixture);
        mixture_weigh(evidence->isa, mixture, &posterior->sites, posterior->log_likelihood[j],
                      posterior->rows[j] = rows);
        genotypes += mixture->count;
        table += mixture_table_size(mixture);
        rows += mixture->stride * tract->count;
    }
}

/* The sites that the listed states explain worst, the worst first. */
struct suspects {
    size_t count;
    uint32_t site[MOST_SUSPECTS];
    float surprise[MOST_SUSPECTS], log_likelihood[MOST_SUSPECTS], log_stray[MOST_SUSPECTS];
};

static void find_suspects(const struct expectation *self, struct suspects *suspects)
{
    const struct tract_posterior *posterior = &self->posterior;
    const struct reads *reads = &self->point.evidence->reads;
    const float usual = (float)(log((double)self->point.fit->clusters + 1) +
                                SUSPECT_SDS * sqrt((double)reads->samples / 2));
    for (size_t i = 0; i < posterior->sites.count; i++) {
        const uint32_t site = posterior->sites.site[i];
        float best = posterior->log_likelihood[0][i];
        for (size_t j = 1; j < posterior->shortlist->count; j++)
            best = best > posterior->log_likelihood[j][i] ? best : posterior->log_likelihood[j][i];
        const float surprise = reads->saturated[site] - best;
        if (surprise <
            (suspects->count < MOST_SUSPECTS ? usual : suspects->surprise[MOST_SUSPECTS - 1]))
            continue;
        size_t at = suspects->count < MOST_SUSPECTS ? suspects->count++ : MOST_SUSPECTS - 1;
        for (; at > 0 && suspects->surprise[at - 1] < surprise; at--) {
            suspects->site[at] = suspects->site[at - 1];
            suspects->surprise[at] = suspects->surprise[at - 1];
            suspects->log_likelihood[at] = suspects->log_likelihood[at - 1];
        }
        suspects->site[at] = site;
        suspects->surprise[at] = surprise;
        suspects->log_likelihood[at] = best;
    }
    for (size_t i = 0; i < suspects->count; i++)
        suspects->log_stray[i] = -1e9F;
}

struct candidate {
    struct listed listed;
    float log_likelihood[MOST_SUSPECTS];
};

/* Placed sites can share an event and its prior; the others must each pay for it. */
static double candidate_gain(const struct expectation *self, const struct suspects *suspects,
                             const struct candidate *candidate)
{
    const struct tract_posterior *posterior = &self->posterior;
    const double price = posterior->shortlist->listed->log_weight - candidate->listed.log_weight;
    const double each = posterior->tract->placed ? 0 : price;
    double gain = each - price;
    for (size_t i = 0; i < suspects->count; i++)
        gain += greater(candidate->log_likelihood[i] - suspects->log_likelihood[i] - each, 0);
    return gain;
}

/* An event changes the variant copies of its clone's and its ancestors' mutations alone. */
static bool try_hidden(struct expectation *self, const struct suspects *suspects, size_t index,
                       struct candidate *candidate)
{
    const struct point *point = &self->point;
    struct state *state = &candidate->listed.state;
    const struct listed *base = self->posterior.shortlist->listed;
    while (base->state.complex &&
           base + 1 < self->posterior.shortlist->listed + self->posterior.shortlist->count)
        base++;
    const int32_t clone = stated_hidden(point, &base->state, index, state),
                  below = clone == FOUNDER ? 0 : clone;
    if (!clone || (candidate->listed.log_weight = stated_log_weight(
                       point, self->posterior.tract, state, base->log_weight - LEAST_HIDDEN_ODDS)) <
                      base->log_weight - LEAST_HIDDEN_ODDS)
        return false;
    struct mixture mixture = shape_mixture(self, state, list_genotypes(self, state, below, 0));
    mixture.genotypes = self->genotypes;
    mixture.loose = self->posterior.loose[0];
    mixture.table = expectation_room(self, &self->tables, mixture_table_size(&mixture));
    float *rows = expectation_room(self, &self->rows,
                                   mixture.stride * (suspects->count + MIXTURE_SPARE_ROWS));
    if (self->status != CLONAL_OK)
        return false;
    const struct mixture_sites sites = {suspects->count, suspects->site, suspects->log_stray,
                                        self->posterior.sites.label, point->fit->cluster};
    tabulate(self, state, &mixture);
    mixture_weigh(point->evidence->isa, &mixture, &sites, candidate->log_likelihood, rows);
    return true;
}

static size_t extreme(const struct expectation *self, const struct suspects *suspects,
                      const struct candidate *candidates, size_t count, double sign)
{
    size_t best = 0;
    for (size_t j = 1; j < count; j++)
        if (sign * candidate_gain(self, suspects, &candidates[j]) >
            sign * candidate_gain(self, suspects, &candidates[best]))
            best = j;
    return best;
}

bool weigh_hidden_states(struct expectation *self)
{
    struct shortlist *shortlist = self->posterior.shortlist;
    struct suspects suspects = {0};
    if (shortlist->count > 1 || !shortlist->listed->state.complex)
        find_suspects(self, &suspects);
    if (suspects.count == 0)
        return false;
    struct candidate candidates[MOST_CANDIDATES + 1];
    size_t count = 0;
    for (size_t index = 0; index < stated_hidden_count(self->point.fit); index++) {
        if (!try_hidden(self, &suspects, index, &candidates[count]) ||
            candidate_gain(self, &suspects, &candidates[count]) <= 0)
            continue;
        if (++count > MOST_CANDIDATES) {
            const size_t worst = extreme(self, &suspects, candidates, count, -1);
            candidates[worst] = candidates[--count];
        }
    }
    for (size_t added = 0; count && added < MOST_HIDDEN; added++) {
        struct candidate *best = &candidates[extreme(self, &suspects, candidates, count, 1)];
        if (candidate_gain(self, &suspects, best) <= 0)
            break;
        for (size_t i = 0; i < suspects.count; i++)
            suspects.log_likelihood[i] = fmaxf(suspects.log_likelihood[i], best->log_likelihood[i]);
        best->listed.log_prior =
            shortlist->listed->log_prior - shortlist->listed->log_weight + best->listed.log_weight;
        shortlist_offer(shortlist, SHORTLIST_SIZE, &best->listed);
    }
    shortlist_normalise(shortlist, INFINITY);
    return true;
}
