/* Where each caller puts its read counts. */
#include "io/vcf/vcf.h"

/* Which of a field's values count. */
enum pick {
    FIRST,
    ALL,
    OF_ALLELE,  /* It has a value for the reference, and one for each variant allele. */
    OF_VARIANT, /* It has one for each variant allele. */
    OF_BASE,    /* It has one for each of A, C, G and T. */
    OWN_BASE,   /* There is a field for each base: the first value of the allele's, */
    EACH_BASE,  /* and of all four. */
    LAST_TWO    /* It has the reference's two strands, and the only variant's. */
};

struct term {
    const char *tag; /* Of a field for each base, the four in a row, each ended by a NUL. */
    enum pick pick;
};

enum { MAX_TERMS = 2 };

#define STRELKA "AU\0CU\0GU\0TU"
#define FORWARD "FAZ\0FCZ\0FGZ\0FTZ"
#define REVERSE "RAZ\0RCZ\0RGZ\0RTZ"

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
    {.alt = {{STRELKA, OWN_BASE}}, .depth = {{STRELKA, EACH_BASE}}, .ref = {{STRELKA, OWN_BASE}}},
    /* CaVEMan and cgpPindel, by strand. */
    {.alt = {{FORWARD, OWN_BASE}, {REVERSE, OWN_BASE}},
     .depth = {{FORWARD, EACH_BASE}, {REVERSE, EACH_BASE}},
     .ref = {{FORWARD, OWN_BASE}, {REVERSE, OWN_BASE}}},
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
    for (int sample = 0; sample < vcf->sample_count; sample++) {
        const int own = vcf_width(field, sample);
        width = own > width ? own : width;
    }
    return width;
}

/* False unless the field is there, with as many values as the pick expects. */
static bool add_part(const struct vcf *vcf, struct vcf_field field, enum pick pick, int allele,
                     struct sum *sum)
{
    if (!field.present || (field.stride == 0 && vcf->sample_count > 1))
        return false;
    const int width = pick == FIRST ? 1 : widest(vcf, &field), alleles = (int)vcf->record->n_allele;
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

static bool add_term(struct vcf *vcf, struct term term, int allele, struct sum *sum)
{
    if (term.pick != OWN_BASE && term.pick != EACH_BASE)
        return add_part(vcf, vcf_field(vcf, term.tag), term.pick, allele, sum);
    const int own = base_of(vcf, allele);
    const size_t size = strlen(term.tag) + 1;
    bool found = own >= 0;
    for (int base = 0; found && BASES[base]; base++)
        if (term.pick == EACH_BASE || base == own)
            found =
                add_part(vcf, vcf_field(vcf, term.tag + size * (size_t)base), FIRST, allele, sum);
    return found;
}

static bool find_sum(struct vcf *vcf, const struct term *terms, int allele, struct sum *sum)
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

static bool follow_recipe(struct vcf *vcf, const struct recipe *recipe, int allele,
                          struct sums *sums)
{
    return (!recipe->mark || vcf_field(vcf, recipe->mark).present) &&
           find_sum(vcf, recipe->alt, allele, &sums->alt) &&
           find_sum(vcf, recipe->depth, allele, &sums->depth) &&
           find_sum(vcf, recipe->ref, 0, &sums->ref);
}

/* Most recipes start with a field that the record lacks. Records mostly repeat the fields of the
 * one before, and then those recipes need not be tried again. */
static void list_recipes(struct vcf *vcf)
{
    _Static_assert(COUNT_OF(RECIPES) <= 32, "each has a bit");
    vcf->recipes = 0;
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++) {
        const char *tag = RECIPES[i].mark ? RECIPES[i].mark : RECIPES[i].alt->tag;
        if (strchr(tag, '/') || vcf_field(vcf, tag).present)
            vcf->recipes |= UINT32_C(1) << i;
    }
}

static bool has_new_fields(struct vcf *vcf)
{
    const size_t count = vcf->record->n_sample > 0 ? vcf->record->n_fmt : 0;
    bool changed = vcf->recipes == 0 || count != vcf->field_count;
    for (size_t i = 0; i < count; i++) {
        changed |= vcf->fields[i] != vcf->record->d.fmt[i].id;
        vcf->fields[i] = vcf->record->d.fmt[i].id;
    }
    vcf->field_count = count;
    return changed;
}

static bool find_sums(struct vcf *vcf, int allele, struct sums *sums)
{
    if (has_new_fields(vcf))
        list_recipes(vcf);
    for (uint32_t left = vcf->recipes; left; left &= left - 1)
        if (follow_recipe(vcf, &RECIPES[__builtin_ctz(left)], allele, sums))
            return true;
    return false;
}

static struct call count_reads(struct vcf *vcf, const struct sums *sums, int sample)
{
    const int32_t alt = (int32_t)add_up(vcf, &sums->alt, sample);
    const int32_t depth = (int32_t)add_up(vcf, &sums->depth, sample);
    const int32_t ref = sums->ref.count > 0 ? (int32_t)add_up(vcf, &sums->ref, sample) : -1;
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
