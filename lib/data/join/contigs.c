/* One contig has many spellings: chr1, 1 and NC_000001.11, chrM and MT, and in human data 23 and X.
 */
#include "data/join/join.h"

#include <stdlib.h>
#include <string.h>

/* Chromosomes with consecutive accessions: the autosomes, X and Y. */
static const struct assembly {
    const char *prefix;
    long first, autosomes;
} ASSEMBLIES[] = {{"NC_", 1, 22},     /* GRCh37 and GRCh38 in RefSeq, */
                  {"CM", 663, 22},    /* and in GenBank. */
                  {"NC_", 60925, 22}, /* T2T-CHM13. */
                  {"NC_", 67, 19},    /* GRCm38 and GRCm39. */
                  {"CM", 994, 19}};

/* The usual name of a chromosome that is named by its accession, or NULL. */
static const char *from_accession(const char *name)
{
    static const char *const numbers[] = {"1",  "2",  "3",  "4",  "5",  "6",  "7",  "8",
                                          "9",  "10", "11", "12", "13", "14", "15", "16",
                                          "17", "18", "19", "20", "21", "22"};
    enum { DIGITS = 6 };
    if (strncmp(name, "NC_012920", strlen("NC_") + DIGITS) == 0 ||
        strncmp(name, "NC_005089", strlen("NC_") + DIGITS) == 0)
        return "MT";
    for (const struct assembly *a = ASSEMBLIES; a < ASSEMBLIES + COUNT_OF(ASSEMBLIES); a++) {
        if (strncmp(name, a->prefix, strlen(a->prefix)) != 0)
            continue;
        const char *digits = name + strlen(a->prefix);
        if (strspn(digits, "0123456789") != DIGITS || (digits[DIGITS] && digits[DIGITS] != '.'))
            continue;
        const long index = strtol(digits, NULL, 10) - a->first;
        if (index >= 0 && index < a->autosomes + 2)
            return index < a->autosomes ? numbers[index] : index == a->autosomes ? "X" : "Y";
    }
    return NULL;
}

static const char *without_prefix(const char *name)
{
    const bool prefixed = (name[0] | ' ') == 'c' && (name[1] | ' ') == 'h' &&
                          (name[2] | ' ') == 'r' && name[3] != '\0';
    const char *usual = prefixed ? name + 3 : from_accession(name);
    return usual ? usual : name;
}

static const char *spelt(const struct join *join, size_t spelling)
{
    return join_label(join, join->dataset->spellings[spelling]);
}

static bool has_contig(const struct join *join, struct range spellings, const char *name)
{
    for (size_t i = spellings.first; i < spellings.end; i++)
        if (strcmp(without_prefix(spelt(join, i)), name) == 0)
            return true;
    return false;
}

/* Array tools and FACETS number X and Y on from the human autosomes. Another species gives itself
 * away by a contig 25, or by having both 23 and X in one file. */
static bool numbers_sex_contigs(const struct join *join)
{
    for (size_t i = 0; i < join->dataset->source_count; i++) {
        const struct range spellings = join->dataset->sources[i].spellings;
        if (has_contig(join, spellings, "25") ||
            (has_contig(join, spellings, "23") && has_contig(join, spellings, "X")))
            return false;
    }
    return true;
}

/* FACETS numbers a mouse's X 20. Its file then stops there, and no other file has an autosome 20.
 */
static bool numbers_mouse_x(const struct join *join)
{
    bool found = false;
    for (size_t i = 0; i < join->dataset->source_count; i++) {
        const struct source *source = &join->dataset->sources[i];
        const bool has_20 = has_contig(join, source->spellings, "20");
        const bool has_x = has_contig(join, source->spellings, "X");
        if ((has_20 && (has_x || !(source->traits & TRAIT_NUMBERED_X))) ||
            has_contig(join, source->spellings, "21") ||
            has_contig(join, source->spellings, "22") || has_contig(join, source->spellings, "23"))
            return false;
        found |= has_20;
    }
    return found;
}

static const char *plain_name(const char *spelling, bool numbered, bool mouse)
{
    const char *name = without_prefix(spelling);
    if (list_has(mouse ? "x,20" : numbered ? "x,23" : "x", name))
        return "X";
    if (list_has(numbered ? "y,24" : "y", name))
        return "Y";
    return list_has("M,m,Mt,mt", name) ? "MT" : name;
}

const char *contig_plain_name(const char *spelling)
{
    return plain_name(spelling, false, false);
}

static enum contig_kind kind_of(const char *plain)
{
    if (strcmp(plain, "X") == 0)
        return CONTIG_X;
    if (strcmp(plain, "Y") == 0)
        return CONTIG_Y;
    return strcmp(plain, "MT") == 0 ? CONTIG_MITOCHONDRION : CONTIG_AUTOSOME;
}

struct spelling {
    const char *plain, *written;
    enum role role;
    size_t index;
};

