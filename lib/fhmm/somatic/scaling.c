#include "fhmm/somatic/scaling.h"

/* Error can put an estimated purity this high. */
static const double HIGHEST_PURITY = 1.15;

/* A cluster is a founder's variants on two copies only if it is at least this much higher. */
static const double TWO_COPIES = 1.5;

/* A founder with centre u, against a baseline of n copies, has purity u / (1 - u (n - 2) / 2). */
static bool take_founder(const struct unscaled *unscaled, size_t founder, bool doubled,
                         struct mixture *mixture, struct lineage *lineage)
{
    lineage->doubled = doubled;
    for (size_t s = 0; s < mixture->samples; s++) {
        const double centre = mixture_centre(mixture, founder)[s];
        const double found = doubled ? centre / greater(1 - centre, LEAST_WEIGHT) : centre;
        const double purity = isnan(unscaled->purity[s]) ? found : unscaled->purity[s];
        if (purity > HIGHEST_PURITY)
            return false;
        mixture->purity[s] = lesser(purity, 1);
        lineage->calibration[s].offset =
            unscaled->baseline[s] - log2(2 + 2 * doubled * mixture->purity[s]);
    }
    return true;
}

bool scaling_apply(const struct unscaled *unscaled, size_t scaling, struct mixture *mixture,
                   struct lineage *lineage)
{
    const size_t founder = scaling > 2;
    mixture_copy(mixture, &unscaled->clusters);
    lineage_copy(lineage, unscaled->copy_number);
    for (size_t s = 0; s < mixture->samples; s++)
        mixture->purity[s] = clamp(1 - lineage_phi(lineage, s)[0], 0, 1);
    if (founder > 0 && (mixture->count == 1 ||
                        mixture_height(mixture, 0) < TWO_COPIES * mixture_height(mixture, 1)))
        return false;
    if (scaling > 0 && !take_founder(unscaled, founder, scaling % 2 == 0, mixture, lineage))
        return false;
    for (size_t s = 0; s < mixture->samples; s++) {
        const double factor = exp2(unscaled->baseline[s] - lineage->calibration[s].offset) / 2;
        for (size_t k = 0; k < mixture->count; k++) {
            double *centre = mixture_centre(mixture, k) + s;
            *centre = lesser(*centre * factor, mixture->purity[s]);
        }
    }
    return true;
}
