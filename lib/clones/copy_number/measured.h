/* The term of measured copy number. In go a fit and the units' log ratios and imbalances; out come
 * each unit's likeliest states, the likelihood, and its slopes. docs/methods-copy-number.md has the
 * model. In every call, lists[u] is the shortlist of unit u, with room for its real copies. */
#ifndef CLONAL_CLONES_COPY_NUMBER_MEASURED_H
#define CLONAL_CLONES_COPY_NUMBER_MEASURED_H

#include "clones/copy_number/state.h"
#include "clones/evidence.h"

struct objective;

/* A workspace for the evidence's segments, or for a part of them; or NULL. It serves one caller at
 * a time, and shares that caller's work among threads. */
struct measured *measured_take(struct pool *pool, const struct evidence *evidence,
                               const struct segments *segments);

/* Gives a fit the usual noise and rates, and each sample the offset at which its median log ratio
 * is that of an unaltered genome. */
void measured_start(const struct measured *measured, struct fit *fit);

/* Gives one edge the usual rate, as after a change to its doublings. */
void measured_start_rate(struct fit *fit, size_t clone);

/* Searches each unit's states and fills its shortlist. Returns the log-likelihood. */
double measured_list(struct measured *measured, const struct fit *fit,
                     const struct topology *topology, struct shortlist *lists);

/* The same with no search, for a fit with the same tree: each unit keeps its states. */
double measured_reweigh(struct measured *measured, const struct fit *fit,
                        const struct topology *topology, struct shortlist *lists);

/* The rest follow one of those two on the same workspace, and count states by their posteriors. */

/* Adds one sample's part of the objective, at its coordinates x. */
void measured_add_objective(const struct measured *measured, const struct shortlist *lists,
                            size_t sample, const double *x, struct objective *objective);

/* The mean copies over the genome's length and one sample's tumour cells. */
double measured_ploidy(const struct measured *measured, const struct shortlist *lists,
                       size_t sample);

/* A step of EM on the rates, the share of complex units and the noise. */
void measured_update(struct measured *measured, struct fit *fit, const struct shortlist *lists);

/* The log prior of those and of the doublings, with the former integrated out; and the
 * log-likelihood of any stated ploidy. */
double measured_log_prior(const struct measured *measured, const struct fit *fit,
                          const struct shortlist *lists);

#endif
