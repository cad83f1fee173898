/* Drives a fit by hand: Gibbs sweeps of the copies, the mutations' clones and the tree, in turn
 * with exponentiated-gradient updates of the prevalences. Each round prints the log-likelihood, the
 * mutations drawn into the founding clone, and the first sample's prevalences.
 * Usage: gibbs_loop INPUT */
#include <clonal/clonal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 20, UPDATES = 5 };

static size_t count_truncal(const clonal_table *draw)
{
    const int64_t *clone = clonal_table_integers(draw, "clone");
    size_t count = 0;
    for (size_t row = 0; row < clonal_table_row_count(draw); row++)
        count += strcmp(clonal_table_text(draw, "kind", row), "mutation") == 0 && clone[row] == 1;
    return count;
}

static clonal_status print_round(clonal_sampler *sampler, int round)
{
    clonal_table *draw;
    const clonal_status status = clonal_sampler_table(sampler, "draw", &draw);
    if (status < 0)
        return status;
    printf("%d\t%.1f\t%zu", round, clonal_sampler_log_likelihood(sampler), count_truncal(draw));
    for (size_t clone = 0; clone <= clonal_sampler_clone_count(sampler); clone++)
        printf("\t%.4f", clonal_sampler_prevalence(sampler, 0, clone));
    putchar('\n');
    clonal_table_finalize(draw);
    return CLONAL_OK;
}

static clonal_status alternate(clonal_sampler *sampler)
{
    clonal_status status = CLONAL_OK;
    for (int round = 1; round <= ROUNDS && status == CLONAL_OK; round++) {
        status = clonal_sampler_gibbs_sweep(sampler);
        for (int update = 0; update < UPDATES && status == CLONAL_OK; update++)
            status = clonal_sampler_eg_update(sampler);
        if (status == CLONAL_OK)
            status = print_round(sampler, round);
    }
    return status;
}

int main(int argc, char **argv)
{
    clonal_model *model = NULL;
    clonal_dataset *dataset = NULL;
    clonal_sampler *sampler = NULL;
    clonal_status status;

    if (argc != 2) {
        fputs("usage: gibbs_loop INPUT\n", stderr);
        return 2;
    }
    if ((status = clonal_model_init(&model)) < 0 ||
        (status = clonal_model_set(model, "clones", "3")) < 0 ||
        (status = clonal_dataset_init(&dataset, model)) < 0 ||
        (status = clonal_dataset_read(dataset, argv[1])) < 0 ||
        (status = clonal_sampler_init(&sampler, model, dataset)) < 0 ||
        (status = alternate(sampler)) < 0)
        fprintf(stderr, "gibbs_loop: %s\n", clonal_error_message());

    clonal_sampler_finalize(sampler);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
