/* Trees as a cohort's input: from a table of genes' parents, or from a result folder. */
#ifndef CLONAL_IO_TREES_H
#define CLONAL_IO_TREES_H

#include "io/formats.h"

void reader_add_edge(struct reader *reader, int32_t track, struct clone_edge edge);

/* A gene's label, undoing the escapes with which our tables write names. */
int32_t reader_gene(struct reader *reader, struct span name);

/* The event against which one clone's mutations are timed: its doubling, or else its only gain of a
 * named region. */
struct timed_event {
    int32_t clone, contig; /* Labels; the contig is BLANK for a doubling. */
    double start, end, time, error;
    size_t gains;
};

/* The rest of the result folder that a mutations.tsv is in. Start from {0}. */
struct fit_folder {
    bool has_tree;
    struct timed_event *events;
    size_t event_count, event_capacity;
};

/* Adds the folder's trees and events to a track, if the source has them beside it. */
void fit_folder_read(struct fit_folder *folder, struct reader *reader, int32_t track);

/* A clone's timed event, or NULL. */
const struct timed_event *fit_folder_event(const struct fit_folder *folder, int32_t clone);

/* Gives a row a part of its clone to itself. `before` is the chance that it came before the event,
 * or NaN if nothing says. */
void reader_time_row(struct reader *reader, const struct timed_event *event, struct row *row,
                     double before);

#endif
