/* Every line that was read is either used, or set aside for a reason. */
#include "data/join/maps.h"

#include <string.h>

/* More than one reading in this many with no reads is not chance. */
enum { GAP_SHARE = 5 };

const char *fate_name(enum fate fate)
{
    static const char *const names[FATE_COUNT] = {
        [FATE_USED] = "used",
        [FATE_FAILED_FILTER] = "failed_filter",
        [FATE_NO_COUNTS] = "no_read_counts",
        [FATE_NO_VALUE] = "no_value",
        [FATE_NO_VARIANT] = "no_variant_allele",
        [FATE_REPEATED] = "repeated",
        [FATE_NOT_HETEROZYGOUS] = "not_heterozygous",
        [FATE_NOT_SOMATIC] = "not_somatic",
        [FATE_NOT_CALLED] = "not_called",
        [FATE_NO_SITE] = "covers_no_site",
        [FATE_SUPERSEDED] = "superseded",
        [FATE_OTHER_SOLUTION] = "other_solution",
        [FATE_NOT_DRIVER] = "not_a_driver",
        [FATE_NO_CLONE] = "in_no_clone",
        [FATE_SILENT] = "silent",
        [FATE_NO_GENE] = "no_gene",
        [FATE_UNLISTED_GENE] = "gene_not_listed",
        [FATE_RARE_GENE] = "rare_gene",
        [FATE_OTHER_SAMPLE] = "other_sample",
    };
    return names[fate];
}

/* A line may hold several samples or alleles, and is used if any of them is. */
static void tally_rows(const struct join *join, struct range range, struct tally *tally)
{
    const struct row *rows = join->dataset->rows;
    for (size_t i = range.first; i < range.end;) {
        const uint32_t line = rows[i].line;
        uint8_t fate = FATE_COUNT;
        for (; i < range.end && rows[i].line == line; i++)
            fate = join->fates[i] < fate ? join->fates[i] : fate;
        tally->lines[fate]++;
    }
}

/* A segment that gives depth has sites of its own, though only in the study of one tumour. */
static void credit_depths(const struct join *join)
{
    for (size_t i = 0; i < join->map_count && join->purpose == STUDY_AS_IS; i++)
        for (const struct keyed *entry = join->maps[i].first;
             join->maps[i].gives_depth && entry < join->maps[i].end; entry++)
            if (!isnan(segment_of(join, entry)->log_ratio))
                join->segment_fates[entry->index] = FATE_USED;
}

static void tally_segments(const struct join *join, struct range range, struct tally *tally)
{
    const struct segment *segments = join->dataset->segments;
    for (size_t i = range.first; i < range.end;) {
        uint8_t fate = FATE_COUNT;
        for (const uint32_t line = segments[i].line; i < range.end && segments[i].line == line; i++)
            fate = join->segment_fates[i] < fate ? join->segment_fates[i] : fate;
        tally->lines[fate]++;
    }
}

/* Each row of a table about samples is one track. */
static enum fate fate_of_track(const struct join *join, size_t index)
{
    const struct track *track = &join->dataset->tracks[index];
    if (join->assignments[index].tumour == UNKNOWN)
        return FATE_OTHER_SAMPLE;
    const bool tells = !isnan(track->purity) || !isnan(track->ploidy) || !isnan(track->time) ||
                       track->sex != SEX_AUTO || track->group != BLANK ||
                       (track->tumour != BLANK && track->sample != BLANK);
    return tells ? FATE_USED : FATE_NO_VALUE;
}

static struct tally tally_source(const struct join *join, const struct source *source)
{
    struct tally tally = {join_label(join, source->name), source->format, source->read, {0}};
    memcpy(tally.lines, source->set_aside, sizeof tally.lines);
    if (source->role < ROLE_SEGMENTS)
        tally_rows(join, source->rows, &tally);
    else if (source->role == ROLE_SEGMENTS)
        tally_segments(join, source->segments, &tally);
    else
        for (size_t i = source->tracks.first; i < source->tracks.end; i++)
            tally.lines[fate_of_track(join, i)]++;
    return tally;
}

/* Counts the calls that were lost for no choice of the user's or the caller's. Germline calls that
 * are homozygous are no loss, if the heterozygous ones or their depths were taken. */
