#include "fhmm/somatic/regions.h"

#include "base/names.h"
#include "base/sort.h"
#include "fhmm/somatic/log_ratios.h"

#include <stdlib.h>

/* Error rates are rounded to this rate times a power of root two, so that sites can be pooled. */
static const double USUAL_ERROR_RATE = 0.001;

/* Serves only to say which multiplicities a log ratio allows where purity is not given. */
static const double USUAL_PURITY = 0.6;

/* A tumour with changes at this share of its sites surely has subclonal ones too; a tumour that is
 * said to have none still may. */
static const double UNSTABLE_SHARE = 0.2;
static const double LEAST_INSTABILITY = 0.25;

/* The prior, among the multiple doses, of each that changes with the samples' copies. */
static const double SHIFTING_SHARE = 0.25;

/* What decides a site's region. It is compared as bytes, and has no padding. */
struct signature {
    int32_t part, source;
    struct stratum stratum[];
};

static enum copy_source source_of(const struct reading *reading, bool measured, bool some_given)
{
    if (reading_given_total(reading) == 0)
        return COPIES_ZERO;
    if (reading_has_copy_number(reading))
        return COPIES_GIVEN;
    if (measured)
        return COPIES_FITTED;
    return some_given ? COPIES_UNKNOWN : COPIES_ASSUMED;
}

static struct stratum stated_stratum(const struct reading *reading)
{
    const struct locus locus = reading_locus(reading);
    double rate = USUAL_ERROR_RATE;
    if (reading->error_rate != (float)rate)
        rate *= exp2(round(2 * log2(reading_error_rate(reading) / rate)) / 2);
    return (struct stratum){locus.normal, locus.total, lesser(rate, 0.49), locus};
}

/* A log ratio gives the mean copies over all cells, whatever the purity. */
static void measure_stratum(struct stratum *stratum, double mean_copies, double purity)
{
    const double share = isnan(purity) ? USUAL_PURITY : greater(purity, 0.1);
    const int32_t total = (int32_t)clamp(round(2 + (mean_copies - 2) / share), 1, 100);
    stratum->normal = stratum->total = (float)mean_copies;
    if (total != 2)
        stratum->locus = (struct locus){2, total, UNKNOWN, UNKNOWN};
}

static bool says_anything(const struct reading *reading)
{
    return reading->ref > 0 || reading->alt > 0;
}

struct signer {
    const struct tumour *tumour;
    const float *mean_copies; /* As log_ratios_to_copies gives them; perhaps NULL. */
    bool some_given;
};

static void sign_site(const struct signer *signer, size_t site, struct signature *signature)
{
    const size_t samples = signer->tumour->sample_count;
    const struct reading *reading = signer->tumour->somatic.reading + site * samples;
    signature->source = UNKNOWN;
    for (size_t s = 0; s < samples; s++) {
        const double copies = signer->mean_copies ? signer->mean_copies[site * samples + s] : NAN;
        const bool measured = !isnan(copies) && !reading_has_copy_number(&reading[s]);
        const int32_t source = source_of(&reading[s], measured, signer->some_given);
        signature->stratum[s] = stated_stratum(&reading[s]);
        if (measured)
            measure_stratum(&signature->stratum[s], copies, signer->tumour->purity[s]);
        if (says_anything(&reading[s]) && source > signature->source)
            signature->source = source;
    }
    if (signature->part != UNKNOWN)
        signature->source = COPIES_FITTED;
    if (signature->source == UNKNOWN)
        signature->source = source_of(reading, false, signer->some_given);
}

static int32_t most_copies(struct locus locus)
{
    return locus.major != UNKNOWN ? locus.major : locus.total;
}

static struct dose *add_dose(struct region *region, enum dose_kind kind, double share,
                             size_t samples, struct pool *pool)
{
    struct dose *dose = &region->doses[region->dose_count++];
    *dose = (struct dose){ANY_ORIGIN, kind, share, POOL_ARRAY(pool, float, samples), NULL, NULL};
    return dose->copies ? dose : NULL;
}

