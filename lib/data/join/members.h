/* Tracks on their way to a tumour and a sample. */
#ifndef CLONAL_DATA_JOIN_MEMBERS_H
#define CLONAL_DATA_JOIN_MEMBERS_H

#include "data/join/join.h"

/* A track, with its names as far as they are settled. */
struct member {
    int32_t track, tumour, sample; /* The last two are labels. */
    enum role role;
    bool normal;
    const char *name; /* The sample's, once it is settled. */
};

/* The tracks of one tumour, by role. */
struct track_list {
    struct member *first, *end;
};

static inline bool has_counts(const struct member *member)
{
    return member->role < ROLE_SEGMENTS;
}

/* Gives a name to the sample of every track that is not the normal's. */
clonal_status tracks_name_samples(struct join *join, struct track_list tracks);

/* Keeps the samples that the setting `tumour` lists, and the files that go with them. */
clonal_status tracks_pick_samples(struct join *join, struct track_list *tracks);

#endif
