/* What a variant caller seems to have asked of the sites, judged from the weakest that it kept. */
#ifndef CLONAL_FHMM_SOMATIC_LIMITS_H
#define CLONAL_FHMM_SOMATIC_LIMITS_H

#include "data/study.h"

/* Variant reads, and their share of the depth; each is zero if there is no sign of a limit. */
struct detection_limit {
    double reads, fraction;
};

struct limits {
    struct detection_limit site; /* Every site passed this in at least one sample. */
    /* Where samples were called apart and merged, a reading below this was written as no reads. */
    struct detection_limit reading;
};

struct limits limits_find(const struct sites *sites, size_t samples);

#endif
