/* The sampler handle: its life, its steps and its state. */
#include "sampler/sampler.h"

#include "base/parallel.h"
#include "data/run_study.h"
#include "method/content_order.h"
#include "sampler/choice.h"

#include <stdlib.h>

/* Room for shares that were rounded on their way through a file or a prompt. */
static const double SUM_TOLERANCE = 1e-5;

clonal_status sampler_start_method(clonal_sampler *sampler)
{
    const struct best_fit *stored = sampler->stored.fit.clones ? &sampler->stored.fit : NULL;
    const clonal_status status =
        choose_method(sampler->model, &sampler->problem, stored, &sampler->method);
    return status == CLONAL_OK ? sampler->method->init(&sampler->state, &sampler->problem) : status;
}

static void renew_glance(clonal_sampler *sampler)
{
    const struct stored_fit *stored = &sampler->stored;
    struct glance *glance = &sampler->glance;
    *glance = sampler->method->glance(sampler->state);
    if (stored->fit.clones > 0) {
        glance->fit = stored->fit;
        if (isfinite(stored->log_likelihood))
            glance->log_likelihood = stored->log_likelihood;
    }
    if (sampler->finished) {
        glance->stage = "done";
        glance->progress = 1;
    }
}

/* Follows every change to the method's state, and passes on its status. */
static clonal_status after_change(clonal_sampler *sampler, clonal_status status)
{
    sampler->stored.fit.clones = 0;
    sampler->solved = false;
    sampler->broken = status < 0;
    if (sampler->broken)
        sampler->glance = (struct glance){.stage = "failed", .log_likelihood = NAN};
    else
        renew_glance(sampler);
    return status;
}

