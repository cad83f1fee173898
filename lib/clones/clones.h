/* The default method: clones on a tree, with one likelihood for every kind of evidence. */
#ifndef CLONAL_CLONES_CLONES_H
#define CLONAL_CLONES_CLONES_H

#include "method/method.h"

extern const struct method clones_method;

#endif
