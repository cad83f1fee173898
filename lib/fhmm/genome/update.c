/* The M-step for related clones: Newton's method on the prevalences and offsets, and moment
 * equations for the errors and rates. */
#include "fhmm/genome/trellis.h"

#include "numeric/matrix.h"
#include "numeric/vector.h"

enum { MOST_UNKNOWNS = LINEAGE_MAX_NODES + 1, UPDATES_PER_SHORTLIST = 6, MOST_SHORTLISTS = 4 };

static const double NEGLIGIBLE = 1e-9; /* A posterior not worth a visit. */
static const double SETTLED = 0.03;    /* Nats gained by an update. */
static const double LONGEST_STEP = 0.15;
/* Neither the curves nor any real data are truer than the least errors. Past the most, errors would
 * pass off whole events as noise, and pay for no breakpoints. */
static const double LEAST_LEVEL_ERROR = 0.002, MOST_LEVEL_ERROR = 0.06;
static const double LEAST_ALLELE_ERROR = 0.001, MOST_ALLELE_ERROR = 0.015;
/* Misread bases and the learned bias and precision move a prevalence by about this. */
static const double SYSTEMATIC_ERROR = 0.001;
static const double GIVEN_PURITY = 1e8;   /* Information enough to hold it still. */
static const double DRAWS_PER_CUT = 0.35; /* A cut counts as this much of a fresh draw. */
static const double PRIOR_DRAWS = 6; /* The usual rate weighs as much as so many of an edge's. */

/* An option's posterior with its twin's, which says the same of the parameters; 0 for the twin. */
static double pooled_posterior(const struct column *column, size_t j)
{
    const bool paired = j + 1 < column->options.count && column->twin[j + 1];
    return column->twin[j]
               ? 0
               : column->options.posterior[j] + (paired ? column->options.posterior[j + 1] : 0);
}

void related_gradient(const struct related *fit, const struct lineage *lineage, size_t sample,
                      double *gradient, double *information)
{
    const size_t n = lineage->clones + 2;
    memset(gradient, 0, n * sizeof *gradient);
    if (information)
        memset(information, 0, n * n * sizeof *information);
    for (size_t block = 0; block < fit->blocks->count; block++) {
        const struct column *column = &fit->column[block];
        struct gauge gauge = column->gauge;
        gauge.lineage = lineage;
        for (size_t j = 0; j < column->options.count; j++) {
            const double weight = pooled_posterior(column, j);
            if (weight > NEGLIGIBLE)
                emission_differentiate(&gauge, sample, &column->options.state[j],
                                       &column->emission[j], weight, gradient, information);
        }
    }
    if (information && !isnan(fit->blocks->purity[sample]))
        information[0] += GIVEN_PURITY;
}

/* Factors the information with stiff springs that hold the prevalences' sum and those `pinned`, and
 * a weak one on everything. Returns the stiff springs' constant, or 0 on failure. */
static double factor_held(size_t clones, const double *information, const bool *pinned,
                          double *factor)
{
    const size_t n = clones + 2;
    double largest = 1;
    for (size_t i = 0; i < n; i++)
        largest = greater(information[i * n + i], largest);
    const double stiff = 1e5 * largest, weak = 1 + 1e-8 * largest;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            factor[i * n + j] = information[i * n + j] + (i <= clones && j <= clones ? stiff : 0);
        factor[i * n + i] += pinned[i] ? stiff : weak;
    }
    return matrix_cholesky(n, factor) ? stiff : 0;
}

/* Pins at zero, one at a time, the prevalences that the step would take below it. */
static bool find_step(size_t clones, const double *gradient, const double *information,
                      const double *phi, double *step)
{
    bool pinned[MOST_UNKNOWNS] = {0};
    for (;;) {
        double factor[MOST_UNKNOWNS * MOST_UNKNOWNS], lowest = 0;
        const double stiff = factor_held(clones, information, pinned, factor);
        if (stiff == 0)
            return false;
        for (size_t i = 0; i < clones + 2; i++)
            step[i] = gradient[i] - (pinned[i] ? stiff * phi[i] : 0);
        matrix_cholesky_solve(clones + 2, factor, step);
        size_t worst = 0;
        for (size_t i = 0; i <= clones; i++) {
            if (!pinned[i] && phi[i] + step[i] < lowest) {
                lowest = phi[i] + step[i];
                worst = i;
            }
        }
        if (lowest == 0)
            return true;
        pinned[worst] = true;
    }
}

