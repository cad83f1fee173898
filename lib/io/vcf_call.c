/* Where each caller puts its read counts. */
#include "io/vcf.h"

/* Loads a FORMAT field, and says whether the record has it. */
static bool load(struct vcf *vcf, bcf1_t *record, const char *tag, struct vcf_values *field)
{
    const int count =
        bcf_get_format_int32(vcf->header, record, tag, &field->values, &field->capacity);
    field->width = vcf_check_count(vcf, count) / vcf->sample_count;
    return field->width > 0;
}

/* A sample's value, or -1 where it is missing. */
static int32_t value_at(struct vcf *vcf, const struct vcf_values *field, int sample, int index)
{
    const int32_t value = index < field->width ? field->values[sample * field->width + index] : -1;
    if (value > MAX_READS)
        cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT,
                    "a count of %d passes the limit of %d", value, MAX_READS);
    return value < 0 || value > MAX_READS ? -1 : value;
}

/* Where a record's counts are, once the fields are loaded. */
struct recipe {
    const struct vcf_values *ref, *alt;
    int ref_index, alt_index;
    bool from_depth; /* `ref` is the depth. */
};

static bool load_pair(struct vcf *vcf, bcf1_t *record, const char *ref, const char *alt)
{
    return load(vcf, record, alt, &vcf->second) && load(vcf, record, ref, &vcf->first);
}

/* Strelka counts each base, in tier 1 and then tier 2. */
static bool load_bases(struct vcf *vcf, bcf1_t *record, int allele)
{
    const char *ref = record->d.allele[0], *alt = record->d.allele[allele];
    return strlen(ref) == 1 && strlen(alt) == 1 &&
           load_pair(vcf, record, (char[]){*ref, 'U', '\0'}, (char[]){*alt, 'U', '\0'});
}

static bool counts_variants_only(const struct vcf *vcf, const char *tag)
{
    const int id = bcf_hdr_id2int(vcf->header, BCF_DT_ID, tag);
    const int length = bcf_hdr_id2length(vcf->header, BCF_HL_FMT, id);
    return length == BCF_VL_A ||
           (length == BCF_VL_FIXED && bcf_hdr_id2number(vcf->header, BCF_HL_FMT, id) == 1);
}

/* Its fields are NULL if the record has no counts. */
static struct recipe find_recipe(struct vcf *vcf, bcf1_t *record, int allele)
{
    const struct vcf_values *first = &vcf->first, *second = &vcf->second;
    if (load(vcf, record, "AD", &vcf->second)) {
        if (second->width >= (int)record->n_allele) /* As the specification has it. */
            return (struct recipe){second, second, 0, allele, false};
        if (load(vcf, record, "RD", &vcf->first) && first->width == 1) /* VarScan. */
            return (struct recipe){first, second, 0, allele - 1, false};
        if (counts_variants_only(vcf, "AD") && load(vcf, record, "DP", &vcf->first))
            return (struct recipe){first, second, 0, allele - 1, true};
    }
    if (load_pair(vcf, record, "RO", "AO")) /* FreeBayes. */
        return (struct recipe){first, second, 0, allele - 1, false};
    if (load_pair(vcf, record, "TAR", "TIR") || load_bases(vcf, record, allele)) /* Strelka. */
        return (struct recipe){first, second, 0, 0, false};
    if (load_pair(vcf, record, "NR", "NV")) /* Platypus. */
        return (struct recipe){first, second, allele - 1, allele - 1, true};
    return (struct recipe){0};
}

static struct call follow(struct vcf *vcf, struct recipe recipe, int sample)
{
    const struct call none = {-1, -1, GENOTYPE_UNKNOWN};
    if (!recipe.ref)
        return none;
    const int32_t ref = value_at(vcf, recipe.ref, sample, recipe.ref_index);
    const int32_t alt = value_at(vcf, recipe.alt, sample, recipe.alt_index);
    if (ref < 0 || alt < 0)
        return none;
    if (!recipe.from_depth)
        return (struct call){ref, alt, GENOTYPE_UNKNOWN};
    if (alt <= ref)
        return (struct call){ref - alt, alt, GENOTYPE_UNKNOWN};
    cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT,
                "sample %s: %d variant reads exceed the depth of %d", vcf->header->samples[sample],
                alt, ref);
    return none;
}

static enum zygosity zygosity_of(const int32_t *genotype, int width, int allele)
{
    int with = 0, without = 0;
    for (int i = 0; i < width && genotype[i] != bcf_int32_vector_end; i++) {
        if (genotype[i] < 0 || bcf_gt_is_missing(genotype[i]))
            return GENOTYPE_UNKNOWN;
        with += bcf_gt_allele(genotype[i]) == allele;
        without += bcf_gt_allele(genotype[i]) != allele;
    }
    if (with == 0)
        return without > 0 ? GENOTYPE_WITHOUT : GENOTYPE_UNKNOWN;
    return without > 0 ? GENOTYPE_HETEROZYGOUS : GENOTYPE_HOMOZYGOUS;
}

void vcf_call(struct vcf *vcf, bcf1_t *record, int allele)
{
    const struct recipe recipe = find_recipe(vcf, record, allele);
    for (int sample = 0; sample < vcf->sample_count; sample++)
        vcf->samples[sample].call = follow(vcf, recipe, sample);
    struct vcf_values *genotypes = &vcf->first;
    if (load(vcf, record, "GT", genotypes))
        for (int sample = 0; sample < vcf->sample_count; sample++)
            vcf->samples[sample].call.genotype = zygosity_of(
                &genotypes->values[sample * genotypes->width], genotypes->width, allele);
}
