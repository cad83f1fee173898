/* The paper's independent chains, fitted on blocks by whole-chain inference from many starts. */
#ifndef CLONAL_HETFHMM_CHAINS_CHAINS_H
#define CLONAL_HETFHMM_CHAINS_CHAINS_H

#include "method/method.h"
#include "segments/blocks.h"

/* For a tumour that has germline or phased sites. It leaves somatic sites alone. */
extern const struct method chains_method;

/* As chains_method.init, borrowing blocks that outlive the state; NULL builds them anew. */
clonal_status chains_init(void **state, const struct problem *problem, const struct blocks *blocks);

/* The best fit's marginal log-likelihood, less the penalty for its clones. */
double chains_score(const void *state);

/* Whether independent chains made this genome, in microseconds. Only a fit can settle POSSIBLE. */
enum chains_verdict { CHAINS_RULED_OUT, CHAINS_POSSIBLE, CHAINS_CERTAIN };
enum chains_verdict chains_judge(const struct blocks *blocks);

#endif
