/* Every way in which a mixture can explain a site of one region: a cluster and a dose.
 *
 * A cluster may also have a tail, the variants that arose as it grew. Under neutral growth their
 * density at a share x of its cells is proportional to 1 / x^2, and a few
 * values of x stand for the whole.
 *
 * A site is in the data because a caller saw it, so each likelihood is divided by the probability
 * of that.
 */
#ifndef CLONAL_FHMM_SOMATIC_CANDIDATES_H
#define CLONAL_FHMM_SOMATIC_CANDIDATES_H

#include "fhmm/somatic/mixture.h"
#include "fhmm/somatic/panel.h"

/* Lengths are padded to whole vectors. */
enum { CANDIDATE_PADDING = 8 };

struct candidate {
    const struct dose *dose;
    int32_t cluster;
    enum dose_kind kind;
    float part; /* Of the cluster's cells that carry it; 1 but in a tail. */
};

/* In order of cluster. */
struct candidates {
    size_t count, padded;
    size_t end[MAX_CLUSTERS]; /* Of each cluster's run. */
    struct candidate *list;
    /* For each kind that a cluster can take here, 1 / the sum of those kinds' odds; else 0. */
    float exposure[MAX_CLUSTERS][DOSE_KINDS];
    float tail_mean[MAX_CLUSTERS]; /* The expected log x of a tail's sites. */
    bool may_stray[MAX_CLUSTERS];

    /* Each of these is [sample * padded + candidate]. */
    float *fraction; /* The expected allele fraction. */
    float *slope;    /* Its derivative in the cluster's centre; 0 in a tail. */
    float *pull;     /* The derivative of log P(seen) in the fraction. */
    float *bend;     /* What being seen adds to a site's information: pull' + pull / f, or 0. */

    float *logs; /* [panel width * padded]: what multiplies the rows; the last is the log prior. */
    float *seen, *scratch;
};

/* The most that any region has, padded. */
size_t candidates_room(const struct regions *regions, const struct mixture *mixture);

/* Readies them for one mixture, with arrays from a pool; check pool_status before use. */
void candidates_take(struct candidates *candidates, struct pool *pool, size_t room,
                     const struct mixture *mixture);

void candidates_list(struct candidates *candidates, enum isa isa, const struct mixture *mixture,
                     const struct region *region, const float *depth, struct detection_limit limit);

#endif
