/* A mutation's gene. SnpEff's ANN and VEP's CSQ are lists of annotations, each a row of fields
 * between bars that starts with its allele. PAVE's IMPACT is one annotation, between commas. */
#include "io/vcf/vcf.h"

/* Finds the fields that a header describes as "Format: Allele|Consequence|IMPACT|SYMBOL", or as
 * "'Allele | Annotation | Annotation_Impact | Gene_Name'". */
static bool find_fields(struct vcf *vcf, const char *tag)
{
    bcf_hrec_t *line = bcf_hdr_get_hrec(vcf->header, BCF_HL_INFO, "ID", tag, NULL);
    const int key = line ? bcf_hrec_find_key(line, "Description") : -1;
    if (key < 0)
        return false;
    size_t impact = 0, gene = 0, number = 0;
    struct span rest = span_of(line->vals[key]);
    for (size_t index = 0; rest.text; index++) {
        const struct span name = span_cut(&rest, '|');
        impact = span_is(name, "IMPACT|Annotation_Impact") ? index : impact;
        gene = span_is(name, "SYMBOL|Gene_Name") ? index : gene;
        number = span_is(name, "ALLELE_NUM") ? index : number;
    }
    vcf->annotation.impact = impact;
    vcf->annotation.gene = gene;
    vcf->annotation.number = number;
    return impact > 0 && gene > 0;
}

void vcf_find_annotation(struct vcf *vcf)
{
    vcf->annotation.tag = find_fields(vcf, "CSQ")   ? "INFO/CSQ"
                          : find_fields(vcf, "ANN") ? "INFO/ANN"
                                                    : NULL;
}

/* Where a record has an indel, VEP drops the first base if all its alleles share it. */
static struct span vep_name(const bcf1_t *record, int allele)
{
    char *const *alleles = record->d.allele;
    bool shared = true, has_indel = false;
    for (int i = 1; i < (int)record->n_allele; i++)
        if (*alleles[i] != '*') {
            shared &= *alleles[i] == *alleles[0];
            has_indel |= strlen(alleles[i]) != strlen(alleles[0]);
        }
    const char *name = alleles[allele] + (shared && has_indel);
    return span_of(*name ? name : "-");
}

static bool is_of_allele(const struct vcf *vcf, struct span annotation, int allele,
                         struct span name)
{
    if (vcf->annotation.number == 0 || vcf->record->n_allele == 2)
        return span_equals(span_item(annotation, '|', 0), name);
    const struct span text = span_item(annotation, '|', vcf->annotation.number);
    int64_t number;
    return text.length > 0 && text_to_integer(text.text, text.length, &number) && number == allele;
}

/* The higher, the better an annotation speaks for the allele. Normalising a record renames its
 * allele, so where there is only one, annotations under another name will do. */
enum rank { RANK_GENE = 1, RANK_PROTEIN = 2, RANK_ALLELE = 4 };

static void choose_annotation(struct vcf *vcf, struct span list, int allele, struct row *row)
{
    const struct span name = strcmp(vcf->annotation.tag, "INFO/CSQ") == 0
                                 ? vep_name(vcf->record, allele)
                                 : span_of(vcf->record->d.allele[allele]);
    struct span best_gene = span_of("");
    int best = -1;
    while (list.text && best < (RANK_ALLELE | RANK_PROTEIN | RANK_GENE)) {
        const struct span annotation = span_cut(&list, ',');
        const struct span gene = span_item(annotation, '|', vcf->annotation.gene);
        const struct span impact = span_item(annotation, '|', vcf->annotation.impact);
        const int rank = (is_of_allele(vcf, annotation, allele, name) ? RANK_ALLELE : 0) |
                         (span_is(impact, "HIGH|MODERATE") ? RANK_PROTEIN : 0) |
                         (gene.length > 0 ? RANK_GENE : 0);
        if (rank > best && (rank & RANK_ALLELE || vcf->record->n_allele == 2)) {
            best = rank;
            best_gene = gene;
        }
    }
    if (best >= 0)
        reader_set_gene(vcf->reader, best_gene, !(best & RANK_PROTEIN), row);
}

void vcf_annotate(struct vcf *vcf, int allele, struct row *row)
{
    enum { PAVE_GENE = 0, PAVE_CODING_EFFECT = 3 };
    if (vcf->record->n_info == 0)
        return;
    const struct vcf_field list = vcf_field(vcf, vcf->annotation.tag);
    if (vcf_text(&list, 0).length > 0) {
        choose_annotation(vcf, vcf_text(&list, 0), allele, row);
        return;
    }
    const struct vcf_field impact = vcf_field(vcf, "INFO/IMPACT");
    const struct span effect = span_item(vcf_text(&impact, 0), ',', PAVE_CODING_EFFECT);
    const bool silent = span_is(effect, "SYNONYMOUS|NONE|UNDEFINED");
    if (silent || span_is(effect, "MISSENSE|NONSENSE_OR_FRAMESHIFT|SPLICE"))
        reader_set_gene(vcf->reader, span_item(vcf_text(&impact, 0), ',', PAVE_GENE), silent, row);
}