void related_step(size_t clones, const double *gradient, const double *information, double *phi,
                  double *offset)
{
    double step[MOST_UNKNOWNS], longest = LONGEST_STEP, total = 0;
    if (!find_step(clones, gradient, information, phi, step))
        return;
    for (size_t i = 0; i < clones + 2; i++)
        longest = greater(fabs(step[i]), longest);
    for (size_t i = 0; i <= clones; i++)
        total += phi[i] = greater(phi[i] + step[i] * LONGEST_STEP / longest, 0);
    for (size_t i = 0; i <= clones; i++)
        phi[i] /= total;
    *offset += step[clones + 1] * LONGEST_STEP / longest;
}

void related_variances(const struct related *fit, const struct lineage *lineage, size_t sample,
                       double *variance)
{
    const size_t n = lineage->clones + 2;
    const bool pinned[MOST_UNKNOWNS] = {0};
    const double uniform = 1.0 / 12;
    double gradient[MOST_UNKNOWNS], information[MOST_UNKNOWNS * MOST_UNKNOWNS];
    double factor[MOST_UNKNOWNS * MOST_UNKNOWNS];
    related_gradient(fit, lineage, sample, gradient, information);
    const bool sound = factor_held(lineage->clones, information, pinned, factor) > 0;
    for (size_t clone = 0; clone <= lineage->clones; clone++) {
        double column[MOST_UNKNOWNS] = {0};
        column[clone] = 1;
        if (sound)
            matrix_cholesky_solve(n, factor, column);
        variance[clone] = lesser(column[clone] + SYSTEMATIC_ERROR * SYSTEMATIC_ERROR, uniform);
    }
}

/* Fisher scoring for the variance that blocks have beyond their own, as in a meta-analysis. */
struct excess {
    double sum, weight;
};

static void add_excess(struct excess *excess, double information, double temper, double misfit,
                       double share)
{
    excess->sum += information * temper * temper * (2 * misfit - share);
    excess->weight += share * information * temper * information * temper;
}

static double excess_error(struct excess excess, double least, double most)
{
    const double variance = excess.weight > 0 ? excess.sum / excess.weight : 0;
    return clamp(sqrt(greater(variance, 0)), least, most);
}

/* Uses the prevalences as just updated. */
static void update_errors(const struct related *fit, struct lineage *lineage, size_t sample)
{
    const struct blocks *blocks = fit->blocks;
    struct excess levels = {0}, alleles = {0};
    for (size_t block = 0; block < blocks->count; block++) {
        const struct column *column = &fit->column[block];
        const size_t at = block * blocks->samples + sample;
        const struct evidence *evidence = &blocks->evidence[at];
        const struct temper temper = column->gauge.temper[sample * ACCOUNTS + ACCOUNT_USUAL];
        double level = 0, allele = 0, share = 0;
        for (size_t j = 0; j < column->options.count; j++) {
            const double weight =
                pooled_posterior(column, j) * column->emission[j].share[ACCOUNT_USUAL];
            if (weight <= NEGLIGIBLE)
                continue;
            const struct forecast forecast =
                forecast_of(lineage, sample, &column->options.state[j]);
            const double axis = column->emission[j].mirror ? -forecast.axis : forecast.axis;
            share += weight;
            level += weight * level_misfit(evidence, forecast.level);
            allele += weight * curve_misfit(&blocks->curve[at], curve_locate(axis));
        }
        add_excess(&levels, evidence->level_information, temper.level, level, share);
        add_excess(&alleles, evidence->allele_information, temper.allele, allele, share);
    }
    const double wave = blocks_level_floor(blocks, sample);
    lineage->calibration[sample].level_error =
        excess_error(levels, LEAST_LEVEL_ERROR + wave, MOST_LEVEL_ERROR + wave);
    lineage->calibration[sample].allele_error =
        excess_error(alleles, LEAST_ALLELE_ERROR, MOST_ALLELE_ERROR);
}

