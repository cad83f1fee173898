/* Which of a VCF's samples is the normal. The order of the columns never says. */
#include "io/vcf.h"

/* "Next to none" is one in this many. */
enum { FEW = 10 };

/* A sample with no genotype has a variant from one read in this many, and two reads in all. */
enum { CARRIER_READS = 25 };

static const char *value_of(bcf_hrec_t *line, const char *key)
{
    const int index = bcf_hrec_find_key(line, key);
    return index < 0 || !line->vals[index] ? "" : line->vals[index];
}

/* The sample that a header line calls normal, as Mutect2 does and the specification allows. */
static const char *declared_normal(bcf_hrec_t *line)
{
    if (strcmp(line->key, "normal_sample") == 0)
        return line->value;
    if (strcmp(line->key, "PEDIGREE") == 0)
        return value_of(line, "Original");
    if (strcmp(line->key, "SAMPLE") == 0 && span_is(span_of(value_of(line, "Genomes")), "Germline"))
        return value_of(line, "ID");
    return NULL;
}

static int sample_named(const struct vcf *vcf, const char *name)
{
    return name ? bcf_hdr_id2int(vcf->header, BCF_DT_SAMPLE, name) : -1;
}

static bool follow_header(struct vcf *vcf)
{
    bool found = false;
    int tumours = 0;
    for (int i = 0; i < vcf->header->nhrec; i++) {
        bcf_hrec_t *line = vcf->header->hrec[i];
        const int normal = sample_named(vcf, declared_normal(line));
        if (normal >= 0)
            found = vcf->samples[normal].normal = true;
        tumours += strcmp(line->key, "tumor_sample") == 0 && sample_named(vcf, line->value) >= 0;
    }
    return found || tumours >= vcf->sample_count;
}

static bool follow_names(struct vcf *vcf)
{
    bool found = false;
    for (int i = 0; i < vcf->sample_count; i++) {
        vcf->samples[i].normal = reader_is_normal(vcf->reader, vcf->header->samples[i]);
        found |= vcf->samples[i].normal;
    }
    return found;
}

bool vcf_name_normal(struct vcf *vcf)
{
    const char *setting = vcf->reader->settings->normal;
    if (!*setting)
        return follow_header(vcf) || follow_names(vcf) || vcf->sample_count == 1;
    if (follow_names(vcf) || strcmp(setting, "none") == 0 || vcf->sample_count == 1 ||
        follow_header(vcf))
        return true;
    cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT,
                "the setting 'normal' is '%s', and the samples here are '%s', '%s'%s", setting,
                vcf->header->samples[0], vcf->header->samples[1],
                vcf->sample_count > 2 ? " and others" : "");
    return false;
}

static bool carries(struct call call)
{
    if (call.genotype != GENOTYPE_UNKNOWN)
        return call.genotype != GENOTYPE_WITHOUT;
    return call.alt > 1 && (int64_t)call.alt * CARRIER_READS >= call.ref + call.alt;
}

static bool lacks(struct call call)
{
    return !carries(call) && (call.genotype == GENOTYPE_WITHOUT || call.ref > 0);
}

void vcf_vote(struct vcf *vcf)
{
    struct vcf_sample *const end = vcf->samples + vcf->sample_count;
    bool carried = false, lacked = false;
    for (const struct vcf_sample *s = vcf->samples; s < end; s++) {
        carried |= carries(s->call);
        lacked |= lacks(s->call);
    }
    for (struct vcf_sample *s = vcf->samples; s < end; s++) {
        s->vote.lacked += carried && lacks(s->call);
        if (!carries(s->call))
            continue;
        s->vote.carried++;
        s->vote.gained += lacked;
        s->vote.germline_like +=
            s->call.ref <= s->call.alt || is_heterozygous(s->call.ref, s->call.alt);
    }
}

/* The normal lacks variants that others have, and has next to none of its own. Any that it shares
 * are in half of its reads or in all. */
static bool could_be_normal(struct vote vote)
{
    return vote.lacked > 0 && vote.gained * FEW <= vote.lacked &&
           (vote.carried * FEW <= vote.lacked ||
            (vote.carried - vote.germline_like) * FEW <= vote.carried);
}

/* Three or more samples that each have variants of a tumour's kind are regions with no normal. Two
 * are more often a pair whose calls were never filtered. */
void vcf_elect_normal(struct vcf *vcf)
{
    int candidates = 0, differing = 0;
    for (struct vcf_sample *s = vcf->samples; s < vcf->samples + vcf->sample_count; s++) {
        s->normal = could_be_normal(s->vote);
        candidates += s->normal;
        differing += s->vote.gained > 0 || s->vote.germline_like * 2 < s->vote.carried;
    }
    if (candidates == 0 && vcf->sample_count > 2 && differing == vcf->sample_count)
        reader_note(vcf->reader, "normal_sample", "none");
    else if (candidates != 1)
        cursor_fail(
            &vcf->reader->cursor, CLONAL_ERROR_INPUT,
            "it is ambiguous which of '%s', '%s'%s is the normal: set 'normal' to its name, "
            "or to none if all are tumour samples",
            vcf->header->samples[0], vcf->header->samples[1],
            vcf->sample_count > 2 ? " and the others" : "");
}
