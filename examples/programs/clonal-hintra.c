/* The original Hintra program's arguments and files, on this library's `paper` method. */
#include "options.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PREFIX, SAMPLES, GENES, DELTA, ITERATIONS, CORES, ARGUMENTS };
enum { NOT_MUTATED = -1, OUTPUTS = 3, MOST_THREADS = 256 };

static const struct program PROGRAM = {
    .name = "clonal-hintra",
    .usage = "[-u] PREFIX SAMPLES GENES DELTA ITERATIONS CORES",
    .summary = "Runs Hintra as published, with the original program's arguments and files.",
    .details = "It reads PREFIX.Rcounts and PREFIX.Vcounts, with SAMPLES lines of GENES read "
               "counts, and PREFIX.Tids, with each sample's tumour, numbered from 1. DELTA is the "
               "step of the grid of cell fractions, such as 0.05.\n\nIt writes PREFIX.trees, "
               "PREFIX.facts and PREFIX.post. It needs no folder of topologies and keeps no "
               "cache, so -u changes nothing. For new work, use clonal-cohort."};

/* Tumours and genes are named by their numbers, so the tables can be read back as such. */
struct tables {
    clonal_table *trees, *factors, *ancestries, *tumours;
    size_t genes;
    double *row; /* Scratch, for each gene. */
};

static long number_at(const clonal_table *table, const char *column, size_t row)
{
    return strtol(clonal_table_text(table, column, row), NULL, 10); /* The germline gives 0. */
}

static void write_trees(FILE *file, const struct tables *tables)
{
    const size_t rows = clonal_table_row_count(tables->trees);
    const long last =
        number_at(tables->tumours, "tumour_id", clonal_table_row_count(tables->tumours) - 1);
    size_t row = 0;
    for (long tumour = 1; tumour <= last; tumour++) {
        for (size_t gene = 0; gene < tables->genes; gene++)
            tables->row[gene] = NOT_MUTATED;
        for (; row < rows && number_at(tables->trees, "tumour_id", row) == tumour; row++)
            tables->row[number_at(tables->trees, "gene", row) - 1] =
                (double)number_at(tables->trees, "parent", row);
        for (size_t gene = 0; gene < tables->genes; gene++)
            fprintf(file, "%ld%c", (long)tables->row[gene], gene + 1 < tables->genes ? '\t' : '\n');
    }
}

/* The expected count in a row, or the count over the reported trees. */
static double count_at(const clonal_table *table, const char *expected, bool reported, size_t row)
{
    return reported ? (double)clonal_table_integers(table, "reported")[row]
                    : clonal_table_reals(table, expected)[row];
}

/* The factors come in the order of their ancestries. */
static void write_counts(FILE *file, const struct tables *tables, bool reported)
{
    const clonal_table *factors = tables->factors, *ancestries = tables->ancestries;
    fputs("Ancestors\tSupport", file);
    for (size_t gene = 0; gene < tables->genes; gene++)
        fprintf(file, "\t%zu", gene + 1);
    for (size_t set = 0, row = 0; set < clonal_table_row_count(ancestries); set++) {
        const char *name = clonal_table_text(ancestries, "ancestors", set);
        const bool germline = strcmp(name, "germline") == 0;
        fprintf(file, "\n0;%s%s\t%g", germline ? "" : name, germline ? "" : ";",
                count_at(ancestries, "support", reported, set));
        memset(tables->row, 0, tables->genes * sizeof *tables->row);
        for (; row < clonal_table_row_count(factors) &&
               strcmp(clonal_table_text(factors, "ancestors", row), name) == 0;
             row++)
            tables->row[number_at(factors, "gene", row) - 1] =
                count_at(factors, "evidence", reported, row);
        for (size_t gene = 0; gene < tables->genes; gene++)
            if (tables->row[gene] == 0) /* Most are, and printing a real is slow. */
                fputs("\t0", file);
            else
                fprintf(file, "\t%g", tables->row[gene]);
    }
    fputc('\n', file);
}