/* Within a contig, the first spelling is the one to show. */
static int compare_spellings(const void *left, const void *right)
{
    const struct spelling *a = left, *b = right;
    const int order = text_compare_natural(a->plain, b->plain);
    if (order != 0)
        return order;
    return a->role != b->role ? (int)a->role - (int)b->role : strcmp(a->written, b->written);
}

static void list_spellings(const struct join *join, struct spelling *spellings)
{
    const bool numbered = numbers_sex_contigs(join), mouse = numbers_mouse_x(join);
    for (size_t s = 0; s < join->dataset->source_count; s++) {
        const struct source *source = &join->dataset->sources[s];
        for (size_t i = source->spellings.first; i < source->spellings.end; i++)
            spellings[i] = (struct spelling){plain_name(spelt(join, i), numbered, mouse),
                                             spelt(join, i), source->role, i};
    }
    qsort(spellings, join->dataset->spelling_count, sizeof *spellings, compare_spellings);
}

bool join_overlap(const struct join *join, const struct source *a, const struct source *b)
{
    for (size_t i = a->spellings.first; i < a->spellings.end; i++)
        if (has_contig(join, b->spellings, without_prefix(spelt(join, i))))
            return true;
    return a->spellings.first == a->spellings.end && b->spellings.first == b->spellings.end;
}

static clonal_status refuse_apart(const struct join *join, const struct source *source,
                                  const char *others)
{
    bool placed = false;
    for (size_t i = 0; i < join->study->contig_count; i++)
        placed |= join->study->contigs[i].counted;
    return error_raise(CLONAL_ERROR_INPUT,
                       "%s shares no contig with the %s: it has '%s', and they have %s",
                       join_label(join, source->name), others, spelt(join, source->spellings.first),
                       placed ? "other names" : "no chrom and pos");
}

static clonal_status check_segments(const struct join *join)
{
    bool has_counts = false;
    for (size_t s = 0; s < join->dataset->source_count; s++)
        has_counts |= join->dataset->sources[s].rows.end > join->dataset->sources[s].rows.first;
    for (size_t s = 0; has_counts && s < join->dataset->source_count; s++) {
        const struct source *source = &join->dataset->sources[s];
        bool shares = source->spellings.first == source->spellings.end;
        for (size_t i = source->spellings.first; i < source->spellings.end; i++)
            shares |=
                join->contig_of[i] != UNKNOWN && join->study->contigs[join->contig_of[i]].counted;
        if (!shares)
            return refuse_apart(join, source, "read counts");
    }
    return CLONAL_OK;
}

/* Files of one kind may each hold a different contig, so the kinds are compared as wholes. */
static clonal_status check_germline(const struct join *join, const struct spelling *spellings)
{
    const clonal_dataset *dataset = join->dataset;
    bool has_somatic = false;
    for (size_t i = 0; i < dataset->spelling_count; i++) {
        has_somatic |= spellings[i].role == ROLE_SOMATIC;
        if (i > 0 && spellings[i].role == ROLE_GERMLINE && spellings[i - 1].role == ROLE_SOMATIC &&
            strcmp(spellings[i].plain, spellings[i - 1].plain) == 0)
            return CLONAL_OK;
    }
    for (size_t s = 0; has_somatic && s < dataset->source_count; s++) {
        const struct source *source = &dataset->sources[s];
        if (source->role == ROLE_GERMLINE && source->spellings.first < source->spellings.end)
            return refuse_apart(join, source, "somatic mutations");
    }
    return CLONAL_OK;
}

clonal_status join_contigs(struct join *join)
{
    struct study *study = join->study;
    const size_t count = join->dataset->spelling_count;
    struct spelling *spellings = POOL_ARRAY(&join->scratch, struct spelling, count);
    join->contig_of = join_unknowns(join, count);
    join->spells_y = POOL_ARRAY(&join->scratch, bool, count);
    study->contigs = POOL_ARRAY(&study->pool, struct contig, count);
    if (!spellings || !join->contig_of || !join->spells_y || !study->contigs)
        return CLONAL_ERROR_MEMORY;
    list_spellings(join, spellings);
    for (size_t i = 0; i < count; i++) {
        const struct spelling *spelling = &spellings[i];
        join->spells_y[spelling->index] = kind_of(spelling->plain) == CONTIG_Y;
        if (i > 0 && strcmp(spelling->plain, spelling[-1].plain) == 0) {
            join->contig_of[spelling->index] = join->contig_of[spelling[-1].index];
        } else if (spelling->role < ROLE_SEGMENTS ||
                   (spelling->role == ROLE_SEGMENTS && join->purpose == STUDY_ONE_TUMOUR)) {
            join->contig_of[spelling->index] = (int32_t)study->contig_count;
            study->contigs[study->contig_count++] =
                (struct contig){spelling->written, kind_of(spelling->plain),
                                spelling->role < ROLE_SEGMENTS, spelling->plain};
        }
    }
    const clonal_status status = check_segments(join);
    return status == CLONAL_OK ? check_germline(join, spellings) : status;
}
