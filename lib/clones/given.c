#include "clones/given.h"

int32_t given_parent(const struct problem *problem, const struct fit *fit, size_t cluster)
{
    const int32_t label = fit->cluster[cluster].label;
    const bool known = problem->label_parent && label >= 0 && (size_t)label < problem->label_count;
    return known ? problem->label_parent[label] : UNKNOWN;
}

size_t given_founders(const struct problem *problem)
{
    size_t count = 0;
    for (size_t label = 0; problem->label_parent && label < problem->label_count; label++)
        count += problem->label_parent[label] == LABEL_FOUNDER;
    return count;
}

void given_add_clusters(const struct problem *problem, struct fit *fit)
{
    const int32_t *above = problem->label_parent;
    const bool one_founder = given_founders(problem) == 1;
    int32_t cluster[TREE_MAX_NODES];
    for (size_t label = 0; label < problem->label_count; label++) {
        const bool founds = one_founder && above[label] == LABEL_FOUNDER;
        const size_t k = founds ? FOUNDER : fit_add_cluster(fit, 1);
        for (size_t s = 0; !founds && !above && s < fit->samples; s++)
            fit_phi(fit, s)[k] = fit_purity(fit, s) / 2;
        fit->cluster[k].label = (int32_t)label;
        cluster[label] = (int32_t)k;
    }
    for (size_t label = 0; above && label < problem->label_count; label++)
        if (cluster[label] != FOUNDER)
            fit->parent[cluster[label]] = above[label] >= 0 ? cluster[above[label]] : FOUNDER;
    fit_arrange(fit);
}

bool given_is_obeyed(const struct problem *problem, const struct fit *fit)
{
    size_t labelled = 0;
    for (size_t k = 1; k <= fit->clusters; k++) {
        const int32_t given = given_parent(problem, fit, k), parent = fit->parent[k];
        labelled += fit->cluster[k].label != UNKNOWN;
        if (given >= 0 && (parent <= 0 || fit->cluster[parent].label != given))
            return false;
    }
    return labelled == problem->label_count;
}
