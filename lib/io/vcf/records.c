/* From a VCF's records to rows: somatic mutations, and the normal's heterozygous sites. */
#include "io/vcf/vcf.h"

#include <stdlib.h>

/* Enough records to tell the normal by, even where few of them are somatic. */
enum { MAX_HELD_RECORDS = 10000 };

/* An allele that this file's samples lack may be called in another file, and then its reads are
 * wanted. Genotyping one sample at the others' calls gives fewer than this; raw calls give more. */
enum { MAX_UNCALLED_ROWS = 200000 };

/* Each allele goes through the counts of all. Joint calls of a large cohort have up to about 100.
 */
enum { MAX_ALLELES = 1000 };

struct held_record {
    bcf1_t *record;
    uint32_t line;
};

static bool is_sound(const struct vcf *vcf)
{
    return vcf->reader->cursor.status == CLONAL_OK;
}

/* Splitting a record leaves bases on the end of both alleles that another caller would not have. */
static void name_mutation(struct vcf *vcf, int allele, struct row *row)
{
    const bcf1_t *record = vcf->record;
    struct span ref = span_of(record->d.allele[0]), alt = span_of(record->d.allele[allele]);
    while (ref.length > 1 && alt.length > 1 &&
           ref.text[ref.length - 1] == alt.text[alt.length - 1]) {
        ref.length--;
        alt.length--;
    }
    row->alleles = reader_pair(vcf->reader, ref, ":", alt);
    if (strcmp(record->d.id, ".") != 0)
        row->id = reader_id(vcf->reader, span_of(record->d.id));
    vcf_annotate(vcf, allele, row);
}

static bool has_tumour_counts(const struct vcf_sample *sample)
{
    return sample->tissue == TISSUE_TUMOUR && sample->call.ref >= 0;
}

static void add_rows(struct vcf *vcf, struct row row)
{
    const struct call normal = vcf_normal_call(vcf);
    row.spelling = vcf_contig(vcf);
    row.pos = (uint32_t)(vcf->record->pos + 1);
    row_set_normal_depth(&row, normal.ref + normal.alt);
    const struct range tracks = vcf->reader->source.tracks;
    if (tracks.end - tracks.first == 1)
        reading_set_copies(&row.reading, vcf_site_copies(vcf));
    for (const struct vcf_sample *s = vcf->samples; s < vcf->samples + vcf->sample_count; s++) {
        if (!has_tumour_counts(s))
            continue;
        row.track = s->track;
        row.reading.ref = s->call.ref;
        row.reading.alt = s->call.alt;
        if (row.kind == SITE_GERMLINE && normal.ref >= 0)
            row.reading.log_ratio =
                depth_log_ratio(s->call.ref + s->call.alt, normal.ref + normal.alt);
        reader_add_row(vcf->reader, &row);
        vcf->uncalled += row.uncalled;
    }
}

static bool any_tumour_has_counts(const struct vcf *vcf)
{
    for (int i = 0; i < vcf->sample_count; i++)
        if (has_tumour_counts(&vcf->samples[i]))
            return true;
    return false;
}

/* Not a structural variant, a gVCF's placeholder or a spanning deletion. */
static bool is_sequence(const char *allele)
{
    return *allele && !strpbrk(allele, "<[]*.");
}

static enum fate add_allele(struct vcf *vcf, int allele)
{
    if (!is_sequence(vcf->record->d.allele[allele]))
        return FATE_NO_VARIANT;
    if (!vcf_allele_passes(vcf, allele))
        return FATE_FAILED_FILTER;
    vcf_call(vcf, allele);
    if (!any_tumour_has_counts(vcf))
        return FATE_NO_COUNTS;
    const enum variant_status status = vcf_status(vcf);
    if (status == STATUS_OTHER)
        return FATE_NOT_HETEROZYGOUS;
    if (status == STATUS_UNCALLED && vcf->uncalled >= MAX_UNCALLED_ROWS)
        return FATE_NOT_CALLED;
    struct row row = reader_row(vcf->reader, UNKNOWN);
    row.uncalled = status == STATUS_UNCALLED;
    if (status == STATUS_HETEROZYGOUS)
        row.kind = SITE_GERMLINE;
    else
        name_mutation(vcf, allele, &row);
    add_rows(vcf, row);
    return FATE_USED;
}

