/* The sampler handle: handing out and writing its results. */
#include "base/parallel.h"
#include "clones/clones.h"
#include "sampler/report.h"
#include "sampler/sampler.h"
#include "segments/segments.h"

#include <string.h>

struct table_kind {
    const char *name;
    report_table *make;
    enum { ALWAYS, WITH_GERMLINE, WITH_SOMATIC, OF_CLONES, MEASURED, WITH_REGIONS } applies;
};

static const struct table_kind TABLES[] = {
    {"clones", report_clones, ALWAYS},
    {"segments", report_segments, WITH_GERMLINE},
    {"sites", report_sites, WITH_GERMLINE},
    {"measured", report_measured, MEASURED},
    {"regions", report_regions, WITH_REGIONS},
    {"events", report_events, OF_CLONES},
    {"mutations", report_mutations, WITH_SOMATIC},
    {"genotypes", report_genotypes, WITH_SOMATIC},
    {"solutions", report_solutions, ALWAYS},
    {"relations", report_relations, OF_CLONES},
    {"draw", report_draw, OF_CLONES},
    {"trace", report_trace, ALWAYS},
    {"warnings", report_warnings, ALWAYS},
    {"summary", report_summary, ALWAYS},
};

/* The index-th table that applies to this tumour, or NULL. */
static const struct table_kind *table_at(const clonal_sampler *sampler, size_t index)
{
    const struct tumour *tumour = sampler->problem.tumour;
    const bool of_clones = sampler->method == &clones_method;
    const bool measured = of_clones && segments_apply(tumour);
    const bool applies[] = {[ALWAYS] = true,
                            [OF_CLONES] = of_clones,
                            [MEASURED] = measured,
                            [WITH_REGIONS] = sampler->regions.count > 0,
                            [WITH_GERMLINE] = tumour->germline.count > 0 || measured,
                            [WITH_SOMATIC] = tumour->somatic.count > 0};
    for (const struct table_kind *kind = TABLES; kind < TABLES + COUNT_OF(TABLES); kind++)
        if (applies[kind->applies] && index-- == 0)
            return kind;
    return NULL;
}

/* Clones are numbered by the fit, so the summary says which each given cluster became. */
static void note_clusters(const clonal_sampler *sampler, struct solution *solution)
{
    const struct problem *problem = &sampler->problem;
    int32_t next = 0; /* Labels are numbered by their first sites. */
    for (size_t site = 0; problem->label && site < problem->tumour->somatic.count; site++)
        if (problem->label[site] == next) {
            char key[ERROR_MESSAGE_SIZE];
            text_format(key, sizeof key, "cluster.%s",
                        names_text(&sampler->knowledge.labels, next++));
            solution_note(solution, key, "%d", solution->mutations[site].cluster);
        }
}

static void note_times(const clonal_sampler *sampler, struct solution *solution)
{
    const struct tumour *tumour = sampler->problem.tumour;
    for (size_t i = 0; i < tumour->sample_count; i++) {
        const size_t sample = sampler->places[i];
        char key[ERROR_MESSAGE_SIZE];
        text_format(key, sizeof key, "time.%s", tumour->samples[sample]);
        if (!isnan(tumour->time[sample]))
            solution_note(solution, key, "%.15g", tumour->time[sample]);
    }
}

/* What the summary and the warnings say of the input, whatever the method. */
static void note_input(const clonal_sampler *sampler, struct solution *solution)
{
    const struct names *notes = &sampler->knowledge.notes;
    for (int32_t i = 0; i < (int32_t)notes->count; i++) {
        const char *key = names_text(notes, i);
        solution_note(solution, key, "%s", key + strlen(key) + 1);
    }
    note_times(sampler, solution);
    note_clusters(sampler, solution);
    if (sampler->unverified)
        solution_warn(solution, "checkpoint_unverified", UNKNOWN,
                      "the checkpoint is from another release, which read these files differently, "
                      "so it may be of other data; fit afresh to be sure");
}

