/* One sample's expected negative log-likelihood as a function of its prevalences, given the counts
 * of an E-step or a draw. Fisher scoring, exponentiated gradient and the errors all use it. */
#ifndef CLONAL_CLONES_OBJECTIVE_H
#define CLONAL_CLONES_OBJECTIVE_H

#include "clones/expect.h"

/* What to work out, by the coordinates of fit.h. Any array may be NULL. */
struct objective {
    bool wants_loss;
    double loss;
    double bias_slope, bias_information; /* By the reference bias. */
    double *slope;
    double *diagonal;    /* Of the Fisher information. */
    double *information; /* All of it, in rows of objective_size numbers. */
};

static inline size_t objective_size(const struct fit *fit)
{
    return fit_offset(fit) + 1;
}

void objective_evaluate(const struct expectation *expectation, size_t sample, const double *x,
                        struct objective *objective);

/* The same over all samples, for the reference bias alone, and with its prior. */
struct objective objective_of_bias(const struct expectation *expectation);

/* A stated purity is a reading with Student's t errors, of two degrees of freedom. */
double purity_log_likelihood(const struct evidence *evidence, size_t sample, double purity);

/* The weight that the reading has at this purity; 0 if there is none. */
double purity_information(const struct evidence *evidence, size_t sample, double purity);

#endif
