#include "data/join/sites.h"

clonal_status sites_reserve(struct join *join, size_t count, size_t sample_count,
                            struct sites *sites)
{
    if (count * sample_count > (size_t)join->settings->max_rows)
        return error_raise(CLONAL_ERROR_LIMIT,
                           "%zu sites in %zu samples pass the limit of %lld rows (max-rows)", count,
                           sample_count, (long long)join->settings->max_rows);
    sites->site = POOL_ARRAY(&join->study->pool, struct site, count);
    sites->reading = POOL_ARRAY(&join->study->pool, struct reading, count * sample_count);
    return pool_status(&join->study->pool);
}

clonal_status sites_prepare(struct join *join, struct run all, size_t sample_count,
                            struct sites *sites)
{
    const clonal_status status = sort_keyed(all.first, (size_t)(all.end - all.first));
    if (status != CLONAL_OK)
        return status;
    size_t count = 0;
    for (struct keyed *at = all.first; at < all.end; at = run_from(at, all).end)
        count++;
    return sites_reserve(join, count, sample_count, sites);
}

static bool same_counts(const struct reading *a, const struct reading *b)
{
    return a->ref == b->ref && a->alt == b->alt;
}

static bool clash(float a, float b)
{
    return a != UNKNOWN && b != UNKNOWN && a != b;
}

static clonal_status refuse_repeat(const struct join *join, const struct site *site,
                                   const struct row *held, const struct row *row)
{
    const struct assignment owner = join->assignments[row->track];
    char place[ERROR_MESSAGE_SIZE / 4];
    if (!site->id)
        text_format(place, sizeof place, "%s:%u", join->study->contigs[site->contig].name,
                    row->pos);
    return error_raise(CLONAL_ERROR_INPUT,
                       "%s, line %u: '%s' is repeated in sample %s with different %s: %d and %d "
                       "reads here, and %d "
                       "and %d at %s, line %u%s",
                       join_file(join, row->track), row->line, site->id ? site->id : place,
                       join->study->tumours[owner.tumour].samples[owner.sample],
                       same_counts(&held->reading, &row->reading) ? "copy numbers" : "counts",
                       row->reading.ref, row->reading.alt, held->reading.ref, held->reading.alt,
                       join_file(join, held->track), held->line,
                       join_source(join, held->track) == join_source(join, row->track)
                           ? ""
                           : "; if these are two samples, name them in a sample sheet (columns "
                             "sample_id and file)");
}

/* Pileups repeat germline positions, and two tools count the same reads a little differently. Two
 * files from one tool that disagree are two samples. */
static bool contradicts(const struct join *join, const struct row *held, const struct row *row)
{
    const struct reading *a = &held->reading, *b = &row->reading;
    if (row->kind == SITE_SOMATIC)
        return !same_counts(a, b) || clash(a->major_cn, b->major_cn) ||
               clash(a->minor_cn, b->minor_cn) || clash(a->total_cn, b->total_cn);
    const struct source *first = join_source(join, held->track);
    const struct source *second = join_source(join, row->track);
    return first->name != second->name && first->format == second->format && !same_counts(a, b);
}

/* Within a file the first row stands; between files, the deeper, whichever was read first. */
static bool supersedes(const struct join *join, const struct row *held, const struct row *row)
{
    const struct reading *a = &held->reading, *b = &row->reading;
    if (join_source(join, held->track) == join_source(join, row->track))
        return false;
    if (same_counts(a, b))
        return b->total_cn > a->total_cn || (isnan(a->log_ratio) && !isnan(b->log_ratio));
    return a->ref + a->alt != b->ref + b->alt ? b->ref + b->alt > a->ref + a->alt : b->alt > a->alt;
}

clonal_status sites_fill(struct join *join, struct run run, const struct tumour *tumour,
                         const struct site *site, struct reading *readings)
{
    const struct row *holders[MAX_SAMPLES];
    for (size_t sample = 0; sample < tumour->sample_count; sample++) {
        holders[sample] = NULL;
        readings[sample] = NO_READING;
    }
    for (const struct keyed *entry = run.first; entry < run.end; entry++) {
        const struct row *row = row_of(join, entry);
        const int32_t sample = join->assignments[row->track].sample;
        if (sample == NORMAL_SAMPLE)
            continue;
        const struct row *held = holders[sample];
        if (held && contradicts(join, held, row))
            return refuse_repeat(join, site, held, row);
        const bool stands = !held || supersedes(join, held, row);
        if (held)
            join->fates[(stands ? held : row) - join->dataset->rows] = FATE_REPEATED;
        if (stands) {
            holders[sample] = row;
            readings[sample] = row->reading;
        }
    }
    return CLONAL_OK;
}
