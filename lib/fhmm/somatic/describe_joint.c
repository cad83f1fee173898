#include "fhmm/somatic/describe_joint.h"

#include "fhmm/genome/copy_number.h"
#include "fhmm/somatic/describe.h"

#include <string.h>

/* Fits to the copy number alone are rivals if their purity differs by more than this. */
static const double OTHER_PURITY = 0.05;
enum { MOST_OTHER_PURITIES = 3 };

/* The weight that other purities may hold without a warning. */
static const double DOUBTFUL = 0.1;

/* A clone past the most that a lineage holds shares the genome of its nearest ancestor within them.
 */
static int32_t stand_in(const int32_t *parent, int32_t clone)
{
    int32_t above = clone;
    while (above > LINEAGE_MAX_CLONES)
        above = parent[above];
    return above;
}

/* The fit's clones as a lineage, with two copies at the baseline. */
static void fold(struct joint *joint, struct lineage *lineage)
{
    const struct phylogeny *phylogeny = &joint->fit->phylogeny;
    const size_t nodes = (size_t)lesser(phylogeny->nodes, LINEAGE_MAX_NODES);
    int32_t parent[LINEAGE_MAX_NODES] = {-1};
    double *phi = memset(joint->search.scratch, 0, phylogeny->samples * nodes * sizeof *phi);
    for (int32_t clone = 0; clone < (int32_t)phylogeny->nodes; clone++) {
        const int32_t kept = stand_in(phylogeny->parent, clone);
        if (clone > 0 && kept == clone)
            parent[clone] = stand_in(phylogeny->parent, phylogeny->parent[clone]);
        for (size_t s = 0; s < phylogeny->samples; s++)
            phi[s * nodes + (size_t)kept] += phylogeny_phi(phylogeny, s)[clone];
    }
    lineage_copy(lineage, joint_copy_number(joint));
    lineage_set_tree(lineage, nodes - 1, parent, phi);
    lineage->doubled = false;
    for (size_t s = 0; s < phylogeny->samples; s++)
        lineage->calibration[s].offset = joint->search.start.baseline[s] - 1;
}

static clonal_status unfold_segments(struct solution *solution)
{
    const size_t count = solution->segment_count;
    const size_t room = count * (1 + solution->clones - LINEAGE_MAX_CLONES);
    struct segment_call *segments = POOL_ARRAY(&solution->pool, struct segment_call, room);
    if (!segments)
        return CLONAL_ERROR_MEMORY;
    solution->segment_count = 0;
    for (int32_t clone = 1; clone <= (int32_t)solution->clones; clone++) {
        const int32_t kept = (int32_t)greater(stand_in(solution->parent, clone), 1);
        for (size_t i = 0; i < count; i++)
            if (solution->segments[i].clone == kept) {
                segments[solution->segment_count] = solution->segments[i];
                segments[solution->segment_count++].clone = clone;
            }
    }
    solution->segments = segments;
    return CLONAL_OK;
}

static clonal_status find_segments(struct joint *joint, struct solution *solution)
{
    const struct lineage *lineage = &joint->search.best.lineage;
    if (joint->stage < JOINT_RECONCILING) {
        fold(joint, &joint->search.trial.lineage);
        related_refine(joint->related, &joint->search.trial.lineage, true);
        lineage = &joint->search.trial.lineage;
    }
    related_shortlist(joint->related, lineage);
    related_evaluate(joint->related, lineage);
    const clonal_status status = related_report(joint->related, lineage, solution);
    double ploidy = 0, known = 0;
    for (size_t s = 0; s < solution->samples; s++) {
        ploidy += isnan(solution->ploidy[s]) ? 0 : solution->ploidy[s];
        known += !isnan(solution->ploidy[s]);
    }
    for (size_t r = 0; r < solution->rival_count; r++) {
        solution->rivals[r].doubled = lineage->doubled;
        solution->rivals[r].ploidy = known > 0 ? ploidy / known : NAN;
    }
    return status == CLONAL_OK && solution->clones > LINEAGE_MAX_CLONES ? unfold_segments(solution)
                                                                        : status;
}

