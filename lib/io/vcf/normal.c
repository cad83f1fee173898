/* Which of a VCF's samples is the normal. The order of the columns never says. */
#include "io/vcf/vcf.h"

#include <stdlib.h>

/* "Next to none" is one in this many. */
enum { FEW = 10 };

/* Lost heterozygosity takes either allele, so a sample that has lost some reference alleles may
 * lack up to this many times as many variants for that reason alone. */
enum { LOSS_ALLOWANCE = 3 };

/* A heterozygous site lies this many standard deviations from a half about once in 15,000. */
enum { SKEWED_DEVIATIONS = 4 };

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
            vcf->samples[normal].tissue = TISSUE_NORMAL;
        found |= normal >= 0;
        tumours += strcmp(line->key, "tumor_sample") == 0 && sample_named(vcf, line->value) >= 0;
    }
    return found || tumours >= vcf->sample_count;
}

static bool follow_names(struct vcf *vcf)
{
    bool found = false;
    for (struct vcf_sample *s = vcf->samples; s < vcf->samples + vcf->sample_count; s++)
        if (reader_is_normal(vcf->reader, s->name)) {
            s->tissue = TISSUE_NORMAL;
            found = true;
        }
    return found;
}

/* sarek calls the normal of T_vs_N.vcf N, or PATIENT_N. */
static bool follow_path(struct vcf *vcf)
{
    const char *path = vcf->reader->cursor.name, *slash = strrchr(path, '/');
    const char *mark = strstr(slash ? slash : path, PAIR_MARK);
    if (!mark || vcf->sample_count != 2)
        return false;
    const char *name = mark + strlen(PAIR_MARK);
    const struct span normal = {name, strcspn(name, ".")};
    const bool first = names_sample(vcf->samples[0].name, normal.text, normal.length);
    if (first == names_sample(vcf->samples[1].name, normal.text, normal.length))
        return false;
    vcf->samples[first ? 0 : 1].tissue = TISSUE_NORMAL;
    return true;
}

/* SAGE and RADIA add a sample of RNA reads, whose fractions follow expression and not cells. */
static int count_dna_samples(struct vcf *vcf)
{
    int count = 0;
    for (int i = 0; i < vcf->sample_count; i++)
        count += !sounds_like_rna(vcf->samples[i].name);
    for (int i = 0; count > 0 && i < vcf->sample_count; i++)
        if (sounds_like_rna(vcf->samples[i].name))
            vcf->samples[i].tissue = TISSUE_RNA;
    return count > 0 ? count : vcf->sample_count;
}

bool vcf_name_normal(struct vcf *vcf)
{
    const char *setting = vcf->reader->settings->normal;
    const bool alone = count_dna_samples(vcf) == 1;
    if (!*setting)
        return follow_header(vcf) || follow_names(vcf) || follow_path(vcf) || alone;
    if (follow_names(vcf) || strcmp(setting, "none") == 0 || alone || follow_header(vcf))
        return true;
    cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT,
                "the setting 'normal' is '%s', and the samples here are '%s', '%s'%s", setting,
                vcf->header->samples[0], vcf->header->samples[1],
                vcf->sample_count > 2 ? " and others" : "");
    return false;
}

static bool carries(struct call call)
{
    if (call.genotype == GENOTYPE_WITHOUT)
        return call_is_germline_like(call);
    return call.genotype != GENOTYPE_UNKNOWN || call_has_reads(call);
}

static bool lacks(struct call call)
{
    return !carries(call) && (call.genotype == GENOTYPE_WITHOUT || call.ref > 0);
}

static bool lacks_reference(struct call call)
{
    return call.alt >= FEW && !call_has_reads((struct call){call.alt, call.ref, call.genotype});
}

static bool is_skewed(struct call call)
{
    return call.ref >= 0 &&
           abs(call.ref - call.alt) > SKEWED_DEVIATIONS * sqrt(call.ref + call.alt);
}

static bool is_balanced(struct call call)
{
    return is_heterozygous(call.ref, call.alt) && !is_skewed(call);
}

/* Whether any sample's call is of each sort. */
struct survey {
    bool carried, lacked, balanced, lacked_reference;
};

static void add_vote(struct normal_vote *vote, struct call call, struct survey any)
{
    vote->genotyped += call.genotype != GENOTYPE_UNKNOWN;
    vote->lacked += any.carried && lacks(call);
    vote->kept += any.lacked_reference && is_balanced(call);
    vote->lost += any.balanced && lacks_reference(call);
    if (!carries(call))
        return;
    vote->carried++;
    vote->gained += any.lacked;
    vote->skewed += any.balanced && is_skewed(call);
    vote->germline_like += call.ref < 0 || call_is_germline_like(call);
}

