/* The search for independent chains: a multistart with successive halving. For each clone count in
 * turn, many starts take a few iterations of stochastic EM, the likeliest of them take more, and
 * the last one left is that count's best fit. */
#ifndef CLONAL_HETFHMM_CHAINS_MULTISTART_H
#define CLONAL_HETFHMM_CHAINS_MULTISTART_H

#include "hetfhmm/chains/jumps.h"
#include "hetfhmm/chains/pass.h"
#include "hetfhmm/chains/unlinked.h"

enum { CHAINS_MOST_STARTS = 56 };

/* One set of starts. */
struct multistart_run {
    struct pool pool;
    size_t clones;
    size_t repeat;    /* Earlier runs at this count; if odd, the starts vary its best fit. */
    size_t alive;     /* 0 before the starts are made. */
    size_t iteration; /* That the fits before `cursor` have finished, and the others have not. */
    size_t cursor;
    struct chain_fit fits[CHAINS_MOST_STARTS];
};

struct multistart {
    struct pool pool;
    struct chain_data data;
    struct bins bins; /* If the sites are unlinked. */
    struct jumps jumps;
    struct pass_workspaces workspaces;
    size_t fewest, most;       /* The clone counts to try. */
    struct multistart_run run; /* Its count is past `most` once the search has ended. */
    size_t chosen;             /* The count to report. */
    size_t sweeps;             /* Asked for by the host; they name its random numbers. */
    struct chain_fit best[CHAINS_MAX_CLONES + 1]; /* By count; with no clones if there is none. */
};

/* Starts a zeroed search, which must not move and is to be released even on failure. Its only fit
 * is a rough one with no segments. */
clonal_status multistart_init(struct multistart *search, const struct problem *problem);

/* One step of measuring the genome: CLONAL_CONTINUE, or CLONAL_OK from the last. Every function
 * after the next needs that. */
clonal_status multistart_measure(struct multistart *search);
void multistart_release(struct multistart *search);

clonal_status multistart_step(struct multistart *search);
double multistart_progress(const struct multistart *search);
void multistart_transfer(struct multistart *search, struct archive *archive);

/* As a method's adopt. `scale` has each sample's sum of weights, or is NULL. */
clonal_status multistart_adopt(struct multistart *search, const struct best_fit *fit,
                               const double *scale, bool finished);

/* Renews a fit's log-likelihood. Past three clones it is a lower bound, which holds the largest
 * clones to their paths. */
clonal_status multistart_evaluate(struct multistart *search, struct chain_fit *fit);

/* Runs a pass on each clone of one fit, three at a time from the largest. */
clonal_status multistart_sweep(struct multistart *search, struct chain_pass pass,
                               struct chain_fit *fit);

/* The log-likelihood less the penalty for the clones. */
double multistart_score(const struct multistart *search, const struct chain_fit *fit);

/* Fills a zeroed solution from the chosen count's best fit. */
clonal_status multistart_report(struct multistart *search, struct solution *solution);

#endif
