/* The best fit to a tumour's somatic sites, apart from the schedule that improves it. */
#ifndef CLONAL_FHMM_SOMATIC_FIT_H
#define CLONAL_FHMM_SOMATIC_FIT_H

#include "fhmm/somatic/phylogeny.h"

/* Between calls, the clustering is evaluated on the data, and the phylogeny has its clusters. */
struct somatic_fit {
    struct pool pool;
    const struct problem *problem;
    struct regions regions;
    struct panel panel;
    double *purity;   /* What the data point to. */
    struct data data; /* Its panel is the whole, unless the schedule has put a part there. */
    struct rng rng;
    struct clustering clustering;
    struct phylogeny phylogeny;
    const struct shares *genome; /* What germline sites say of the same clones, or NULL. */
    bool drawn;         /* The latest change was by a Gibbs sweep, or by a half that followed it. */
    struct shares draw; /* What that sweep's genotypes say. */
    struct shares spare; /* Working space, as is the next. */
    double *scratch;
};

/* Fills a zeroed fit, which is to be released even on failure, and has no clusters yet. `part` is
 * as for regions_build. */
clonal_status somatic_build(struct somatic_fit *fit, const struct problem *problem,
                            const int32_t *part);
void somatic_release(struct somatic_fit *fit);

/* What all the sites say of each subtree's prevalence. */
void somatic_estimate(const struct somatic_fit *fit, struct shares *shares);

/* Starts afresh with one cluster, or with as many as the settings demand. */
clonal_status somatic_start(struct somatic_fit *fit);

/* Follows a change of the mixture: puts its clusters in order, and gives them a quick tree. */
clonal_status somatic_sketch_tree(struct somatic_fit *fit);

/* Follows somatic_sketch_tree. A small or faint cluster that no tree has a place for is an
 * artefact: this drops the likeliest, if there is one, and its sites become outliers. */
clonal_status somatic_drop_artefact(struct somatic_fit *fit, bool *dropped);

/* Follows somatic_sketch_tree with a search of the trees. */
clonal_status somatic_choose_tree(struct somatic_fit *fit);

/* Adds a founder with no mutations if the purity calls for one, and if the tree fits, makes the
 * centres obey it. */
clonal_status somatic_settle(struct somatic_fit *fit);

clonal_status somatic_gibbs_sweep(struct somatic_fit *fit);
clonal_status somatic_eg_update(struct somatic_fit *fit);
clonal_status somatic_set_prevalences(struct somatic_fit *fit, size_t sample, const double *phi);

/* For all the sites, even while the data are a part of them. */
double somatic_log_likelihood(const struct somatic_fit *fit);

/* After loading, the clustering is to be evaluated. */
void somatic_transfer(struct somatic_fit *fit, struct archive *archive);

#endif