static bool write_draft(const char *path, size_t output, const struct tables *tables)
{
    FILE *file = fopen(path, "wx");
    if (!file)
        return false;
    if (output == 0)
        write_trees(file, tables);
    else
        write_counts(file, tables, output == 2);
    const bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

/* No earlier result is replaced until all three new ones are whole. */
static int write_outputs(const char *prefix, const struct tables *tables)
{
    static const char *const SUFFIXES[OUTPUTS] = {"trees", "facts", "post"};
    char drafts[OUTPUTS][PATH_MAX], path[PATH_MAX];
    bool good = tables->row != NULL;
    for (size_t i = 0; i < OUTPUTS; i++) {
        snprintf(drafts[i], PATH_MAX, "%s.%s.%d.part", prefix, SUFFIXES[i], (int)getpid());
        good = good && write_draft(drafts[i], i, tables);
    }
    for (size_t i = 0; i < OUTPUTS && good; i++) {
        snprintf(path, sizeof path, "%s.%s", prefix, SUFFIXES[i]);
        good = rename(drafts[i], path) == 0;
    }
    if (good)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s: cannot write the results for '%s': %s\n", PROGRAM.name, prefix,
            strerror(errno));
    for (size_t i = 0; i < OUTPUTS; i++)
        unlink(drafts[i]);
    return EXIT_BAD_INPUT;
}

static size_t count_argument(const char *text)
{
    char *end;
    const long count = strtol(text, &end, 10);
    if (*end || count < 1)
        options_refuse(&PROGRAM, "SAMPLES, GENES and CORES must be whole numbers above zero");
    return (size_t)count;
}

static clonal_status configure(clonal_model **model, char **arguments)
{
    const size_t cores = count_argument(arguments[CORES]);
    clonal_status status = clonal_model_init(model);
    if (status == CLONAL_OK)
        status = clonal_model_set(*model, "method", "paper");
    if (status == CLONAL_OK)
        status = clonal_model_set(*model, "delta", arguments[DELTA]);
    if (status == CLONAL_OK)
        status = clonal_model_set(*model, "iterations", arguments[ITERATIONS]);
    if (status == CLONAL_OK)
        status = clonal_model_set_number(*model, "threads",
                                         cores < MOST_THREADS ? (double)cores : MOST_THREADS);
    return status;
}

static clonal_status fit(char **arguments, size_t samples, struct tables *tables)
{
    clonal_model *model = NULL;
    clonal_dataset *dataset = NULL;
    clonal_cohort *cohort = NULL;
    clonal_status status = configure(&model, arguments);
    if (status == CLONAL_OK)
        status = clonal_dataset_init(&dataset, model);
    if (status == CLONAL_OK)
        status = clonal_dataset_read_matrices(dataset, arguments[PREFIX], samples, tables->genes);
    if (status == CLONAL_OK)
        status = clonal_cohort_init(&cohort, model, dataset);
    if (status == CLONAL_OK)
        while ((status = clonal_cohort_step(cohort)) == CLONAL_CONTINUE)
            continue;
    const char *const names[] = {"trees", "factors", "ancestries", "tumours"};
    clonal_table **const places[] = {&tables->trees, &tables->factors, &tables->ancestries,
                                     &tables->tumours};
    for (size_t i = 0; i < sizeof names / sizeof *names && status == CLONAL_OK; i++)
        status = clonal_cohort_table(cohort, names[i], places[i]);
    if (status == CLONAL_OK)
        printf("log-likelihood %.2f\n", clonal_cohort_log_likelihood(cohort));
    clonal_cohort_finalize(cohort);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
    return status;
}

int main(int argc, char **argv)
{
    options_answer_questions(&PROGRAM, argc, argv);
    const int first = argc > 1 && strcmp(argv[1], "-u") == 0 ? 2 : 1;
    if (argc - first != ARGUMENTS)
        options_refuse(&PROGRAM, "give exactly six arguments");
    signal(SIGXFSZ, SIG_IGN); /* So that passing a quota is an error with a message. */
    char **arguments = argv + first;
    struct tables tables = {.genes = count_argument(arguments[GENES])};
    int status =
        exit_status(PROGRAM.name, fit(arguments, count_argument(arguments[SAMPLES]), &tables));
    if (status == EXIT_SUCCESS) {
        tables.row = calloc(tables.genes, sizeof *tables.row);
        status = write_outputs(arguments[PREFIX], &tables);
    }
    free(tables.row);
    clonal_table_finalize(tables.trees);
    clonal_table_finalize(tables.factors);
    clonal_table_finalize(tables.ancestries);
    clonal_table_finalize(tables.tumours);
    return status;
}
