/* Where each caller puts its read counts. */
#include "io/vcf/vcf.h"

/* Which of a field's values count. */
enum pick {
    FIRST,
    ALL,
    OF_ALLELE,  /* It has a value for the reference, and one for each variant allele. */
    OF_VARIANT, /* It has one for each variant allele. */
    OF_BASE,    /* It has one for each of A, C, G and T. */
    LAST_TWO    /* It has the reference's two strands, and the only variant's. */
};

/* In a tag, ? stands for the allele's base, and * for each base in turn. */
struct term {
    const char *tag;
    enum pick pick;
};

enum { MAX_TERMS = 2, MAX_TAG = 8 };

/* Each count is a sum of terms. Where the depth includes reads of alleles that the record does not
 * list, `ref` tells them apart, as they are mostly errors. */
struct recipe {
    const char *mark; /* A field that only this caller writes, if its counts do not tell. */
    struct term alt[MAX_TERMS], depth[MAX_TERMS], ref[MAX_TERMS];
};

/* The first that a record has is taken. */
/* clang-format off */
static const struct recipe RECIPES[] = {
    /* Ion Torrent, after its flow evaluation. */
    {.alt = {{"FAO", OF_VARIANT}}, .depth = {{"FRO", FIRST}, {"FAO", ALL}}},
    /* SAGE and VarDict, which give each allele a record. */
    {"RC_CNT", {{"AD", OF_ALLELE}}, {{"DP", FIRST}}, {{"AD", OF_ALLELE}}},
    {"VD", {{"AD", OF_ALLELE}}, {{"DP", FIRST}}, {{"AD", OF_ALLELE}}},
    /* The specification. */
    {.alt = {{"AD", OF_ALLELE}}, .depth = {{"AD", ALL}}},
    /* VarScan. */
    {.alt = {{"AD", OF_VARIANT}}, .depth = {{"DP", FIRST}}, .ref = {{"RD", FIRST}}},
    {.alt = {{"AD", OF_VARIANT}}, .depth = {{"RD", FIRST}, {"AD", ALL}}},
    /* FreeBayes. */
    {.alt = {{"AO", OF_VARIANT}}, .depth = {{"RO", FIRST}, {"AO", ALL}}},
    /* Strelka's first tier, of indels and of bases. */
    {.alt = {{"TIR", FIRST}}, .depth = {{"TAR", FIRST}, {"TIR", FIRST}}},
    {.alt = {{"?U", FIRST}}, .depth = {{"*U", FIRST}}, .ref = {{"?U", FIRST}}},
    /* CaVEMan and cgpPindel, by strand. */
    {.alt = {{"F?Z", FIRST}, {"R?Z", FIRST}}, .depth = {{"F*Z", FIRST}, {"R*Z", FIRST}},
     .ref = {{"F?Z", FIRST}, {"R?Z", FIRST}}},
    {.alt = {{"PU", FIRST}, {"NU", FIRST}}, .depth = {{"PR", FIRST}, {"NR", FIRST}}},
    /* Platypus. */
    {.alt = {{"NV", OF_VARIANT}}, .depth = {{"NR", OF_VARIANT}}},
    /* SomaticSniper. */
    {.alt = {{"BCOUNT", OF_BASE}}, .depth = {{"BCOUNT", ALL}}, .ref = {{"BCOUNT", OF_BASE}}},
    {.alt = {{"DP4", LAST_TWO}}, .depth = {{"DP4", ALL}}},
    /* Callers that count the variants only. */
    {.alt = {{"AD", OF_VARIANT}}, .depth = {{"DP", FIRST}}},
    /* PCAWG's consensus and LoFreq, which have one sample or none. */
    {.alt = {{"INFO/t_alt_count", OF_VARIANT}},
     .depth = {{"INFO/t_ref_count", FIRST}, {"INFO/t_alt_count", ALL}}},
    {.alt = {{"INFO/DP4", LAST_TWO}}, .depth = {{"INFO/DP4", ALL}}}};
/* clang-format on */

static const char BASES[] = "ACGT";

/* A recipe's terms as found in one record: values `first` to `end` of each field. */
struct sum {
    struct part {
        struct vcf_field field;
        int first, end;
    } parts[MAX_TERMS * (sizeof BASES - 1)];
    size_t count;
};

/* The place in BASES of an allele of one base, or -1. */
static int base_of(const struct vcf *vcf, int allele)
{
    char *const *alleles = vcf->record->d.allele;
    const char *base = strlen(alleles[0]) == 1 && strlen(alleles[allele]) == 1
                           ? strchr(BASES, *alleles[allele] & ~' ')
                           : NULL;
    return base && *base ? (int)(base - BASES) : -1;
}

static int widest(const struct vcf *vcf, const struct vcf_field *field)
{
    int width = 0;
    for (int sample = 0; sample < vcf->sample_count; sample++)
        width = vcf_width(field, sample) > width ? vcf_width(field, sample) : width;
    return width;
}

