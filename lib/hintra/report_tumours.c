/* The tables that take one tumour at a time, in order of name. */
#include "hintra/report.h"

/* Less probable edges and runners-up are left out. */
static const double LEAST_EDGE = 0.001, LEAST_RUNNER_UP = 0.01;

struct subject {
    const struct group *group;
    const struct profile *profile;
    const struct tree_posterior *posterior;
    struct mutation mutations[MAX_GENES]; /* In order of node. */
};

typedef void row_writer(clonal_table *rows, const struct subject *subject);

static clonal_status tabulate(const clonal_cohort *cohort, const char *layout, row_writer *write,
                              clonal_table **table)
{
    clonal_table *rows = table_begin(layout, cohort->study.tumour_count);
    for (size_t i = 0; i < cohort->study.tumour_count; i++) {
        const struct place place = cohort->places[i];
        const struct profile *profile = &place.group->profiles[place.index];
        struct subject subject = {.group = place.group,
                                  .profile = profile,
                                  .posterior = &place.group->decoder.posteriors[place.index]};
        for (size_t node = 0, count = 0; node < profile->node_count; node++)
            for (size_t j = 0; j < profile->gene_count; j++)
                if ((size_t)profile->mutations[j].node == node)
                    subject.mutations[count++] = profile->mutations[j];
        write(rows, &subject);
    }
    return table_finish(rows, table);
}

/* Puts `tumour_id gene parent`. */
static void put_edge(clonal_table *rows, const struct subject *subject,
                     const struct mutation *mutation, int parent)
{
    const struct gene_set above =
        profile_genes(subject->profile, parent == GERMLINE ? 0 : node_bit((size_t)parent));
    table_put_text(rows, subject->profile->tumour->name);
    table_put_gene(rows, subject->group, mutation->gene);
    table_put_genes(rows, subject->group, &above);
}

static void put_node(clonal_table *rows, const struct subject *subject,
                     const struct mutation *mutation)
{
    const struct gene_set node = profile_genes(subject->profile, node_bit((size_t)mutation->node));
    table_put_genes(rows, subject->group, &node);
}

static double edge_probability(const struct subject *subject, const struct mutation *mutation,
                               int parent)
{
    return lesser(1, posterior_edge(subject->posterior, subject->profile->node_count,
                                    (size_t)mutation->node, parent));
}

static void write_tree(clonal_table *rows, const struct subject *subject)
{
    const struct profile *profile = subject->profile;
    for (size_t i = 0; i < profile->gene_count; i++) {
        const struct mutation *mutation = &subject->mutations[i];
        const int8_t parent = subject->posterior->parents[mutation->node];
        const double *same =
            &subject->posterior->same[(size_t)mutation->node * profile->node_count];
        put_edge(rows, subject, mutation, parent);
        table_put_real(rows, edge_probability(subject, mutation, parent));
        put_node(rows, subject, mutation);
        table_put_text(rows, profile->tumour->somatic.site[mutation->site].id);
        table_put_text(rows, subject->group->name);
        table_put_real(rows, parent == GERMLINE ? 0 : lesser(1, same[parent]));
        table_put_integer(rows, (int64_t)mutation->hits);
    }
}

clonal_status cohort_trees(clonal_cohort *cohort, clonal_table **table)
{
    return tabulate(cohort,
                    "tumour_id:t gene:t parent:t probability:r node:t mutation_id:t group:t "
                    "same_clone:r hits:i",
                    write_tree, table);
}

static void write_edges(clonal_table *rows, const struct subject *subject)
{
    for (size_t i = 0; i < subject->profile->gene_count; i++)
        for (int parent = GERMLINE; parent < (int)subject->profile->node_count; parent++) {
            const double probability = edge_probability(subject, &subject->mutations[i], parent);
            if (probability < LEAST_EDGE)
                continue;
            put_edge(rows, subject, &subject->mutations[i], parent);
            table_put_real(rows, probability);
        }
}

clonal_status cohort_edges(clonal_cohort *cohort, clonal_table **table)
{
    return tabulate(cohort, "tumour_id:t gene:t parent:t probability:r", write_edges, table);
}

static void write_alternatives(clonal_table *rows, const struct subject *subject)
{
    const struct tree_posterior *posterior = subject->posterior;
    for (size_t rank = 0; rank < posterior->ranked_count; rank++) {
        if (rank > 0 && posterior->ranked_probabilities[rank] < LEAST_RUNNER_UP)
            break;
        const int8_t *parents = &posterior->parents[(1 + rank) * subject->profile->node_count];
        for (size_t i = 0; i < subject->profile->gene_count; i++) {
            put_edge(rows, subject, &subject->mutations[i], parents[subject->mutations[i].node]);
            table_put_integer(rows, (int64_t)rank + 1);
            table_put_real(rows, posterior->ranked_probabilities[rank]);
            put_node(rows, subject, &subject->mutations[i]);
        }
    }
}

clonal_status cohort_alternatives(clonal_cohort *cohort, clonal_table **table)
{
    return tabulate(cohort, "tumour_id:t gene:t parent:t rank:i tree_probability:r node:t",
                    write_alternatives, table);
}

static void write_tumour(clonal_table *rows, const struct subject *subject)
{
    const struct tree_posterior *posterior = subject->posterior;
    table_put_text(rows, subject->profile->tumour->name);
    table_put_integer(rows, (int64_t)subject->profile->tumour->sample_count);
    table_put_integer(rows, (int64_t)subject->profile->gene_count);
    table_put_text(rows, subject->profile->given ? "given"
                         : posterior->sampled    ? "sampled"
                                                 : "exact");
    table_put_real(rows, posterior->error);
    table_put_integer(rows, posterior->conflicts);
    table_put_real(rows, posterior->log_likelihood);
    table_put_real(rows, posterior->uniform);
    table_put_text(rows, subject->group->name);
    table_put_integer(rows, (int64_t)subject->profile->genes_left_out);
}

clonal_status cohort_tumours(clonal_cohort *cohort, clonal_table **table)
{
    return tabulate(cohort,
                    "tumour_id:t samples:i genes:i method:t error:r conflict:i log_likelihood:r "
                    "uniform_log_likelihood:r group:t genes_left_out:i",
                    write_tumour, table);
}

/* A tumour with no mutation has each subgroup's share of the cohort. */
static void write_subgroups(clonal_table *rows, const struct subject *subject)
{
    const struct subgroups *subgroups = &subject->group->subgroups;
    const size_t position = (size_t)(subject->profile - subject->group->profiles);
    const size_t tumours = subject->group->design.tumour_count;
    for (size_t k = 0; k < subgroups_count(subgroups); k++) {
        table_put_text(rows, subject->profile->tumour->name);
        table_put_integer(rows, (int64_t)k + 1);
        table_put_real(rows, !subgroups->probabilities ? 1
                             : position < tumours ? subgroups->probabilities[k * tumours + position]
                                                  : subgroups->shares[k]);
        table_put_text(rows, subject->group->name);
    }
}

clonal_status cohort_subgroups(clonal_cohort *cohort, clonal_table **table)
{
    return tabulate(cohort, "tumour_id:t subgroup:i probability:r group:t", write_subgroups, table);
}
