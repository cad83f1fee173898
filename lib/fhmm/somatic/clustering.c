#include "fhmm/somatic/clustering.h"

/* A cluster's price is a fee for each e-fold of the sites, and a share of each centre's Occam
 * factor. The full factor would be too much, as the noise is overstated on purpose. */
static const double PRICE_OF_SITES = 0.4;
static const double PRICE_OF_CENTRES = 0.4;

/* A centre that is not zero pays at least this, as noise alone would earn it half a nat. */
static const double LEAST_PRICE = 0.9;

/* Even where a cluster is absent, its centre was free to be this far from zero. */
static const double LEAST_RANGE = 0.03;

/* A copy number that holds in only some cells moves a few of a cluster's sites a little way. So a
 * cluster that is smaller than another by this ratio, and within this log ratio of it in every
 * sample, may be its echo, and pays this much a site. */
static const double ECHO_SIZE = 0.21;
static const double ECHO_REACH = 0.9;
static const double ECHO_PRICE = 4;

/* Cell fractions are compared after adding this, so that two near zero are alike. */
static const double ECHO_OFFSET = 0.05;

/* However many sites there are, a split must make their clusters somewhat certain. */
static const double PRICE_OF_ENTROPY = 0.1;

/* A tail pays as many fees as the clusters that could mimic it. */
static const double TAIL_FEES = 2;

/* Bounds that keep the kinds of noise from standing in for clones. */
static const double LEAST_LOOSE = 0.02;
static const double MOST_LOOSE = 0.9;
static const double MOST_LOOSE_ALONE =
    0.15; /* In one sample, where loose sites and clones look alike. */
static const double LEAST_OUTLIERS = 0.001;
static const double MOST_OUTLIERS = 0.2;
static const double MOST_ODDS[DOSE_KINDS] = {
    [DOSE_SINGLE] = 1, [DOSE_MULTIPLE] = 1e6, [DOSE_STRAY] = 0.05, [DOSE_TAIL] = 20};

/* Sites of each kind that every cluster is credited with before the data. */
static const double PRIOR_DOSES[DOSE_KINDS] = {1, 0.3, 0.01, 0};

/* A cluster with less of the weight does not set the purity while the search goes on. */
static const double LEAST_FOUNDER_WEIGHT = 0.02;

/* Overlap slows EM by about a cluster's uncertainty, so its steps are lengthened up to this. */
static const double LONGEST_STEP = 1.8;

/* A tail's end moves about this much faster than its mean, and its power than its end. */
static const double TAIL_STEP = 2, POWER_STEP = 2;

/* EM has stalled when an update gains fewer nats than this. */
static const double STALLED = 0.04;

/* A goal is out of reach if this many more updates at the latest gain would not get there. */
static const double HORIZON = 7;

struct clustering clustering_take(struct pool *pool, size_t samples)
{
    return (struct clustering){.mixture = mixture_take(pool, samples),
                               .statistics = statistics_take(pool, MAX_CLUSTERS, samples)};
}

void clustering_swap(struct clustering *a, struct clustering *b)
{
    const struct clustering held = *a;
    *a = *b;
    *b = held;
}

/* From 1 at two thirds of a bound down to 0 at four thirds. */
static double within(double value, double bound)
{
    return clamp(2 - 1.5 * value / bound, 0, 1);
}

/* From 0 to 1: how much a cluster looks like the echo of another. */
static double echo_likeness(const struct mixture *mixture, size_t echo, size_t source)
{
    const double small =
        within(mixture->cluster[echo].weight / cluster_body(&mixture->cluster[source]), ECHO_SIZE);
    if (echo == source)
        return 0;
    double ratio = 1;
    for (size_t s = 0; small > 0 && s < mixture->samples; s++) {
        const double offset = ECHO_OFFSET * mixture->purity[s] + LEAST_WEIGHT;
        const double a = mixture_centre(mixture, echo)[s] + offset;
        const double b = mixture_centre(mixture, source)[s] + offset;
        ratio = greater(ratio, greater(a, b) / lesser(a, b));
    }
    return small > 0 ? small * within(log(ratio), ECHO_REACH) : 0;
}

