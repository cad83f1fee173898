/* The part that germline sites play in a somatic fit. Copy number is fitted alone first. The
 * mutations are then clustered under it, and last the two are reconciled. */
#ifndef CLONAL_FHMM_SOMATIC_JOINT_H
#define CLONAL_FHMM_SOMATIC_JOINT_H

#include "fhmm/somatic/reconcile.h"
#include "fhmm/somatic/schedule.h"

/* The last two stages are reached only if the genome has events and the clones are few enough. */
enum joint_stage { JOINT_COPY_NUMBER, JOINT_CLUSTERS, JOINT_RECONCILING, JOINT_RECONCILED };

/* While reconciling and after, the fit mirrors the best account. */
struct joint {
    struct somatic_fit *fit;
    struct schedule *schedule;
    size_t stage;
    void *copy_number; /* The state of copy_number_method. */
    struct related *related;
    struct regions measured; /* The regions while clustering. */
    struct reconciliation search;
};

/* Builds the fit too. Both are zeroed, and to be released even on failure. */
clonal_status joint_build(struct joint *joint, struct somatic_fit *fit, struct schedule *schedule,
                          const struct problem *problem);
void joint_release(struct joint *joint);

/* Returns as a method's step does. */
clonal_status joint_step(struct joint *joint);

/* Follows a change of the fit by the host. */
clonal_status joint_follow(struct joint *joint);

/* Completes a glance at the fit. */
void joint_glance(const struct joint *joint, struct glance *glance);

struct witnesses joint_witnesses(const struct joint *joint);

/* The best fit to the germline sites alone; it has no clones if the genome is flat. */
const struct lineage *joint_copy_number(const struct joint *joint);

/* Transfers the fit and the schedule too. */
void joint_transfer(struct joint *joint, struct archive *archive);

#endif
