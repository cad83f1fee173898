/* The somatic sites: their clusters, and each clone's genotype. */
#include "sampler/report.h"

static const char *const COPY_SOURCES[] = {[COPIES_GIVEN] = "given",
                                           [COPIES_FITTED] = "fitted",
                                           [COPIES_ASSUMED] = "assumed",
                                           [COPIES_UNKNOWN] = "unknown",
                                           [COPIES_ZERO] = "zero"};

static const char *const CLASSES[] = {
    [CLASS_CLONE] = "clone",       [CLASS_TAIL] = "tail",         [CLASS_GERMLINE] = "germline",
    [CLASS_ARTEFACT] = "artefact", [CLASS_OFF_TREE] = "off_tree", [CLASS_OUTLIER] = "outlier"};

static void put_place(const struct report *report, const struct site *site, clonal_table *rows)
{
    const bool placed = site->contig != UNKNOWN;
    table_put_text(rows, placed ? report->study->contigs[site->contig].name : NULL);
    table_put_integer(rows, placed ? site->pos : TABLE_MISSING);
}

static void put_answers(const struct report *report, size_t index, size_t sample,
                        clonal_table *rows)
{
    static const struct site_estimate UNESTIMATED = {NAN, NAN, NAN, NAN};
    const struct solution *solution = report->solution;
    const struct mutation_call *call = &solution->mutations[index];
    const struct site_estimate *estimate =
        solution->estimates ? &solution->estimates[index * solution->samples + sample]
                            : &UNESTIMATED;
    table_put_text(rows, CLASSES[call->class]);
    table_put_real(rows, estimate->ccf);
    table_put_real(rows, estimate->low);
    table_put_real(rows, estimate->high);
    table_put_real(rows, estimate->clonal_probability);
    table_put_real(rows, solution->estimates ? call->early_probability : NAN);
    table_put_integer(rows, call->lost_in ? call->lost_in : TABLE_MISSING);
    table_put_integer(rows, report->driver && report->driver[index]);
}

static void put_mutation(const struct report *report, size_t index, size_t sample,
                         clonal_table *rows)
{
    const struct solution *solution = report->solution;
    const struct sites *sites = &report->tumour->somatic;
    const struct site *site = &sites->site[index];
    const struct reading *reading = &sites->reading[index * solution->samples + sample];
    const struct mutation_call *call = &solution->mutations[index];
    const size_t cluster = sample * (solution->clusters + 1) + (size_t)call->cluster;
    table_put_text(rows, site->id);
    table_put_text(rows, report->tumour->samples[sample]);
    table_put_integer(rows, call->cluster);
    table_put_real(rows, solution->cell_fraction[cluster]);
    table_put_real(rows, solution->cell_fraction_std[cluster]);
    table_put_real(rows, call->probability);
    table_put_real(rows, call->multiplicity);
    table_put_integer(rows, call->class != CLASS_CLONE);
    table_put_text(rows, COPY_SOURCES[call->copy_source]);
    table_put_text(rows, report->tumour->name);
    table_put_text(rows, site->gene == UNKNOWN ? NULL : report->study->genes[site->gene]);
    put_place(report, site, rows);
    table_put_integer(rows, reading->ref);
    table_put_integer(rows, reading->alt);
    put_answers(report, index, sample, rows);
}

