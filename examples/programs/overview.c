#include "overview.h"

#include "job.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { MOST_CLONES_SHOWN = 30, MOST_SAMPLES_SHOWN = 8, TREE_WIDTH = 20, NAME_WIDTH = 9 };

/* The table has a row for each mutation and sample. */
static void print_classes(const clonal_table *mutations, size_t samples)
{
    const int32_t *codes = clonal_table_codes(mutations, "class");
    size_t size = 0;
    const char *levels = codes ? clonal_table_levels(mutations, "class", &size) : NULL;
    int32_t code = 0;
    for (size_t at = 0; at < size; at += strlen(levels + at) + 1, code++) {
        size_t rows = 0;
        for (size_t row = 0; row < clonal_table_row_count(mutations); row++)
            rows += codes[row] == code;
        printf("class.%-14s %zu\n", levels + at, rows / samples);
    }
}

/* The columns of the table of clones, which has a row for each sample and clone. */
struct tree {
    size_t nodes, samples, shown;
    const int64_t *parent, *mutations;
    const double *subtree;
};

/* NOLINTNEXTLINE(misc-no-recursion): as deep as MOST_CLONES_SHOWN. */
static void print_children(struct tree *tree, size_t parent, int depth)
{
    for (size_t clone = 1; clone < tree->nodes && tree->shown < MOST_CLONES_SHOWN; clone++) {
        if (tree->parent[clone] != (int64_t)parent)
            continue;
        const int width = printf("%*s%s%zu", 2 * depth, "", depth ? "`- " : "clone ", clone);
        printf("%*s %9lld", width < TREE_WIDTH ? TREE_WIDTH - width : 0, "",
               (long long)tree->mutations[clone]);
        for (size_t s = 0; s < tree->samples && s < MOST_SAMPLES_SHOWN; s++) {
            const double *shares = tree->subtree + s * tree->nodes;
            double purity = 0;
            for (size_t k = 1; k < tree->nodes; k++)
                purity += tree->parent[k] == 0 ? shares[k] : 0;
            if (purity > 0)
                printf(" %*.2f", NAME_WIDTH, shares[clone] / purity);
            else
                printf(" %*s", NAME_WIDTH, "NA");
        }
        putchar('\n');
        tree->shown++;
        print_children(tree, clone, depth + 1);
    }
}

static void print_tree(const clonal_sampler *sampler, const clonal_table *clones)
{
    struct tree tree = {.samples = clonal_sampler_sample_count(sampler),
                        .parent = clonal_table_integers(clones, "parent"),
                        .mutations = clonal_table_integers(clones, "mutations"),
                        .subtree = clonal_table_reals(clones, "subtree_prevalence")};
    tree.nodes = clonal_table_row_count(clones) / tree.samples;
    printf("\n%-*s %9s", TREE_WIDTH, "tree, with CCFs", "mutations");
    for (size_t s = 0; s < tree.samples && s < MOST_SAMPLES_SHOWN; s++) {
        const char *name = clonal_sampler_sample_name(sampler, s);
        const size_t length = strlen(name);
        putchar(' ');
        print_plainly(length > NAME_WIDTH ? name + length - NAME_WIDTH : name, NAME_WIDTH);
    }
    putchar('\n');
    print_children(&tree, 0, 0);
    if (tree.shown + 1 < tree.nodes || tree.samples > MOST_SAMPLES_SHOWN)
        puts("... the rest are in clones.tsv");
    putchar('\n');
}

static bool has_table(const clonal_sampler *sampler, const char *wanted)
{
    const char *name;
    for (size_t i = 0; (name = clonal_sampler_table_name(sampler, i)); i++)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

clonal_status print_overview(void *handle)
{
    clonal_table *mutations = NULL, *clones = NULL;
    clonal_status status = clonal_sampler_table(handle, "clones", &clones);
    if (status == CLONAL_OK && has_table(handle, "mutations"))
        status = clonal_sampler_table(handle, "mutations", &mutations);
    if (mutations)
        print_classes(mutations, clonal_sampler_sample_count(handle));
    if (status == CLONAL_OK)
        print_tree(handle, clones);
    clonal_table_finalize(mutations);
    clonal_table_finalize(clones);
    return status;
}
