/* What a caller makes of a variant: whether it passes, and whether it is somatic. */
#include "io/vcf/vcf.h"

/* Tumour cells stray into a normal sample, but make up less than one read in this many. */
enum { STRAY_READS = 10 };

/* Errors give a sample under two reads of an allele, or under one read in this many. */
enum { CARRIER_READS = 25 };

enum claim { CLAIM_NONE, CLAIM_SOMATIC, CLAIM_NOT_SOMATIC };

/* MuSE ranks its calls in FILTER, and cnv_facets marks its neutral segments there. */
static bool is_a_pass(const struct vcf *vcf, const char *filter)
{
    const size_t length = strlen("Tier");
    if (strncmp(filter, "Tier", length) == 0)
        return filter[length] >= '1' && filter[length] <= vcf->last_tier && !filter[length + 1];
    return strcmp(filter, "neutral") == 0;
}

static bool has_failed(const struct vcf *vcf)
{
    enum { PASS = 0 }; /* Its place in every header. */
    const int *filters = vcf->record->d.flt;
    for (int i = 0; i < vcf->record->d.n_flt; i++)
        if (filters[i] != PASS &&
            !is_a_pass(vcf, bcf_hdr_int2id(vcf->header, BCF_DT_ID, filters[i])))
            return true;
    return false;
}

/* Unlike a record that was never filtered. */
static bool was_passed(const struct vcf *vcf)
{
    return vcf->record->d.n_flt > 0 && !has_failed(vcf);
}

bool vcf_passes(const struct vcf *vcf)
{
    return vcf->reader->settings->filter == FILTER_ANY || !has_failed(vcf);
}

/* Mutect2 passes a record if any allele passes, and lists each allele's filters between bars. */
bool vcf_allele_passes(struct vcf *vcf, int allele)
{
    if (vcf->reader->settings->filter == FILTER_ANY || vcf->record->n_allele == 2)
        return true;
    const struct vcf_field field = vcf_field(vcf, "INFO/AS_FilterStatus");
    const struct span filters = span_item(vcf_text(&field, 0), '|', (size_t)allele - 1);
    return filters.length <= 1 || span_is(filters, "SITE|PASS");
}

bool call_has_reads(struct call call)
{
    return call.alt > 1 && (int64_t)call.alt * CARRIER_READS >= call.ref + call.alt;
}

bool call_is_germline_like(struct call call)
{
    return (call.alt > 1 && call.ref <= call.alt) || is_heterozygous(call.ref, call.alt);
}

struct call vcf_normal_call(const struct vcf *vcf)
{
    struct call best = {-1, -1, GENOTYPE_UNKNOWN};
    for (const struct vcf_sample *s = vcf->samples; s < vcf->samples + vcf->sample_count; s++)
        if (s->tissue == TISSUE_NORMAL && s->call.ref + s->call.alt >= best.ref + best.alt)
            best = s->call;
    return best;
}

/* SS is 0 for the reference, 1 for germline, 2 for somatic and 3 for lost heterozygosity. VarScan
 * has it in INFO, and SomaticSniper and TCGA's callers give each sample one. */
static enum claim read_codes(struct vcf *vcf, const char *tag)
{
    const struct vcf_field field = vcf_field(vcf, tag);
    enum claim claim = CLAIM_NONE;
    for (int i = 0; field.present && i < vcf->sample_count; i++) {
        const struct span text = vcf_text(&field, i);
        const double code = field.type != BCF_BT_CHAR ? vcf_number(vcf, &field, i, 0)
                            : text.length == 1        ? (double)(*text.text - '0')
                                                      : NAN;
        if (vcf->samples[i].tissue == TISSUE_TUMOUR && code == 2)
            return CLAIM_SOMATIC;
        if (vcf->samples[i].tissue == TISSUE_TUMOUR && code >= 0 && code <= 3)
            claim = CLAIM_NOT_SOMATIC;
    }
    return claim;
}

static enum claim read_claim(struct vcf *vcf)
{
    if (vcf->record->n_info == 0)
        return read_codes(vcf, "SS");
    const struct vcf_field field = vcf_field(vcf, "INFO/STATUS");
    const struct span vardict = vcf_text(&field, 0);
    if (span_is(vardict, "StrongSomatic|LikelySomatic"))
        return CLAIM_SOMATIC;
    if (span_is(vardict, "Germline|StrongLOH|LikelyLOH|AFDiff|SampleSpecific|Deletion"))
        return CLAIM_NOT_SOMATIC;
    const enum claim claim = read_codes(vcf, "INFO/SS");
    if (claim != CLAIM_NONE)
        return claim;
    return vcf_field(vcf, "INFO/SOMATIC").present ? CLAIM_SOMATIC : read_codes(vcf, "SS");
}

static bool has_normal(const struct vcf *vcf)
{
    for (int i = 0; i < vcf->sample_count; i++)
        if (vcf->samples[i].tissue == TISSUE_NORMAL)
            return true;
    return false;
}

/* Mutect2 writes 0/0 for the normal whatever its reads are, so a genotype can only say that the
 * normal has the allele. A caller that passed the record has allowed for stray reads. */
static bool normal_lacks(const struct vcf *vcf, struct call normal)
{
    if (normal.genotype == GENOTYPE_UNKNOWN && normal.ref + normal.alt <= 0)
        return was_passed(vcf) || !has_normal(vcf);
    if (normal.genotype > GENOTYPE_WITHOUT || call_is_germline_like(normal))
        return false;
    return (normal.genotype == GENOTYPE_WITHOUT && was_passed(vcf)) || normal.alt <= 1 ||
           (int64_t)normal.alt * STRAY_READS < normal.ref + normal.alt;
}

/* A diploid genotype misses subclonal variants, so in a record that passed, the reads overrule it.
 */
static bool tumour_has(const struct vcf *vcf, bool claimed)
{
    for (const struct vcf_sample *s = vcf->samples; s < vcf->samples + vcf->sample_count; s++)
        if (s->tissue == TISSUE_TUMOUR && s->call.alt > 0 &&
            (claimed || s->call.genotype != GENOTYPE_WITHOUT ||
             (was_passed(vcf) && call_has_reads(s->call))))
            return true;
    return false;
}

/* FreeBayes filters nothing, and gives even noise a genotype. Its QUAL is the Phred-scaled chance
 * that there is no variant, which below 1 is over four in five. */
static bool is_noise(struct vcf *vcf)
{
    return vcf->record->qual < 1 && vcf->record->d.n_flt == 0 && vcf_field(vcf, "AO").present;
}

/* A claim is of the record, and so does not say which of several alleles is somatic. */
enum variant_status vcf_status(struct vcf *vcf)
{
    const struct call normal = vcf_normal_call(vcf);
    const enum claim claim = read_claim(vcf);
    const bool claimed = claim == CLAIM_SOMATIC && vcf->record->n_allele == 2;
    if (claimed || (claim != CLAIM_NOT_SOMATIC && normal_lacks(vcf, normal)))
        return tumour_has(vcf, claimed) && (claimed || !is_noise(vcf)) ? STATUS_SOMATIC
                                                                       : STATUS_UNCALLED;
    const bool heterozygous = normal.ref < 0 ? normal.genotype == GENOTYPE_HETEROZYGOUS
                                             : is_heterozygous(normal.ref, normal.alt);
    return heterozygous ? STATUS_HETEROZYGOUS : STATUS_OTHER;
}
