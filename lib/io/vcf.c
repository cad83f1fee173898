/* From a VCF's records to rows: somatic mutations, and the normal's heterozygous sites. */
#include "io/vcf.h"

#include <stdlib.h>

/* Enough records to tell the normal by, even where few of them are somatic. */
enum { MAX_HELD_RECORDS = 10000 };

/* Tumour cells stray into a normal sample, but make up less than one read in this many. */
enum { STRAY_READS = 10 };

struct held_record {
    bcf1_t *record;
    uint32_t line;
};

/* What the caller makes of a record. */
enum claim { CLAIM_NONE, CLAIM_SOMATIC, CLAIM_GERMLINE };

static bool is_sound(const struct vcf *vcf)
{
    return vcf->reader->cursor.status == CLONAL_OK;
}

/* VarScan's SS is 1 for germline, 2 for somatic and 3 for lost heterozygosity. */
static enum claim read_claim(const struct vcf *vcf, bcf1_t *record)
{
    const bcf_info_t *status = bcf_get_info(vcf->header, record, "SS");
    if (status && status->len == 1) {
        const int64_t code = status->type == BCF_BT_CHAR ? *status->vptr - '0' : status->v1.i;
        if (code >= 0 && code <= 3)
            return code == 2 ? CLAIM_SOMATIC : CLAIM_GERMLINE;
    }
    return bcf_get_info(vcf->header, record, "SOMATIC") ? CLAIM_SOMATIC : CLAIM_NONE;
}

/* The call of the deepest normal; it says nothing if there is none. */
static struct call normal_call(const struct vcf *vcf)
{
    struct call best = {-1, -1, GENOTYPE_UNKNOWN};
    for (const struct vcf_sample *s = vcf->samples; s < vcf->samples + vcf->sample_count; s++)
        if (s->normal && s->call.ref + s->call.alt >= best.ref + best.alt)
            best = s->call;
    return best;
}

static bool is_somatic(enum claim claim, struct call normal)
{
    if (claim != CLAIM_NONE)
        return claim == CLAIM_SOMATIC;
    if (normal.genotype != GENOTYPE_UNKNOWN)
        return normal.genotype == GENOTYPE_WITHOUT;
    return normal.alt <= 1 || (int64_t)normal.alt * STRAY_READS < normal.ref + normal.alt;
}

static bool is_germline_site(struct call normal)
{
    return normal.ref < 0 ? normal.genotype == GENOTYPE_HETEROZYGOUS
                          : is_heterozygous(normal.ref, normal.alt);
}

/* Splitting a record leaves bases on the end of both alleles that another caller would not have. */
static void name_mutation(struct vcf *vcf, bcf1_t *record, int allele, struct row *row)
{
    struct span ref = span_of(record->d.allele[0]), alt = span_of(record->d.allele[allele]);
    while (ref.length > 1 && alt.length > 1 &&
           ref.text[ref.length - 1] == alt.text[alt.length - 1]) {
        ref.length--;
        alt.length--;
    }
    row->alleles = reader_pair(vcf->reader, ref, ":", alt);
    if (strcmp(record->d.id, ".") != 0)
        row->id = reader_id(vcf->reader, span_of(record->d.id));
    vcf_annotate(vcf, record, row);
}

static void add_rows(struct vcf *vcf, struct row row, struct call normal)
{
    for (const struct vcf_sample *s = vcf->samples; s < vcf->samples + vcf->sample_count; s++) {
        if (s->normal || s->call.ref < 0)
            continue;
        row.track = s->track;
        row.reading.ref = s->call.ref;
        row.reading.alt = s->call.alt;
        if (row.kind == SITE_GERMLINE && normal.ref >= 0)
            row.reading.log_ratio =
                depth_log_ratio(s->call.ref + s->call.alt, normal.ref + normal.alt);
        reader_add_row(vcf->reader, &row);
    }
}

static bool tumour_has_counts(const struct vcf *vcf)
{
    for (int i = 0; i < vcf->sample_count; i++)
        if (!vcf->samples[i].normal && vcf->samples[i].call.ref >= 0)
            return true;
    return false;
}

/* Not a structural variant, a gVCF's placeholder or a spanning deletion. */
static bool is_sequence(const char *allele)
{
    return *allele && !strpbrk(allele, "<[]*.");
}

