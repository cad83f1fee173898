/* What the germline sites add to the description of a somatic fit. */
#ifndef CLONAL_FHMM_SOMATIC_DESCRIBE_JOINT_H
#define CLONAL_FHMM_SOMATIC_DESCRIBE_JOINT_H

#include "fhmm/somatic/joint.h"

/* In place of describe_trees: the rivals and edges as both kinds of site judge them, and every
 * clone's segments. */
clonal_status describe_joint(struct joint *joint, struct solution *solution);

#endif
