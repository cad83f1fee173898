/* Forward-backward over the whole length of up to three chains at once, given the others' paths. */
#ifndef CLONAL_HETFHMM_CHAINS_PASS_H
#define CLONAL_HETFHMM_CHAINS_PASS_H

#include "base/parallel.h"
#include "hetfhmm/chains/lattice.h"

/* Chains restart at least every so many segments. That loses little, bounds the memory, and gives
 * threads pieces of one genome. */
enum { PASS_WINDOW = 192 };

/* The clones whose chains are summed over. */
struct chain_group {
    size_t count, clone[LATTICE_MAX_CHAINS];
};

/* Up to three clones from `first` on, moved back if they would run past the last. */
struct chain_group group_from(size_t first, size_t clones);

enum pass_goal {
    PASS_SCORE,  /* Only the log-likelihood. */
    PASS_DRAW,   /* Also replaces the group's paths with a draw from their posterior. */
    PASS_DECODE, /* Replaces them with the likeliest, and gives each genotype's probability. */
};

struct chain_pass {
    struct chain_group group;
    enum pass_goal goal;
    uint64_t stream;    /* Of random numbers, below 2^32; fit i takes stream + i. */
    float *probability; /* For PASS_DECODE, of one fit; laid out as its paths. */
};

/* Working space for each thread, taken when first needed; start from {0}. */
struct pass_workspaces {
    struct pass_workspace *space[PARALLEL_MAX_THREADS];
};

void workspaces_release(struct pass_workspaces *workspaces);

/* Runs the pass on each fit. Its log-likelihood becomes that of the data and the other chains'
 * paths, with the group's chains summed out. */
clonal_status pass_run(const struct chain_data *data, struct pass_workspaces *workspaces,
                       const struct chain_pass *pass, struct chain_fit *fits, size_t count);

#endif
