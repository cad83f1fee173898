#include "clones/copy_number/chain.h"

struct trellis {
    size_t states, sites;
    const double *stay;
    double prior[SHORTLIST_SIZE];
    float emission[SHORTLIST_SIZE][TRACT_MAX_SITES];
    double forward[TRACT_MAX_SITES][SHORTLIST_SIZE];
};

static double emit(struct trellis *trellis, float (*log_likelihood)[TRACT_MAX_SITES])
{
    float peak[TRACT_MAX_SITES];
    double sum = 0;
    for (size_t i = 0; i < trellis->sites; i++) {
        peak[i] = log_likelihood[0][i];
        for (size_t j = 1; j < trellis->states; j++)
            peak[i] = peak[i] > log_likelihood[j][i] ? peak[i] : log_likelihood[j][i];
        sum += peak[i];
    }
    for (size_t j = 0; trellis->states > 1 && j < trellis->states; j++)
#pragma omp simd
        for (size_t i = 0; i < trellis->sites; i++) {
            const float ratio = log_likelihood[j][i] - peak[i];
            trellis->emission[j][i] = expf(ratio > EXPF_FLOOR ? ratio : EXPF_FLOOR);
        }
    return sum;
}

static double run_forward(struct trellis *trellis)
{
    double log_sum = 0, product = 1;
    for (size_t i = 0; i < trellis->sites; i++) {
        const double stay = trellis->stay[i], *last = i ? trellis->forward[i - 1] : trellis->prior;
        double *now = trellis->forward[i], sum = 0;
        for (size_t j = 0; j < trellis->states; j++)
            sum += now[j] =
                (stay * last[j] + (1 - stay) * trellis->prior[j]) * trellis->emission[j][i];
        for (size_t j = 0; j < trellis->states; j++)
            now[j] *= 1 / sum;
        product *= sum;
        if (product < 1e-200) {
            log_sum += log(product);
            product = 1;
        }
    }
    return log_sum + log(product);
}

static void run_backward(const struct trellis *trellis, float (*probability)[TRACT_MAX_SITES])
{
    double backward[SHORTLIST_SIZE];
    for (size_t j = 0; j < trellis->states; j++)
        backward[j] = 1;
    for (size_t i = trellis->sites; i-- > 0;) {
        const double stay = trellis->stay[i];
        double sum = 0, fresh = 0;
        for (size_t j = 0; j < trellis->states; j++)
            sum += trellis->forward[i][j] * backward[j];
        for (size_t j = 0; j < trellis->states; j++) {
            probability[j][i] = (float)(trellis->forward[i][j] * backward[j] * (1 / sum));
            fresh += trellis->prior[j] * (backward[j] *= trellis->emission[j][i]);
        }
        for (size_t j = 0; j < trellis->states; j++)
            backward[j] = stay * (1 / fresh) * backward[j] + 1 - stay;
    }
}

static void draw_backward(const struct trellis *trellis, struct rng *rng,
                          float (*probability)[TRACT_MAX_SITES])
{
    size_t next = 0;
    for (size_t i = trellis->sites; i-- > 0;) {
        const double stay = i + 1 < trellis->sites ? trellis->stay[i + 1] : 0;
        double weight[SHORTLIST_SIZE];
        for (size_t j = 0; j < trellis->states; j++)
            weight[j] =
                trellis->forward[i][j] * (stay * (j == next) + (1 - stay) * trellis->prior[next]);
        next = rng_choose(rng, weight, trellis->states);
        for (size_t j = 0; j < trellis->states; j++)
            probability[j][i] = j == next;
    }
}

double chain_posterior(const struct shortlist *shortlist, size_t sites, const double *stay,
                       float (*log_likelihood)[TRACT_MAX_SITES], struct rng *rng,
                       float (*probability)[TRACT_MAX_SITES])
{
    struct trellis trellis;
    trellis.states = shortlist->count;
    trellis.sites = sites;
    trellis.stay = stay;
    const double peaks = emit(&trellis, log_likelihood);
    if (shortlist->count == 1) {
        for (size_t i = 0; i < sites; i++)
            probability[0][i] = 1;
        return peaks + shortlist->listed->log_prior;
    }
    for (size_t j = 0; j < shortlist->count; j++)
        trellis.prior[j] = exp(greater(shortlist->listed[j].log_prior, -60));
    const double log_sum = run_forward(&trellis);
    if (rng)
        draw_backward(&trellis, rng, probability);
    else
        run_backward(&trellis, probability);
    return peaks + log_sum;
}
