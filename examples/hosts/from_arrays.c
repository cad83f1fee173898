/* Fits a tumour whose read counts are in memory, and prints each mutation's cluster. */
#include <clonal/clonal.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 8 };
static const char *const genes[ROWS] = {"APC", "KRAS", "TP53",   "SMAD4",
                                        "ATM", "BRAF", "PIK3CA", "FBXW7"};
static const int64_t ref_counts[ROWS] = {604, 589, 611, 597, 882, 871, 890, 877};
static const int64_t alt_counts[ROWS] = {396, 411, 389, 403, 118, 129, 110, 123};
static const double purity[ROWS] = {0.8, 0.8, 0.8, 0.8, 0.8, 0.8, 0.8, 0.8};

static void print_mutations(const clonal_table *table)
{
    const int64_t *cluster = clonal_table_integers(table, "cluster_id");
    const double *fraction = clonal_table_reals(table, "cellular_prevalence");
    for (size_t row = 0; row < clonal_table_row_count(table); row++)
        printf("%s\t%" PRId64 "\t%.2f\n", clonal_table_text(table, "mutation_id", row),
               cluster[row], fraction[row]);
}

int main(void)
{
    clonal_model *model = NULL;
    clonal_dataset *dataset = NULL;
    clonal_sampler *sampler = NULL;
    clonal_table *counts = NULL, *mutations = NULL;
    clonal_status status;

    if ((status = clonal_table_init(&counts, ROWS)) < 0 ||
        (status = clonal_table_add_texts(counts, "mutation_id", genes)) < 0 ||
        (status = clonal_table_add_integers(counts, "ref_counts", ref_counts)) < 0 ||
        (status = clonal_table_add_integers(counts, "alt_counts", alt_counts)) < 0 ||
        (status = clonal_table_add_reals(counts, "tumour_content", purity)) < 0)
        goto out;
    if ((status = clonal_model_init(&model)) < 0 ||
        (status = clonal_dataset_init(&dataset, model)) < 0 ||
        (status = clonal_dataset_add_table(dataset, counts)) < 0 ||
        (status = clonal_sampler_init(&sampler, model, dataset)) < 0)
        goto out;

    while ((status = clonal_sampler_step(sampler)) == CLONAL_CONTINUE)
        continue; /* The place for a progress bar, a time limit or a checkpoint. */
    if (status < 0 || (status = clonal_sampler_table(sampler, "mutations", &mutations)) < 0)
        goto out;
    print_mutations(mutations);

out:
    if (status < 0)
        fprintf(stderr, "from_arrays: %s\n", clonal_error_message());
    clonal_table_finalize(mutations);
    clonal_table_finalize(counts);
    clonal_sampler_finalize(sampler);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
