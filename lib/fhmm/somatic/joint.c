#include "fhmm/somatic/joint.h"

#include "fhmm/genome/copy_number.h"
#include "fhmm/somatic/baseline.h"

#include <stdlib.h>
#include <string.h>

/* Where clustering and reconciling start, by their usual shares of the time. */
static const double CLUSTERS_START = 0.5, RECONCILING_START = 0.6;

/* Reconciling is half done after about this many steps. */
static const double USUAL_TRIALS = 10;

/* Each somatic site's block, or UNKNOWN if it has none or comes with copy numbers of its own. */
static int32_t *find_blocks(const struct tumour *tumour, const struct blocks *blocks)
{
    const struct sites *sites = &tumour->somatic;
    int32_t *part = memory_zeroed(sites->count, sizeof *part);
    for (size_t i = 0; part && i < sites->count; i++) {
        const struct site *site = &sites->site[i];
        const size_t block =
            site->contig == UNKNOWN ? blocks->count : blocks_find(blocks, site->contig, site->pos);
        bool fitted = block < blocks->count;
        for (size_t s = 0; fitted && s < tumour->sample_count; s++) {
            const struct reading *reading = &sites->reading[i * tumour->sample_count + s];
            fitted = !reading_has_copy_number(reading) &&
                     reading->normal_cn == blocks->block[block].normal_copies;
        }
        part[i] = fitted ? (int32_t)block : UNKNOWN;
    }
    return part;
}

clonal_status joint_build(struct joint *joint, struct somatic_fit *fit, struct schedule *schedule,
                          const struct problem *problem)
{
    joint->fit = fit;
    joint->schedule = schedule;
    clonal_status status = copy_number_method.init(&joint->copy_number, problem);
    if (status != CLONAL_OK)
        return status;
    const struct blocks *blocks = copy_number_blocks(joint->copy_number);
    int32_t *part = find_blocks(problem->tumour, blocks);
    status = part ? somatic_build(fit, problem, part) : CLONAL_ERROR_MEMORY;
    free(part);
    if (status == CLONAL_OK)
        status = related_init(&joint->related, blocks, problem->settings->isa);
    reconciliation_take(&joint->search, &fit->pool, problem->tumour->sample_count);
    if (status != CLONAL_OK || fit->pool.failed)
        return status == CLONAL_OK ? CLONAL_ERROR_MEMORY : status;
    baseline_find(blocks, joint->search.start.baseline);
    return CLONAL_OK;
}

void joint_release(struct joint *joint)
{
    reconciliation_release(&joint->search);
    regions_release(&joint->measured);
    if (joint->related)
        related_finalize(joint->related);
    if (joint->copy_number)
        copy_number_method.finalize(joint->copy_number);
}

const struct lineage *joint_copy_number(const struct joint *joint)
{
    return copy_number_lineage(joint->copy_number, 0, NULL);
}

struct witnesses joint_witnesses(const struct joint *joint)
{
    const struct somatic_fit *fit = joint->fit;
    struct witnesses witnesses = {joint->related, &fit->regions, fit->data};
    witnesses.data.purity = fit->problem->tumour->purity;
    return witnesses;
}

/* Follows the copy-number fit. Unless that is flat, the mutations are clustered against the
 * baseline, where no purity applies. */
static clonal_status adopt_copy_number(struct joint *joint)
{
    struct somatic_fit *fit = joint->fit;
    struct unscaled *start = &joint->search.start;
    start->copy_number = joint_copy_number(joint);
    start->purity = fit->problem->tumour->purity;
    if (start->copy_number->clones == 0)
        return CLONAL_OK;
    for (size_t s = 0; s < fit->panel.samples; s++)
        fit->purity[s] = NAN;
    fit->data.regions = &joint->measured;
    return baseline_cast(&joint->measured, &fit->regions, copy_number_blocks(joint->copy_number),
                         start->baseline);
}

/* Makes the fit the best account. */
static clonal_status mirror(struct joint *joint)
{
    struct somatic_fit *fit = joint->fit;
    const struct account *best = &joint->search.best;
    const struct lineage *lineage = &best->lineage;
    fit->phylogeny.nodes = lineage->clones + 1;
    memcpy(fit->phylogeny.parent, lineage->parent, sizeof lineage->parent);
    memcpy(fit->phylogeny.phi, lineage->phi,
           lineage->samples * fit->phylogeny.nodes * sizeof(double));
    memcpy(fit->purity, fit->problem->tumour->purity, lineage->samples * sizeof(double));
    mixture_copy(&fit->clustering.mixture, &best->clustering.mixture);
    fit->data.regions = &best->regions;
    fit->genome = &best->genome;
    return clustering_evaluate(&fit->clustering, &fit->data);
}

/* Makes the best account the fit, and keeps the lineage's rates and calibrations. */
static clonal_status adopt_fit(struct joint *joint)
{
    const struct phylogeny *phylogeny = &joint->fit->phylogeny;
    struct account *best = &joint->search.best;
    const struct witnesses witnesses = joint_witnesses(joint);
    memcpy(best->lineage.phi, phylogeny->phi,
           phylogeny->samples * phylogeny->nodes * sizeof(double));
    mixture_copy(&best->clustering.mixture, &joint->fit->clustering.mixture);
    const clonal_status status = account_evaluate(best, &witnesses);
    return status == CLONAL_OK ? mirror(joint) : status;
}

