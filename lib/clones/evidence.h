/* Everything that a fit must explain, arranged in tracts: stretches of one chromosome that have the
 * same evidence of copy number, each with its mutations. Any kind of evidence may be absent. */
#ifndef CLONAL_CLONES_EVIDENCE_H
#define CLONAL_CLONES_EVIDENCE_H

#include "clones/mutations/strays.h"
#include "segments/segments.h"

enum { TRACT_MAX_SITES = 512 };

enum tract_kind {
    TRACT_ASSUMED, /* Nothing is known, so the normal cells' copies stand for a caller's. */
    TRACT_STATED,  /* A caller's copy number. */
    TRACT_MEASURED /* A unit of the segments. */
};

/* A caller's copies in one sample. */
struct stated {
    float total, minor; /* The second is UNKNOWN where only the total is given. */
};

struct tract {
    enum tract_kind kind;
    int32_t normal_copies;
    size_t first, count;         /* Its mutations, among the evidence's `site`. */
    bool placed;                 /* Its mutations have positions. */
    bool uniform;                /* The same whole numbers are stated in every sample. */
    const struct stated *stated; /* [sample], unless measured. */
    size_t unit;                 /* If measured. */
};

struct evidence {
    struct pool pool;
    const struct problem *problem;
    enum isa isa;
    size_t samples;
    struct segments segments; /* Empty if there is nothing to measure. */
    struct reads reads;
    struct stray *strays; /* [somatic site] */

    /* Tract u is unit u, for each unit, and only that tract counts the unit's measurements. The
     * tracts past `fitted_tracts` hold the mutations that are described but not fitted. */
    size_t tract_count, fitted_tracts, fitted_sites;
    struct tract *tract;
    uint32_t *site; /* Somatic sites, tract by tract. */
    double *stay;   /* For each of those, the chance that the last one's copy number continues. */

    bool any_stated;
    bool stated_means; /* Stated copies are means over the tumour cells, not the commonest state. */
    double gained_share; /* Of the readings, those with two copies of a haplotype stated. */
    double *ploidy;      /* [sample]: the mean stated copies at the mutations; 2 without any. */
    double *purity;      /* [sample]: as stated, or NaN. */
    double *purity_sd;   /* [sample]: its error; 0 if it is held. */
};

/* Starts zeroed evidence, which is to be released even on failure. */
clonal_status evidence_init(struct evidence *evidence, const struct problem *problem);

/* CLONAL_CONTINUE until the tracts are there. */
clonal_status evidence_step(struct evidence *evidence);

/* Fills the strays' likelihoods at the present error rates: for the fitted sites, as the last step
 * does, or else for the rest. */
clonal_status evidence_tabulate(struct evidence *evidence, bool fitted);

static inline bool evidence_is_measured(const struct evidence *evidence)
{
    return evidence->segments.unit_count > 0;
}

/* Whether the caller gave a copy number in this reading. */
bool evidence_states(const struct reading *reading);

void evidence_release(struct evidence *evidence);

#endif
