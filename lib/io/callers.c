/* The table of formats that need no code of their own. The first whose signature fits is taken. */
#include "io/callers.h"

static void refuse(struct reader *reader, struct grid *grid, const struct format *format)
{
    (void)reader;
    const struct column_names *names = format->dialect;
    cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "this is %s, %s", format->name, names->reason);
}

#define NAMES(...) (&(const struct column_names){__VA_ARGS__})
#define MUTATIONS(traits, ...) ROLE_SOMATIC, traits, read_sites, NAMES(__VA_ARGS__)
#define SNPS(read, traits, ...)                                                                    \
    ROLE_GERMLINE, TRAIT_WHOLE_SAMPLE | (traits), read, NAMES(__VA_ARGS__)
#define SEGMENTS(traits, ...)                                                                      \
    ROLE_SEGMENTS, TRAIT_WHOLE_SAMPLE | (traits), read_segments, NAMES(__VA_ARGS__)
#define PURITIES(...) ROLE_PURITY, TRAIT_WHOLE_SAMPLE, read_purities, NAMES(__VA_ARGS__)
#define REFUSED(why) ROLE_SEGMENTS, 0, refuse, NAMES(.reason = (why))

#define PLACE COLUMN_CONTIG, COLUMN_POSITION
#define SPAN COLUMN_CONTIG, COLUMN_START, COLUMN_END
#define ANY_NAME COLUMN_SAMPLE "|" COLUMN_TUMOUR
#define ALLELE_COUNTER SNPS(read_sites, TRAIT_UNGENOTYPED, 0)
#define GATK_RATIO "MEAN_LOG2_COPY_RATIO|LOG2_COPY_RATIO_POSTERIOR_50"
#define SEG_RATIO "seg.mean|Segment_Mean|log_ratio|logR|log2_ratio"
#define PURPLE_MAJOR "majorAlleleCopyNumber|majorAllelePloidy"
#define PURPLE_MINOR "minorAlleleCopyNumber|minorAllelePloidy"
#define PLAIN_MAJOR "major_cn|Major_Copy_Number"
#define POOLED_BINS (TRAIT_POOLED_NORMAL | TRAIT_BINS)
#define CNVKIT (TRAIT_POOLED_NORMAL | TRAIT_HAPLOID_Y)

