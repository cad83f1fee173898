/* Copy number along the genome: each clone's segments, and the germline sites under the fit. */
#include "sampler/report.h"

#include "data/dataset.h"
#include "numeric/genotype.h"

#include <stdlib.h>

/* Enough to draw a genome from; more are thinned evenly. */
enum { MOST_SITES_SHOWN = 30000 };

/* The sites that the solution's segments index. */
static const struct sites *loci_of(const struct report *report)
{
    const struct sites *loci = report->solution->genome.loci;
    return loci ? loci : &report->tumour->germline;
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
    const struct site *sites = loci_of(report)->site;
    struct pool pool = {0};
    struct segment_call *sorted =
        pool_copy(&pool, report->solution->segments, count, sizeof *sorted);
    if (!sorted)
        return CLONAL_ERROR_MEMORY;
    qsort(sorted, count, sizeof *sorted, compare_segments);
    clonal_table *rows = table_begin(
        "chrom:t start:i end:i clone:i copies_a:i copies_b:i probability:r sites:i", count);
    for (const struct segment_call *call = sorted; call < sorted + count; call++) {
        table_put_text(rows, report->study->contigs[sites[call->first].contig].name);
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

/* A row of `sites`. */
struct shown {
    const struct sites *sites;
    size_t site, segment; /* The second is among the measured ones, if there are any. */
};

/* The tumour cells' part of the mixed copies at one site. */
struct mixed {
    double b, total;
};

static uint64_t place_of(const struct sites *sites, size_t site)
{
    return place_key(sites->site[site].contig, (uint32_t)sites->site[site].pos);
}

/* Lists the SNPs, and in a measured segment that has none, the places where depth was read. */
static size_t list_sites(const struct report *report, struct shown *shown)
{
    const struct genome_call *genome = &report->solution->genome;
    const struct sites *snps = &report->tumour->germline;
    size_t count = 0, next = 0;
    for (; !genome->loci && count < snps->count; count++)
        shown[count] = (struct shown){snps, count, 0};
    for (size_t i = 0; genome->loci && i < genome->segment_count; i++) {
        const struct measured_segment *segment = &genome->segments[i];
        const size_t before = count;
        for (; next < snps->count && place_of(snps, next) <= place_of(genome->loci, segment->last);
             next++)
            if (place_of(snps, next) >= place_of(genome->loci, segment->first))
                shown[count++] = (struct shown){snps, next, i};
        const bool has_snps = count > before;
        for (size_t site = segment->first; !has_snps && site <= segment->last; site++)
            shown[count++] = (struct shown){genome->loci, site, i};
    }
    return count;
}

/* For every `stride`-th site. */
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

static struct mixed fitted_in(const struct measured_segment *segment, size_t sample)
{
    const float *fitted = segment->calls[sample].fitted;
    return (struct mixed){fitted[1], (double)fitted[0] + fitted[1]};
}

static void put_site(const struct report *report, struct shown shown, size_t sample,
                     struct mixed mixed, clonal_table *rows)
{
    const struct solution *solution = report->solution;
    const struct site *site = &shown.sites->site[shown.site];
    const struct reading *reading = &shown.sites->reading[shown.site * solution->samples + sample];
    const double normal = solution->phi[sample * (solution->clones + 1)];
    const double total = mixed.total + normal * reading->normal_cn;
    const double b = mixed.b + (reading->normal_cn > 1 ? normal : 0);
    const bool is_snp = shown.sites == &report->tumour->germline;
    table_put_text(rows, report->tumour->samples[sample]);
    table_put_text(rows, report->study->contigs[site->contig].name);
    table_put_integer(rows, site->pos);
    table_put_text(rows, is_snp ? SITE_KIND_NAMES[site->kind] : "depth");
    table_put_integer(rows, reading->ref);
    table_put_integer(rows, reading->alt);
    table_put_real(rows, reading->log_ratio);
    table_put_real(rows, is_snp ? genotype_allele_fraction(b, total) : NAN);
    table_put_real(rows, genotype_log_ratio(total * 2 / reading->normal_cn,
                                            solution->log_ratio_offset[sample]));
}

static clonal_table *list_rows(const struct report *report, struct shown *shown,
                               struct mixed *mixed)
{
    const struct solution *solution = report->solution;
    const size_t count = list_sites(report, shown),
                 stride = count ? (count - 1) / MOST_SITES_SHOWN + 1 : 1;
    const size_t kept = (count + stride - 1) / stride;
    clonal_table *rows = table_begin("sample_id:t chrom:t pos:i kind:t ref_counts:i alt_counts:i "
                                     "log_ratio:r fitted_allele_fraction:r fitted_log_ratio:r",
                                     solution->samples * kept);
    for (size_t i = 0; i < solution->samples; i++) {
        const size_t sample = report->places[i];
        memset(mixed, 0, kept * sizeof *mixed);
        if (!solution->genome.loci)
            mix_clones(solution, sample, stride, mixed);
        for (size_t at = 0; at < kept; at++) {
            const struct shown site = shown[at * stride];
            put_site(report, site, sample,
                     solution->genome.loci
                         ? fitted_in(&solution->genome.segments[site.segment], sample)
                         : mixed[at],
                     rows);
        }
    }
    return rows;
}

clonal_status report_sites(const struct report *report, clonal_table **table)
{
    struct pool pool = {0};
    struct shown *shown =
        POOL_ARRAY(&pool, struct shown, loci_of(report)->count + report->tumour->germline.count);
    struct mixed *mixed = POOL_ARRAY(&pool, struct mixed, MOST_SITES_SHOWN + 1);
    const clonal_status status =
        pool.failed ? CLONAL_ERROR_MEMORY : table_finish(list_rows(report, shown, mixed), table);
    pool_release(&pool);
    return status;
}
