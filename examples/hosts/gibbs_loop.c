/* Drives HetFHMM by hand: Gibbs sweeps of the genotypes, in turn with exponentiated-gradient
 * updates of the prevalences. Usage: gibbs_loop INPUT */
#include <clonal/clonal.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 20, UPDATES = 5 };

static void print_round(const clonal_sampler *sampler, int round)
{
    printf("%d\t%.1f", round, clonal_sampler_log_likelihood(sampler));
    for (size_t clone = 0; clone <= clonal_sampler_clone_count(sampler); clone++)
        printf("\t%.4f", clonal_sampler_prevalence(sampler, 0, clone));
    putchar('\n');
}

static clonal_status alternate(clonal_sampler *sampler)
{
    clonal_status status = CLONAL_OK;
    for (int round = 1; round <= ROUNDS; round++) {
        status = clonal_sampler_gibbs_sweep(sampler);
        for (int update = 0; update < UPDATES && status == CLONAL_OK; update++)
            status = clonal_sampler_eg_update(sampler);
        if (status < 0)
            break;
        print_round(sampler, round);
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
        (status = clonal_model_set(model, "method", "paper")) < 0 ||
        (status = clonal_model_set(model, "clones", "2")) < 0 ||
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