double clustering_price(const struct clustering *clustering, const struct data *data,
                        size_t cluster)
{
    const struct mixture *mixture = &clustering->mixture;
    const double *centre = mixture_centre(mixture, cluster);
    const double *information = clustering->statistics.information + cluster * mixture->samples;
    const double fee = PRICE_OF_SITES * log(1 + data->panel->site_count);
    double centres = 0, echo = 0;
    for (size_t source = 0; source < mixture->count; source++)
        echo = greater(echo, echo_likeness(mixture, cluster, source));
    echo *= ECHO_PRICE * data->regions->instability * clustering->statistics.cluster[cluster].sites;
    for (size_t s = 0; s < mixture->samples; s++) {
        const double signal = centre[s] * centre[s] * information[s];
        centres += greater(PRICE_OF_CENTRES *
                               log1p(signal + LEAST_RANGE * LEAST_RANGE * information[s]) / 2,
                           LEAST_PRICE * signal / (signal + 0.5));
    }
    return (mixture->cluster[cluster].odds[DOSE_TAIL] > 0 ? 1 + TAIL_FEES : 1) * fee + centres +
           echo;
}

clonal_status clustering_evaluate(struct clustering *clustering, const struct data *data)
{
    struct statistics *statistics = &clustering->statistics;
    const clonal_status status = statistics_gather(statistics, data, &clustering->mixture, NULL);
    clustering->vagueness = PRICE_OF_ENTROPY * statistics->entropy;
    clustering->objective = statistics->log_likelihood - clustering->vagueness;
    for (size_t k = 0; k < clustering->mixture.count; k++)
        clustering->objective -= clustering_price(clustering, data, k);
    return status;
}

/* At a diploid site, the information on a centre F is the variant reads / (F^2 (1 - F / 2)). */
double clustering_headroom(const struct clustering *clustering, const struct data *data,
                           size_t cluster)
{
    const struct detection_limit limit = data->panel->limits.site;
    const struct cluster_statistics *statistics = &clustering->statistics.cluster[cluster];
    const size_t samples = clustering->mixture.samples;
    const double sites = 1 + statistics->sites - statistics->taken[DOSE_TAIL];
    double most = 0;
    for (size_t at = cluster * samples; at < (cluster + 1) * samples; at++) {
        const double centre = clustering->mixture.centre[at];
        const double reads =
            clustering->statistics.information[at] * centre * centre * (1 - centre / 2) / sites;
        most = greater(most, lesser(reads / (limit.reads + LEAST_WEIGHT),
                                    centre / 2 / (limit.fraction + LEAST_WEIGHT)));
    }
    return most;
}

/* From 0 to 1: the mean probability with which a cluster holds its sites. */
static double certainty(const struct cluster_statistics *cluster)
{
    return clamp((cluster->certain + LEAST_WEIGHT) / (cluster->sites + LEAST_WEIGHT), 0.01, 1);
}

/* One step of Fisher scoring. With no information, a centre stays and is as vague as can be. */
struct estimate clustering_estimate(const struct clustering *clustering, size_t cluster,
                                    size_t sample)
{
    const struct statistics *statistics = &clustering->statistics;
    const size_t at = cluster * clustering->mixture.samples + sample;
    const double sure = certainty(&statistics->cluster[cluster]);
    const double information = statistics->information[at];
    return (struct estimate){clustering->mixture.centre[at] +
                                 statistics->score[at] / (information + 1),
                             1 / (information * sure * sure + 12)};
}

/* Hunter's minorise-maximise update for a choice among the kinds that each region offers. */
static void update_odds(struct cluster *cluster, const struct cluster_statistics *statistics)
{
    double odds[DOSE_KINDS], prior_sites = 0, prior_odds = 0;
    for (size_t kind = 0; kind < DOSE_TAIL; kind++) {
        prior_sites += PRIOR_DOSES[kind];
        prior_odds += cluster->odds[kind];
    }
    for (size_t kind = 0; kind < DOSE_KINDS; kind++)
        odds[kind] = (statistics->taken[kind] + PRIOR_DOSES[kind]) /
                     (statistics->exposure[kind] + prior_sites / prior_odds);
    for (size_t kind = 0; kind < DOSE_KINDS; kind++)
        if (cluster->odds[kind] > 0)
            cluster->odds[kind] =
                clamp(odds[kind] / odds[DOSE_SINGLE], LEAST_WEIGHT, MOST_ODDS[kind]);
}