static clonal_status note_losses(struct join *join, const struct source *source,
                                 const struct tally *tally)
{
    static const enum fate LOSSES[] = {FATE_NO_COUNTS,        FATE_NO_VALUE,    FATE_NO_VARIANT,
                                       FATE_NOT_HETEROZYGOUS, FATE_NOT_SOMATIC, FATE_NOT_CALLED};
    size_t lost = 0;
    enum fate worst = LOSSES[0];
    for (const enum fate *fate = LOSSES; fate < LOSSES + COUNT_OF(LOSSES); fate++) {
        if (source->role == ROLE_GERMLINE && *fate == FATE_NOT_HETEROZYGOUS &&
            (tally->lines[FATE_USED] > 0 || source->segments.end > source->segments.first))
            continue;
        lost += tally->lines[*fate];
        worst = tally->lines[*fate] > tally->lines[worst] ? *fate : worst;
    }
    if (join->purpose != STUDY_ONE_TUMOUR || lost <= tally->lines[FATE_USED])
        return CLONAL_OK;
    return note_add(&join->notes, "warning:rows_lost",
                    "%zu of the %zu passing rows of %s were set aside, most as %s", lost,
                    lost + tally->lines[FATE_USED], tally->file, fate_name(worst));
}

static clonal_status note_totals(const struct study *study, struct names *notes)
{
    struct tally total = {0};
    for (size_t i = 0; i < study->tally_count; i++) {
        total.read += study->tallies[i].read;
        for (enum fate fate = FATE_USED; fate < FATE_COUNT; fate++)
            total.lines[fate] += study->tallies[i].lines[fate];
    }
    const size_t used = total.lines[FATE_USED];
    if (note_add(notes, "rows_read", "%zu", total.read) != CLONAL_OK ||
        note_add(notes, "rows_used", "%zu", used) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    clonal_status status = note_add(notes, "rows_set_aside", "%zu", total.read - used);
    for (enum fate fate = FATE_USED + 1; status == CLONAL_OK && fate < FATE_COUNT; fate++) {
        char key[64];
        text_format(key, sizeof key, "rows_set_aside_%s", fate_name(fate));
        if (total.lines[fate] > 0)
            status = note_add(notes, key, "%zu", total.lines[fate]);
    }
    return status;
}

/* Separate calls for each sample, or a cohort's MAF taken for one tumour, look like this. */
static clonal_status note_gaps(struct join *join)
{
    const struct tumour *tumour = join->study->tumours;
    if (join->purpose != STUDY_ONE_TUMOUR || join->study->tumour_count == 0)
        return CLONAL_OK;
    const size_t count = tumour->somatic.count * tumour->sample_count;
    size_t gaps = 0;
    for (size_t i = 0; i < count; i++)
        gaps += tumour->somatic.reading[i].ref + tumour->somatic.reading[i].alt == 0;
    if (gaps * GAP_SHARE <= count)
        return CLONAL_OK;
    return note_add(
        &join->notes, "warning:missing_counts",
        "%zu of %zu pairs of mutation and sample have no reads, and can only be taken as "
        "not called: count every mutation in every sample, and give different patients "
        "a tumour_id",
        gaps, count);
}

static void publish(struct study *study, const struct names *notes)
{
    for (int32_t i = 0; i < (int32_t)notes->count; i++) {
        const char *key =
            pool_copy(&study->pool, names_text(notes, i), names_length(notes, i) + 1, 1);
        if (key)
            study->notes[study->note_count++] = (struct note){key, key + strlen(key) + 1, UNKNOWN};
    }
}

clonal_status join_account(struct join *join)
{
    const clonal_dataset *dataset = join->dataset;
    struct study *study = join->study;
    study->tallies = POOL_ARRAY(&study->pool, struct tally, dataset->source_count);
    if (!study->tallies || note_gaps(join) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    credit_depths(join);
    for (size_t i = 0; i < dataset->source_count; i++) {
        study->tallies[study->tally_count++] = tally_source(join, &dataset->sources[i]);
        if (note_losses(join, &dataset->sources[i], &study->tallies[i]) != CLONAL_OK)
            return CLONAL_ERROR_MEMORY;
    }
    struct names totals = {0};
    const clonal_status status = note_totals(study, &totals);
    study->notes = POOL_ARRAY(&study->pool, struct note,
                              totals.count + dataset->notes.count + join->notes.count);
    if (study->notes) {
        publish(study, &totals);
        publish(study, &dataset->notes);
        publish(study, &join->notes);
    }
    names_release(&totals);
    return status == CLONAL_OK ? pool_status(&study->pool) : status;
}
