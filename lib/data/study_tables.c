/* The tables that show a host what was read. */
#include "data/join/join.h"
#include "data/table.h"

#include <string.h>

static void put_known(clonal_table *table, int64_t value)
{
    table_put_integer(table, value == UNKNOWN ? TABLE_MISSING : value);
}

static void put_copies(clonal_table *table, float copies)
{
    table_put_real(table, copies == UNKNOWN ? NAN : copies);
}

static void put_site(clonal_table *table, const struct study *study, const struct site *site)
{
    const bool placed = site->contig != UNKNOWN;
    table_put_text(table, site->id);
    table_put_text(table, site->gene == UNKNOWN ? NULL : study->genes[site->gene]);
    table_put_text(table, placed ? study->contigs[site->contig].name : NULL);
    put_known(table, placed ? site->pos : UNKNOWN);
    table_put_text(table, SITE_KIND_NAMES[site->kind]);
}

static void put_reading(clonal_table *table, const struct reading *reading)
{
    table_put_integer(table, reading->ref);
    table_put_integer(table, reading->alt);
    table_put_real(table, reading->log_ratio);
    put_copies(table, reading->major_cn);
    put_copies(table, reading->minor_cn);
    put_copies(table, reading->total_cn);
    table_put_integer(table, reading->normal_cn);
    table_put_real(table, reading->error_rate);
}

static void put_sites(clonal_table *table, const struct study *study, const struct tumour *tumour,
                      const struct sites *sites)
{
    for (size_t i = 0; i < sites->count; i++)
        for (size_t sample = 0; sample < tumour->sample_count; sample++) {
            table_put_text(table, *tumour->name ? tumour->name : NULL);
            table_put_text(table, tumour->samples[sample]);
            put_site(table, study, &sites->site[i]);
            put_reading(table, &sites->reading[i * tumour->sample_count + sample]);
            table_put_real(table, tumour->purity[sample]);
            table_put_real(table, tumour->ploidy[sample]);
            table_put_text(table, tumour->group);
        }
}

static clonal_table *sites_table(const struct study *study)
{
    const struct tumour *end = study->tumours + study->tumour_count;
    size_t rows = 0;
    for (const struct tumour *tumour = study->tumours; tumour < end; tumour++)
        rows += (tumour->somatic.count + tumour->germline.count) * tumour->sample_count;
    clonal_table *table = table_begin(
        "tumour_id:t sample_id:t mutation_id:t gene:t chrom:t pos:i kind:t ref_counts:i "
        "alt_counts:i log_ratio:r major_cn:r minor_cn:r total_cn:r normal_cn:i error_rate:r "
        "tumour_content:r ploidy:r group:t",
        rows);
    for (const struct tumour *tumour = study->tumours; tumour < end; tumour++) {
        put_sites(table, study, tumour, &tumour->somatic);
        put_sites(table, study, tumour, &tumour->germline);
    }
    return table;
}

static void put_count(clonal_table *table, const struct tally *tally, const char *outcome,
                      size_t rows)
{
    table_put_text(table, tally->file);
    table_put_text(table, tally->format);
    table_put_text(table, outcome);
    table_put_integer(table, (int64_t)rows);
}

static clonal_table *rows_table(const struct study *study)
{
    clonal_table *table = table_begin("file:t format:t outcome:t rows:i", 2 * study->tally_count);
    for (size_t i = 0; i < study->tally_count; i++) {
        const struct tally *tally = &study->tallies[i];
        put_count(table, tally, "read", tally->read);
        for (enum fate fate = FATE_USED; fate < FATE_COUNT; fate++)
            if (fate == FATE_USED || tally->lines[fate] > 0)
                put_count(table, tally, fate_name(fate), tally->lines[fate]);
    }
    return table;
}

clonal_status clonal_dataset_table(const clonal_dataset *dataset, const char *name,
                                   clonal_table **table)
{
    if (is_null_output(table) || is_null(dataset) || is_null(name))
        return CLONAL_ERROR_ARGUMENT;
    const bool sites = strcmp(name, "sites") == 0;
    if (!sites && strcmp(name, "rows") != 0)
        return error_raise(CLONAL_ERROR_ARGUMENT,
                           "a dataset has no table '%s'; it has sites and rows", name);
    struct study study = {0};
    clonal_status status = study_build(&study, dataset, STUDY_AS_IS);
    if (status == CLONAL_OK)
        status = table_finish(sites ? sites_table(&study) : rows_table(&study), table);
    study_release(&study);
    return status;
}
