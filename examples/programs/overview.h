/* What clonal-fit shows of a tumour on the terminal, beyond the lines of its summary. */
#ifndef OVERVIEW_H
#define OVERVIEW_H

#include <clonal/clonal.h>

/* Prints the count of mutations in each class, and the tree. `handle` is a clonal_sampler. */
clonal_status print_overview(void *handle);

#endif
