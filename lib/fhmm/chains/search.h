/* The schedule for independent chains. For each clone count in turn, many starts race: all take a
 * few EM iterations, the best of them take more, and the last one left is that count's champion. */
#ifndef CLONAL_FHMM_CHAINS_SEARCH_H
#define CLONAL_FHMM_CHAINS_SEARCH_H

#include "fhmm/chains/jumps.h"
#include "fhmm/chains/pass.h"
#include "fhmm/chains/scatter.h"

enum { SEARCH_MAX_STARTS = 56 };

struct race {
    struct pool pool;
    size_t clones;
    size_t alive;     /* 0 before the starts are sown. */
    size_t iteration; /* That the blends before `cursor` have finished, and the others have not. */
    size_t cursor;
    struct blend blends[SEARCH_MAX_STARTS];
};

struct search {
    struct pool pool;
    struct profile profile;
    struct cells cells; /* If the sites are scattered. */
    struct jumps jumps; /* Built when first needed. */
    struct benches benches;
    size_t fewest, most; /* The clone counts to race. */
    struct race race;    /* Its count is past `most` once the search has ended. */
    size_t best;         /* The count to report. */
    size_t sweeps;       /* Asked for by the host; they name its random numbers. */
    struct blend champions[BLEND_MAX_CLONES + 1]; /* By count; with no clones if there is none. */
};

/* Fills a zeroed search, which is to be released even on failure. */
clonal_status search_init(struct search *search, const struct problem *problem,
                          const struct blocks *blocks);
void search_release(struct search *search);

clonal_status search_step(struct search *search);
double search_progress(const struct search *search);
void search_transfer(struct search *search, struct archive *archive);

/* Renews a blend's log-likelihood. Past three clones it is a lower bound, which holds the largest
 * clones to their paths. */
clonal_status search_evaluate(struct search *search, struct blend *blend);

/* Runs a pass on each clone of one blend, three at a time from the largest. */
clonal_status search_sweep(struct search *search, struct pass pass, struct blend *blend);

/* The log-likelihood less the penalty for the clones. */
double search_score(const struct search *search, const struct blend *blend);

/* Fills a zeroed solution from the best champion. */
clonal_status search_report(struct search *search, struct solution *solution);

#endif
