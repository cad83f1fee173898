/* The schedule for independent chains. For each clone count in turn, many starts race: all take a
 * few EM iterations, the best of them take more, and the last one left is that count's champion. */
#ifndef CLONAL_HETFHMM_CHAINS_CONTEST_H
#define CLONAL_HETFHMM_CHAINS_CONTEST_H

#include "hetfhmm/chains/jumps.h"
#include "hetfhmm/chains/pass.h"
#include "hetfhmm/chains/scatter.h"

enum { CONTEST_MAX_STARTS = 56 };

struct race {
    struct pool pool;
    size_t clones;
    size_t rematch;   /* Earlier races at this count; if odd, the starts vary its champion. */
    size_t alive;     /* 0 before the starts are sown. */
    size_t iteration; /* That the blends before `cursor` have finished, and the others have not. */
    size_t cursor;
    struct blend blends[CONTEST_MAX_STARTS];
};

struct contest {
    struct pool pool;
    struct chain_profile profile;
    struct cells cells; /* If the sites are scattered. */
    struct jumps jumps;
    struct benches benches;
    size_t fewest, most; /* The clone counts to race. */
    struct race race;    /* Its count is past `most` once the contest has ended. */
    size_t best;         /* The count to report. */
    size_t sweeps;       /* Asked for by the host; they name its random numbers. */
    struct blend champions[BLEND_MAX_CLONES + 1]; /* By count; with no clones if there is none. */
};

/* Fills a zeroed contest, which is to be released even on failure. */
clonal_status contest_init(struct contest *contest, const struct problem *problem,
                           const struct segmentation *segmentation);
void contest_release(struct contest *contest);

clonal_status contest_step(struct contest *contest);
double contest_progress(const struct contest *contest);
void contest_transfer(struct contest *contest, struct archive *archive);

/* As a method's adopt. `scale` has each sample's sum of weights, or is NULL. */
clonal_status contest_adopt(struct contest *contest, const struct best_fit *fit,
                            const double *scale, bool finished);

/* Renews a blend's log-likelihood. Past three clones it is a lower bound, which holds the largest
 * clones to their paths. */
clonal_status contest_evaluate(struct contest *contest, struct blend *blend);

/* Runs a pass on each clone of one blend, three at a time from the largest. */
clonal_status contest_sweep(struct contest *contest, struct chain_pass pass, struct blend *blend);

/* The log-likelihood less the penalty for the clones. */
double contest_score(const struct contest *contest, const struct blend *blend);

/* Fills a zeroed solution from the best champion. */
clonal_status contest_report(struct contest *contest, struct solution *solution);

#endif
