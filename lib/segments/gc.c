#include "segments/gc.h"

#include "numeric/simd.h"
#include "segments/constants.h"

/* The genome is cut into this many stretches, of about 10 Mb, but each has at least so many sites.
 */
enum { STRETCHES = 300, STRETCH_SITES = 10 };

struct gc_series {
    size_t count;
    const float *log_ratio, *gc;
    const uint32_t *site;
    double mean_gc;
};

static double centred_gc(const struct gc_series *series, size_t i)
{
    const double gc = series->gc[series->site[i]];
    return isnan(gc) ? 0 : clamp(gc - series->mean_gc, -WIDEST_GC, WIDEST_GC);
}

/* Sums of products of x = GC, its square q and the log ratio y, about each stretch's means. */
struct products {
    double xx, xq, qq, xy, qy;
};

static void add_stretch(const struct gc_series *series, size_t first, size_t end,
                        struct products *p)
{
    double mean_x = 0, mean_q = 0;
    for (size_t i = first; i < end; i++) {
        const double x = centred_gc(series, i);
        mean_x += x / (double)(end - first);
        mean_q += x * x / (double)(end - first);
    }
    for (size_t i = first; i < end; i++) {
        const double gc = centred_gc(series, i), y = series->log_ratio[i];
        const double x = gc - mean_x, q = gc * gc - mean_q;
        *p = (struct products){p->xx + x * x, p->xq + x * q, p->qq + q * q, p->xy + x * y,
                               p->qy + q * y};
    }
}

double gc_correct(size_t n, float *log_ratio, const uint32_t *site, const float *gc)
{
    struct gc_series series = {n, log_ratio, gc, site, 0};
    double known = 0;
    for (size_t i = 0; i < n; i++)
        if (!isnan(gc[site[i]]))
            series.mean_gc += (gc[site[i]] - series.mean_gc) / ++known;
    struct products p = {.xx = pow(PRIOR_GC, 2), .qq = pow(PRIOR_GC, 4)};
    const size_t length = n / STRETCHES > STRETCH_SITES ? n / STRETCHES : STRETCH_SITES;
    for (size_t first = 0; first + length <= n; first += length)
        add_stretch(&series, first, first + length, &p);
    const double determinant = p.xx * p.qq - p.xq * p.xq;
    const double slope = (p.xy * p.qq - p.qy * p.xq) / determinant;
    const double curvature = (p.qy * p.xx - p.xy * p.xq) / determinant;
    double squares = 0;
    for (size_t i = 0; i < n; i++) {
        const double x = centred_gc(&series, i), trend = (slope + curvature * x) * x;
        log_ratio[i] -= (float)trend;
        squares += trend * trend;
    }
    return sqrt(squares / greater((double)n, 1));
}
