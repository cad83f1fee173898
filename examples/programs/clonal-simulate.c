/* Simulates a tumour or a cohort, and writes its data beside the truth. */
#include "options.h"

static const struct program PROGRAM = {
    .name = "clonal-simulate",
    .scope = "simulate",
    .usage = "[SCENARIO] -o DIR [--SETTING VALUE]...",
    .summary = "simulate a tumour or a cohort with a known history",
    .details = "The scenarios genome and hetfhmm make input for clonal-fit. The scenarios cohort, "
               "hintra-chain, hintra-a and hintra-b make input for clonal-cohort.\n\n"
               "The input is DIR/sites.tsv, or DIR/calls.tsv for a genome's mutations beside a "
               "caller's copy number. The truth is in DIR/true_*.tsv, with the columns of the "
               "result tables.",
};

static clonal_status simulate(const struct options *options)
{
    clonal_simulation *simulation = NULL;
    clonal_status status = CLONAL_OK;
    if (options->argument_count == 1)
        status = clonal_model_set(options->model, "scenario", options->arguments[0]);
    if (status == CLONAL_OK)
        status = clonal_simulation_init(&simulation, options->model);
    if (status == CLONAL_OK)
        status = clonal_simulation_write(simulation, options->output);
    clonal_simulation_finalize(simulation);
    return status;
}

int main(int argc, char **argv)
{
    const struct options options = options_parse(&PROGRAM, argc, argv);
    if (options.argument_count > 1)
        options_refuse(&PROGRAM, "name one scenario");
    const int status = exit_status(PROGRAM.name, simulate(&options));
    clonal_model_finalize(options.model);
    return status;
}