/* A site keeps its multiplicity from sample to sample, as far as each one's copies allow. */
static void add_multiplicities(struct region *region, size_t samples, struct pool *pool)
{
    struct locus widest = region->stratum[0].locus;
    for (size_t s = 1; s < samples; s++)
        if (most_copies(region->stratum[s].locus) > most_copies(widest))
            widest = region->stratum[s].locus;
    struct multiplicity allowed[LOCUS_MAX_MULTIPLICITIES];
    const size_t count = locus_multiplicities(widest, allowed);
    for (size_t m = 0; m < count; m++) {
        const double share = m == 0 ? 1 : allowed[m].prior / (1 - allowed[0].prior);
        struct dose *dose =
            add_dose(region, m == 0 ? DOSE_SINGLE : DOSE_MULTIPLE, share, samples, pool);
        for (size_t s = 0; dose && s < samples; s++)
            dose->copies[s] = lesser(allowed[m].copies, most_copies(region->stratum[s].locus));
    }
}

/* Where samples differ in their copies, a variant may follow the minor haplotype, or be on every
 * copy that only some samples gained. Each such dose takes its share from the other multiples. */
static void add_shifting(struct region *region, size_t samples, bool follows_minor,
                         struct pool *pool)
{
    int32_t fewest = INT32_MAX, most = 0;
    for (size_t s = 0; s < samples; s++) {
        const struct locus locus = region->stratum[s].locus;
        const int32_t copies = follows_minor ? locus.minor : most_copies(locus);
        fewest = copies < fewest ? copies : fewest;
        most = copies > most ? copies : most;
    }
    if (fewest == most || (follows_minor ? most < 2 || fewest == UNKNOWN : fewest < 2))
        return;
    for (struct dose *dose = region->doses; dose < region->doses + region->dose_count; dose++)
        dose->share *= dose->kind == DOSE_MULTIPLE ? 1 - SHIFTING_SHARE : 1;
    struct dose *dose = add_dose(region, DOSE_MULTIPLE, SHIFTING_SHARE, samples, pool);
    for (size_t s = 0; dose && s < samples; s++) {
        const struct locus locus = region->stratum[s].locus;
        dose->copies[s] = (float)(follows_minor ? locus.minor : 1 + most_copies(locus) - fewest);
    }
}

/* The variant may be on a haplotype that some samples have lost. Where two copies are stated, one
 * of each, they may both be variant: unnoticed loss of heterozygosity, or a man's X. */
static void add_stray(struct region *region, size_t samples, struct pool *pool)
{
    size_t lacking = 0, plain = 0;
    for (size_t s = 0; s < samples; s++) {
        const struct locus locus = region->stratum[s].locus;
        lacking += locus.minor == 0;
        plain += locus.minor == 1 && locus.major == 1;
    }
    if (plain < samples && (lacking == 0 || lacking == samples))
        return;
    struct dose *dose = add_dose(region, DOSE_STRAY, 1, samples, pool);
    for (size_t s = 0; dose && s < samples; s++)
        dose->copies[s] = plain == samples ? 2 : region->stratum[s].locus.minor != 0;
}

static enum region_kind kind_of(const struct stratum *stratum, size_t samples)
{
    const struct locus first = stratum[0].locus;
    for (size_t s = 1; s < samples; s++)
        if (stratum[s].locus.total != first.total || stratum[s].locus.minor != first.minor)
            return REGION_SHIFTING;
    return first.total == first.normal && first.minor == first.normal / 2 ? REGION_PLAIN
                                                                          : REGION_ALTERED;
}

void region_allow_doses(struct region *region, size_t samples, struct pool *pool)
{
    region->kind = kind_of(region->stratum, samples);
    region->clone_total = NULL;
    region->dose_count = 0;
    region->doses = POOL_ARRAY(pool, struct dose, LOCUS_MAX_MULTIPLICITIES + 3);
    if (!region->doses)
        return;
    add_multiplicities(region, samples, pool);
    add_shifting(region, samples, true, pool);
    add_shifting(region, samples, false, pool);
    add_stray(region, samples, pool);
}