static clonal_status fit_copy_number(struct joint *joint)
{
    clonal_status status = copy_number_method.step(joint->copy_number);
    if (status != CLONAL_OK)
        return status;
    joint->stage = JOINT_CLUSTERS;
    status = adopt_copy_number(joint);
    if (status == CLONAL_OK)
        status = schedule_begin(joint->schedule, joint->fit);
    return status == CLONAL_OK ? CLONAL_CONTINUE : status;
}

static clonal_status reconcile(struct joint *joint)
{
    const struct witnesses witnesses = joint_witnesses(joint);
    clonal_status status = reconciliation_step(&joint->search, &witnesses);
    if (status == CLONAL_OK)
        status = mirror(joint);
    return status == CLONAL_OK ? CLONAL_CONTINUE : status;
}

static clonal_status begin_reconciling(struct joint *joint)
{
    struct somatic_fit *fit = joint->fit;
    if (joint_copy_number(joint)->clones == 0 || fit->phylogeny.nodes > LINEAGE_MAX_NODES)
        return somatic_settle(fit);
    joint->stage = JOINT_RECONCILING;
    mixture_copy(&joint->search.start.clusters, &fit->clustering.mixture);
    const clonal_status status = schedule_sample(joint->schedule, fit, true);
    return status == CLONAL_OK ? reconcile(joint) : status;
}

/* The last updates see every site. */
static clonal_status end_reconciling(struct joint *joint)
{
    struct somatic_fit *fit = joint->fit;
    joint->stage = JOINT_RECONCILED;
    clonal_status status = schedule_sample(joint->schedule, fit, false);
    const struct witnesses witnesses = joint_witnesses(joint);
    if (status == CLONAL_OK)
        status = account_improve(&joint->search.best, &witnesses);
    if (status == CLONAL_OK)
        status = mirror(joint);
    shares_estimate(&fit->spare, &fit->clustering, &fit->data);
    phylogeny_fit(&joint->search.phylogeny, fit->phylogeny.parent, &fit->spare, fit->purity);
    fit->phylogeny.fits = joint->search.phylogeny.fits;
    return status;
}

clonal_status joint_step(struct joint *joint)
{
    joint->fit->drawn = false;
    if (joint->stage == JOINT_COPY_NUMBER)
        return fit_copy_number(joint);
    if (joint->stage == JOINT_CLUSTERS)
        return joint->schedule->stage == STAGE_DONE ? begin_reconciling(joint)
                                                    : schedule_step(joint->schedule, joint->fit);
    return joint->search.phase == RECONCILE_DONE ? end_reconciling(joint) : reconcile(joint);
}

clonal_status joint_follow(struct joint *joint)
{
    return joint->stage >= JOINT_RECONCILING ? adopt_fit(joint) : CLONAL_OK;
}

void joint_glance(const struct joint *joint, struct glance *glance)
{
    if (joint->stage >= JOINT_RECONCILING) {
        const double trials = (double)joint->search.trials;
        glance->stage = "reconciling";
        glance->progress =
            RECONCILING_START + (1 - RECONCILING_START) * trials / (trials + USUAL_TRIALS);
        glance->log_likelihood += joint->search.best.genome_log_likelihood;
        return;
    }
    const struct glance alone = copy_number_method.glance(joint->copy_number);
    const bool clustering = joint->stage == JOINT_CLUSTERS;
    glance->stage = clustering ? glance->stage : alone.stage;
    glance->progress =
        clustering ? CLUSTERS_START + (RECONCILING_START - CLUSTERS_START) * glance->progress
                   : CLUSTERS_START * alone.progress;
    glance->log_likelihood += alone.log_likelihood;
}

static void transfer_reconciling(struct joint *joint, struct archive *archive)
{
    const struct phylogeny *phylogeny = &joint->fit->phylogeny;
    struct lineage *lineage = &joint->search.best.lineage;
    lineage_transfer(lineage, archive);
    if (!archive_require(archive, lineage->clones + 1 == phylogeny->nodes &&
                                      joint->schedule->stage == STAGE_DONE))
        return;
    reconciliation_transfer(&joint->search, archive);
    if (archive->loading && archive->status == CLONAL_OK &&
        archive_check(archive, schedule_sample(joint->schedule, joint->fit,
                                               joint->stage == JOINT_RECONCILING)))
        archive_check(archive, adopt_fit(joint));
}

void joint_transfer(struct joint *joint, struct archive *archive)
{
    archive_size(archive, &joint->stage, JOINT_COPY_NUMBER, JOINT_RECONCILED);
    copy_number_method.transfer(joint->copy_number, archive);
    if (archive->loading && archive->status == CLONAL_OK && joint->stage >= JOINT_CLUSTERS)
        archive_check(archive, adopt_copy_number(joint));
    somatic_transfer(joint->fit, archive);
    schedule_transfer(joint->schedule, joint->fit, archive);
    if (joint->stage >= JOINT_RECONCILING)
        transfer_reconciling(joint, archive);
}
