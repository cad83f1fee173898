/* VCF and BCF, parsed by htslib. It never sees a path, so it cannot take one for a URL. */
#ifndef CLONAL_IO_VCF_VCF_H
#define CLONAL_IO_VCF_VCF_H

#include "io/columns.h"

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
    int32_t ref, alt; /* `ref` counts every other allele. Negative where the record does not say. */
    enum zygosity genotype;
};

/* What a sample's calls say about whether it is the normal. */
struct normal_vote {
    size_t genotyped, carried, germline_like;
    size_t gained, lacked; /* Variants that it has and another lacks, and the other way round. */
    size_t kept, lost;     /* The same for the reference allele, where one of them has both. */
    size_t skewed;         /* Sites where it is surely unbalanced, and another is not. */
};

enum tissue { TISSUE_TUMOUR, TISSUE_NORMAL, TISSUE_RNA };

struct vcf_sample {
    const char *name;
    struct call call;
    struct normal_vote vote;
    enum tissue tissue;
    int32_t track;
};

/* Where a tag is in the header. Each record asks for dozens, so they are remembered by address. */
enum { TAG_BITS = 8 };
struct vcf_tag {
    const char *tag;
    int id, header_size;
    bool in_info;
};

struct vcf {
    struct reader *reader;
    bcf_hdr_t *header;
    bcf1_t *record; /* The current one, unpacked. */
    /* A file with no samples has one here, with no name, whose values are in INFO. */
    struct vcf_sample *samples;
    int sample_count;
    struct {
        const char *tag;             /* ANN or CSQ, or NULL. */
        size_t impact, gene, number; /* The last is of the allele, and 0 if it is not given. */
    } annotation;
    char last_tier;      /* The last of MuSE's tiers to count as a call. */
    size_t uncalled;     /* Rows kept of alleles that no tumour sample has. */
    struct range latest; /* The rows of the record before, if it had one variant allele. */
    bool settled;        /* Whether the normal is known. Until then, records are held back. */
    struct held_record *held;
    size_t held_count, held_capacity;
    int fields[UINT8_MAX]; /* The FORMAT of the latest record whose counts were read. */
    size_t field_count;
    uint32_t recipes; /* A bit for each way of counting that those fields allow. */
    struct vcf_tag tags[1 << TAG_BITS];
};

/* Starts on the records, once the header is there; takes one; and ends, releasing everything. */
void vcf_begin(struct vcf *vcf);
void vcf_take(struct vcf *vcf, bcf1_t *record);
void vcf_end(struct vcf *vcf);

/* An INFO field, or every sample's share of a FORMAT field. */
struct vcf_field {
    const char *tag;
    const uint8_t *bytes; /* NULL for a flag. */
    int type, length;     /* htslib's type, and the count of such items for each sample. */
    size_t stride;        /* Bytes from one sample's to the next's; 0 in INFO. */
    bool present;
};

/* The current record's field, named by a static text as in "AD" or "INFO/DP4". */
struct vcf_field vcf_field(struct vcf *vcf, const char *tag);

/* How many values a sample has, whether they were declared as numbers or as text. */
int vcf_width(const struct vcf_field *field, int sample);

/* NaN where it is missing, and after failing on a text that is no number. */
double vcf_number(struct vcf *vcf, const struct vcf_field *field, int sample, int index);

/* The sum of some counts; NaN if the first is missing. Merged files leave out the counts of alleles
 * that a sample lacks. */
double vcf_sum(struct vcf *vcf, const struct vcf_field *field, int sample, int first, int end);

/* Empty unless the field is text. */
struct span vcf_text(const struct vcf_field *field, int sample);

/* The value of a header line such as ##purity=0.6, with a key like one of "first|second"; or "". */
const char *vcf_header_value(const struct vcf *vcf, const char *keys);

/* Fills each sample's call for an allele, counting from 1. */
void vcf_call(struct vcf *vcf, int allele);

/* Whether the record, and one allele of it, pass the caller's filters or need not. */
bool vcf_passes(const struct vcf *vcf);
bool vcf_allele_passes(struct vcf *vcf, int allele);

/* The call of the deepest normal; it says nothing if there is none. */
struct call vcf_normal_call(const struct vcf *vcf);

/* What the current calls are of. */
enum variant_status { STATUS_SOMATIC, STATUS_UNCALLED, STATUS_HETEROZYGOUS, STATUS_OTHER };
enum variant_status vcf_status(struct vcf *vcf);

/* Whether a sample's reads show the allele, beyond errors of sequencing. */
bool call_has_reads(struct call call);

/* Whether they show it in about half of the reads or more. */
bool call_is_germline_like(struct call call);

/* Finds the gene annotations in the header, and reads an allele's from the record. */
void vcf_find_annotation(struct vcf *vcf);
void vcf_annotate(struct vcf *vcf, int allele, struct row *row);

/* Marks the normal by the settings, the header, the names or the path; false if none of them tells.
 */
bool vcf_name_normal(struct vcf *vcf);

/* Adds the current calls to the votes; and marks the normal by the votes, or fails. */
void vcf_vote(struct vcf *vcf);
void vcf_elect_normal(struct vcf *vcf);

/* If the record is a caller's segment, gives the source that role. */
void vcf_detect_segments(struct vcf *vcf);
void vcf_add_segment(struct vcf *vcf);

/* Gives the tumour samples the purity and ploidy that the header states. */
void vcf_describe_samples(struct vcf *vcf);

/* The copy numbers that the record gives its own site. */
struct copies vcf_site_copies(struct vcf *vcf);

/* The spelling of the record's contig. */
int32_t vcf_contig(struct vcf *vcf);

#endif
