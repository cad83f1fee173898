/* Changes of founder, in a fit and its centres. */
#ifndef CLONAL_CLONES_FOUNDERS_H
#define CLONAL_CLONES_FOUNDERS_H

#include "clones/survey.h"

/* Makes a cluster the founder, at the purity that it implies. */
void found_on(struct centres *centres, struct fit *fit, size_t cluster);

/* Reads the founder's mutations as lying on two copies. */
void found_on_two_copies(struct centres *centres, struct fit *fit);

/* Puts a founder with no mutations above it. Returns whether that would join several lineages. */
bool found_on_nothing(struct centres *centres, struct fit *fit);

/* In a sample of tumour cells alone, truncal mutations look like germline variants. */
void found_on_germline(struct centres *centres, struct fit *fit);

/* Adds a cluster at the sites that stand highest above the founder in every sample. */
void seed_highest(const struct survey *survey, struct fit *fit);

#endif
