/* A mutation's gene, from SnpEff's ANN or VEP's CSQ: a list of annotations, each a row of fields
 * between bars. */
#include "io/vcf.h"

/* Finds the fields that a header describes as "Format: Allele|Consequence|IMPACT|SYMBOL", or as
 * "'Allele | Annotation | Annotation_Impact | Gene_Name'". */
static bool find_fields(struct vcf *vcf, const char *tag)
{
    bcf_hrec_t *line = bcf_hdr_get_hrec(vcf->header, BCF_HL_INFO, "ID", tag, NULL);
    const int key = line ? bcf_hrec_find_key(line, "Description") : -1;
    if (key < 0)
        return false;
    bool has_impact = false, has_gene = false;
    struct span rest = span_of(line->vals[key]);
    for (size_t index = 0; rest.text; index++) {
        const struct span name = span_cut(&rest, '|');
        if (span_is(name, "IMPACT|Annotation_Impact")) {
            vcf->annotation.impact = index;
            has_impact = true;
        } else if (span_is(name, "SYMBOL|Gene_Name")) {
            vcf->annotation.gene = index;
            has_gene = true;
        }
    }
    return has_impact && has_gene;
}

void vcf_find_annotation(struct vcf *vcf)
{
    vcf->annotation.tag = find_fields(vcf, "CSQ") ? "CSQ" : find_fields(vcf, "ANN") ? "ANN" : NULL;
}

static struct span field_at(struct span annotation, size_t index)
{
    while (index-- > 0)
        span_cut(&annotation, '|');
    return span_cut(&annotation, '|');
}

/* Takes the first gene whose protein changes, or else the first gene, as a silent hit. */
void vcf_annotate(struct vcf *vcf, bcf1_t *record, struct row *row)
{
    if (!vcf->annotation.tag ||
        vcf_check_count(vcf,
                        bcf_get_info_string(vcf->header, record, vcf->annotation.tag,
                                            &vcf->annotation.text, &vcf->annotation.capacity)) == 0)
        return;
    const struct span all = span_of(vcf->annotation.text);
    for (struct span rest = all; rest.text;) {
        const struct span annotation = span_cut(&rest, ',');
        if (span_is(field_at(annotation, vcf->annotation.impact), "HIGH|MODERATE")) {
            reader_set_gene(vcf->reader, field_at(annotation, vcf->annotation.gene), false, row);
            return;
        }
    }
    reader_set_gene(vcf->reader, field_at(all, vcf->annotation.gene), true, row);
}
