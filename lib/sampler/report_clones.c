/* What is said of the tumour as a whole: its clones, their tree, the rival fits, the summary and
 * the warnings. */
#include "sampler/report.h"

#include "tree/tree.h"
#include "tree/write.h"

#include <string.h>

static void put_parent(clonal_table *table, const int32_t *parent, size_t clone)
{
    table_put_integer(table, clone == 0 ? TABLE_MISSING : parent[clone]);
}

/* Under the paper's method a cluster is no clone, so there every carrier counts the mutation. */
static void count_mutations(const struct report *report, double *counts)
{
    const struct solution *solution = report->solution;
    const size_t clones = solution->clones;
    const bool by_carrier = model_settings(report->model)->method == METHOD_PAPER;
    memset(counts, 0, (clones + 1) * sizeof *counts);
    for (size_t site = 0; site < report->tumour->somatic.count; site++) {
        const size_t cluster = (size_t)solution->mutations[site].cluster;
        if (!by_carrier && solution->mutations[site].class == CLASS_CLONE)
            counts[cluster]++;
        for (size_t k = 0; by_carrier && k < clones; k++)
            counts[k + 1] += solution->genotypes[site * clones + k].copies_alt > 0;
    }
}

clonal_status report_clones(const struct report *report, clonal_table **table)
{
    const struct solution *solution = report->solution;
    const size_t nodes = solution->clones + 1;
    double mutations[TREE_MAX_NODES], subtree[TREE_MAX_NODES];
    count_mutations(report, mutations);
    clonal_table *rows = table_begin("sample_id:t clone:i parent:i prevalence:r prevalence_std:r "
                                     "subtree_prevalence:r edge_probability:r mutations:i",
                                     solution->samples * nodes);
    for (size_t i = 0; i < solution->samples; i++) {
        const size_t sample = report->places[i];
        tree_subtree_sums(nodes, solution->parent, solution->phi + sample * nodes, subtree);
        for (size_t clone = 0; clone < nodes; clone++) {
            table_put_text(rows, report->tumour->samples[sample]);
            table_put_integer(rows, (int64_t)clone);
            put_parent(rows, solution->parent, clone);
            table_put_real(rows, solution->phi[sample * nodes + clone]);
            table_put_real(rows, solution->phi_std[sample * nodes + clone]);
            table_put_real(rows, subtree[clone]);
            table_put_real(rows, clone == 0 ? NAN : solution->edge_probability[clone]);
            table_put_integer(rows, (int64_t)mutations[clone]);
        }
    }
    return table_finish(rows, table);
}

static void put_rival(const struct report *report, size_t index, clonal_table *rows)
{
    const struct rival *rival = &report->solution->rivals[index];
    for (size_t i = 0; i < report->solution->samples; i++)
        for (size_t clone = 0; clone <= rival->clones; clone++) {
            const size_t sample = report->places[i];
            table_put_integer(rows, (int64_t)index + 1);
            table_put_real(rows, rival->weight);
            table_put_real(rows, rival->log_likelihood);
            table_put_integer(rows, (int64_t)rival->clones);
            table_put_integer(rows, rival->doubled);
            table_put_integer(rows, rival->independent);
            table_put_real(rows, rival->ploidy);
            table_put_text(rows, report->tumour->samples[sample]);
            table_put_integer(rows, (int64_t)clone);
            put_parent(rows, rival->parent, clone);
            table_put_real(rows, rival->phi[sample * (rival->clones + 1) + clone]);
            table_put_integer(rows, rival->fit ? rival->fit : (int64_t)index + 1);
            table_put_real(rows, rival->fit ? rival->tree_probability : NAN);
        }
}

clonal_status report_solutions(const struct report *report, clonal_table **table)
{
    clonal_table *rows =
        table_begin("solution:i weight:r log_likelihood:r clones:i doubled:i independent:i "
                    "ploidy:r sample_id:t clone:i parent:i prevalence:r fit:i tree_probability:r",
                    0);
    for (size_t i = 0; i < report->solution->rival_count; i++)
        put_rival(report, i, rows);
    return table_finish(rows, table);
}

