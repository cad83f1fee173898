/* Drives Hintra's EM by hand, and stops when an iteration gains little.
 * Usage: em_loop INPUT FOLDER */
#include <clonal/clonal.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ITERATIONS = 50 };
static const double LEAST_GAIN = 0.5; /* In nats. */

static clonal_status climb(clonal_cohort *cohort)
{
    clonal_status status = clonal_cohort_e_step(cohort);
    for (int iteration = 1; iteration <= MAX_ITERATIONS && status == CLONAL_OK; iteration++) {
        double before = clonal_cohort_objective(cohort);
        if ((status = clonal_cohort_m_step(cohort)) < 0 ||
            (status = clonal_cohort_e_step(cohort)) < 0)
            break;
        printf("%d\t%.2f\n", iteration, clonal_cohort_objective(cohort));
        if (clonal_cohort_objective(cohort) - before < LEAST_GAIN)
            break;
    }
    return status;
}

int main(int argc, char **argv)
{
    clonal_model *model = NULL;
    clonal_dataset *dataset = NULL;
    clonal_cohort *cohort = NULL;
    clonal_status status;

    if (argc != 3) {
        fputs("usage: em_loop INPUT FOLDER\n", stderr);
        return 2;
    }
    if ((status = clonal_folder_prepare(argv[2])) < 0 || (status = clonal_model_init(&model)) < 0 ||
        (status = clonal_dataset_init(&dataset, model)) < 0 ||
        (status = clonal_dataset_read(dataset, argv[1])) < 0 ||
        (status = clonal_cohort_init(&cohort, model, dataset)) < 0 ||
        (status = climb(cohort)) < 0 || (status = clonal_cohort_write(cohort, argv[2])) < 0)
        fprintf(stderr, "em_loop: %s\n", clonal_error_message());

    clonal_cohort_finalize(cohort);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