void vcf_vote(struct vcf *vcf)
{
    struct vcf_sample *const end = vcf->samples + vcf->sample_count;
    struct survey any = {0};
    for (const struct vcf_sample *s = vcf->samples; s < end; s++)
        if (s->tissue != TISSUE_RNA) {
            any.carried |= carries(s->call);
            any.lacked |= lacks(s->call);
            any.balanced |= is_balanced(s->call);
            any.lacked_reference |= lacks_reference(s->call);
        }
    for (struct vcf_sample *s = vcf->samples; s < end; s++)
        if (s->tissue != TISSUE_RNA)
            add_vote(&s->vote, s->call, any);
}

static size_t beyond_losses(size_t count, size_t losses)
{
    return count > LOSS_ALLOWANCE * losses ? count - LOSS_ALLOWANCE * losses : 0;
}

static bool has_germline_fractions(const struct normal_vote *vote)
{
    return (vote->carried - vote->germline_like) * FEW <= vote->carried;
}

/* Chance and stray reads skew under one site in FEW squared. */
static bool is_more_skewed(const struct normal_vote *vote, const struct normal_vote *than)
{
    return vote->skewed > 1 && vote->skewed > than->skewed * FEW &&
           vote->skewed * FEW * FEW > vote->carried;
}

/* Among somatic calls, the normal lacks variants that others have, and has next to none of its own.
 * Any that it shares are in half of its reads or in all. */
static bool lacks_the_mutations(const struct normal_vote *vote, const struct normal_vote *others)
{
    const size_t lacked = beyond_losses(vote->lacked, vote->lost);
    return lacked > 0 && beyond_losses(vote->gained, vote->kept) * FEW <= lacked &&
           (vote->carried * FEW <= lacked ||
            (has_germline_fractions(vote) && !is_more_skewed(vote, others)));
}

/* Among germline calls, the normal is balanced where gains and losses have skewed the others. */
static bool keeps_its_balance(const struct normal_vote *vote, const struct normal_vote *others)
{
    return has_germline_fractions(vote) && is_more_skewed(others, vote) &&
           others->carried * 2 > vote->carried;
}

/* PURPLE's germline calls give a genotype to the normal alone. */
static bool alone_has_genotypes(const struct normal_vote *vote, const struct normal_vote *others)
{
    return vote->genotyped > 0 && others->genotyped == 0 && has_germline_fractions(vote) &&
           others->carried * 2 > vote->carried;
}

typedef bool normal_test(const struct normal_vote *vote, const struct normal_vote *others);

/* Marks the sample that passes, if just one does, and returns how many do. */
static int apply_test(struct vcf *vcf, normal_test *passes)
{
    struct vcf_sample *const end = vcf->samples + vcf->sample_count, *normal = NULL;
    struct normal_vote all = {0};
    for (const struct vcf_sample *s = vcf->samples; s < end; s++) {
        all.genotyped += s->vote.genotyped;
        all.carried += s->vote.carried;
        all.skewed += s->vote.skewed;
    }
    int count = 0;
    for (struct vcf_sample *s = vcf->samples; s < end; s++) {
        const struct normal_vote others = {.genotyped = all.genotyped - s->vote.genotyped,
                                           .carried = all.carried - s->vote.carried,
                                           .skewed = all.skewed - s->vote.skewed};
        if (s->tissue != TISSUE_RNA && passes(&s->vote, &others)) {
            normal = s;
            count++;
        }
    }
    if (count == 1)
        normal->tissue = TISSUE_NORMAL;
    return count;
}

/* Three or more samples that each have variants of a tumour's kind are regions with no normal. Two
 * are more often a pair whose calls were never filtered. */
static bool are_all_tumours(const struct vcf *vcf)
{
    int count = 0;
    for (const struct vcf_sample *s = vcf->samples; s < vcf->samples + vcf->sample_count; s++) {
        if (s->tissue == TISSUE_RNA)
            continue;
        if (s->vote.gained == 0 && s->vote.germline_like * 2 >= s->vote.carried)
            return false;
        count++;
    }
    return count > 2;
}

void vcf_elect_normal(struct vcf *vcf)
{
    int candidates = apply_test(vcf, alone_has_genotypes);
    if (candidates == 0)
        candidates = apply_test(vcf, lacks_the_mutations);
    if (candidates == 0 && are_all_tumours(vcf)) {
        reader_note(vcf->reader, NOTE_NORMAL, "none");
        return;
    }
    if (candidates == 0)
        candidates = apply_test(vcf, keeps_its_balance);
    if (candidates != 1)
        cursor_fail(
            &vcf->reader->cursor, CLONAL_ERROR_INPUT,
            "it is ambiguous which of '%s', '%s'%s is the normal: set 'normal' to its name, "
            "or to none if all are tumour samples",
            vcf->samples[0].name, vcf->samples[1].name,
            vcf->sample_count > 2 ? " and the others" : "");
}
