#include "segments/karyotyped.h"

#include "support/support.h"

static struct reading draw_reading(struct rng *rng, const struct sketch *sketch,
                                   const struct stretch *stretch, size_t sample, size_t site,
                                   bool flipped)
{
    const double *phi = sketch->phi + sample * (sketch->clones + 1);
    const int normal = sketch->male && stretch->contig >= CONTIG_OF_X ? 1 : 2;
    double a = phi[0], total = phi[0] * normal;
    for (size_t clone = 0; clone < sketch->clones; clone++) {
        a += phi[clone + 1] * stretch->copies[clone][0];
        total += phi[clone + 1] * (stretch->copies[clone][0] + stretch->copies[clone][1]);
    }
    const double ref_copies = (flipped ? total - a : a) * exp(sketch->bias);
    double share = clamp(ref_copies / (ref_copies + (flipped ? a : total - a)), 1e-4, 1 - 1e-4);
    if (sketch->precision > 0)
        share = rng_beta(rng, sketch->precision * share, sketch->precision * (1 - share));
    const int64_t depth = sketch->even_depth ? 60 : rng_poisson(rng, 30 * total);
    const int64_t ref = rng_binomial(rng, depth, share);
    const double noise = 0.2 * rng_normal(rng) + sketch->waves * sin((double)site * 2 * M_PI / 90);
    return (struct reading){.ref = (int32_t)ref,
                            .alt = (int32_t)(depth - ref),
                            .log_ratio = (float)(log2(total / normal) + 0.3 + noise),
                            .normal_cn = (int16_t)normal};
}

static void draw_sites(struct karyotyped *tumour)
{
    const struct sketch *sketch = &tumour->sketch;
    struct sites *sites = &tumour->tumour.germline;
    struct rng rng = rng_seeded(sketch->seed, 0);
    for (size_t i = 0; i < sketch->stretch_count; i++) {
        for (size_t left = sketch->stretches[i].sites; left > 0; left--, sites->count++) {
            const bool flipped = !sketch->phased && rng_uniform(&rng) < 0.5;
            sites->site[sites->count] =
                (struct site){.pos = 100000 * (int64_t)(sites->count + 1),
                              .contig = sketch->stretches[i].contig,
                              .kind = sketch->phased ? SITE_PHASED : SITE_GERMLINE};
            for (size_t sample = 0; sample < sketch->samples; sample++)
                sites->reading[sites->count * sketch->samples + sample] = draw_reading(
                    &rng, sketch, &sketch->stretches[i], sample, sites->count, flipped);
        }
    }
}

void karyotyped_init(struct karyotyped *tumour, const char *settings, struct sketch sketch)
{
    static const char *names[] = {"S1", "S2", "S3"};
    clonal_model *model = model_with(settings);
    sketch.samples += sketch.samples == 0;
    *tumour = (struct karyotyped){.sketch = sketch, .settings = *model_settings(model)};
    clonal_model_finalize(model);
    size_t sites = 0;
    for (size_t i = 0; i < sketch.stretch_count; i++)
        sites += sketch.stretches[i].sites;
    tumour->tumour = (struct tumour){
        .male = sketch.male,
        .sample_count = sketch.samples,
        .samples = names,
        .purity = POOL_ARRAY(&tumour->pool, double, sketch.samples),
        .germline = {.site = POOL_ARRAY(&tumour->pool, struct site, sites),
                     .reading = POOL_ARRAY(&tumour->pool, struct reading, sites * sketch.samples)}};
    ASSERT_OK(pool_status(&tumour->pool));
    for (size_t sample = 0; sample < sketch.samples; sample++)
        tumour->tumour.purity[sample] = NAN;
    tumour->contigs[CONTIG_OF_X].kind = CONTIG_X;
    tumour->contigs[CONTIG_OF_Y].kind = CONTIG_Y;
    tumour->study = (struct study){.tumour_count = 1,
                                   .contig_count = KARYOTYPED_CONTIGS,
                                   .tumours = &tumour->tumour,
                                   .contigs = tumour->contigs};
    tumour->problem = (struct problem){
        .settings = &tumour->settings, .study = &tumour->study, .tumour = &tumour->tumour};
    draw_sites(tumour);
}
