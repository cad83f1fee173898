/* The table of formats that need no code of their own. The first whose signature fits is taken. */
#include "io/callers.h"

#define NAMES(...) (&(const struct column_names){__VA_ARGS__})

#define SPAN COLUMN_CONTIG, COLUMN_START, COLUMN_END
#define SEGMENTS(traits, ...)                                                                      \
    ROLE_SEGMENTS, TRAIT_WHOLE_SAMPLE | (traits), read_segments, NAMES(__VA_ARGS__)

#define GATK_RATIO "MEAN_LOG2_COPY_RATIO|LOG2_COPY_RATIO_POSTERIOR_50"
#define SEG_RATIO "seg.mean|Segment_Mean|log_ratio|logR|log2_ratio"
#define PURPLE_MAJOR "majorAlleleCopyNumber|majorAllelePloidy"
#define PURPLE_MINOR "minorAlleleCopyNumber|minorAllelePloidy"
#define PLAIN_MAJOR "major_cn|Major_Copy_Number"
#define PLAIN_TOTAL "total_cn|copy_number|cn"
#define CNVKIT (TRAIT_POOLED_NORMAL | TRAIT_HAPLOID_Y)

/* clang-format off */
const struct format caller_formats[] = {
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
    {"PURPLE", {SPAN, PURPLE_MAJOR, PURPLE_MINOR},
     SEGMENTS(0, .major = PURPLE_MAJOR, .minor = PURPLE_MINOR, .total = "copyNumber")},
    {"TITAN segments", {SPAN, "Median_logR", "MinorCN", "MajorCN"},
     SEGMENTS(TRAIT_DIPLOID_X, .log_ratio = "Median_logR", .major = "Corrected_MajorCN|MajorCN",
              .minor = "Corrected_MinorCN|MinorCN", .total = "Corrected_Copy_Number|Copy_Number",
              .share = "Cellular_Prevalence|Clonal_Frequency|Cellular_Frequency")},
    {"ichorCNA segments", {SPAN, "copy.number", "subclone.status"},
     SEGMENTS(TRAIT_DIPLOID_X | TRAIT_POOLED_NORMAL, .log_ratio = "seg.median.logR|median",
              .total = "Corrected_Copy_Number|copy.number", .subclonal = "subclone.status")},
    {"HATCHet segments", {SPAN, "cn_clone1", "u_clone1"},
     ROLE_SEGMENTS, TRAIT_WHOLE_SAMPLE | TRAIT_DIPLOID_X, read_clone_segments, NAMES(0)},
    {"CNVkit calls", {SPAN, "log2", "cn"},
     SEGMENTS(CNVKIT, .log_ratio = "log2", .zero_based = true, .unused = "cn",
              .reason = "comes from thresholds that ignore purity and ploidy; log2 is used")},
    {"CNVkit segments", {SPAN, "log2", "probes"},
     SEGMENTS(CNVKIT, .log_ratio = "log2", .zero_based = true)},
    {"CNVkit bins", {SPAN, "log2"},
     SEGMENTS(CNVKIT | TRAIT_BINS, .log_ratio = "log2", .zero_based = true)},
    {"GATK segments", {SPAN, GATK_RATIO},
     SEGMENTS(TRAIT_POOLED_NORMAL, .log_ratio = GATK_RATIO)},
    {"GATK copy ratios", {SPAN, "LOG2_COPY_RATIO"},
     SEGMENTS(TRAIT_POOLED_NORMAL | TRAIT_BINS, .log_ratio = "LOG2_COPY_RATIO")},
    {"copy numbers", {SPAN, PLAIN_MAJOR "|" PLAIN_TOTAL},
     SEGMENTS(0, .log_ratio = SEG_RATIO, .major = PLAIN_MAJOR,
              .minor = "minor_cn|Minor_Copy_Number", .total = PLAIN_TOTAL)},
    {"seg", {SPAN, SEG_RATIO},
     SEGMENTS(TRAIT_POOLED_NORMAL | TRAIT_MAY_OMIT_NEUTRAL, .log_ratio = SEG_RATIO)},
    {0}};
/* clang-format on */
