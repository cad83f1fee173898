/* The two lists of names: `exclude` and `drivers`. */
#include "sampler/knowledge.h"

#include "data/dataset.h"
#include "data/name_list.h"
#include "method/content_order.h"

/* A list, and which of its names the data have. */
struct lookup {
    const struct names *names;
    bool *found;
    struct buffer scratch;
};

static bool is_listed(struct lookup *lookup, const char *name)
{
    const int32_t number = name ? name_list_find(lookup->names, name, &lookup->scratch) : -1;
    if (number >= 0)
        lookup->found[number] = true;
    return number >= 0;
}

static bool has_evidence(const struct reading *readings, size_t samples)
{
    for (size_t s = 0; s < samples; s++)
        if (readings[s].ref + readings[s].alt > 0 || !isnan(readings[s].log_ratio))
            return true;
    return false;
}

/* Drops the listed sites, and those that only an excluded sample had. Returns how many were listed.
 */
static size_t drop_sites(struct sites *sites, size_t samples, bool fewer_samples,
                         struct lookup *lookup)
{
    size_t kept = 0, listed = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const struct reading *readings = sites->reading + i * samples;
        if (is_listed(lookup, sites->site[i].id)) {
            listed++;
        } else if (!fewer_samples || has_evidence(readings, samples)) {
            memmove(sites->reading + kept * samples, readings, samples * sizeof *readings);
            if (sites->gc)
                sites->gc[kept] = sites->gc[i];
            sites->site[kept++] = sites->site[i];
        }
    }
    sites->count = kept;
    return listed;
}

static clonal_status drop_listed(struct knowledge *knowledge, struct lookup *lookup, size_t *order,
                                 struct tumour *tumour)
{
    const size_t before = tumour->sample_count;
    size_t samples = 0;
    for (size_t s = 0; s < before; s++)
        if (!is_listed(lookup, tumour->samples[s]))
            order[samples++] = s;
    if (samples < before && select_samples(tumour, order, samples) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    const size_t sites = drop_sites(&tumour->somatic, samples, samples < before, lookup) +
                         drop_sites(&tumour->germline, samples, samples < before, lookup) +
                         drop_sites(&tumour->depth, samples, samples < before, lookup);
    if (lookup->scratch.failed ||
        note_add(&knowledge->notes, "excluded_samples", "%zu", before - samples) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    return note_add(&knowledge->notes, "excluded_sites", "%zu", sites);
}

clonal_status knowledge_exclude(struct knowledge *knowledge, const clonal_model *model,
                                struct tumour *tumour)
{
    struct names *names = &knowledge->excluded;
    clonal_status status = name_list_read(model, "exclude", names);
    if (status != CLONAL_OK || names->count == 0)
        return status;
    struct lookup lookup = {names, POOL_ARRAY(&knowledge->pool, bool, names->count), {0}};
    size_t *order = POOL_ARRAY(&knowledge->pool, size_t, tumour->sample_count);
    if (!lookup.found || !order)
        return CLONAL_ERROR_MEMORY;
    status = drop_listed(knowledge, &lookup, order, tumour);
    buffer_release(&lookup.scratch);
    for (size_t i = 0; status == CLONAL_OK && i < names->count; i++)
        if (!lookup.found[i])
            return error_raise(CLONAL_ERROR_SETTING,
                               "setting 'exclude' has '%s', which is no sample, mutation or file",
                               names_text(names, (int32_t)i));
    if (status == CLONAL_OK &&
        tumour->somatic.count + tumour->germline.count + tumour->depth.count == 0)
        return error_raise(CLONAL_ERROR_SETTING, "setting 'exclude' leaves nothing to fit");
    return status;
}

static clonal_status mark_drivers(struct knowledge *knowledge, const struct names *names,
                                  struct problem *problem)
{
    const struct sites *sites = &problem->tumour->somatic;
    struct lookup lookup = {names, POOL_ARRAY(&knowledge->pool, bool, names->count), {0}};
    bool *driver = POOL_ARRAY(&knowledge->pool, bool, sites->count);
    size_t count = 0;
    for (size_t i = 0; lookup.found && driver && i < sites->count; i++) {
        const struct site *site = &sites->site[i];
        driver[i] =
            is_listed(&lookup, site->id) ||
            (site->gene != UNKNOWN && is_listed(&lookup, problem->study->genes[site->gene]));
        count += driver[i];
    }
    knowledge->pool.failed |= lookup.scratch.failed;
    buffer_release(&lookup.scratch);
    problem->driver = count > 0 ? driver : NULL;
    if (knowledge->pool.failed || note_add(&knowledge->notes, "drivers", "%zu", count) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    return count > 0 ? CLONAL_OK
                     : note_add(&knowledge->notes, "warning:no_driver",
                                "no mutation or gene of this tumour is in drivers, '%s'",
                                problem->settings->drivers);
}

clonal_status knowledge_mark_drivers(struct knowledge *knowledge, const clonal_model *model,
                                     struct problem *problem)
{
    if (!*problem->settings->drivers)
        return CLONAL_OK;
    struct names names = {0};
    clonal_status status = name_list_read(model, "drivers", &names);
    if (status == CLONAL_OK)
        status = mark_drivers(knowledge, &names, problem);
    names_release(&names);
    return status;
}

void knowledge_release(struct knowledge *knowledge)
{
    names_release(&knowledge->notes);
    names_release(&knowledge->excluded);
    names_release(&knowledge->labels);
    pool_release(&knowledge->pool);
}
