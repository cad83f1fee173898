/* What the user says of a tumour beyond its reads: the settings `exclude`, `clusters`, `tree` and
 * `drivers`, read and checked against the data. */
#ifndef CLONAL_SAMPLER_KNOWLEDGE_H
#define CLONAL_SAMPLER_KNOWLEDGE_H

#include "base/names.h"
#include "method/method.h"

/* Start from {0}. */
struct knowledge {
    struct pool pool;
    struct names notes;       /* For the summary, as note_add keeps them. */
    struct names excluded;    /* As the setting lists them. */
    struct names labels;      /* The given clusters' names, by their numbers in the problem. */
    struct bytes constraints; /* The labels and their parents, which a checkpoint is tied to. */
};

/* Takes the excluded samples and mutations out of the tumour. */
clonal_status knowledge_exclude(struct knowledge *knowledge, const clonal_model *model,
                                struct tumour *tumour);

/* Each fills its part of a problem that has its study and tumour. */
clonal_status knowledge_mark_drivers(struct knowledge *knowledge, const clonal_model *model,
                                     struct problem *problem);
clonal_status knowledge_read_clusters(struct knowledge *knowledge, const clonal_model *model,
                                      struct problem *problem);

void knowledge_release(struct knowledge *knowledge);

#endif
