/* The genome as measured, whatever the clones say: by segment and by named region. And the events
 * on the tree. */
#include "sampler/report.h"

#include "numeric/vector.h"

/* In copies. A call is of the nearest whole number, so its bounds lie halfway between two. */
static const double HALF = 0.5;

/* As in COSMIC, an amplification has over twice the genome's copies: 5 if it is diploid, else 9. */
static const double AMPLIFIED = 2;

/* A gap between segments counts only where a region has next to nothing else. */
static const double GAP_WEIGHT = 0.01;

static void put_place(clonal_table *rows, const struct report *report, int32_t contig,
                      int64_t start, int64_t end)
{
    table_put_text(rows, contig == UNKNOWN ? NULL : report->study->contigs[contig].name);
    table_put_integer(rows, start);
    table_put_integer(rows, end);
}

clonal_status report_measured(const struct report *report, clonal_table **table)
{
    const struct genome_call *genome = &report->solution->genome;
    const size_t samples = report->solution->samples;
    clonal_table *rows =
        table_begin("sample_id:t chrom:t start:i end:i log_ratio:r baf:r major_cn:r "
                    "minor_cn:r fits:i total_cn:r",
                    samples * genome->segment_count);
    for (size_t i = 0; i < samples * genome->segment_count; i++) {
        const size_t sample = report->places[i / genome->segment_count];
        const struct measured_segment *segment = &genome->segments[i % genome->segment_count];
        const struct site *site = genome->loci->site;
        const struct measured_call *call = &segment->calls[sample];
        table_put_text(rows, report->tumour->samples[sample]);
        put_place(rows, report, site[segment->first].contig, site[segment->first].pos,
                  site[segment->last].pos);
        table_put_real(rows, call->log_ratio);
        table_put_real(rows, call->baf);
        table_put_real(rows, call->major);
        table_put_real(rows, call->minor);
        table_put_integer(rows, call->fits);
        table_put_real(rows, call->total);
    }
    return table_finish(rows, table);
}

/* The bases of a region that a segment covers, plus a little of those in the gaps next to it. */
static double overlap(const struct genome_call *genome, size_t index, const struct region *region)
{
    const struct site *site = genome->loci->site;
    const struct measured_segment *segment = &genome->segments[index];
    if (site[segment->first].contig != region->contig)
        return 0;
    double start = (double)region->start - HALF, end = (double)region->end + HALF;
    if (index > 0 && site[segment[-1].last].contig == region->contig)
        start = greater(start, (double)(site[segment[-1].last].pos + site[segment->first].pos) / 2);
    if (index + 1 < genome->segment_count && site[segment[1].first].contig == region->contig)
        end = lesser(end, (double)(site[segment->last].pos + site[segment[1].first].pos) / 2);
    const double covered = lesser(end, (double)site[segment->last].pos + HALF) -
                           greater(start, (double)site[segment->first].pos - HALF);
    return greater(covered, 0) + GAP_WEIGHT * greater(end - start, 0);
}

enum { DELETED, LOST, NEUTRAL, GAINED, AMPLICON, NEUTRAL_LOH, CALLS };
static const char *const CALL_NAMES[CALLS] = {"homozygous_deletion", "loss", "neutral", "gain",
                                              "amplification",       "loh"};

/* Sums over a region's segments, by length. */
struct tally_of_calls {
    double length, total, minor_length, minor, chance[CALLS];
};

static void add_segment(struct tally_of_calls *tally, const struct measured_call *call,
                        double length)
{
    const double tops[] = {HALF, call->baseline - HALF, call->baseline + HALF,
                           AMPLIFIED * greater(call->baseline, 2) + HALF, INFINITY};
    const bool loh = call->minor < HALF && call->baseline > 1 + HALF;
    double below = 0;
    for (size_t kind = DELETED; kind <= AMPLICON; kind++) {
        const double chance = erfc((call->total - tops[kind]) / call->total_sd * M_SQRT1_2) / 2;
        tally->chance[kind == NEUTRAL && loh ? NEUTRAL_LOH : kind] += length * (chance - below);
        below = chance;
    }
    tally->length += length;
    tally->total += length * call->total;
    tally->minor_length += isnan(call->minor) ? 0 : length;
    tally->minor += isnan(call->minor) ? 0 : length * call->minor;
}