static enum fate add_allele(struct vcf *vcf, bcf1_t *record, int allele)
{
    if (!is_sequence(record->d.allele[allele]))
        return FATE_NO_VARIANT;
    vcf_call(vcf, record, allele);
    if (!tumour_has_counts(vcf))
        return FATE_NO_COUNTS;
    const struct call normal = normal_call(vcf);
    struct row row = reader_row(vcf->reader, UNKNOWN);
    if (is_somatic(read_claim(vcf, record), normal))
        name_mutation(vcf, record, allele, &row);
    else if (is_germline_site(normal))
        row.kind = SITE_GERMLINE;
    else
        return FATE_NOT_HETEROZYGOUS;
    row.spelling = reader_contig(vcf->reader, span_of(bcf_seqname_safe(vcf->header, record)));
    row.pos = (uint32_t)(record->pos + 1);
    if (row.spelling == UNKNOWN)
        cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT, "the record has no contig");
    row_set_normal_depth(&row, normal.ref + normal.alt);
    add_rows(vcf, row, normal);
    return FATE_USED;
}

static bool unpack(struct vcf *vcf, bcf1_t *record)
{
    if (is_sound(vcf) && bcf_unpack(record, BCF_UN_ALL) != 0)
        cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT, "the record is not valid VCF");
    return is_sound(vcf);
}

static void add_record(struct vcf *vcf, bcf1_t *record)
{
    enum fate fate = FATE_NO_VARIANT;
    for (int allele = 1; allele < (int)record->n_allele; allele++) {
        const enum fate outcome = add_allele(vcf, record, allele);
        fate = fate == FATE_NO_VARIANT || outcome == FATE_USED ? outcome : fate;
    }
    if (fate != FATE_USED)
        reader_set_aside(vcf->reader, fate);
}

static void make_tracks(struct vcf *vcf)
{
    struct reader *reader = vcf->reader;
    for (int i = 0; i < vcf->sample_count; i++) {
        const char *name = vcf->header->samples[i];
        const int32_t label = reader_label(reader, span_of(name));
        if (vcf->samples[i].normal)
            reader_note(reader, "normal_sample", "%s", name);
        else
            vcf->samples[i].track = reader_track(reader, BLANK, label);
    }
    if (reader->source.tracks.first == reader->source.tracks.end)
        cursor_fail(
            &reader->cursor, CLONAL_ERROR_INPUT,
            "it has no tumour sample, as '%s' is the normal; the setting 'normal' decides that",
            vcf->header->samples[0]);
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
            add_record(vcf, vcf->held[i].record);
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
        vcf_call(vcf, record, 1);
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
    const int count = bcf_hdr_nsamples(vcf->header);
    if (count == 0)
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT,
                    "this VCF has no samples, so no read counts");
    if (count > MAX_SAMPLES)
        cursor_fail(&reader->cursor, CLONAL_ERROR_LIMIT, "the samples pass the limit of %d",
                    MAX_SAMPLES);
    vcf->samples = is_sound(vcf) ? memory_zeroed((size_t)count, sizeof *vcf->samples) : NULL;
    if (!cursor_check(&reader->cursor, vcf->samples ? CLONAL_OK : CLONAL_ERROR_MEMORY))
        return;
    vcf->sample_count = count;
    vcf_find_annotation(vcf);
    if (vcf_name_normal(vcf))
        make_tracks(vcf);
}

void vcf_take(struct vcf *vcf, bcf1_t *record)
{
    struct reader *reader = vcf->reader;
    reader->source.read++;
    if (is_sound(vcf) && (int)record->n_sample != vcf->sample_count)
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT,
                    "the record has %d samples where the header has %d", (int)record->n_sample,
                    vcf->sample_count);
    if (is_sound(vcf) && (record->pos < -1 || record->pos >= UINT32_MAX))
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT, "POS is not between 0 and %u", UINT32_MAX);
    if (!unpack(vcf, record))
        return;
    if (reader->settings->filter == FILTER_PASS && bcf_has_filter(vcf->header, record, "PASS") != 1)
        reader_set_aside(reader, FATE_FAILED_FILTER);
    else if (vcf->settled)
        add_record(vcf, record);
    else
        hold(vcf, record);
}

void vcf_end(struct vcf *vcf)
{
    settle(vcf);
    free(vcf->held);
    free(vcf->samples);
    free(vcf->first.values);
    free(vcf->second.values);
    free(vcf->annotation.text);
    if (vcf->header)
        bcf_hdr_destroy(vcf->header);
}