/* clang-format off */
const struct format caller_formats[] = {
    /* Germline SNPs. */
    {"GATK allelic counts", {"CONTIG", "POSITION", "REF_COUNT", "ALT_COUNT", "REF_NUCLEOTIDE"},
     ALLELE_COUNTER},
    {"GATK ASEReadCounter", {"contig", "position", "refCount", "altCount", "otherBases"},
     ALLELE_COUNTER},
    {"GATK pileup summaries", {"contig", "position", "ref_count", "alt_count", "other_alt_count"},
     ALLELE_COUNTER},
    {"TITAN counts", {PLACE, "refCount", "NrefCount"}, ALLELE_COUNTER},
    {"alleleCounter", {PLACE, "Count_A", "Count_C", "Count_G", "Count_T"},
     SNPS(read_base_counts, TRAIT_UNGENOTYPED, 0)},
    {"AMBER", {PLACE, "tumorBAF", "tumorDepth"},
     SNPS(read_bafs, TRAIT_RAW_DEPTH, .baf = "tumorBAF", .depth = "tumorDepth",
          .normal_depth = "normalDepth")},
    {"seqz", {PLACE, "Bf", "depth.tumor", "zygosity.normal"},
     SNPS(read_bafs, TRAIT_RAW_DEPTH, .baf = "Bf", .folded = true, .zygosity = "zygosity.normal",
          .depth = "good.reads|depth.tumor", .depth_ratio = "depth.ratio")},
    {"Control-FREEC BAFs", {PLACE, "BAF", "FittedA"},
     SNPS(read_bafs, TRAIT_UNGENOTYPED | TRAIT_NO_DEPTH, .baf = "BAF")},

    /* Mutations. */
    {"CONIPHER", {"CASE_ID", "REF_COUNT", "VAR_COUNT", "COPY_NUMBER_A", "COPY_NUMBER_B"},
     MUTATIONS(0, .tumour = "CASE_ID", .purity = "ACF", .ref_allele = "REF",
               .alt_allele = "ALT", .major = "COPY_NUMBER_A", .minor = "COPY_NUMBER_B",
               .unused = "CLUSTER", .reason = "is another fit's; the setting 'clusters' takes one")},
    {"tumourevo", {COLUMN_CONTIG, "from", "NV", "DP"},
     MUTATIONS(0, .sample = "Indiv|" COLUMN_SAMPLE, .position = "from", .alt = "NV", .depth = "DP",
               .ref_allele = "ref", .alt_allele = "alt", .gene = "SYMBOL|" COLUMN_GENE,
               .karyotype = "karyotype")},
    {"PyClone", {"ref_counts", "var_counts"}, MUTATIONS(TRAIT_WHOLE_SAMPLE, 0)},
    {"counts", {COLUMN_REF "|" COLUMN_DEPTH, COLUMN_ALT}, MUTATIONS(0, 0)},

    /* Segments. */
    {"ASCAT", {SPAN, "nMajor", "nMinor"},
     SEGMENTS(0, .major = "nMajor", .minor = "nMinor")},
    {"Battenberg", {SPAN, "nMaj1_A", "nMin1_A"},
     SEGMENTS(TRAIT_POOLED_NORMAL, .log_ratio = "LogR", .major = "nMaj1_A", .minor = "nMin1_A",
              .share = "frac1_A", .other_major = "nMaj2_A", .other_minor = "nMin2_A")},
    {"FACETS", {SPAN, "tcn.em", "lcn.em"},
     SEGMENTS(TRAIT_SHARE_OF_ALL_CELLS | TRAIT_NUMBERED_X, .log_ratio = "cnlr.median",
              .minor = "lcn.em", .total = "tcn.em", .share = "cf.em")},
    {"FACETS", {SPAN, "tcn", "lcn"},
     SEGMENTS(TRAIT_SHARE_OF_ALL_CELLS | TRAIT_NUMBERED_X, .log_ratio = "cnlr.median",
              .minor = "lcn", .total = "tcn", .share = "cf")},
    {"Sequenza", {SPAN, "CNt"},
     SEGMENTS(0, .major = "A", .minor = "B", .total = "CNt")},
    {"PURPLE's table of unmerged segments", {SPAN, "germlineStatus", "fittedBAF"},
     REFUSED("of which many have no fit: give the .purple.cnv.somatic.tsv")},
    {"PURPLE", {SPAN, PURPLE_MAJOR, PURPLE_MINOR},
     SEGMENTS(0, .major = PURPLE_MAJOR, .minor = PURPLE_MINOR, .total = "copyNumber")},
    {"PURPLE", {SPAN, "copyNumber", "bafCount", "actualBAF|baf"},
     SEGMENTS(0, .total = "copyNumber", .major_share = "actualBAF|baf")},
    {"TITAN segments", {SPAN, "Median_logR", "MinorCN", "MajorCN"},
     SEGMENTS(TRAIT_DIPLOID_X, .log_ratio = "Median_logR", .major = "Corrected_MajorCN|MajorCN",
              .minor = "Corrected_MinorCN|MinorCN", .total = "Corrected_Copy_Number|Copy_Number",
              .share = "Cellular_Prevalence|Clonal_Frequency|Cellular_Frequency")},
    {"ichorCNA segments", {SPAN, "copy.number", "subclone.status"},
     SEGMENTS(TRAIT_DIPLOID_X | TRAIT_POOLED_NORMAL, .log_ratio = "seg.median.logR|median",
              .total = "Corrected_Copy_Number|copy.number", .subclonal = "subclone.status")},
    {"ichorCNA segments", {SPAN, "copy.number", "event", "median"},
     SEGMENTS(TRAIT_POOLED_NORMAL, .log_ratio = "median", .unused = "copy.number",
              .reason = "does not say which calls are subclonal, as the .seg.txt does")},
    {"HATCHet segments", {SPAN, "cn_clone1", "u_clone1"},
     ROLE_SEGMENTS, TRAIT_WHOLE_SAMPLE | TRAIT_DIPLOID_X, read_clone_segments, NAMES(0)},
    {"PureCN", {SPAN, "C", "seg.mean"},
     SEGMENTS(TRAIT_POOLED_NORMAL, .sample = "Sampleid|ID", .log_ratio = "seg.mean", .total = "C",
              .minor = "M")},
    {"ABSOLUTE", {SPAN, "Modal_HSCN_1", "Modal_HSCN_2"},
     SEGMENTS(0, .major = "Modal_HSCN_2", .minor = "Modal_HSCN_1")},
    {"CNVkit's list of outlying bins", {SPAN, "log2", "p_bintest"},
     REFUSED("which leaves the others out: give the .cnr")},
    {"CNVkit calls", {SPAN, "log2", "cn"},
     SEGMENTS(CNVKIT, .log_ratio = "log2", .zero_based = true, .unused = "cn",
              .reason = "comes from thresholds that ignore purity and ploidy; log2 is used")},
    {"CNVkit segments", {SPAN, "log2", "probes"},
     SEGMENTS(CNVKIT, .log_ratio = "log2", .zero_based = true)},
    {"GATK segments", {SPAN, GATK_RATIO},
     SEGMENTS(TRAIT_POOLED_NORMAL, .log_ratio = GATK_RATIO,
              .unused = "MINOR_ALLELE_FRACTION_POSTERIOR_50",
              .reason = "sums up the allelic counts, which can be given themselves")},

    /* Bins. */
    {"CNVkit bins", {SPAN, "log2", "weight"},
     SEGMENTS(CNVKIT | TRAIT_BINS, .log_ratio = "log2", .zero_based = true)},
    {"CNVkit's raw coverage", {SPAN, "log2", "depth|spread"},
     REFUSED("and has no ratios to a normal: give the .cnr that 'cnvkit.py fix' makes of it")},
    {"CNVkit bins", {SPAN, "log2"},
     SEGMENTS(CNVKIT | TRAIT_BINS, .log_ratio = "log2", .zero_based = true)},
    {"GATK copy ratios", {SPAN, "LOG2_COPY_RATIO"},
     SEGMENTS(POOLED_BINS, .log_ratio = "LOG2_COPY_RATIO")},
    {"ichorCNA bins", {SPAN, "*logR", "*subclone.status"},
     SEGMENTS(POOLED_BINS, .log_ratio = "*logR")},
    {"ichorCNA bins", {SPAN, "log2_TNratio_corrected"},
     SEGMENTS(POOLED_BINS, .log_ratio = "log2_TNratio_corrected")},
    {"COBALT", {PLACE, "tumorGCRatio"},
     SEGMENTS(POOLED_BINS, .position = "position", .abutting = true,
              .depth_ratio = "tumorGCRatio")},
    {"Control-FREEC ratios", {"Chromosome", "Start", "Ratio", "MedianRatio"},
     SEGMENTS(POOLED_BINS, .position = "Start", .abutting = true, .depth_ratio = "Ratio")},

    /* Users' own tables. */
    {"wide counts", {WIDE_REF "|" WIDE_DEPTH, WIDE_ALT, COLUMN_CONTIG "|" WIDE_ID "|" COLUMN_GENE},
     ROLE_SOMATIC, 0, read_wide_sites, NAMES(.position = COLUMN_POSITION "|" COLUMN_START "|st")},
    {"copy numbers", {SPAN, PLAIN_MAJOR "|" COLUMN_TOTAL_CN},
     SEGMENTS(0, .log_ratio = SEG_RATIO, .major = PLAIN_MAJOR,
              .minor = "minor_cn|Minor_Copy_Number", .total = COLUMN_TOTAL_CN)},
    {"seg", {SPAN, SEG_RATIO},
     SEGMENTS(TRAIT_POOLED_NORMAL | TRAIT_MAY_OMIT_NEUTRAL, .log_ratio = SEG_RATIO)},
    {"log ratios", {PLACE, "log_ratio"},
     SEGMENTS(TRAIT_BINS, .position = COLUMN_POSITION, .log_ratio = "log_ratio")},

    /* Purity and ploidy, and other tables about samples. */
    {"sample sheet", {COLUMN_FILE, ANY_NAME}, ROLE_DESCRIPTION, 0, read_sample_sheet, NAMES(0)},
    {"ASCAT purity", {"AberrantCellFraction", "Ploidy"},
     PURITIES(.purity = "AberrantCellFraction")},
    {"Battenberg purity", {"rho", "psi", "is.best"},
     PURITIES(.purity = "rho", .ploidy = "psi", .best_row = 2)},
    {"Battenberg purity", {"purity|cellularity", "ploidy", "psi"},
     PURITIES(.purity = "purity|cellularity")},
    {"PURPLE purity", {"purity", "normFactor", "ploidy"}, PURITIES(.best_row = 1)},
    {"Sequenza purity", {"cellularity", "ploidy", "SLPP"},
     PURITIES(.purity = "cellularity", .best_row = 1)},
    {"Sequenza purity", {"cellularity", "ploidy.estimate"},
     PURITIES(.purity = "cellularity", .ploidy = "ploidy.estimate", .best_row = 2)},
    {"FACETS purity", {"purity", "ploidy", "dipLogR"}, PURITIES(0)},
    {"PureCN purity", {"Sampleid", "Purity", "Ploidy", "Contamination", "Flagged"}, PURITIES(0)},
    {"clinical table", {ANY_NAME}, ROLE_DESCRIPTION, 0, read_clinical, NAMES(0)},
    {"purity", {COLUMN_PURITY "|cellularity", "ploidy"},
     PURITIES(.purity = COLUMN_PURITY "|cellularity")},
    {0}};
/* clang-format on */
