/* A pileup in memory: each position's counts in a normal and one or more tumour samples. */
#ifndef CLONAL_IO_PILEUP_H
#define CLONAL_IO_PILEUP_H

#include "base/sort.h"
#include "io/columns.h"

struct pair {
    int32_t ref, alt;
};

struct file {
    struct count_columns columns;
    int32_t track;
    double pooled; /* The depth around the current site. */
    double reads;  /* At all positions. */
    bool swapped;  /* Its genotypes are not the normal's. */
};

struct pileup {
    struct file *files;
    size_t file_count, normal;
    struct keyed *positions; /* The place, the line, and where the counts are. */
    struct pair *counts;     /* At [index * file_count + file]. */
    size_t count, file_capacity, position_capacity, count_capacity;
    /* The rest is found by pileup_check_normal. */
    bool unmatched;     /* No tumour sample has the normal's genotypes. */
    bool clean;         /* The normal is the patient's, and shows no tumour. */
    size_t contaminant; /* The file whose like makes up the next share of the normal's reads. */
    double contamination;
};

static inline const struct pair *pileup_counts(const struct pileup *pileup, size_t position)
{
    return &pileup->counts[pileup->positions[position].index * pileup->file_count];
}

static inline double pair_depth(struct pair pair)
{
    return (double)pair.ref + pair.alt;
}

/* Whether a file is a tumour sample whose reads are used. */
static inline bool pileup_uses(const struct pileup *pileup, size_t file)
{
    return file != pileup->normal && (pileup->unmatched || !pileup->files[file].swapped);
}

/* Looks for another person's reads and for tumour in the normal, and warns of them. */
void pileup_check_normal(struct reader *reader, struct pileup *pileup);

/* By the normal's reads, or by the tumour's if the normal is another person's. */
bool pileup_is_heterozygous(const struct pileup *pileup, size_t position);

/* Adds each tumour sample's log ratios, in windows, as segments; and the sex that they show. */
void pileup_add_depth(struct reader *reader, const struct pileup *pileup);

#endif
