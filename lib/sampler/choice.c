#include "sampler/choice.h"

#include "clones/clones.h"
#include "data/dataset.h"
#include "hetfhmm/chains/chains.h"
#include "segments/segments.h"

/* Lists of settings. Each of the other methods takes only its own, and the default takes all that
 * are not theirs alone. */
#define EVERY_METHODS "clones,max-clones,chains,exclude,"
static const char PAPERS[] = EVERY_METHODS "transition-length,paper-ploidy,sweeps";
static const char CHAINS[] = EVERY_METHODS "transition-length,purity";
static const char NOT_DEFAULTS[] = "transition-length,paper-ploidy,sweeps";
static const char NEED_MUTATIONS[] = "precision", NEED_SEGMENTS[] = "reference,regions";

/* The first setting of a tumour's fit that is not at its default, and is in the list, or is not. */
static const char *find_changed(const clonal_model *model, const char *list, bool listed)
{
    for (size_t i = 0; i < clonal_setting_count(); i++) {
        const char *name = clonal_setting_describe(i, "name");
        const bool of_fit = strcmp(clonal_setting_describe(i, "scope"), "tumour") == 0 ||
                            list_has("purity,drivers", name);
        if (of_fit && !model_is_default(model, i) && list_has(list, name) == listed)
            return name;
    }
    return NULL;
}

static clonal_status refuse(const char *setting, const char *where)
{
    return setting
               ? error_raise(CLONAL_ERROR_SETTING, "setting '%s' has no effect %s", setting, where)
               : CLONAL_OK;
}

static clonal_status check_paper(const clonal_model *model, const struct problem *problem)
{
    if (problem->settings->chains == CHAINS_RELATED)
        return error_raise(CLONAL_ERROR_SETTING,
                           "chains cannot be 'related' under the paper's method");
    return refuse(find_changed(model, PAPERS, false), "under the paper's method");
}

static clonal_status check_chains(const clonal_model *model, const struct problem *problem)
{
    if (problem->tumour->somatic.count > 0)
        return error_raise(CLONAL_ERROR_SETTING,
                           "chains cannot be 'independent' beside somatic sites, of which there "
                           "are %zu: leave those out, or use method 'paper'",
                           problem->tumour->somatic.count);
    return refuse(find_changed(model, CHAINS, false), "on independent chains");
}

static clonal_status check_default(const clonal_model *model, const struct problem *problem)
{
    if (!segments_apply(problem->tumour) && find_changed(model, NEED_SEGMENTS, true))
        return refuse(find_changed(model, NEED_SEGMENTS, true),
                      "without SNPs or log ratios to measure");
    const char *idle = find_changed(model, NOT_DEFAULTS, true);
    if (idle || problem->tumour->somatic.count > 0)
        return refuse(idle, "on related clones; it is for method 'paper'");
    return refuse(find_changed(model, NEED_MUTATIONS, true), "without somatic sites");
}

static bool is_all_phased(const struct tumour *tumour)
{
    for (size_t i = 0; i < tumour->germline.count; i++)
        if (tumour->germline.site[i].kind != SITE_PHASED)
            return false;
    return tumour->germline.count > 0 && tumour->somatic.count == 0 && tumour->depth.count == 0;
}

static clonal_status are_independent(const clonal_model *model, const struct problem *problem,
                                     const struct best_fit *stored, bool *independent)
{
    *independent = problem->settings->chains == CHAINS_INDEPENDENT;
    if (stored)
        *independent = !stored->parent && problem->tumour->somatic.count == 0;
    else if (problem->settings->chains == CHAINS_AUTO && is_all_phased(problem->tumour) &&
             !find_changed(model, CHAINS, false))
        return chains_suit(problem, independent);
    return CLONAL_OK;
}

clonal_status choose_method(const clonal_model *model, const struct problem *problem,
                            const struct best_fit *stored, const struct method **method)
{
    const struct settings *settings = problem->settings;
    const struct tumour *tumour = problem->tumour;
    const bool paper = settings->method == METHOD_PAPER;
    bool independent = false;
    const clonal_status status =
        paper ? CLONAL_OK : are_independent(model, problem, stored, &independent);
    if (status != CLONAL_OK)
        return status;
    if ((paper || independent) && tumour->germline.count + tumour->somatic.count == 0)
        return error_raise(CLONAL_ERROR_INPUT,
                           "the paper's model needs read counts, and these are log ratios alone");
    *method = paper ? &paper_method : independent ? &chains_method : &clones_method;
    if (stored)
        return CLONAL_OK;
    if (settings->clones > settings->max_clones)
        return error_raise(CLONAL_ERROR_SETTING, "clones is %d, but max-clones is %d",
                           (int)settings->clones, (int)settings->max_clones);
    return (paper ? check_paper : independent ? check_chains : check_default)(model, problem);
}
