/* Each sample's stated purity, ploidy and time. The user's own values must agree, and stand.
 * Callers' estimates never quite agree, so a sample with no other value takes their mean, or
 * failing that a pathologist's. */
#include "data/join/join.h"

struct mean {
    double sum, count;
};

static void mean_add(struct mean *mean, double value)
{
    if (value > 0)
        *mean = (struct mean){mean->sum + (float)value, mean->count + 1};
}

/* Sums of floats are exact in a double, whatever their order, and six decimals undo the cast. */
static double mean_of(struct mean mean)
{
    return mean.count > 0 ? round(1e6 * mean.sum / mean.count) / 1e6 : NAN;
}

/* What the tracks say of one sample. */
struct statements {
    struct mean called_purity, assessed_purity, called_ploidy, ploidy;
};

static clonal_status take_statement(const struct join *join, int32_t index, size_t sample,
                                    struct statements *statements)
{
    const struct track *track = &join->dataset->tracks[index];
    const struct tumour *tumour = &join->study->tumours[join->assignments[index].tumour];
    mean_add(track->estimated ? &statements->called_ploidy : &statements->ploidy, track->ploidy);
    tumour->time[sample] = fmin(tumour->time[sample], track->time);
    if (track->estimated)
        mean_add(join_source(join, index)->role == ROLE_DESCRIPTION ? &statements->assessed_purity
                                                                    : &statements->called_purity,
                 track->purity);
    else if (fabs(tumour->purity[sample] - track->purity) > PURITY_TOLERANCE)
        return error_raise(
            CLONAL_ERROR_INPUT, "%s gives sample %s a tumour_content of %g, and another file %g",
            join_file(join, index), tumour->samples[sample], track->purity, tumour->purity[sample]);
    else
        tumour->purity[sample] = fmax(tumour->purity[sample], track->purity);
    return CLONAL_OK;
}

/* A track with no sample speaks of all its tumour's. */
static clonal_status take_track(const struct join *join, int32_t index,
                                struct statements *const *statements)
{
    const struct assignment owner = join->assignments[index];
    if (owner.tumour == UNKNOWN || owner.sample == NORMAL_SAMPLE)
        return CLONAL_OK;
    if (owner.sample != UNKNOWN)
        return take_statement(join, index, (size_t)owner.sample,
                              &statements[owner.tumour][owner.sample]);
    clonal_status status = CLONAL_OK;
    const size_t count = join->study->tumours[owner.tumour].sample_count;
    for (size_t sample = 0; status == CLONAL_OK && sample < count; sample++)
        status = take_statement(join, index, sample, &statements[owner.tumour][sample]);
    return status;
}

/* The setting stands before any estimate. The fit of one tumour holds it fixed, where a sample's
 * own purity is a noisy reading, so there the sample is left with none. */
static double unstated_purity(const struct join *join, const struct statements *said)
{
    if (join->settings->purity > 0)
        return join->purpose == STUDY_ONE_TUMOUR ? NAN : join->settings->purity;
    return mean_of(said->called_purity.count > 0 ? said->called_purity : said->assessed_purity);
}

static void settle(const struct join *join, size_t index, const struct statements *statements)
{
    const struct tumour *tumour = &join->study->tumours[index];
    for (size_t sample = 0; sample < tumour->sample_count; sample++) {
        const struct statements *said = &statements[sample];
        join->patients[index].called_purity[sample] = mean_of(said->called_purity);
        if (isnan(tumour->purity[sample]))
            tumour->purity[sample] = unstated_purity(join, said);
        tumour->ploidy[sample] =
            mean_of(said->ploidy.count > 0 ? said->ploidy : said->called_ploidy);
    }
}

clonal_status join_purity(struct join *join)
{
    const struct study *study = join->study;
    struct statements **statements =
        POOL_ARRAY(&join->scratch, struct statements *, study->tumour_count);
    for (size_t i = 0; statements && i < study->tumour_count; i++) {
        const size_t count = study->tumours[i].sample_count;
        statements[i] = POOL_ARRAY(&join->scratch, struct statements, count);
        join->patients[i].called_purity = POOL_ARRAY(&join->scratch, double, count);
    }
    if (!statements || join->scratch.failed)
        return CLONAL_ERROR_MEMORY;
    clonal_status status = CLONAL_OK;
    for (int32_t i = 0; status == CLONAL_OK && i < (int32_t)join->dataset->track_count; i++)
        status = take_track(join, i, statements);
    for (size_t i = 0; status == CLONAL_OK && i < study->tumour_count; i++)
        settle(join, i, statements[i]);
    return status;
}