static clonal_status solve(clonal_sampler *sampler)
{
    clonal_status status = error_if_broken(sampler->broken);
    if (status != CLONAL_OK || sampler->solved)
        return status;
    pool_release(&sampler->solution.pool);
    sampler->solution = (struct solution){0};
    struct team team;
    team_begin(&team);
    status = sampler->method->solve(sampler->state, &sampler->solution);
    team_end(&team);
    if (status != CLONAL_OK)
        return status;
    note_input(sampler, &sampler->solution);
    sampler->solved = !sampler->solution.pool.failed;
    return pool_status(&sampler->solution.pool);
}

static struct report report_of(const clonal_sampler *sampler)
{
    return (struct report){.model = sampler->model,
                           .study = &sampler->study,
                           .driver = sampler->problem.driver,
                           .tumour = sampler->problem.tumour,
                           .places = sampler->places,
                           .regions = &sampler->regions,
                           .solution = &sampler->solution,
                           .trace = &sampler->trace,
                           .log_likelihood = sampler->glance.log_likelihood,
                           .finished = sampler->finished};
}

const char *clonal_sampler_table_name(const clonal_sampler *sampler, size_t index)
{
    const struct table_kind *kind = is_null(sampler) ? NULL : table_at(sampler, index);
    return kind ? kind->name : NULL;
}

clonal_status clonal_sampler_table(clonal_sampler *sampler, const char *name, clonal_table **table)
{
    if (is_null_output(table) || is_null(sampler) || is_null(name))
        return CLONAL_ERROR_ARGUMENT;
    const struct table_kind *kind;
    for (size_t i = 0; (kind = table_at(sampler, i)) && strcmp(kind->name, name) != 0;)
        i++;
    if (!kind)
        return error_raise(CLONAL_ERROR_ARGUMENT, "this tumour has no table '%s'", name);
    const struct report report = report_of(sampler);
    const clonal_status status = solve(sampler);
    return status == CLONAL_OK ? kind->make(&report, table) : status;
}

clonal_status clonal_sampler_tree(clonal_sampler *sampler, const char *format, const char **text)
{
    if (is_null_output(text) || is_null(sampler) || is_null(format))
        return CLONAL_ERROR_ARGUMENT;
    buffer_release(&sampler->tree_text);
    const struct report report = report_of(sampler);
    clonal_status status = solve(sampler);
    if (status == CLONAL_OK)
        status = report_tree(&report, format, &sampler->tree_text);
    if (status == CLONAL_OK)
        *text = sampler->tree_text.bytes;
    return status;
}

static clonal_status make_solved(void *sampler, size_t index, const char **name,
                                 clonal_table **table)
{
    const struct report report = report_of(sampler);
    const struct table_kind *kind = table_at(sampler, index);
    *name = kind->name;
    return kind->make(&report, table);
}

static void add_tree(clonal_sampler *sampler, const char *format, const char *file,
                     struct results *results)
{
    const char *text = NULL;
    const clonal_status made = clonal_sampler_tree(sampler, format, &text);
    results_add_file(results, file, made, text, sampler->tree_text.size);
}

clonal_status clonal_sampler_write(clonal_sampler *sampler, const char *folder)
{
    if (is_null(sampler) || is_null(folder))
        return CLONAL_ERROR_ARGUMENT;
    struct results results =
        results_begin(folder, "tumour", (size_t)sampler->problem.settings->threads);
    if (results.status == CLONAL_OK)
        results.status = solve(sampler);
    size_t count = 0;
    while (table_at(sampler, count))
        count++;
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        results_reserve_table(&results, TABLES[i].name);
    results_add_tables(&results, make_solved, sampler, 0, count);
    if (results.status == CLONAL_OK) {
        add_tree(sampler, "newick", "tree.nwk", &results);
        add_tree(sampler, "dot", "tree.dot", &results);
    }
    return results_publish(&results);
}
