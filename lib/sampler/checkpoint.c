/* Saving a sampler and resuming it. docs/stability.md has the layout. */
#include "sampler/version_1.h"

static struct run_input input_of(const clonal_sampler *sampler)
{
    return (struct run_input){.scope = "tumour",
                              .model = sampler->model,
                              .study = &sampler->study,
                              .other = sampler->knowledge.constraints};
}

/* A fit that is still as it was adopted has no state worth keeping, and is adopted again. */
static void save(void *object, struct archive *archive)
{
    clonal_sampler *sampler = object;
    const struct method *method = sampler->method;
    const struct run_input input = input_of(sampler);
    size_t section = archive_begin_section(archive);
    checkpoint_transfer_input(&input, archive);
    archive_flag(archive, &sampler->finished);
    archive_flag(archive, &sampler->unverified);
    trace_transfer(&sampler->trace, archive);
    stored_fit_save(&sampler->glance, sampler->problem.tumour->sample_count, sampler->places,
                    archive);
    archive_end_section(archive, section);

    section = archive_begin_section(archive);
    if (checkpoint_transfer_engine(method->name, sampler->stored.fit.clones ? 0 : method->version,
                                   archive))
        method->transfer(sampler->state, archive);
    archive_end_section(archive, section);
}

static enum input_match load_permanent(clonal_sampler *sampler, const struct run_input *input,
                                       struct archive *archive)
{
    const size_t section = archive_begin_section(archive);
    const enum input_match match = checkpoint_transfer_input(input, archive);
    archive_flag(archive, &sampler->finished);
    archive_flag(archive, &sampler->unverified);
    trace_transfer(&sampler->trace, archive);
    stored_fit_load(&sampler->stored, sampler->problem.tumour->sample_count, sampler->places,
                    archive);
    archive_end_section(archive, section);
    return match;
}

/* Returns whether the engine's own state was there to load. */
static bool load_engine(clonal_sampler *sampler, enum input_match match, struct archive *archive)
{
    const struct method *method = sampler->method;
    const size_t section =
        archive->version == 1 ? archive->data.size : archive_begin_section(archive);
    const bool usable = archive->version == 1
                            ? archive->cursor < section && method->version == 1
                            : checkpoint_transfer_engine(method->name, method->version, archive) &&
                                  match == INPUT_SAME;
    if (usable)
        method->transfer(sampler->state, archive);
    archive_end_section(archive, section);
    return usable;
}

static void load(void *object, struct archive *archive)
{
    clonal_sampler *sampler = object;
    struct stored_fit *stored = &sampler->stored;
    const struct run_input input = input_of(sampler);
    const enum input_match match =
        (archive->version == 1 ? version_1_migrate : load_permanent)(sampler, &input, archive);
    if (archive->status != CLONAL_OK ||
        !archive_require(archive, stored_fit_is_sound(&stored->fit, &sampler->problem)) ||
        !archive_check(archive, sampler_start_method(sampler)))
        return;
    sampler->unverified |= match == INPUT_SIMILAR;
    if (load_engine(sampler, match, archive))
        stored->fit.clones = 0;
    else if (archive->status == CLONAL_OK)
        archive_check(archive,
                      sampler->method->adopt(sampler->state, &stored->fit, sampler->finished));
}

clonal_status clonal_sampler_save(clonal_sampler *sampler, const char *path)
{
    if (is_null(sampler) || is_null(path))
        return CLONAL_ERROR_ARGUMENT;
    const clonal_status status = error_if_broken(sampler->broken);
    return status == CLONAL_OK ? archive_save(path, ARCHIVE_SAMPLER, save, sampler) : status;
}

clonal_status sampler_load(clonal_sampler *sampler, const char *path)
{
    return archive_load(path, ARCHIVE_SAMPLER, load, sampler);
}
