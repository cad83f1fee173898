#include "fhmm/genome/events.h"

static const double AMPLIFIED = 0.01; /* The tail's weight against that of a single gain. */
static const double RARE = 0.1;       /* The factor for losing both haplotypes, or passing five. */
static const double LEAST_WEIGHT = 1e-12;

static double haplotype_weight(const struct events *events, int parent, int copies)
{
    if (parent == 0)
        return copies == 0;
    return copies >= parent ? events->gain[copies - parent] : events->loss[parent - copies];
}

static double pair_weight(const struct events *events, int parent_a, int parent_b, int a, int b)
{
    return haplotype_weight(events, parent_a, a) * haplotype_weight(events, parent_b, b);
}

static double small_parent_total(const struct events *events, int parent_a, int parent_b)
{
    double total = RARE * events->reach[parent_a] * events->reach[parent_b];
    for (int a = 0; a <= GENOTYPE_MAX_COPIES; a++)
        for (int b = a == 0; a + b <= GENOTYPE_MAX_COPIES; b++)
            total += (1 - RARE) * pair_weight(events, parent_a, parent_b, a, b);
    return total;
}

void events_set_rate(struct events *events, double rate)
{
    double gains = 1, losses = 0;
    events->gain[0] = events->loss[0] = events->reach[0] = 1;
    for (int n = 1; n <= EVENTS_MAX_COPIES; n++) {
        events->loss[n] = greater(events->loss[n - 1] * (rate / n), LEAST_WEIGHT);
        events->gain[n] = events->loss[n] + AMPLIFIED * rate / (n * (n + 1));
        gains += events->gain[n];
    }
    for (int n = 1; n <= EVENTS_MAX_COPIES; n++) {
        losses += events->loss[n];
        gains -= events->gain[EVENTS_MAX_COPIES + 1 - n];
        events->reach[n] = gains + losses;
    }
    for (int a = 0; a <= GENOTYPE_MAX_COPIES; a++)
        for (int b = 0; b <= a && a + b <= GENOTYPE_MAX_COPIES; b++)
            events->total[genotype_of(a, b)] = events->total[genotype_of(b, a)] =
                small_parent_total(events, a, b);
}

double events_probability(const struct events *events, int parent_a, int parent_b, int a, int b)
{
    if (a < 0 || b < 0 || a > EVENTS_MAX_COPIES || b > EVENTS_MAX_COPIES)
        return 0;
    const double weight = pair_weight(events, parent_a, parent_b, a, b);
    if (parent_a + parent_b > GENOTYPE_MAX_COPIES)
        return weight / (events->reach[parent_a] * events->reach[parent_b]);
    const double charge = a + b == 0 || a + b > GENOTYPE_MAX_COPIES ? RARE : 1;
    return charge * weight / events->total[genotype_of(parent_a, parent_b)];
}
