/* The `solutions`: the reported fit on its likeliest trees, and then the other fits. */
#include "clones/describe.h"

#include <string.h>

enum { MOST_TREES = 10 };

static double mean_ploidy(const struct expectation *expectation)
{
    double sum = 0;
    for (size_t s = 0; s < expectation->point.fit->samples; s++)
        sum += describe_ploidy(expectation, s);
    return sum / (double)expectation->point.fit->samples;
}

static void add_rival(struct description *self, const struct fit *fit, struct rival rival)
{
    struct solution *solution = self->solution;
    const size_t nodes = fit->clones + 1;
    rival.clones = fit->clones;
    rival.doubled = fit->cluster[FOUNDER].doublings > 0;
    rival.log_likelihood = fit->log_likelihood;
    rival.parent = pool_copy(&solution->pool, fit->parent, nodes, sizeof *fit->parent);
    rival.phi = POOL_ARRAY(&solution->pool, double, fit->samples *nodes);
    for (size_t s = 0; rival.phi && s < fit->samples; s++)
        memcpy(rival.phi + s * nodes, fit_phi(fit, s), nodes * sizeof *rival.phi);
    solution->rivals[solution->rival_count++] = rival;
}

struct drawn_trees {
    size_t count;
    const int32_t *parent[MOST_TREES];
    double draws[MOST_TREES], listed;
};

/* Counts a tree's draws, and marks them as taken. */
static double take_draws(const struct posterior *posterior, const int32_t *parent, bool *taken)
{
    const size_t nodes = posterior->chain.clones + 1;
    double count = 0;
    for (size_t t = 0; t < posterior->tree_count; t++)
        if (memcmp(posterior->trees + t * nodes + 1, parent + 1, (nodes - 1) * sizeof *parent) ==
            0) {
            taken[t] = true;
            count++;
        }
    return count;
}

/* The reported tree, counted as one more draw, and then the most drawn. */
static void list_trees(struct description *self, struct drawn_trees *trees)
{
    const struct posterior *posterior = self->posterior;
    bool *taken = POOL_ARRAY(&self->pool, bool, posterior->tree_count);
    *trees = (struct drawn_trees){1, {self->fit->parent}, {1}, 0};
    trees->draws[0] += taken ? take_draws(posterior, self->fit->parent, taken) : 0;
    for (size_t t = 0; taken && t < posterior->tree_count; t++) {
        const int32_t *parent = posterior->trees + t * (self->fit->clones + 1);
        const double draws = taken[t] ? 0 : take_draws(posterior, parent, taken);
        if (draws <= (trees->count < MOST_TREES ? 0 : trees->draws[MOST_TREES - 1]))
            continue;
        size_t at = trees->count < MOST_TREES ? trees->count++ : MOST_TREES - 1;
        for (; at > 1 && trees->draws[at - 1] < draws; at--) {
            trees->draws[at] = trees->draws[at - 1];
            trees->parent[at] = trees->parent[at - 1];
        }
        trees->draws[at] = draws;
        trees->parent[at] = parent;
    }
    for (size_t j = 0; j < trees->count; j++)
        trees->listed += trees->draws[j];
}

void describe_rivals(struct description *self)
{
    struct expectation *expectation = &self->worker->expectation;
    const double ploidy = mean_ploidy(expectation);
    struct drawn_trees trees;
    struct fit moved;
    list_trees(self, &trees);
    fit_init(&moved, self->fit->samples, &self->pool);
    self->solution->rivals =
        POOL_ARRAY(&self->solution->pool, struct rival, MOST_TREES + self->count);
    if (self->pool.failed || !self->solution->rivals)
        return;
    for (size_t j = 0; j < trees.count; j++) {
        fit_copy(&moved, self->fit);
        memcpy(moved.parent + 1, trees.parent[j] + 1, moved.clones * sizeof *moved.parent);
        if (j > 0)
            centres_place(&self->worker->centres, &moved);
        add_rival(self, &moved,
                  (struct rival){.fit = 1,
                                 .ploidy = ploidy,
                                 .weight = self->matched->weight * trees.draws[j] / trees.listed,
                                 .tree_probability =
                                     trees.draws[j] / (double)(self->posterior->tree_count + 1)});
    }
    for (size_t i = 1; i < self->count; i++) {
        const struct matched *matched = &self->matched[i];
        if (evidence_is_measured(self->evidence))
            expect(expectation, matched->fit, (struct expect_options){.relist = true});
        add_rival(self, matched->fit,
                  (struct rival){.fit = (int32_t)i + 1,
                                 .ploidy = mean_ploidy(expectation),
                                 .weight = matched->weight,
                                 .tree_probability = NAN});
    }
}