/* Moves a tail's end and power until its sites' mean log share is as expected. A tail that is too
 * steep leaves its upper part to a false clone, so it steepens only once it can reach no lower, and
 * never in one sample. */
static void update_tail(struct cluster *cluster, const struct cluster_statistics *statistics,
                        size_t samples)
{
    const double step = TAIL_STEP * statistics->drift / (statistics->taken[DOSE_TAIL] + 1);
    cluster->tail_end = clamp(cluster->tail_end * exp(step), LOWEST_TAIL_END, HIGHEST_TAIL_END);
    if (samples > 1 && (step > 0 || cluster->tail_end <= LOWEST_TAIL_END))
        cluster->tail_power = clamp(cluster->tail_power - POWER_STEP * step, 1, STEEPEST_TAIL);
}

/* Where purity is not given, it is the founding cluster's centre. */
static void update_purity(struct mixture *mixture, const struct data *data)
{
    for (size_t s = 0; s < mixture->samples; s++) {
        double highest = 0;
        for (size_t k = 0; k < mixture->count; k++)
            if (mixture->cluster[k].weight * (double)mixture->count >= LEAST_FOUNDER_WEIGHT)
                highest = greater(highest, mixture_centre(mixture, k)[s]);
        mixture->purity[s] = isnan(data->purity[s]) ? highest : data->purity[s];
    }
}

void clustering_maximise(struct clustering *clustering, const struct data *data)
{
    struct mixture *mixture = &clustering->mixture;
    const struct statistics *statistics = &clustering->statistics;
    const double sites = data->panel->site_count, inliers = statistics->inliers + LEAST_WEIGHT;
    for (size_t k = 0; k < mixture->count; k++) {
        struct cluster *cluster = &mixture->cluster[k];
        const double step = lesser(1 / certainty(&statistics->cluster[k]), LONGEST_STEP);
        const double weight = greater(statistics->cluster[k].sites / inliers, LEAST_WEIGHT);
        double *centre = mixture_centre(mixture, k);
        for (size_t s = 0; s < mixture->samples; s++) {
            const double gap = clustering_estimate(clustering, k, s).mean - centre[s];
            centre[s] = clamp(centre[s] + step * gap, 0, data_ceiling(data, s));
        }
        cluster->weight = weight * pow(clamp(weight / cluster->weight, 0.8, 1.25), step - 1);
        update_odds(cluster, &statistics->cluster[k]);
        update_tail(cluster, &statistics->cluster[k], mixture->samples);
    }
    mixture_normalise(mixture);
    for (size_t kind = 0; kind < REGION_KINDS; kind++) {
        const double *fits = statistics->fits[kind];
        mixture->loose[kind] =
            clamp((fits[FIT_LOOSE] + 1) / (fits[FIT_LOOSE] + fits[FIT_TIGHT] + 10), LEAST_LOOSE,
                  mixture->samples == 1 ? MOST_LOOSE_ALONE : MOST_LOOSE);
    }
    mixture->outliers = clamp(1 - inliers / sites, LEAST_OUTLIERS, MOST_OUTLIERS);
    update_purity(mixture, data);
}

clonal_status clustering_improve(struct clustering *clustering, const struct data *data,
                                 size_t updates, double goal)
{
    clonal_status status = CLONAL_OK;
    for (size_t update = 0; update < updates && status == CLONAL_OK; update++) {
        const double before = clustering->objective, was = clustering->statistics.log_likelihood;
        clustering_maximise(clustering, data);
        status = clustering_evaluate(clustering, data);
        const double now = clustering->objective;
        const double gain = greater(now - before, clustering->statistics.log_likelihood - was);
        if (gain < STALLED || (isfinite(goal) && (now > goal || now + HORIZON * gain < goal)))
            break;
    }
    return status;
}