clonal_status report_mutations(const struct report *report, clonal_table **table)
{
    const size_t count = report->tumour->somatic.count, samples = report->solution->samples;
    clonal_table *rows = table_begin(
        "mutation_id:t sample_id:t cluster_id:i cellular_prevalence:r cellular_prevalence_std:r "
        "cluster_assignment_prob:r multiplicity:r outlier:i copy_number:t tumour_id:t gene:t "
        "chrom:t pos:i ref_counts:i alt_counts:i class:t ccf:r ccf_low:r ccf_high:r "
        "clonal_probability:r early_probability:r lost_in:i driver:i",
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

static void put_relative(const struct report *report, const struct relation *relation, size_t which,
                         clonal_table *rows)
{
    char number[TEXT_NUMBER_SIZE + 1];
    *text_from_integer(number, (int64_t)which) = '\0';
    table_put_text(rows, relation->of_drivers ? report->tumour->somatic.site[which].id : number);
}

clonal_status report_relations(const struct report *report, clonal_table **table)
{
    const struct solution *solution = report->solution;
    clonal_table *rows = table_begin("first:t second:t before:r after:r same:r apart:r kind:t",
                                     solution->relation_count);
    for (size_t i = 0; i < solution->relation_count; i++) {
        const struct relation *relation = &solution->relations[i];
        put_relative(report, relation, relation->first, rows);
        put_relative(report, relation, relation->second, rows);
        table_put_real(rows, relation->before);
        table_put_real(rows, relation->after);
        table_put_real(rows, relation->same);
        table_put_real(rows, relation->apart);
        table_put_text(rows, relation->of_drivers ? "drivers" : "clones");
    }
    return table_finish(rows, table);
}

/* A row of the draw. Zero is missing for a position or a clone, and UNKNOWN for copies. */
struct drawn_row {
    const char *kind, *mutation_id, *class;
    int32_t contig;
    int64_t start, end;
    int32_t clone, multiplicity, copies_a, copies_b;
};

static void put_drawn(const struct report *report, struct drawn_row row, clonal_table *rows)
{
    const bool on_tree = row.clone > 0 && (size_t)row.clone <= report->solution->clones;
    table_put_text(rows, row.kind);
    table_put_text(rows, row.mutation_id);
    table_put_text(rows, row.contig == UNKNOWN ? NULL : report->study->contigs[row.contig].name);
    table_put_integer(rows, row.contig == UNKNOWN ? TABLE_MISSING : row.start);
    table_put_integer(rows, row.contig == UNKNOWN ? TABLE_MISSING : row.end);
    table_put_integer(rows, row.clone ? row.clone : TABLE_MISSING);
    table_put_integer(rows, on_tree ? report->solution->parent[row.clone] : TABLE_MISSING);
    table_put_text(rows, row.class);
    table_put_integer(rows, row.multiplicity > 0 ? row.multiplicity : TABLE_MISSING);
    table_put_integer(rows, row.copies_a == UNKNOWN ? TABLE_MISSING : row.copies_a);
    table_put_integer(rows, row.copies_b == UNKNOWN ? TABLE_MISSING : row.copies_b);
}

clonal_status report_draw(const struct report *report, clonal_table **table)
{
    const struct solution *solution = report->solution;
    clonal_table *rows = table_begin("kind:t mutation_id:t chrom:t start:i end:i clone:i parent:i "
                                     "class:t multiplicity:i copies_a:i copies_b:i",
                                     0);
    for (int32_t k = 1; k <= (int32_t)solution->clones; k++)
        put_drawn(report,
                  (struct drawn_row){.kind = "clone",
                                     .contig = UNKNOWN,
                                     .clone = k,
                                     .copies_a = UNKNOWN,
                                     .copies_b = UNKNOWN},
                  rows);
    for (size_t i = 0; i < solution->drawn_segment_count; i++) {
        const struct drawn_segment *drawn = &solution->drawn_segments[i];
        put_drawn(report,
                  (struct drawn_row){"segment", NULL, NULL, drawn->contig, drawn->start, drawn->end,
                                     drawn->clone, 0, drawn->copies_a, drawn->copies_b},
                  rows);
    }
    for (size_t i = 0; i < report->tumour->somatic.count; i++) {
        const struct site *site = &report->tumour->somatic.site[i];
        const struct drawn_mutation *drawn = &solution->drawn_mutations[i];
        put_drawn(report,
                  (struct drawn_row){"mutation", site->id, CLASSES[drawn->class], site->contig,
                                     site->pos, site->pos, drawn->cluster, drawn->multiplicity,
                                     drawn->copies_a, drawn->copies_b},
                  rows);
    }
    return table_finish(rows, table);
}
