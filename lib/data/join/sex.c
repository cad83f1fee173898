/* A man's normal cells have one X and one Y. */
#include "data/join/sites.h"

/* X holds 2 to 3% of a woman's heterozygous sites, and under 0.5% of a man's, where it pairs with
 * Y or reads go astray. Fewer sites than the second number cannot tell the two apart. */
enum { FEMALE_X_SHARE = 100, TELLING_SITE_COUNT = 1000 };

/* A man has a mutation on Y for about every ten on X. A woman has only stray calls there. */
enum { MALE_Y_SHARE = 50 };

/* The spread of depths needs this many sites, and is at least that of Poisson counts near 40. Odds
 * of 100 to 1 leave room for neighbours whose depths go together. */
enum { TELLING_DEPTH_COUNT = 10 };
#define LEAST_DEPTH_VARIANCE 0.05
#define TELLING_LOG_ODDS 4.6

struct sex_evidence {
    size_t sites[CONTIG_MITOCHONDRION + 1]; /* With reads, by the kind of contig. */
    bool one_x, two_x;                      /* What the input says of the normal cells. */
};

static struct sex_evidence weigh(const struct study *study, const struct sites *sites,
                                 size_t sample_count)
{
    struct sex_evidence evidence = {0};
    for (size_t i = 0; i < sites->count && sites->site[i].contig != UNKNOWN; i++) {
        const enum contig_kind kind = study->contigs[sites->site[i].contig].kind;
        if (kind == CONTIG_AUTOSOME) {
            evidence.sites[kind]++;
            continue;
        }
        bool has_reads = false;
        for (size_t sample = 0; sample < sample_count; sample++) {
            const struct reading *reading = &sites->reading[i * sample_count + sample];
            has_reads |= reading->ref + reading->alt > 0;
            evidence.one_x |= kind == CONTIG_X && reading->normal_cn == 1;
            evidence.two_x |= kind == CONTIG_X && reading->normal_cn == 2;
        }
        evidence.sites[kind] += has_reads;
    }
    return evidence;
}

struct depth_moments {
    double count, sum, squares;
};

/* The log odds that the normal has half the depth on X, with log2 depths taken to be normal. */
static double half_depth_odds(const struct join *join, size_t tumour)
{
    struct depth_moments by_kind[CONTIG_MITOCHONDRION + 1] = {0};
    const struct range somatic = join->patients[tumour].somatic;
    for (size_t i = somatic.first; i < somatic.end; i++) {
        const struct row *row = &join->dataset->rows[join->entries[i].index];
        const bool same_site =
            i > somatic.first && keyed_equal(&join->entries[i], &join->entries[i - 1]);
        if (row->normal_depth == 0 || row->spelling == UNKNOWN || same_site)
            continue;
        struct depth_moments *m =
            &by_kind[join->study->contigs[join->contig_of[row->spelling]].kind];
        const double depth = log2(row->normal_depth);
        *m = (struct depth_moments){m->count + 1, m->sum + depth, m->squares + depth * depth};
    }
    const struct depth_moments x = by_kind[CONTIG_X], rest = by_kind[CONTIG_AUTOSOME];
    if (x.count == 0 || rest.count < TELLING_DEPTH_COUNT)
        return 0;
    const double mean = rest.sum / rest.count;
    const double variance = fmax(rest.squares / rest.count - mean * mean, LEAST_DEPTH_VARIANCE);
    return (mean - x.sum / x.count - 0.5) / (variance / x.count + variance / rest.count);
}

struct sex_call {
    bool male;
    const char *reason; /* NULL if no site is on X or Y, so that it does not matter. */
};

/* Whether positions were counted on X, and enough to hold a woman's share of the SNPs. */
static bool covers_x(const struct study *study, const struct sites *counted)
{
    size_t on_x = 0;
    for (size_t i = 0; i < counted->count; i++)
        on_x += study->contigs[counted->site[i].contig].kind == CONTIG_X;
    return on_x * FEMALE_X_SHARE > 2 * counted->count;
}