/* An edge's probability is that of its parent against the others tried for the same clone. */
static void list_regrafts(struct joint *joint, struct solution *solution)
{
    struct reconciliation *search = &joint->search;
    const struct witnesses witnesses = joint_witnesses(joint);
    const double log_likelihood =
        somatic_log_likelihood(joint->fit) + search->best.genome_log_likelihood;
    double odds[LINEAGE_MAX_NODES] = {0}, total = 1;
    for (size_t i = 0; i < search->refused; i++) {
        odds[search->regrafts[i].clone] += exp(-search->regrafts[i].shortfall);
        total += exp(-search->regrafts[i].shortfall);
    }
    describe_rival(&joint->fit->phylogeny, log_likelihood, 1 / total, solution);
    for (const struct regraft *regraft = search->regrafts;
         regraft < search->regrafts + search->refused; regraft++)
        describe_rival(reconciliation_rival(search, &witnesses, *regraft),
                       log_likelihood - regraft->shortfall, exp(-regraft->shortfall) / total,
                       solution);
    for (size_t clone = 1; clone <= solution->clones; clone++)
        solution->edge_probability[clone] = 1 / (1 + odds[clone]);
}

static bool has_other_purity(const struct lineage *lineage, const struct lineage *best)
{
    for (size_t s = 0; s < best->samples; s++)
        if (fabs(lineage_phi(lineage, s)[0] - lineage_phi(best, s)[0]) > OTHER_PURITY)
            return lineage->clones > 0;
    return false;
}

/* Mutations fit a doubled genome at a lower purity much as they do a diploid one, so these rivals
 * keep the odds that copy number gave them. */
static void list_other_purities(struct joint *joint, struct solution *solution)
{
    double top, score, odds = 0;
    const struct lineage *best = copy_number_lineage(joint->copy_number, 0, &top), *lineage;
    const size_t most = solution->rival_count + MOST_OTHER_PURITIES;
    for (size_t rank = 1; solution->rival_count < most &&
                          (lineage = copy_number_lineage(joint->copy_number, rank, &score));
         rank++) {
        if (!has_other_purity(lineage, best))
            continue;
        struct phylogeny other = {lineage->samples, lineage->clones + 1, {0}, lineage->phi, true};
        memcpy(other.parent, lineage->parent, sizeof lineage->parent);
        const double weight = exp(lesser(score - top, 0));
        describe_rival(&other, solution->rivals[0].log_likelihood + score - top, weight, solution)
            ->doubled = lineage->doubled;
        odds += weight;
    }
    for (size_t r = 0; r < solution->rival_count; r++)
        solution->rivals[r].weight /= 1 + odds;
    if (odds / (1 + odds) > DOUBTFUL)
        solution_note(solution, "warning",
                      "fits with another purity hold %.0f%% of the weight; see solutions.tsv",
                      100 * odds / (1 + odds));
}

clonal_status describe_joint(struct joint *joint, struct solution *solution)
{
    _Static_assert(1 + MOST_REGRAFTS + MOST_OTHER_PURITIES <= DESCRIBE_MAX_RIVALS,
                   "room for rivals");
    clonal_status status = CLONAL_OK;
    if (joint->stage >= JOINT_RECONCILING && joint->search.phase == RECONCILE_DONE)
        list_regrafts(joint, solution);
    else
        status = describe_trees(joint->fit, solution);
    if (status == CLONAL_OK)
        status = find_segments(joint, solution);
    if (status == CLONAL_OK && joint->stage >= JOINT_RECONCILING &&
        !has_other_purity(joint_copy_number(joint), &joint->search.best.lineage))
        list_other_purities(joint, solution);
    return status;
}
