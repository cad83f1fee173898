/* The schedule for related clones: start, refine, compare, and start again from the best. */
#ifndef CLONAL_FHMM_GENOME_SEARCH_H
#define CLONAL_FHMM_GENOME_SEARCH_H

#include "fhmm/genome/starts.h"

enum {
    SEARCH_KEPT = 8,
    SEARCH_BATCH = 4,
    SEARCH_MOST_ROUNDS = 400, /* Far more than a search needs; it only ensures an end. */
};

struct candidate {
    struct lineage lineage; /* Sorted. */
    double log_likelihood;
    double score; /* With the log prior of its clones, tree and ancestor. */
    bool varied, grown;
};

/* The best that have one clone count, in order. */
struct shelf {
    size_t count;
    struct candidate kept[SEARCH_KEPT];
};

struct search {
    struct pool pool;
    const struct blocks *blocks;
    size_t wanted, most_clones; /* `wanted` is 0 if the data are to choose. */
    size_t workers;
    struct related *fit[SEARCH_BATCH];
    struct starts starts;
    size_t started, rounds; /* Starts taken from the queue, and times that it has been filled. */
    bool rough;             /* The one-clone shelf holds only the guess made at the start. */
    struct shelf shelf[LINEAGE_MAX_NODES];
};

/* Fills a zeroed search, which is to be released even on failure, with a rough first fit. */
clonal_status search_init(struct search *search, const struct blocks *blocks,
                          const struct settings *settings);
void search_release(struct search *search);

/* CLONAL_CONTINUE, or CLONAL_OK when nothing is left to try. */
clonal_status search_step(struct search *search);

/* Has the next step refine this lineage. */
void search_suggest(struct search *search, const struct lineage *lineage);

/* The fits that may be reported, best first, and NULL past the last. */
const struct candidate *search_ranked(const struct search *search, size_t rank);

double search_progress(const struct search *search);
void search_transfer(struct search *search, struct archive *archive);

#endif
