/* VCF and BCF, parsed by htslib. It never sees a path, so it cannot take one for a URL. */
#ifndef CLONAL_IO_VCF_H
#define CLONAL_IO_VCF_H

#include "io/reader.h"

/* One of htslib's enumerators has the name of our function. */
#define text_format hts_text_format
#include <htslib/hfile.h>
#include <htslib/vcf.h>
#undef text_format

/* Reads a VCF from the stream, or a BCF from the stream's file. */
void read_vcf(struct reader *reader, struct stream *stream);
void read_bcf(struct reader *reader, struct stream *stream);

enum zygosity { GENOTYPE_UNKNOWN, GENOTYPE_WITHOUT, GENOTYPE_HETEROZYGOUS, GENOTYPE_HOMOZYGOUS };

/* What one sample shows of one variant allele. */
struct call {
    int32_t ref, alt; /* Negative where the record does not say. */
    enum zygosity genotype;
};

/* What a sample's calls say about whether it is the normal. */
struct vote {
    size_t carried, germline_like;
    size_t gained, lacked; /* Variants that it has and another lacks, and the other way round. */
};

struct vcf_sample {
    struct call call;
    struct vote vote;
    bool normal;
    int32_t track;
};

/* A field's values, in an array that htslib grows. */
struct vcf_values {
    int32_t *values;
    int capacity, width; /* The width is each sample's share, or 0 if the field is not there. */
};

struct vcf {
    struct reader *reader;
    bcf_hdr_t *header;
    struct vcf_sample *samples;
    int sample_count;
    struct vcf_values first, second;
    struct {
        const char *tag; /* ANN or CSQ, or NULL. */
        size_t impact, gene;
        char *text;
        int capacity;
    } annotation;
    bool settled; /* Whether the normal is known. Until then, records are held back. */
    struct held_record *held;
    size_t held_count, held_capacity;
};

/* Starts on the records, once the header is there; takes one; and ends, releasing everything. */
void vcf_begin(struct vcf *vcf);
void vcf_take(struct vcf *vcf, bcf1_t *record);
void vcf_end(struct vcf *vcf);

/* Fills each sample's call for an allele, counting from 1. */
void vcf_call(struct vcf *vcf, bcf1_t *record, int allele);

/* Finds the gene annotations in the header, and reads them from a record. */
void vcf_find_annotation(struct vcf *vcf);
void vcf_annotate(struct vcf *vcf, bcf1_t *record, struct row *row);

/* Marks the normal by the settings, the header or the names; false if none of them tells. */
bool vcf_name_normal(struct vcf *vcf);

/* Adds the current calls to the votes; and marks the normal by the votes, or fails. */
void vcf_vote(struct vcf *vcf);
void vcf_elect_normal(struct vcf *vcf);

/* htslib's getters return this when memory runs out, and other negatives for an absent field. */
static inline int vcf_check_count(struct vcf *vcf, int count)
{
    enum { HTSLIB_NO_MEMORY = -4 };
    if (count == HTSLIB_NO_MEMORY)
        cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_MEMORY, "out of memory");
    return count < 0 ? 0 : count;
}

#endif
