#include "hintra/interval.h"

#include "numeric/vector.h"

enum { POINTS = 64, ZOOMS = 2 };

/* A point this many nats below the peak adds nothing to an interval. */
static const double NEGLIGIBLE = -12;

double votes_share(const struct vote *votes, size_t count)
{
    double yes = 0.5, both = 1;
    for (size_t i = 0; i < count; i++) {
        yes += votes[i].yes;
        both += votes[i].yes + votes[i].no;
    }
    return yes / both;
}

/* The log-likelihood at the middle of each of POINTS cells of the range. */
static SIMD_BODY void weigh_body(const struct vote *votes, size_t count, double share,
                                 struct interval range, double *out)
{
    for (int j = 0; j < POINTS; j++)
        out[j] = 0;
    for (size_t i = 0; i < count; i++) {
        const double yes = votes[i].yes / share, no = votes[i].no / (1 - share);
        const double rest = greater(1 - votes[i].yes - votes[i].no, 0);
#pragma omp simd
        for (int j = 0; j < POINTS; j++) {
            const double q = range.low + (range.high - range.low) * (j + 0.5) / POINTS;
            out[j] += log(yes * q + no * (1 - q) + rest);
        }
    }
}
static SIMD_KERNEL(weigh,
                   (const struct vote *votes, size_t count, double share, struct interval range,
                    double *out),
                   (votes, count, share, range, out))

static double position(struct interval range, double cells)
{
    return range.low + (range.high - range.low) * cells / POINTS;
}

static struct interval narrow(enum isa isa, struct interval range, const double *log_weights)
{
    const double bar = vector_max(isa, POINTS, log_weights) + NEGLIGIBLE;
    int first = 0, end = POINTS;
    while (first + 1 < POINTS && log_weights[first + 1] < bar && log_weights[first] < bar)
        first++;
    while (end > first + 2 && log_weights[end - 2] < bar && log_weights[end - 1] < bar)
        end--;
    return (struct interval){position(range, first), position(range, end)};
}

static double quantile(struct interval range, const double *masses, double level)
{
    int cell = 0;
    for (; cell + 1 < POINTS && masses[cell] < level; cell++)
        level -= masses[cell];
    return position(range, cell + lesser(level / masses[cell], 1));
}

struct interval votes_interval(enum isa isa, const struct vote *votes, size_t count)
{
    const double share = votes_share(votes, count);
    struct interval range = {0, 1};
    double weights[POINTS];
    weigh(isa, votes, count, share, range, weights);
    for (int zoom = 0; zoom < ZOOMS; zoom++) {
        const struct interval next = narrow(isa, range, weights);
        if (next.high - next.low > (range.high - range.low) / 2)
            break;
        weigh(isa, votes, count, share, range = next, weights);
    }
    vector_softmax(isa, POINTS, weights);
    return (struct interval){quantile(range, weights, 0.025), quantile(range, weights, 0.975)};
}
