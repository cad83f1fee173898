/* Copy numbers in a VCF: a caller's segments, one to a record, and PURPLE's at each variant. */
#include "io/vcf/vcf.h"

/* Tags of fields, or NULL. */
struct recipe {
    const char *format;
    unsigned traits;
    const char *mark; /* A record must have this field, and the total if the recipe has one. */
    const char *total, *minor, *major, *share, *log_ratio;
};

/* The first that a record has is taken. */
/* clang-format off */
static const struct recipe RECIPES[] = {
    {"cnv_facets VCF", TRAIT_SHARE_OF_ALL_CELLS | TRAIT_NUMBERED_X, "INFO/TCN_EM",
     .total = "INFO/TCN_EM", .minor = "INFO/LCN_EM", .share = "INFO/CF_EM",
     .log_ratio = "INFO/CNLR_MEDIAN"},
    {"CNVkit VCF", TRAIT_POOLED_NORMAL | TRAIT_MAY_OMIT_NEUTRAL, "INFO/FOLD_CHANGE_LOG",
     .log_ratio = "INFO/FOLD_CHANGE_LOG"},
    {"DRAGEN VCF", 0, "INFO/HET", .total = "CNF", .minor = "MCNF"}, /* A subclonal segment. */
    {"DRAGEN VCF", 0, "MCN", .total = "CN", .minor = "MCN"},
    {"DRAGEN VCF", 0, "CNF", .total = "CN"},
    {"Canvas VCF", 0, "MCC", .total = "CN", .major = "MCC"},
    {"ascatNgs VCF", 0, "MCN", .total = "TCN", .minor = "MCN"}};
/* clang-format on */

/* Callers of structural variants write CN too, so alone it counts only beside a purity. */
static const struct recipe TOTAL_ONLY = {"DRAGEN VCF", 0, "CN", .total = "CN"};

#define PURITY_KEYS "purity|EstimatedTumorPurity"

static bool fits(struct vcf *vcf, const struct recipe *recipe)
{
    return vcf_field(vcf, recipe->mark).present &&
           (!recipe->total || vcf_field(vcf, recipe->total).present);
}

static const struct recipe *find_recipe(struct vcf *vcf)
{
    if (!vcf_field(vcf, "INFO/END").present)
        return NULL;
    for (const struct recipe *recipe = RECIPES; recipe < RECIPES + COUNT_OF(RECIPES); recipe++)
        if (fits(vcf, recipe))
            return recipe;
    const bool typed = vcf->reader->source.role == ROLE_SEGMENTS;
    return fits(vcf, &TOTAL_ONLY) && (typed || *vcf_header_value(vcf, PURITY_KEYS)) ? &TOTAL_ONLY
                                                                                    : NULL;
}

void vcf_detect_segments(struct vcf *vcf)
{
    const struct recipe *recipe = find_recipe(vcf);
    if (recipe) {
        vcf->reader->source.format = recipe->format;
        vcf->reader->source.role = ROLE_SEGMENTS;
        vcf->reader->source.traits = TRAIT_WHOLE_SAMPLE | recipe->traits;
    }
}

/* NaN if it is missing, and after failing on one that is too far from 0. */
static double read_number(struct vcf *vcf, const char *tag, int sample, double limit)
{
    const struct vcf_field field = vcf_field(vcf, tag);
    const double value = vcf_number(vcf, &field, sample, 0);
    if (!(fabs(value) > limit))
        return value;
    cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT, "%s: %g passes the limit of %.0f", tag,
                value, limit);
    return NAN;
}

static struct copies copies_of(struct vcf *vcf, const struct recipe *recipe, int sample)
{
    return copies_complete(
        (struct copies){copies_fitted(read_number(vcf, recipe->major, sample, MAX_COPIES)),
                        copies_fitted(read_number(vcf, recipe->minor, sample, MAX_COPIES)),
                        copies_fitted(read_number(vcf, recipe->total, sample, MAX_COPIES))});
}

struct copies vcf_site_copies(struct vcf *vcf)
{
    static const struct recipe purple = {
        .mark = "INFO/PURPLE_CN", .total = "INFO/PURPLE_CN", .minor = "INFO/PURPLE_MACN"};
    return fits(vcf, &purple) ? copies_of(vcf, &purple, 0)
                              : (struct copies){UNKNOWN, UNKNOWN, UNKNOWN};
}

static void add_sample(struct vcf *vcf, const struct recipe *recipe, int sample,
                       struct segment segment)
{
    const double share = read_number(vcf, recipe->share, sample, MAX_CELL_FRACTION);
    segment.track = vcf->samples[sample].track;
    segment.share = share_clamped(share);
    segment.log_ratio = (float)read_number(vcf, recipe->log_ratio, sample, MAX_LOG_RATIO);
    if (segment_set_copies(&segment, copies_of(vcf, recipe, sample)))
        reader_add_segment(vcf->reader, &segment);
}

void vcf_add_segment(struct vcf *vcf)
{
    struct reader *reader = vcf->reader;
    const struct recipe *recipe = find_recipe(vcf);
    const size_t before = reader->source.segments.end;
    const double end = read_number(vcf, "INFO/END", 0, UINT32_MAX);
    const uint32_t start = (uint32_t)(vcf->record->pos + 1);
    if (end < start)
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT, "END is before POS");
    for (int i = 0; recipe && end >= start && i < vcf->sample_count; i++)
        if (vcf->samples[i].tissue == TISSUE_TUMOUR) {
            struct segment segment = reader_segment(reader, UNKNOWN);
            segment.spelling = vcf_contig(vcf);
            segment.start = start;
            segment.end = (uint32_t)end;
            add_sample(vcf, recipe, i, segment);
        }
    if (reader->source.segments.end == before)
        reader_set_aside(reader, FATE_NO_VALUE);
}

/* NaN unless it is above 0 and at most `high`: callers write NA or 0 when they find no fit. */
static double header_number(const struct vcf *vcf, const char *keys, double high)
{
    const char *text = vcf_header_value(vcf, keys);
    double value;
    return text_to_real(text, strlen(text), &value) && value > 0 && value <= high ? value : NAN;
}

void vcf_describe_samples(struct vcf *vcf)
{
    const struct range tracks = vcf->reader->source.tracks;
    if (tracks.end - tracks.first != 1)
        return;
    struct track *track = &vcf->reader->dataset->tracks[tracks.first];
    track->purity = header_number(vcf, PURITY_KEYS, 1);
    track->ploidy = header_number(vcf, "ploidy|OverallPloidy", MAX_COPIES);
    track->estimated = true;
}