static void put_region(clonal_table *rows, const struct report *report, const struct region *region,
                       size_t sample)
{
    const struct genome_call *genome = &report->solution->genome;
    struct tally_of_calls tally = {0};
    for (size_t i = 0; i < genome->segment_count; i++) {
        const double length = overlap(genome, i, region);
        if (length > 0 && isfinite(genome->segments[i].calls[sample].total_sd))
            add_segment(&tally, &genome->segments[i].calls[sample], length);
    }
    const size_t best = vector_argmax(CALLS, tally.chance);
    table_put_text(rows, region->name);
    table_put_text(rows, report->tumour->samples[sample]);
    table_put_real(rows, tally.length > 0 ? tally.total / tally.length : NAN);
    table_put_real(rows,
                   tally.minor_length > tally.length / 2
                       ? lesser(tally.minor / tally.minor_length, tally.total / tally.length / 2)
                       : NAN);
    table_put_text(rows, tally.length > 0 ? CALL_NAMES[best] : NULL);
    table_put_real(rows, tally.length > 0 ? tally.chance[best] / tally.length : NAN);
    put_place(rows, report, region->contig, region->start, region->end);
}

clonal_status report_regions(const struct report *report, clonal_table **table)
{
    const size_t samples = report->solution->samples, count = report->regions->count * samples;
    clonal_table *rows = table_begin(
        "name:t sample_id:t total_cn:r minor_cn:r call:t probability:r chrom:t start:i end:i",
        count);
    for (size_t i = 0; i < count; i++)
        put_region(rows, report, &report->regions->region[i / samples],
                   report->places[i % samples]);
    return table_finish(rows, table);
}

/* The regions of which an event covers at least half, joined by semicolons. */
static void list_covered(const struct regions *regions, const struct event_call *event,
                         struct buffer *names)
{
    names->size = 0;
    buffer_add_text(names, "");
    for (size_t i = 0; i < regions->count; i++) {
        const struct region *r = &regions->region[i];
        const int64_t shared = (r->end < event->end ? r->end : event->end) -
                               (r->start > event->start ? r->start : event->start) + 1;
        if (r->contig == event->contig && r->contig != UNKNOWN && 2 * shared > r->end - r->start)
            buffer_printf(names, "%s%s", names->size ? ";" : "", r->name);
    }
}

clonal_status report_events(const struct report *report, clonal_table **table)
{
    static const char *const KINDS[] = {"doubling", "gain", "loss", "loh"};
    const struct genome_call *genome = &report->solution->genome;
    clonal_table *rows =
        table_begin("clone:i kind:t chrom:t start:i end:i time:r time_low:r time_high:r regions:t",
                    genome->event_count);
    struct buffer names = {0};
    for (size_t i = 0; i < genome->event_count; i++) {
        const struct event_call *event = &genome->events[i];
        list_covered(report->regions, event, &names);
        table_put_integer(rows, event->clone);
        table_put_text(rows, KINDS[event->kind]);
        put_place(rows, report, event->contig, event->start, event->end);
        table_put_real(rows, event->time);
        table_put_real(rows, event->low);
        table_put_real(rows, event->high);
        table_put_text(rows, names.size && !names.failed ? names.bytes : NULL);
    }
    clonal_status status = table_finish(rows, table);
    if (status == CLONAL_OK && (status = buffer_status(&names)) != CLONAL_OK) {
        clonal_table_finalize(*table);
        *table = NULL;
    }
    buffer_release(&names);
    return status;
}
