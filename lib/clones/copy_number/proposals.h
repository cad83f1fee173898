/* Changes to a fit that measured copy number suggests: new clones, and doublings. Each keeps the
 * copies in an average cell as they were, as far as the sum rule allows. */
#ifndef CLONAL_CLONES_COPY_NUMBER_PROPOSALS_H
#define CLONAL_CLONES_COPY_NUMBER_PROPOSALS_H

#include "clones/copy_number/measured.h"

/* A clone is proposed with its complement. */
enum { PROPOSED_PAIRS = 3, PROPOSED_CLONES = 2 * PROPOSED_PAIRS + 4 };

/* Finds the CCFs at which the units that a fit explains badly stray from whole copies. Fills
 * ccf[i * samples + sample], and returns how many there are. */
size_t proposals_find_clones(const struct measured *measured, const struct shortlist *lists,
                             double *ccf);

/* Adds a clone of these CCFs where it breaks the sum rule least, or at the next best place if the
 * rank is 1, and so on. False if that would break it by much. */
bool proposals_add_clone(struct fit *fit, const double *ccf, size_t rank);

/* Gives a later clone's cells to its parent, and the CCFs that it had. */
void proposals_remove_clone(struct fit *fit, size_t clone, double *ccf);

/* Takes the founder's own cells for normal ones. False unless it has one child and no doubling. */
bool proposals_drop_founder(struct fit *fit);

/* Gives an edge one doubling more or fewer. With `rescale`, the clone's copies are those that
 * double or halve; otherwise the step of its events stays. False if the
 * edge can have no such count. */
bool proposals_change_doubling(struct fit *fit, size_t clone, int change, bool rescale);

/* Takes one doubling from the founder, and halves every clone's copies. False if it has none. */
bool proposals_halve(struct fit *fit);

/* For a search that has mutations too: changes an arranged fit by one of all those, or returns
 * false if that one does not apply. */
size_t proposal_count(const struct fit *fit);
bool proposal_make(struct measured *measured, size_t index, struct fit *fit);

#endif