/* Whether two records' rows are one record's, split by allele: they then share a position and every
 * sample's count of the reference. */
static bool were_split(const struct row *rows, struct range before, struct range after)
{
    if (before.end - before.first != after.end - after.first)
        return false;
    for (size_t i = 0; i < after.end - after.first; i++) {
        const struct row *a = &rows[before.first + i], *b = &rows[after.first + i];
        if (a->pos != b->pos || a->spelling != b->spelling || a->track != b->track ||
            a->alleles == b->alleles || a->reading.ref != b->reading.ref)
            return false;
    }
    return true;
}

/* The reads of each allele of a split record are depth to the other. */
static void rejoin_alleles(struct vcf *vcf, struct range added)
{
    struct row *rows = vcf->reader->dataset->rows;
    const bool split = were_split(rows, vcf->latest, added);
    for (size_t i = 0; split && i < added.end - added.first; i++) {
        struct reading *a = &rows[vcf->latest.first + i].reading,
                       *b = &rows[added.first + i].reading;
        a->ref = (int32_t)fmin(a->ref + b->alt, MAX_READS);
        b->ref = (int32_t)fmin(b->ref + a->alt, MAX_READS);
    }
    vcf->latest = added;
}

static bool unpack(struct vcf *vcf, bcf1_t *record)
{
    vcf->record = record;
    if (is_sound(vcf) && bcf_unpack(record, BCF_UN_ALL) != 0)
        cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT, "the record is not valid VCF");
    return is_sound(vcf);
}

static void add_variants(struct vcf *vcf)
{
    const size_t before = vcf->reader->source.rows.end;
    enum fate fate = FATE_NO_VARIANT;
    for (int allele = 1; allele < (int)vcf->record->n_allele; allele++) {
        const enum fate outcome = add_allele(vcf, allele);
        fate = fate == FATE_NO_VARIANT || outcome == FATE_USED ? outcome : fate;
    }
    if (fate != FATE_USED)
        reader_set_aside(vcf->reader, fate);
    else if (vcf->record->n_allele == 2)
        rejoin_alleles(vcf, (struct range){before, vcf->reader->source.rows.end});
}

static void add_record(struct vcf *vcf)
{
    if (vcf->reader->source.role == ROLE_SEGMENTS)
        vcf_add_segment(vcf);
    else
        add_variants(vcf);
}

static void make_tracks(struct vcf *vcf)
{
    struct reader *reader = vcf->reader;
    for (struct vcf_sample *s = vcf->samples; s < vcf->samples + vcf->sample_count; s++) {
        const int32_t label = reader_label(reader, span_of(s->name));
        if (s->tissue == TISSUE_TUMOUR)
            s->track = reader_track(reader, BLANK, label);
        else
            reader_note(reader, s->tissue == TISSUE_RNA ? NOTE_RNA : NOTE_NORMAL, "%s", s->name);
    }
    if (reader->source.tracks.first == reader->source.tracks.end)
        cursor_fail(
            &reader->cursor, CLONAL_ERROR_INPUT,
            "it has no tumour sample, as '%s' is the normal; the setting 'normal' decides that",
            vcf->samples[0].name);
    vcf_describe_samples(vcf);
    vcf->settled = true;
}

/* Decides on the normal by the genotypes, and then takes the records that waited for that. */
static void settle(struct vcf *vcf)
{
    struct cursor *cursor = &vcf->reader->cursor;
    const uint32_t line = cursor->line;
    cursor->line = 0;
    if (vcf->held_count > 0 && is_sound(vcf))
        vcf_elect_normal(vcf);
    if (vcf->held_count > 0 && is_sound(vcf))
        make_tracks(vcf);
    for (size_t i = 0; i < vcf->held_count; i++) {
        cursor->line = vcf->held[i].line;
        if (unpack(vcf, vcf->held[i].record))
            add_record(vcf);
        bcf_destroy(vcf->held[i].record);
    }
    vcf->held_count = 0;
    cursor->line = line;
}