/* False unless the field is there, with as many values as the pick expects. */
static bool add_part(const struct vcf *vcf, struct vcf_field field, enum pick pick, int allele,
                     struct sum *sum)
{
    if (!field.present || (field.stride == 0 && vcf->sample_count > 1))
        return false;
    const int width = widest(vcf, &field), alleles = (int)vcf->record->n_allele;
    const int first = pick == OF_ALLELE    ? allele
                      : pick == OF_VARIANT ? allele - 1
                      : pick == OF_BASE    ? base_of(vcf, allele)
                      : pick == LAST_TWO   ? 2
                                           : 0;
    const int end = pick == ALL || pick == LAST_TWO ? width : first + 1;
    sum->parts[sum->count++] = (struct part){field, first, end};
    return first >= 0 && end <= width && (pick != OF_ALLELE || width >= alleles) &&
           (pick != LAST_TWO || (width == 4 && alleles == 2));
}

static bool add_term(const struct vcf *vcf, struct term term, int allele, struct sum *sum)
{
    const size_t at = strcspn(term.tag, "?*");
    if (!term.tag[at])
        return add_part(vcf, vcf_field(vcf, term.tag), term.pick, allele, sum);
    const int own = base_of(vcf, allele);
    bool found = own >= 0;
    for (int base = 0; found && BASES[base]; base++) {
        char tag[MAX_TAG];
        if (term.tag[at] == '?' && base != own)
            continue;
        memcpy(tag, term.tag, strlen(term.tag) + 1);
        tag[at] = BASES[base];
        struct vcf_field field = vcf_field(vcf, tag);
        field.tag = term.tag;
        found = add_part(vcf, field, term.pick, allele, sum);
    }
    return found;
}

static bool find_sum(const struct vcf *vcf, const struct term *terms, int allele, struct sum *sum)
{
    sum->count = 0;
    for (size_t i = 0; i < MAX_TERMS && terms[i].tag; i++)
        if (!add_term(vcf, terms[i], allele, sum))
            return false;
    return true;
}

/* Negative if it is missing. */
static double add_up(struct vcf *vcf, const struct sum *sum, int sample)
{
    double total = sum->count > 0 ? 0 : NAN;
    for (const struct part *part = sum->parts; part < sum->parts + sum->count; part++)
        total += vcf_sum(vcf, &part->field, sample, part->first, part->end);
    if (!(total > MAX_READS))
        return isnan(total) ? -1 : total;
    cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT, "a count of %.0f passes the limit of %d",
                total, MAX_READS);
    return -1;
}

struct sums {
    struct sum alt, depth, ref;
};

static bool find_sums(const struct vcf *vcf, int allele, struct sums *sums)
{
    for (const struct recipe *r = RECIPES; r < RECIPES + COUNT_OF(RECIPES); r++)
        if ((!r->mark || vcf_field(vcf, r->mark).present) &&
            find_sum(vcf, r->alt, allele, &sums->alt) &&
            find_sum(vcf, r->depth, allele, &sums->depth) && find_sum(vcf, r->ref, 0, &sums->ref))
            return true;
    return false;
}

static struct call count_reads(struct vcf *vcf, const struct sums *sums, int sample)
{
    const int32_t alt = (int32_t)add_up(vcf, &sums->alt, sample);
    const int32_t depth = (int32_t)add_up(vcf, &sums->depth, sample);
    const int32_t ref = (int32_t)add_up(vcf, &sums->ref, sample);
    if (alt >= 0 && ref >= 0)
        return (struct call){reads_without_variant(ref, alt, depth), alt, GENOTYPE_UNKNOWN};
    if (alt >= 0 && depth >= alt)
        return (struct call){depth - alt, alt, GENOTYPE_UNKNOWN};
    if (alt >= 0 && depth >= 0)
        cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT,
                    "sample %s: %d variant reads exceed the depth of %d", vcf->samples[sample].name,
                    alt, depth);
    return (struct call){-1, -1, GENOTYPE_UNKNOWN};
}

static enum zygosity zygosity_of(struct vcf *vcf, const struct vcf_field *genotypes, int sample,
                                 int allele)
{
    int with = 0, without = 0;
    for (int i = 0; genotypes->type < BCF_BT_FLOAT && i < genotypes->length; i++) {
        const double code = vcf_number(vcf, genotypes, sample, i);
        if (isnan(code))
            break;
        if (code < 0 || bcf_gt_is_missing((int32_t)code))
            return GENOTYPE_UNKNOWN;
        with += bcf_gt_allele((int32_t)code) == allele;
        without += bcf_gt_allele((int32_t)code) != allele;
    }
    if (with == 0)
        return without > 0 ? GENOTYPE_WITHOUT : GENOTYPE_UNKNOWN;
    return without > 0 ? GENOTYPE_HETEROZYGOUS : GENOTYPE_HOMOZYGOUS;
}

void vcf_call(struct vcf *vcf, int allele)
{
    struct sums sums;
    if (!find_sums(vcf, allele, &sums))
        sums.alt.count = sums.depth.count = sums.ref.count = 0;
    const struct vcf_field genotypes = vcf_field(vcf, "GT");
    for (int sample = 0; sample < vcf->sample_count; sample++) {
        vcf->samples[sample].call = count_reads(vcf, &sums, sample);
        vcf->samples[sample].call.genotype = zygosity_of(vcf, &genotypes, sample, allele);
    }
}
