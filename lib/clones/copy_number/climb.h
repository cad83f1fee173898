/* Fitting to measured copy number alone, which is quick enough to try from many starts. */
#ifndef CLONAL_CLONES_COPY_NUMBER_CLIMB_H
#define CLONAL_CLONES_COPY_NUMBER_CLIMB_H

#include "clones/copy_number/measured.h"

/* Copy number alone seldom shows more clones than this. */
enum { CLIMB_MOST_CLONES = 7 };

/* Runs so many rounds of EM, or fewer if they gain little, and sets the fit's score. Leaves its
 * states in the workspace's own lists. */
void climb(struct measured *measured, struct fit *fit, int rounds);

/* Gives a fit that came from elsewhere the offsets, noise and rates that suit its prevalences. */
void climb_complete(struct measured *measured, struct fit *fit);

#endif
