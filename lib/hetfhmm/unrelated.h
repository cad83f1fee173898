/* The parts of a solution that both fits of unrelated clones, the paper's and the chains', fill in
 * the same way. */
#ifndef CLONAL_HETFHMM_UNRELATED_H
#define CLONAL_HETFHMM_UNRELATED_H

#include "method/solution.h"

/* Adds one clone's next germline sites, first to last, to its last segment or to a new one, for
 * which there must be room. A segment's probability is the mean over its sites. */
void unrelated_add_sites(struct solution *solution, const struct sites *germline, size_t clone,
                         size_t first, size_t last, int genotype, double probability);

/* Adds a rival, the reported fit first; `score` is the log of its weight, up to a constant. Returns
 * its prevalences to fill, or NULL if memory ran out. */
double *unrelated_add_rival(struct solution *solution, size_t clones, double log_likelihood,
                            double score);

/* Once the prevalences, segments and rivals are there, works out the ploidies and rivals' weights.
 */
clonal_status unrelated_finish(struct solution *solution, const struct sites *germline);

#endif