static double find_instability(const struct regions *regions, size_t sites)
{
    double altered = 0;
    for (size_t i = 0; i < sites; i++)
        altered += regions->region[regions->of_site[i]].kind != REGION_PLAIN;
    return clamp(altered / (double)sites / UNSTABLE_SHARE, LEAST_INSTABILITY, 1);
}

/* Makes a region of each signature, in order of their hashes, and renumbers the sites to match. */
static clonal_status make_regions(struct regions *regions, const struct names *signatures,
                                  size_t size, size_t sites)
{
    struct pool *pool = &regions->pool;
    const size_t count = signatures->count;
    struct keyed *order = POOL_ARRAY(pool, struct keyed, count);
    int32_t *rank = POOL_ARRAY(pool, int32_t, count);
    regions->region = POOL_ARRAY(pool, struct region, count);
    if (pool->failed)
        return CLONAL_ERROR_MEMORY;

    for (int32_t r = 0; r < (int32_t)count; r++)
        order[r] = (struct keyed){hash_bytes(0, names_text(signatures, r), size), 0, r};
    const clonal_status status = sort_keyed(order, count);
    for (size_t r = 0; r < count; r++) {
        struct signature *signature =
            pool_copy(pool, names_text(signatures, (int32_t)order[r].index), 1, size);
        if (!signature)
            return CLONAL_ERROR_MEMORY;
        regions->region[r].part = signature->part;
        regions->region[r].source = signature->source;
        regions->region[r].stratum = signature->stratum;
        region_allow_doses(&regions->region[r], regions->samples, pool);
        rank[order[r].index] = (int32_t)r;
    }
    regions->count = count;
    for (size_t i = 0; i < sites; i++)
        regions->of_site[i] = rank[regions->of_site[i]];
    regions->instability = find_instability(regions, sites);
    return status != CLONAL_OK ? status : pool_status(pool);
}

clonal_status regions_build(struct regions *regions, const struct tumour *tumour,
                            const int32_t *part)
{
    const size_t samples = regions->samples = tumour->sample_count, sites = tumour->somatic.count;
    const size_t size = sizeof(struct signature) + samples * sizeof(struct stratum);
    struct signature *signature = pool_take(&regions->pool, 1, size);
    regions->of_site = POOL_ARRAY(&regions->pool, int32_t, sites);
    struct names signatures = {0};
    float *mean_copies = NULL;
    clonal_status status = pool_status(&regions->pool);
    if (status == CLONAL_OK && !part)
        status = log_ratios_to_copies(&tumour->somatic, samples, &mean_copies);

    struct signer signer = {tumour, mean_copies, mean_copies || part};
    for (size_t i = 0; i < sites * samples && !signer.some_given; i++)
        signer.some_given = reading_has_copy_number(&tumour->somatic.reading[i]);
    for (size_t i = 0; i < sites && status == CLONAL_OK; i++) {
        signature->part = part ? part[i] : UNKNOWN;
        sign_site(&signer, i, signature);
        regions->of_site[i] = names_intern(&signatures, signature, size);
        if (regions->of_site[i] < 0)
            status = CLONAL_ERROR_MEMORY;
    }
    if (status == CLONAL_OK)
        status = make_regions(regions, &signatures, size, sites);
    names_release(&signatures);
    free(mean_copies);
    return status;
}

void regions_copy(struct regions *to, const struct regions *from)
{
    pool_release(&to->pool);
    *to = (struct regions){
        .count = from->count, .samples = from->samples, .instability = from->instability};
    to->region = pool_copy(&to->pool, from->region, from->count, sizeof *from->region);
    for (size_t r = 0; to->region && r < to->count; r++)
        if (to->region[r].part != UNKNOWN)
            to->region[r].stratum =
                pool_copy(&to->pool, to->region[r].stratum, to->samples, sizeof(struct stratum));
}

void regions_release(struct regions *regions)
{
    pool_release(&regions->pool);
}