static void hold(struct vcf *vcf, bcf1_t *record)
{
    struct cursor *cursor = &vcf->reader->cursor;
    if (!cursor_check(cursor, memory_reserve(&vcf->held, &vcf->held_capacity, vcf->held_count + 1,
                                             sizeof *vcf->held)))
        return;
    bcf1_t *copy = bcf_dup(record);
    if (!copy) {
        cursor_fail(cursor, CLONAL_ERROR_MEMORY, "out of memory");
        return;
    }
    vcf->held[vcf->held_count++] = (struct held_record){copy, cursor->line};
    if (record->n_allele == 2 && is_sequence(record->d.allele[1])) {
        vcf_call(vcf, 1);
        vcf_vote(vcf);
    }
    if (vcf->held_count == MAX_HELD_RECORDS)
        settle(vcf);
}

void vcf_begin(struct vcf *vcf)
{
    struct reader *reader = vcf->reader;
    reader->source.format = "VCF";
    reader->source.role = ROLE_SOMATIC;
    reader->source.traits = TRAIT_RAW_DEPTH;
    if (!is_sound(vcf))
        return;
    const int named = bcf_hdr_nsamples(vcf->header), count = named > 0 ? named : 1;
    if (count > MAX_SAMPLES)
        cursor_fail(&reader->cursor, CLONAL_ERROR_LIMIT, "the samples pass the limit of %d",
                    MAX_SAMPLES);
    vcf->samples = is_sound(vcf) ? memory_zeroed((size_t)count, sizeof *vcf->samples) : NULL;
    if (!cursor_check(&reader->cursor, vcf->samples ? CLONAL_OK : CLONAL_ERROR_MEMORY))
        return;
    vcf->sample_count = count;
    for (int i = 0; i < count; i++)
        vcf->samples[i].name = named > 0 ? vcf->header->samples[i] : "";
    /* MuSE's authors keep every tier of a genome, and all but the last of an exome. */
    vcf->last_tier = strstr(vcf_header_value(vcf, "MuSE_sump"), " -E") ? '4' : '5';
    vcf_find_annotation(vcf);
    if (vcf_name_normal(vcf))
        make_tracks(vcf);
}

void vcf_take(struct vcf *vcf, bcf1_t *record)
{
    struct reader *reader = vcf->reader;
    reader->source.read++;
    if (is_sound(vcf) && (int)record->n_sample != bcf_hdr_nsamples(vcf->header))
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT,
                    "the record has %d samples where the header has %d", (int)record->n_sample,
                    bcf_hdr_nsamples(vcf->header));
    if (is_sound(vcf) && (record->pos < -1 || record->pos >= UINT32_MAX))
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT, "POS is not between 0 and %u", UINT32_MAX);
    if (is_sound(vcf) && record->n_allele > MAX_ALLELES)
        cursor_fail(&reader->cursor, CLONAL_ERROR_LIMIT, "the alleles pass the limit of %d",
                    MAX_ALLELES);
    if (!unpack(vcf, record))
        return;
    if (reader->source.read == 1)
        vcf_detect_segments(vcf);
    if (!vcf_passes(vcf))
        reader_set_aside(reader, FATE_FAILED_FILTER);
    else if (vcf->settled)
        add_record(vcf);
    else
        hold(vcf, record);
}

void vcf_end(struct vcf *vcf)
{
    settle(vcf);
    const struct source *source = &vcf->reader->source;
    if (is_sound(vcf) && bcf_hdr_nsamples(vcf->header) == 0 && source->role != ROLE_SEGMENTS &&
        source->rows.first == source->rows.end && source->set_aside[FATE_FAILED_FILTER] == 0)
        cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT,
                    "this VCF has no samples, and no read counts in INFO");
    free(vcf->held);
    free(vcf->samples);
    if (vcf->header)
        bcf_hdr_destroy(vcf->header);
}
