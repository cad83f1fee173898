/* The cohort handle: its life, its groups and its description. */
#include "hintra/cohort.h"

#include "base/parallel.h"
#include "data/dataset.h"
#include "data/run_study.h"

#include <stdlib.h>
#include <string.h>

static const char *text_or_empty(const char *text)
{
    return text ? text : "";
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    return text_compare_natural(text_or_empty(a->name), text_or_empty(b->name));
}

static clonal_status name_groups(clonal_cohort *cohort)
{
    const struct study *study = &cohort->study;
    struct names names = {0};
    clonal_status status = CLONAL_OK;
    for (size_t i = 0; i < study->tumour_count && status == CLONAL_OK; i++) {
        const char *name = text_or_empty(study->tumours[i].group);
        status = names_intern(&names, name, strlen(name)) < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK;
    }
    if (status == CLONAL_OK && names.count > MAX_GROUPS)
        status = error_raise(CLONAL_ERROR_LIMIT, "the groups pass the limit of %d", MAX_GROUPS);
    if (status == CLONAL_OK)
        cohort->groups = POOL_ARRAY(&cohort->pool, struct group, names.count);
    for (int32_t i = 0; cohort->groups && (size_t)i < names.count; i++)
        cohort->groups[cohort->group_count++].name =
            names_length(&names, i) ? pool_copy_text(&cohort->pool, names_text(&names, i)) : NULL;
    names_release(&names);
    return status == CLONAL_OK ? pool_status(&cohort->pool) : status;
}

/* A prior that was learned without groups applies to every tumour. */
static clonal_status find_group(clonal_cohort *cohort, const struct tumour *tumour,
                                struct group **group)
{
    const struct group wanted = {.name = tumour->group};
    *group = !cohort->groups->name ? cohort->groups
                                   : bsearch(&wanted, cohort->groups, cohort->group_count,
                                             sizeof wanted, compare_groups);
    if (*group)
        return CLONAL_OK;
    return error_raise(CLONAL_ERROR_INPUT,
                       "%s has a prior for each of its groups, such as '%s', but none for tumour "
                       "'%s' in group '%s'; set group-by as when it was learned",
                       cohort->settings->prior, cohort->groups->name, tumour->name,
                       text_or_empty(tumour->group));
}

static clonal_status deal_tumours(clonal_cohort *cohort)
{
    const struct study *study = &cohort->study;
    qsort(cohort->groups, cohort->group_count, sizeof *cohort->groups, compare_groups);
    struct place *places = POOL_ARRAY(&cohort->pool, struct place, study->tumour_count);
    struct profile *profiles = POOL_ARRAY(&cohort->pool, struct profile, study->tumour_count);
    clonal_status status = pool_status(&cohort->pool);
    for (size_t i = 0; i < study->tumour_count && status == CLONAL_OK; i++)
        if ((status = find_group(cohort, &study->tumours[i], &places[i].group)) == CLONAL_OK)
            places[i].index = places[i].group->count++;
    if (status != CLONAL_OK)
        return status;
    for (size_t g = 0; g < cohort->group_count; profiles += cohort->groups[g++].count)
        cohort->groups[g].profiles = profiles;
    for (size_t i = 0; i < study->tumour_count; i++)
        places[i].group->profiles[places[i].index].tumour = &study->tumours[i];
    cohort->places = places;
    return CLONAL_OK;
}

static clonal_status start_groups(clonal_cohort *cohort)
{
    clonal_status status = deal_tumours(cohort);
    for (size_t g = 0; g < cohort->group_count && status == CLONAL_OK; g++) {
        struct group *group = &cohort->groups[g];
        status = group_init(group, &cohort->study, cohort->settings, cohort->plans, &cohort->pool);
        for (size_t i = 0; i < group->count; i++) /* That sorted the profiles. */
            cohort->places[group->profiles[i].tumour - cohort->study.tumours].index = i;
    }
    return status;
}

