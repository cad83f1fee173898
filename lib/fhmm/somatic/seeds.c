#include "fhmm/somatic/seeds.h"

/* Caps the draw's liking for the worst rows, so that lone outliers do not take every seed. */
static const double WORST_MISFIT = 12;

/* The share of the weight that the seeds take between them, but for those on outliers.
 */
static const double SEED_WEIGHT = 0.3;

/* Noise can make one site ask for this many times the cells that there are. */
static const double OVERSHOOT = 1.2;

struct survey {
    const struct data *data;
    double *misfit;         /* [row]: how far its score falls short of the most that it could be. */
    double *outliers;       /* [row]: its expected sites among them. */
    struct candidate *best; /* [row] */
    size_t *region;         /* [row] */
};

void seeds_start(struct mixture *mixture, const struct data *data)
{
    double *centre = mixture_add(mixture, 1);
    for (size_t s = 0; s < mixture->samples; s++) {
        mixture->purity[s] = data_ceiling(data, s);
        centre[s] = mixture->purity[s] / 2;
    }
}

static double saturated_score(const struct panel *panel, size_t row)
{
    const float *counts = panel_counts(panel, row);
    double score = counts[panel->width - 1];
    for (size_t j = 0; j + 1 < panel->width; j++)
        if (counts[j] > 0)
            score += counts[j] * logf(counts[j] / (counts[j] + counts[j ^ 1]));
    return score;
}

static void survey_piece(void *context, struct posterior *posterior, size_t batch)
{
    struct survey *survey = context;
    (void)batch;
    for (size_t i = 0; i < posterior->piece->count; i++) {
        const size_t row = posterior->piece->first + i;
        float probability;
        survey->best[row] = posterior->candidates.list[posterior_best(posterior, i, &probability)];
        survey->misfit[row] =
            saturated_score(survey->data->panel, row) - posterior->log_likelihood[i];
        survey->outliers[row] =
            survey->data->panel->sites[row] * (1 - posterior->inlier[i]) + LEAST_WEIGHT;
        survey->region[row] = posterior->piece->region;
    }
}

/* Turns the misfits into the odds of drawing each row. */
static void favour_misfits(const struct panel *panel, double *misfit)
{
    double mean = 0;
    for (size_t row = 0; row < panel->rows; row++)
        mean += panel->sites[row] * misfit[row] / panel->site_count;
    const double cap = WORST_MISFIT * sqrt((double)panel->samples);
    for (size_t row = 0; row < panel->rows; row++) {
        const double excess = clamp(misfit[row] - mean, 0, cap);
        misfit[row] = panel->sites[row] * (0.5 + excess * excess);
    }
}

/* The centre at which a dose explains a row's reads in one sample; NaN without reads. */
static double centre_for(const struct survey *survey, const struct mixture *mixture, size_t row,
                         const struct dose *dose, size_t sample)
{
    const struct region *region = &survey->data->regions->region[survey->region[row]];
    const float *counts = panel_counts(survey->data->panel, row) + 2 * sample;
    const double depth = counts[0] + counts[1];
    const double copies = stratum_mean_copies(&region->stratum[sample], mixture->purity[sample]);
    return depth > 0 ? copies * counts[0] / depth / greater(dose->copies[sample], 1) : NAN;
}

/* The first dose that needs no more cells than there are, or else the one that comes nearest. */
static const struct dose *fewest_copies(const struct survey *survey, const struct mixture *mixture,
                                        size_t row)
{
    const struct region *region = &survey->data->regions->region[survey->region[row]];
    const struct dose *nearest = region->doses;
    double least = INFINITY;
    for (const struct dose *dose = nearest; dose < region->doses + region->dose_count && least > 0;
         dose++) {
        double excess = dose->kind == DOSE_STRAY ? INFINITY : 0;
        for (size_t s = 0; s < mixture->samples; s++)
            excess += greater(centre_for(survey, mixture, row, dose, s) -
                                  OVERSHOOT * data_ceiling(survey->data, s),
                              0);
        nearest = excess < least ? dose : nearest;
        least = lesser(excess, least);
    }
    return nearest;
}

/* Puts a centre this share of the way from a row's cluster to the row. */
static void place_seed(const struct survey *survey, const struct mixture *mixture, size_t row,
                       double reach, double *centre)
{
    const struct candidate *best = &survey->best[row];
    const struct dose *dose =
        reach < 1 && best->kind == DOSE_MULTIPLE ? best->dose : fewest_copies(survey, mixture, row);
    for (size_t s = 0; s < mixture->samples; s++) {
        const double from = mixture_centre(mixture, (size_t)best->cluster)[s];
        const double to = centre_for(survey, mixture, row, dose, s);
        centre[s] =
            isnan(to) ? from : clamp(from + reach * (to - from), 0, data_ceiling(survey->data, s));
    }
}

clonal_status seeds_plant(struct mixture *mixture, const struct data *data, size_t count,
                          size_t on_outliers, struct rng *rng)
{
    const size_t rows = data->panel->rows;
    struct pool pool = {0};
    struct survey survey = {data, POOL_ARRAY(&pool, double, rows), POOL_ARRAY(&pool, double, rows),
                            POOL_ARRAY(&pool, struct candidate, rows),
                            POOL_ARRAY(&pool, size_t, rows)};
    const clonal_status status =
        pool.failed ? CLONAL_ERROR_MEMORY : posterior_visit(data, mixture, survey_piece, &survey);
    if (status == CLONAL_OK)
        favour_misfits(data->panel, survey.misfit);
    for (size_t i = 0; status == CLONAL_OK && i < count; i++) {
        const size_t row = rng_choose(rng, i < on_outliers ? survey.outliers : survey.misfit, rows);
        survey.misfit[row] = survey.outliers[row] = LEAST_WEIGHT;
        /* A seed on the site finds a distant clone; one half-way splits a cluster. */
        place_seed(&survey, mixture, row, i >= on_outliers && i % 2 ? 0.5 : 1,
                   mixture_add(mixture, i < on_outliers ? 1 / (data->panel->site_count + 1)
                                                        : SEED_WEIGHT / (double)count));
    }
    pool_release(&pool);
    return status;
}
