/* The values of a record's fields, read where htslib left them. Callers declare one field with
 * different types, or not at all, so any type will do. */
#include "io/vcf/vcf.h"

#define INFO_PREFIX "INFO/"

/* htslib adds a field to the header when it meets one that was not declared. */
static const struct vcf_tag *look_up(struct vcf *vcf, const char *tag)
{
    const uint64_t hash = (uintptr_t)tag * UINT64_C(0x9E3779B97F4A7C15);
    struct vcf_tag *known = &vcf->tags[hash >> (64 - TAG_BITS)];
    for (size_t tries = 0; known->tag && known->tag != tag && tries < COUNT_OF(vcf->tags); tries++)
        known = known == vcf->tags ? &vcf->tags[COUNT_OF(vcf->tags) - 1] : known - 1;
    if (known->tag != tag || known->header_size != vcf->header->n[BCF_DT_ID]) {
        const bool in_info = span_starts(span_of(tag), INFO_PREFIX);
        const char *name = in_info ? tag + strlen(INFO_PREFIX) : tag;
        *known = (struct vcf_tag){tag, bcf_hdr_id2int(vcf->header, BCF_DT_ID, name),
                                  vcf->header->n[BCF_DT_ID], in_info};
    }
    return known;
}

struct vcf_field vcf_field(struct vcf *vcf, const char *tag)
{
    const struct vcf_tag *known = tag ? look_up(vcf, tag) : NULL;
    const bcf1_t *record = vcf->record;
    if (!known || known->id < 0)
        return (struct vcf_field){.tag = tag};
    for (size_t i = 0; known->in_info && i < record->n_info; i++) {
        const bcf_info_t *info = &record->d.info[i];
        if (info->key == known->id)
            return (struct vcf_field){tag, info->vptr, info->type, info->len, 0, true};
    }
    for (size_t i = 0; !known->in_info && record->n_sample > 0 && i < record->n_fmt; i++) {
        const bcf_fmt_t *format = &record->d.fmt[i];
        if (format->id == known->id && format->p)
            return (struct vcf_field){tag, format->p, format->type, format->n, (size_t)format->size,
                                      true};
    }
    return (struct vcf_field){.tag = tag};
}

struct span vcf_text(const struct vcf_field *field, int sample)
{
    if (field->type != BCF_BT_CHAR || field->length <= 0)
        return span_of("");
    const char *text = (const char *)field->bytes + field->stride * (size_t)sample;
    return (struct span){text, strnlen(text, (size_t)field->length)};
}

int vcf_width(const struct vcf_field *field, int sample)
{
    if (field->type != BCF_BT_CHAR)
        return field->length;
    const struct span text = vcf_text(field, sample);
    int width = 1;
    for (size_t at = 0; at < text.length; at++)
        width += text.text[at] == ',';
    return width;
}

static double parse_item(struct vcf *vcf, const struct vcf_field *field, struct span item)
{
    double value;
    if (item.length > 0 && text_to_real(item.text, item.length, &value))
        return value;
    if (item.length == 0 || span_equals(item, span_of(".")) || span_is(item, "NA|NaN|Inf"))
        return NAN;
    cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT, "%s: '%.*s' is not a number", field->tag,
                item.length < 40 ? (int)item.length : 40, item.text);
    return NAN;
}

/* Each type of integer keeps its two lowest values for "missing" and "no more". */
static double unless_missing(int32_t value, int32_t vector_end)
{
    return value > vector_end ? (double)value : NAN;
}

/* A record packs its values with no regard for alignment. */
static inline uint32_t little_endian(const uint8_t *bytes, size_t index, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint32_t)bytes[index * size + i] << (8 * i);
    return value;
}

double vcf_number(struct vcf *vcf, const struct vcf_field *field, int sample, int index)
{
    if (field->type == BCF_BT_CHAR)
        return parse_item(vcf, field, span_item(vcf_text(field, sample), ',', (size_t)index));
    if (index >= field->length)
        return NAN;
    const uint8_t *bytes = field->bytes + field->stride * (size_t)sample;
    const size_t at = (size_t)index;
    switch (field->type) {
    case BCF_BT_INT8:
        return unless_missing(le_to_i8(bytes + at), bcf_int8_vector_end);
    case BCF_BT_INT16:
        return unless_missing((int16_t)little_endian(bytes, at, sizeof(int16_t)),
                              bcf_int16_vector_end);
    case BCF_BT_INT32:
        return unless_missing((int32_t)little_endian(bytes, at, sizeof(int32_t)),
                              bcf_int32_vector_end);
    case BCF_BT_FLOAT: {
        float value;
        bcf_float_set(&value, little_endian(bytes, at, sizeof value));
        return value;
    }
    default:
        return NAN;
    }
}

/* Takes the next item off a list. Nearly all are a few digits, which need no call. */
static inline double take_item(struct vcf *vcf, const struct vcf_field *field, struct span *rest)
{
    enum { EXACT_DIGITS = 9 };
    size_t at = 0;
    int32_t value = 0;
    for (; at < rest->length && at < EXACT_DIGITS && (unsigned)(rest->text[at] - '0') <= 9; at++)
        value = 10 * value + (rest->text[at] - '0');
    if (at == 0 || (at < rest->length && rest->text[at] != ','))
        return round(parse_item(vcf, field, span_cut(rest, ',')));
    at += at < rest->length;
    *rest = (struct span){rest->text + at, rest->length - at};
    return value;
}

double vcf_sum(struct vcf *vcf, const struct vcf_field *field, int sample, int first, int end)
{
    struct span rest = vcf_text(field, sample);
    for (int index = 0; index < first && rest.length > 0; index++)
        span_cut(&rest, ',');
    double sum = 0;
    for (int index = first; index < end; index++) {
        const double value = field->type == BCF_BT_CHAR
                                 ? take_item(vcf, field, &rest)
                                 : round(vcf_number(vcf, field, sample, index));
        if (value >= 0)
            sum += value;
        else if (index == first)
            return NAN;
    }
    return sum;
}

const char *vcf_header_value(const struct vcf *vcf, const char *keys)
{
    for (int i = 0; i < vcf->header->nhrec; i++) {
        const bcf_hrec_t *line = vcf->header->hrec[i];
        if (line->value && span_is(span_of(line->key), keys))
            return line->value;
    }
    return "";
}

int32_t vcf_contig(struct vcf *vcf)
{
    const char *name = bcf_seqname_safe(vcf->header, vcf->record);
    const int32_t spelling = reader_contig(vcf->reader, span_of(name));
    if (spelling == UNKNOWN)
        cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT, "the record has no contig");
    return spelling;
}