/* The expected gains and losses on an edge, an amplification counting as two. */
static double expected_events(const struct related *fit, const struct lineage *lineage,
                              const struct column *column, size_t clone)
{
    double events = 0;
    for (size_t j = 0; j < column->options.count; j++) {
        const struct karyotype *state = &column->options.state[j];
        const double posterior = pooled_posterior(column, j);
        for (int haplotype = 0; haplotype < 2 && posterior > NEGLIGIBLE; haplotype++) {
            const int inherited = trellis_inherited(fit, lineage, state, clone, haplotype);
            events +=
                posterior * lesser(fabs((double)state->copies[clone][haplotype] - inherited), 2);
        }
    }
    return events;
}

/* A haplotype has about 2 rate / (1 + rate) events a draw. An event counts where it begins. */
static void update_rate(const struct related *fit, struct lineage *lineage, size_t clone)
{
    const double usual = lineage_usual_rate(lineage, clone);
    double draws = PRIOR_DRAWS, begun = PRIOR_DRAWS * 4 * usual / (1 + usual), before = 0;
    for (size_t block = 0; block < fit->blocks->count; block++) {
        const double events = expected_events(fit, lineage, &fit->column[block], clone);
        const bool opens = fit->blocks->block[block].opens_contig;
        draws += opens ? 1 : DRAWS_PER_CUT;
        begun += opens ? events : greater(events - before, 0);
        before = events;
    }
    lineage->rate[clone] = clamp(begun / greater(4 * draws - begun, 1), LEAST_RATE, MOST_RATE);
}

static void update_samples(const struct related *fit, struct lineage *lineage,
                           bool hold_prevalences)
{
    const size_t n = lineage->clones + 2;
    for (size_t sample = 0; sample < lineage->samples; sample++) {
        double gradient[MOST_UNKNOWNS], information[MOST_UNKNOWNS * MOST_UNKNOWNS];
        double *offset = &lineage->calibration[sample].offset;
        related_gradient(fit, lineage, sample, gradient, information);
        if (hold_prevalences)
            *offset += gradient[n - 1] / (1 + information[n * n - 1]);
        else
            related_step(lineage->clones, gradient, information, lineage_phi(lineage, sample),
                         offset);
    }
    if (!hold_prevalences)
        lineage_impose_purity(lineage, fit->blocks->purity);
    for (size_t sample = 0; sample < lineage->samples; sample++)
        update_errors(fit, lineage, sample);
}

void related_update(struct related *fit, struct lineage *lineage, bool hold_prevalences)
{
    update_samples(fit, lineage, hold_prevalences);
    for (size_t clone = 1; clone <= lineage->clones; clone++)
        update_rate(fit, lineage, clone);
}

double related_improve(struct related *fit, struct lineage *lineage, bool hold_prevalences,
                       double *gain)
{
    related_shortlist(fit, lineage);
    const double first = related_evaluate(fit, lineage);
    double latest = first, before = -INFINITY;
    for (int i = 0; i < UPDATES_PER_SHORTLIST && (i < 2 || fabs(latest - before) > SETTLED); i++) {
        /* New rates need new transitions, which cost more than all else. */
        if (i == 1)
            related_update(fit, lineage, hold_prevalences);
        else
            update_samples(fit, lineage, hold_prevalences);
        before = latest;
        latest = related_evaluate(fit, lineage);
    }
    *gain = latest - first;
    return latest;
}

double related_refine(struct related *fit, struct lineage *lineage, bool hold_prevalences)
{
    double log_likelihood = 0, gain = INFINITY;
    for (int i = 0; i < MOST_SHORTLISTS && gain > RELATED_SETTLED; i++)
        log_likelihood = related_improve(fit, lineage, hold_prevalences, &gain);
    return log_likelihood;
}
