/* Lineages seen as subtree fractions, which is what the data measure; the tree comes second.
 * Fractions are laid out as phi is. */
#ifndef CLONAL_FHMM_GENOME_SHAPE_H
#define CLONAL_FHMM_GENOME_SHAPE_H

#include "fhmm/genome/lineage.h"

/* Gives a lineage these clones, numbered from the largest, which is the trunk. Each hangs where it
 * best keeps the sum rule, and the prevalences give way for what remains. `fractions` is spoilt. */
void shape_from_fractions(struct lineage *lineage, size_t clones, double *fractions);

/* Sets the prevalences from fractions under the lineage's own tree. Returns the most by which they
 * broke the sum rule. */
double shape_set_fractions(struct lineage *lineage, const double *fractions);

/* Numbers the clones from the largest, so that parents come first. `scratch` holds fractions. */
void shape_sort(struct lineage *lineage, double *scratch);

/* Whether clone 1 is the only child of the normal cells, and parents come before children. */
bool shape_is_sorted(const struct lineage *lineage);

/* The largest gap between two sorted lineages' prevalences or offsets; infinite if they differ in
 * clone count, tree or ancestor. */
double shape_distance(const struct lineage *a, const struct lineage *b);

#endif