static clonal_status pose_problem(clonal_sampler *sampler, const clonal_model *model,
                                  const clonal_dataset *dataset)
{
    struct study *study = &sampler->study;
    struct knowledge *knowledge = &sampler->knowledge;
    clonal_status status =
        study_build_for_run(study, &sampler->model, model, dataset, STUDY_ONE_TUMOUR);
    if (status == CLONAL_OK)
        status = knowledge_exclude(knowledge, sampler->model, study->tumours);
    if (status != CLONAL_OK)
        return status;
    sampler->places = POOL_ARRAY(&study->pool, size_t, study->tumours->sample_count);
    if (!sampler->places || order_samples_by_content(study->tumours, sampler->places) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    sampler->problem = (struct problem){
        .settings = model_settings(sampler->model), .study = study, .tumour = study->tumours};
    status = regions_read(&sampler->regions, sampler->problem.settings->regions, study,
                          &knowledge->pool);
    if (status == CLONAL_OK)
        status = knowledge_read_clusters(knowledge, sampler->model, &sampler->problem);
    return status == CLONAL_OK
               ? knowledge_mark_drivers(knowledge, sampler->model, &sampler->problem)
               : status;
}

/* From the checkpoint, unless that is NULL. */
static clonal_status make(clonal_sampler **out, const clonal_model *model,
                          const clonal_dataset *dataset, const char *checkpoint)
{
    clonal_sampler *sampler = memory_zeroed(1, sizeof *sampler);
    clonal_status status = sampler ? pose_problem(sampler, model, dataset) : CLONAL_ERROR_MEMORY;
    if (status == CLONAL_OK)
        status = checkpoint ? sampler_load(sampler, checkpoint) : sampler_start_method(sampler);
    if (status != CLONAL_OK) {
        clonal_sampler_finalize(sampler);
        return status;
    }
    renew_glance(sampler);
    *out = sampler;
    return CLONAL_OK;
}

clonal_status clonal_sampler_init(clonal_sampler **sampler, const clonal_model *model,
                                  const clonal_dataset *dataset)
{
    if (is_null_output(sampler) || is_null(model) || is_null(dataset))
        return CLONAL_ERROR_ARGUMENT;
    return make(sampler, model, dataset, NULL);
}

clonal_status clonal_sampler_resume(clonal_sampler **sampler, const clonal_model *model,
                                    const clonal_dataset *dataset, const char *path)
{
    if (is_null_output(sampler) || is_null(model) || is_null(dataset) || is_null(path))
        return CLONAL_ERROR_ARGUMENT;
    return make(sampler, model, dataset, path);
}

void clonal_sampler_finalize(clonal_sampler *sampler)
{
    if (!sampler)
        return;
    if (sampler->state)
        sampler->method->finalize(sampler->state);
    buffer_release(&sampler->tree_text);
    pool_release(&sampler->solution.pool);
    pool_release(&sampler->stored.pool);
    trace_release(&sampler->trace);
    knowledge_release(&sampler->knowledge);
    study_release(&sampler->study);
    clonal_model_finalize(sampler->model);
    free(sampler);
}

/* Runs a step or a half, and adds its outcome to the trace. */
static clonal_status advance(clonal_sampler *sampler, clonal_status (*change)(void *),
                             const char *stage)
{
    clonal_status status = error_if_broken(sampler->broken);
    if (status != CLONAL_OK)
        return status;
    struct team team;
    team_begin(&team);
    status = after_change(sampler, change(sampler->state));
    team_end(&team);
    if (status >= 0 && trace_add(&sampler->trace, stage, sampler->glance.log_likelihood) < 0)
        return after_change(sampler, CLONAL_ERROR_MEMORY);
    return status;
}

clonal_status clonal_sampler_step(clonal_sampler *sampler)
{
    if (is_null(sampler))
        return CLONAL_ERROR_ARGUMENT;
    if (sampler->finished)
        return error_if_broken(sampler->broken);
    const clonal_status status = advance(sampler, sampler->method->step, sampler->glance.stage);
    sampler->finished = status == CLONAL_OK;
    return sampler->finished ? after_change(sampler, status) : status;
}

clonal_status clonal_sampler_gibbs_sweep(clonal_sampler *sampler)
{
    if (is_null(sampler))
        return CLONAL_ERROR_ARGUMENT;
    return advance(sampler, sampler->method->gibbs_sweep, "Gibbs sweep");
}

clonal_status clonal_sampler_eg_update(clonal_sampler *sampler)
{
    if (is_null(sampler))
        return CLONAL_ERROR_ARGUMENT;
    return advance(sampler, sampler->method->eg_update, "EG update");
}

double clonal_sampler_progress(const clonal_sampler *sampler)
{
    return is_null(sampler) ? NAN : sampler->glance.progress;
}

const char *clonal_sampler_stage(const clonal_sampler *sampler)
{
    return is_null(sampler) ? NULL : sampler->glance.stage;
}

double clonal_sampler_log_likelihood(const clonal_sampler *sampler)
{
    return is_null(sampler) ? NAN : sampler->glance.log_likelihood;
}

size_t clonal_sampler_clone_count(const clonal_sampler *sampler)
{
    return is_null(sampler) ? 0 : sampler->glance.fit.clones;
}

size_t clonal_sampler_sample_count(const clonal_sampler *sampler)
{
    return is_null(sampler) ? 0 : sampler->problem.tumour->sample_count;
}

const char *clonal_sampler_sample_name(const clonal_sampler *sampler, size_t sample)
{
    if (is_null(sampler) || is_outside(sample, sampler->problem.tumour->sample_count))
        return NULL;
    return sampler->problem.tumour->samples[sampler->places[sample]];
}

double clonal_sampler_prevalence(const clonal_sampler *sampler, size_t sample, size_t clone)
{
    if (is_null(sampler) || error_if_broken(sampler->broken) != CLONAL_OK ||
        is_outside(sample, sampler->problem.tumour->sample_count) ||
        is_outside(clone, sampler->glance.fit.clones + 1))
        return NAN;
    return sampler->glance.fit
        .phi[sampler->places[sample] * (sampler->glance.fit.clones + 1) + clone];
}

static clonal_status check_shares(const double *values, size_t count, size_t clones)
{
    if (count != clones + 1)
        return error_raise(CLONAL_ERROR_ARGUMENT,
                           "%zu prevalences were given for the normal cells and %zu clones", count,
                           clones);
    double sum = 0;
    for (size_t k = 0; k < count; sum += values[k++])
        if (!(values[k] >= 0 && values[k] <= 1))
            return error_raise(CLONAL_ERROR_ARGUMENT, "prevalence %zu is %g, not from 0 to 1", k,
                               values[k]);
    if (fabs(sum - 1) > SUM_TOLERANCE)
        return error_raise(CLONAL_ERROR_ARGUMENT, "the prevalences sum to %g, not 1", sum);
    return CLONAL_OK;
}

clonal_status clonal_sampler_set_prevalences(clonal_sampler *sampler, size_t sample,
                                             const double *values, size_t count)
{
    if (is_null(sampler) || is_null(values) ||
        is_outside(sample, sampler->problem.tumour->sample_count))
        return CLONAL_ERROR_ARGUMENT;
    clonal_status status = error_if_broken(sampler->broken);
    if (status == CLONAL_OK)
        status = check_shares(values, count, sampler->method->glance(sampler->state).fit.clones);
    if (status != CLONAL_OK)
        return status;
    return after_change(
        sampler, sampler->method->set_prevalences(sampler->state, sampler->places[sample], values));
}

const char *clonal_sampler_dump(const clonal_sampler *sampler)
{
    if (is_null(sampler))
        return NULL;
    const struct tumour *tumour = sampler->problem.tumour;
    const struct glance *glance = &sampler->glance;
    const char *dump = dump_begin();
    dump_printf("clonal_sampler: %zu germline and %zu somatic sites; %s, %.0f%% after %zu steps\n"
                "%zu clones, log-likelihood %.2f; prevalences, the normal cells first:\n",
                tumour->germline.count, tumour->somatic.count, glance->stage,
                100 * glance->progress, sampler->trace.count, glance->fit.clones,
                glance->log_likelihood);
    for (size_t sample = 0; !sampler->broken && sample < tumour->sample_count; sample++) {
        dump_printf("  %s:", clonal_sampler_sample_name(sampler, sample));
        for (size_t clone = 0; clone <= glance->fit.clones; clone++)
            dump_printf(" %.4f", clonal_sampler_prevalence(sampler, sample, clone));
        dump_printf("\n");
    }
    return dump;
}
