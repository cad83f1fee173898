/* The somatic sites: their clusters, and each clone's genotype. */
#include "sampler/report.h"

static const char *const COPY_SOURCES[] = {[COPIES_GIVEN] = "given",
                                           [COPIES_FITTED] = "fitted",
                                           [COPIES_ASSUMED] = "assumed",
                                           [COPIES_UNKNOWN] = "unknown",
                                           [COPIES_ZERO] = "zero"};

static void put_mutation(const struct report *report, size_t index, size_t sample,
                         clonal_table *rows)
{
    const struct solution *solution = report->solution;
    const struct sites *sites = &report->tumour->somatic;
    const struct site *site = &sites->site[index];
    const struct reading *reading = &sites->reading[index * solution->samples + sample];
    const struct mutation_call *call = &solution->mutations[index];
    const size_t cluster = sample * (solution->clusters + 1) + (size_t)call->cluster;
    const bool placed = site->contig != UNKNOWN;
    table_put_text(rows, site->id);
    table_put_text(rows, report->tumour->samples[sample]);
    table_put_integer(rows, call->cluster);
    table_put_real(rows, solution->cell_fraction[cluster]);
    table_put_real(rows, solution->cell_fraction_std[cluster]);
    table_put_real(rows, call->probability);
    table_put_real(rows, call->multiplicity);
    table_put_integer(rows, call->outlier);
    table_put_text(rows, COPY_SOURCES[call->copy_source]);
    table_put_text(rows, report->tumour->name);
    table_put_text(rows, site->gene == UNKNOWN ? NULL : report->study->genes[site->gene]);
    table_put_text(rows, placed ? report->study->contigs[site->contig].name : NULL);
    table_put_integer(rows, placed ? site->pos : TABLE_MISSING);
    table_put_integer(rows, reading->ref);
    table_put_integer(rows, reading->alt);
}

clonal_status report_mutations(const struct report *report, clonal_table **table)
{
    const size_t count = report->tumour->somatic.count, samples = report->solution->samples;
    clonal_table *rows = table_begin(
        "mutation_id:t sample_id:t cluster_id:i cellular_prevalence:r cellular_prevalence_std:r "
        "cluster_assignment_prob:r multiplicity:r outlier:i copy_number:t tumour_id:t gene:t "
        "chrom:t pos:i ref_counts:i alt_counts:i",
        count * samples);
    for (size_t site = 0; site < count; site++)
        for (size_t i = 0; i < samples; i++)
            put_mutation(report, site, report->places[i], rows);
    return table_finish(rows, table);
}

clonal_status report_genotypes(const struct report *report, clonal_table **table)
{
    const struct sites *sites = &report->tumour->somatic;
    const size_t clones = report->solution->clones;
    const struct genotype_call *call = report->solution->genotypes;
    clonal_table *rows = table_begin(
        "mutation_id:t clone:i copies_ref:i copies_alt:i probability:r", sites->count * clones);
    for (size_t site = 0; site < sites->count; site++)
        for (size_t clone = 1; clone <= clones; clone++, call++) {
            table_put_text(rows, sites->site[site].id);
            table_put_integer(rows, (int64_t)clone);
            table_put_integer(rows, call->copies_ref);
            table_put_integer(rows, call->copies_alt);
            table_put_real(rows, call->probability);
        }
    return table_finish(rows, table);
}
