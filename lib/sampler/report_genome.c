/* Copy number along the genome: each clone's segments, and the germline sites under the fit. */
#include "sampler/report.h"

#include "numeric/genotype.h"

#include <stdlib.h>

/* Enough to draw a genome from; more are thinned evenly. */
enum { MOST_SITES_SHOWN = 30000 };

static const char *contig_name(const struct report *report, size_t site)
{
    return report->study->contigs[report->tumour->germline.site[site].contig].name;
}

static int compare_segments(const void *left, const void *right)
{
    const struct segment_call *a = left, *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return a->clone - b->clone;
}

clonal_status report_segments(const struct report *report, clonal_table **table)
{
    const size_t count = report->solution->segment_count;
    const struct site *sites = report->tumour->germline.site;
    struct pool pool = {0};
    struct segment_call *sorted =
        pool_copy(&pool, report->solution->segments, count, sizeof *sorted);
    if (!sorted)
        return CLONAL_ERROR_MEMORY;
    qsort(sorted, count, sizeof *sorted, compare_segments);
    clonal_table *rows = table_begin(
        "chrom:t start:i end:i clone:i copies_a:i copies_b:i probability:r sites:i", count);
    for (const struct segment_call *call = sorted; call < sorted + count; call++) {
        table_put_text(rows, contig_name(report, call->first));
        table_put_integer(rows, sites[call->first].pos);
        table_put_integer(rows, sites[call->last].pos);
        table_put_integer(rows, call->clone);
        table_put_integer(rows, call->copies_a);
        table_put_integer(rows, call->copies_b);
        table_put_real(rows, call->probability);
        table_put_integer(rows, (int64_t)(call->last - call->first + 1));
    }
    pool_release(&pool);
    return table_finish(rows, table);
}

/* The tumour cells' part of the mixed copies at one site. */
struct mixed {
    double b, total;
};

static void mix_clones(const struct solution *solution, size_t sample, size_t stride,
                       struct mixed *mixed)
{
    for (size_t i = 0; i < solution->segment_count; i++) {
        const struct segment_call *call = &solution->segments[i];
        const double phi = solution->phi[sample * (solution->clones + 1) + (size_t)call->clone];
        for (size_t at = (call->first + stride - 1) / stride; at <= call->last / stride; at++) {
            mixed[at].b += phi * call->copies_b;
            mixed[at].total += phi * (call->copies_a + call->copies_b);
        }
    }
}

static void put_site(const struct report *report, size_t site, size_t sample, struct mixed mixed,
                     clonal_table *rows)
{
    const struct solution *solution = report->solution;
    const struct sites *sites = &report->tumour->germline;
    const struct reading *reading = &sites->reading[site * solution->samples + sample];
    const double normal = solution->phi[sample * (solution->clones + 1)];
    const double total = mixed.total + normal * reading->normal_cn;
    const double b = mixed.b + (reading->normal_cn > 1 ? normal : 0);
    table_put_text(rows, report->tumour->samples[sample]);
    table_put_text(rows, contig_name(report, site));
    table_put_integer(rows, sites->site[site].pos);
    table_put_text(rows, sites->site[site].kind == SITE_PHASED ? "phased" : "germline");
    table_put_integer(rows, reading->ref);
    table_put_integer(rows, reading->alt);
    table_put_real(rows, reading->log_ratio);
    table_put_real(rows, genotype_allele_fraction(b, total));
    table_put_real(rows, genotype_log_ratio(total * 2 / reading->normal_cn,
                                            solution->log_ratio_offset[sample]));
}

clonal_status report_sites(const struct report *report, clonal_table **table)
{
    const size_t count = report->tumour->germline.count, samples = report->solution->samples;
    const size_t stride = (count + MOST_SITES_SHOWN - 1) / MOST_SITES_SHOWN;
    const size_t shown = (count + stride - 1) / stride;
    struct mixed *mixed = memory_zeroed(samples * shown, sizeof *mixed);
    if (!mixed)
        return CLONAL_ERROR_MEMORY;
    clonal_table *rows = table_begin("sample_id:t chrom:t pos:i kind:t ref_counts:i alt_counts:i "
                                     "log_ratio:r fitted_allele_fraction:r fitted_log_ratio:r",
                                     samples * shown);
    for (size_t i = 0; i < samples; i++) {
        mix_clones(report->solution, report->places[i], stride, mixed + i * shown);
        for (size_t at = 0; at < shown; at++)
            put_site(report, at * stride, report->places[i], mixed[i * shown + at], rows);
    }
    free(mixed);
    return table_finish(rows, table);
}