static void add_estimates(const struct report *report, size_t sample, clonal_table *summary)
{
    const struct solution *solution = report->solution;
    const size_t normal = sample * (solution->clones + 1);
    const char *name = report->tumour->samples[sample];
    summary_add_real(summary, "purity", name, 1 - solution->phi[normal]);
    summary_add_real(summary, "purity_std", name, solution->phi_std[normal]);
    summary_add_real(summary, "ploidy", name, solution->ploidy[sample]);
}

clonal_status report_summary(const struct report *report, clonal_table **table)
{
    const struct solution *solution = report->solution;
    clonal_table *summary = summary_begin(report->model, "tumour");
    summary_add(summary, "samples", "%zu", solution->samples);
    summary_add(summary, "germline_sites", "%zu", report->tumour->germline.count);
    summary_add(summary, "somatic_sites", "%zu", report->tumour->somatic.count);
    summary_add(summary, "clones", "%zu", solution->clones);
    summary_add_real(summary, "log_likelihood", NULL, report->log_likelihood);
    summary_add(summary, "steps", "%zu", report->trace->count);
    summary_add(summary, "converged", "%s", report->finished && solution->converged ? "yes" : "no");
    for (size_t i = 0; i < solution->samples; i++)
        add_estimates(report, report->places[i], summary);
    summary_add_notes(summary, solution->notes, solution->note_count);
    summary_add_notes(summary, report->study->notes, report->study->note_count);
    return table_finish(summary, table);
}

clonal_status report_warnings(const struct report *report, clonal_table **table)
{
    const struct solution *solution = report->solution;
    clonal_table *rows = warnings_begin();
    warnings_add(rows, solution->notes, solution->note_count, report->tumour->samples);
    warnings_add(rows, report->study->notes, report->study->note_count, NULL);
    return table_finish(rows, table);
}

clonal_status report_trace(const struct report *report, clonal_table **table)
{
    return trace_table(report->trace, table);
}

static const char *caption(const struct report *report, size_t clone, struct pool *pool)
{
    const struct solution *solution = report->solution;
    struct buffer text = {0};
    for (size_t i = 0; i < solution->samples; i++) {
        const size_t sample = report->places[i];
        const double share = solution->phi[sample * (solution->clones + 1) + clone];
        buffer_printf(&text, "%s%s: ", i ? "\n" : "", report->tumour->samples[sample]);
        buffer_printf(&text, isnan(share) ? "NA" : "%.3f", share);
    }
    pool->failed |= text.failed;
    const char *kept = text.failed ? NULL : pool_copy_text(pool, text.bytes);
    buffer_release(&text);
    return kept;
}

clonal_status report_tree(const struct report *report, const char *format, struct buffer *out)
{
    const bool newick = strcmp(format, "newick") == 0;
    if (!newick && strcmp(format, "dot") != 0)
        return error_raise(CLONAL_ERROR_ARGUMENT, "a tree's format is newick or dot, not '%s'",
                           format);
    const struct solution *solution = report->solution;
    const char *names[TREE_MAX_NODES], *captions[TREE_MAX_NODES];
    double mutations[TREE_MAX_NODES];
    count_mutations(report, mutations);
    struct pool pool = {0};
    for (size_t clone = 0; clone <= solution->clones; clone++) {
        char name[TEXT_NUMBER_SIZE];
        text_format(name, sizeof name, "clone%zu", clone);
        names[clone] = clone ? pool_copy_text(&pool, name) : "normal";
        captions[clone] = caption(report, clone, &pool);
    }
    const struct drawn_tree tree = {.nodes = solution->clones + 1,
                                    .parent = solution->parent,
                                    .names = names,
                                    .captions = captions,
                                    .lengths = report->tumour->somatic.count ? mutations : NULL,
                                    .probabilities = solution->edge_probability};
    const clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK)
        (newick ? tree_write_newick : tree_write_dot)(&tree, out);
    pool_release(&pool);
    return status == CLONAL_OK ? buffer_status(out) : status;
}