static int shown_sex(const struct join *join, size_t index)
{
    int sex = SEX_AUTO;
    for (size_t track = 0; track < join->dataset->track_count; track++)
        if (join->assignments[track].tumour == (int32_t)index &&
            join_source(join, (int32_t)track)->shown_sex > sex)
            sex = join_source(join, (int32_t)track)->shown_sex;
    return sex;
}

static struct sex_call infer(const struct join *join, size_t index)
{
    const struct tumour *tumour = &join->study->tumours[index];
    const struct sex_evidence germline =
        weigh(join->study, &tumour->germline, tumour->sample_count);
    const struct sex_evidence somatic = weigh(join->study, &tumour->somatic, tumour->sample_count);
    const size_t x_snps = germline.sites[CONTIG_X], snps = germline.sites[CONTIG_AUTOSOME];
    const size_t on_x = x_snps + somatic.sites[CONTIG_X];
    const size_t on_y = germline.sites[CONTIG_Y] + somatic.sites[CONTIG_Y];
    if (somatic.one_x || germline.one_x || somatic.two_x || germline.two_x)
        return (struct sex_call){somatic.one_x || germline.one_x, "from normal_cn"};
    const int shown = join->purpose == STUDY_COHORT ? SEX_AUTO : shown_sex(join, index);
    if (shown != SEX_AUTO)
        return (struct sex_call){shown == SEX_MALE, "from the pileup's reads on X"};
    if (snps >= TELLING_SITE_COUNT && (x_snps > 0 || covers_x(join->study, &tumour->depth)))
        return (struct sex_call){x_snps * FEMALE_X_SHARE < snps,
                                 "from the heterozygous sites on X"};
    if (on_x + on_y == 0)
        return join->patients[index].has_y_segment
                   ? (struct sex_call){true, "from the copy number of Y"}
                   : (struct sex_call){false, NULL};
    if (on_y * MALE_Y_SHARE >= on_x)
        return (struct sex_call){true, "from the sites on Y"};
    if (half_depth_odds(join, index) > TELLING_LOG_ODDS)
        return (struct sex_call){true, "from the normal's depth on X"};
    if (join->patients[index].has_y_segment)
        return (struct sex_call){true, "from the copy number of Y"};
    return (struct sex_call){false, "as nothing shows a Y; the setting 'sex' overrides this"};
}

void sites_set_normal_copies(const struct study *study, const struct tumour *tumour,
                             const struct sites *sites)
{
    for (size_t i = 0; i < sites->count; i++) {
        const int32_t contig = sites->site[i].contig;
        const enum contig_kind kind =
            contig == UNKNOWN ? CONTIG_AUTOSOME : study->contigs[contig].kind;
        struct reading *readings = &sites->reading[i * tumour->sample_count];
        /* The samples have one normal, so a row that states it speaks for those that do not. */
        int16_t copies = UNKNOWN;
        for (size_t sample = 0; copies == UNKNOWN && sample < tumour->sample_count; sample++)
            copies = readings[sample].normal_cn;
        if (copies == UNKNOWN)
            copies = kind == CONTIG_Y || (kind == CONTIG_X && tumour->male) ? 1 : 2;
        for (size_t sample = 0; sample < tumour->sample_count; sample++)
            if (readings[sample].normal_cn == UNKNOWN)
                readings[sample].normal_cn = copies;
    }
}

clonal_status join_sex(struct join *join)
{
    const struct study *study = join->study;
    clonal_status status = CLONAL_OK;
    for (size_t i = 0; status == CLONAL_OK && i < study->tumour_count; i++) {
        struct tumour *tumour = &study->tumours[i];
        const int stated =
            join->settings->sex != SEX_AUTO ? join->settings->sex : join->patients[i].sex;
        const struct sex_call call =
            stated == SEX_AUTO ? infer(join, i) : (struct sex_call){stated == SEX_MALE, NULL};
        tumour->male = call.male;
        sites_set_normal_copies(study, tumour, &tumour->germline);
        sites_set_normal_copies(study, tumour, &tumour->somatic);
        sites_set_normal_copies(study, tumour, &tumour->depth);
        if (call.reason)
            status = note_add(&join->notes, "inferred_sex", "%s%s, %s",
                              study->tumour_count > 1 ? "some " : "", call.male ? "male" : "female",
                              call.reason);
    }
    return status;
}