static clonal_status start(clonal_cohort *cohort, const clonal_model *model,
                           const clonal_dataset *dataset)
{
    const bool applied = *model_settings(model)->prior;
    clonal_status status = /* A prior alone can predict. */
        applied && dataset->source_count == 0
            ? model_copy(model, &cohort->model)
            : study_build_for_run(&cohort->study, &cohort->model, model, dataset, STUDY_COHORT);
    if (status != CLONAL_OK)
        return status;
    cohort->settings = model_settings(cohort->model);
    status = applied ? cohort_load_prior(cohort) : name_groups(cohort);
    if (status == CLONAL_OK)
        status = start_groups(cohort);
    if (status == CLONAL_OK)
        cohort_settle(cohort);
    return status;
}

static clonal_status keep_if(clonal_cohort **cohort, clonal_status status)
{
    if (status != CLONAL_OK) {
        clonal_cohort_finalize(*cohort);
        *cohort = NULL;
    }
    return status;
}

clonal_status clonal_cohort_init(clonal_cohort **cohort, const clonal_model *model,
                                 const clonal_dataset *dataset)
{
    if (is_null_output(cohort) || is_null(model) || is_null(dataset))
        return CLONAL_ERROR_ARGUMENT;
    if (!(*cohort = memory_zeroed(1, sizeof **cohort)))
        return CLONAL_ERROR_MEMORY;
    return keep_if(cohort, start(*cohort, model, dataset));
}

clonal_status clonal_cohort_resume(clonal_cohort **cohort, const clonal_model *model,
                                   const clonal_dataset *dataset, const char *path)
{
    if (is_null_output(cohort) || is_null(path))
        return CLONAL_ERROR_ARGUMENT;
    struct team team;
    team_begin(&team);
    clonal_status status = clonal_cohort_init(cohort, model, dataset);
    if (status == CLONAL_OK)
        status = keep_if(cohort, cohort_load_checkpoint(*cohort, path));
    team_end(&team);
    return status;
}

void clonal_cohort_finalize(clonal_cohort *cohort)
{
    if (!cohort)
        return;
    for (size_t g = 0; g < cohort->group_count; g++)
        group_release(&cohort->groups[g]);
    for (size_t nodes = 0; nodes <= MAX_EXACT_NODES; nodes++)
        plan_release(&cohort->plans[nodes]);
    buffer_release(&cohort->given_prior);
    trace_release(&cohort->trace);
    pool_release(&cohort->pool);
    study_release(&cohort->study);
    clonal_model_finalize(cohort->model);
    free(cohort);
}

double clonal_cohort_log_likelihood(const clonal_cohort *cohort)
{
    return is_null(cohort) ? NAN : cohort->log_likelihood;
}

double clonal_cohort_objective(const clonal_cohort *cohort)
{
    return is_null(cohort) ? NAN : cohort->objective;
}

const char *clonal_cohort_dump(const clonal_cohort *cohort)
{
    if (is_null(cohort))
        return NULL;
    const char *text = dump_begin();
    dump_printf("cohort of %zu tumours and %zu genes: %s, %.0f%%\n", cohort->study.tumour_count,
                cohort->study.gene_count, clonal_cohort_stage(cohort),
                100 * clonal_cohort_progress(cohort));
    for (size_t g = 0; g < cohort->group_count; g++) {
        const struct group *group = &cohort->groups[g];
        dump_printf("  %s: %zu tumours, %zu terms, iteration %zu, log-likelihood %.2f\n",
                    group->name ? group->name : "all", group->count,
                    group->learned.prior.terms.count, group->iteration, group->log_likelihood);
        for (size_t i = 0; i < HYPERPARAMETERS && !group->learned.prior.paper; i++)
            dump_printf("    %s %g\n", HYPER_GRIDS[i].name, group_hyperparameter(group, i));
    }
    return text;
}
