#include "hetfhmm/drawn.h"

#include "base/names.h"
#include "numeric/genotype.h"
#include "support/support.h"

static struct reading draw_reading(struct rng *rng, const struct recipe *recipe, const double *phi,
                                   int normal, const uint8_t *genotypes, bool flipped)
{
    double b = phi[0] * genotype_b(normal), total = 2 * phi[0];
    for (size_t k = 1; k <= recipe->clones; k++) {
        b += phi[k] * genotype_b(genotypes[k - 1]);
        total += phi[k] * genotype_total(genotypes[k - 1]);
    }
    const int64_t alt = rng_binomial(rng, recipe->depth, flipped ? 1 - b / total : b / total);
    const double mean = log2(total / (2 * phi[0] + 3 * (1 - phi[0]))) + recipe->offset;
    return (struct reading){.ref = (int32_t)(recipe->depth - alt),
                            .alt = (int32_t)alt,
                            .log_ratio = (float)(mean + recipe->sigma * rng_normal(rng)),
                            .normal_cn = 2};
}

static void draw_site(struct drawn *drawn, const struct recipe *recipe, size_t t, struct rng *rng)
{
    const bool somatic = recipe->somatic_every > 0 && t % recipe->somatic_every == 0;
    const bool flipped = !somatic && recipe->kind == SITE_GERMLINE && rng_uniform(rng) < 0.5;
    struct sites *sites = somatic ? &drawn->tumour.somatic : &drawn->tumour.germline;
    sites->site[sites->count] = (struct site){.id = "m",
                                              .pos = 1 + (int64_t)t * recipe->gap,
                                              .kind = somatic ? SITE_SOMATIC : recipe->kind};
    for (size_t s = 0; s < recipe->samples; s++)
        sites->reading[sites->count * recipe->samples + s] = draw_reading(
            rng, recipe, recipe->phi + s * (recipe->clones + 1),
            somatic ? GENOTYPE_AA : GENOTYPE_AB, drawn->genotypes + t * recipe->clones, flipped);
    sites->count++;
}

static struct sites room_for_sites(struct pool *pool, const struct recipe *recipe)
{
    return (struct sites){.site = POOL_ARRAY(pool, struct site, recipe->sites),
                          .reading =
                              POOL_ARRAY(pool, struct reading, recipe->sites * recipe->samples)};
}

void drawn_init(struct drawn *drawn, const char *settings, struct recipe recipe)
{
    clonal_model *model = model_with(settings);
    *drawn = (struct drawn){.settings = *model_settings(model), .contig = {.name = "1"}};
    clonal_model_finalize(model);
    drawn->tumour =
        (struct tumour){.sample_count = recipe.samples,
                        .samples = POOL_ARRAY(&drawn->pool, const char *, recipe.samples),
                        .purity = POOL_ARRAY(&drawn->pool, double, recipe.samples),
                        .germline = room_for_sites(&drawn->pool, &recipe),
                        .somatic = room_for_sites(&drawn->pool, &recipe)};
    drawn->study = (struct study){
        .tumour_count = 1, .contig_count = 1, .tumours = &drawn->tumour, .contigs = &drawn->contig};
    drawn->problem = (struct problem){
        .settings = &drawn->settings, .study = &drawn->study, .tumour = &drawn->tumour};
    drawn->genotypes = POOL_ARRAY(&drawn->pool, uint8_t, recipe.sites * recipe.clones);
    ASSERT_OK(pool_status(&drawn->pool));
    for (size_t s = 0; s < recipe.samples; s++) {
        drawn->tumour.samples[s] = "sample";
        drawn->tumour.purity[s] = NAN;
    }

    struct rng rng = rng_seeded(recipe.seed, 0);
    const double rho = genotype_stickiness((double)recipe.gap, drawn->settings.transition_length);
    for (size_t t = 0; t < recipe.sites; t++) {
        for (size_t i = t * recipe.clones; i < (t + 1) * recipe.clones; i++) {
            const bool stays = t > 0 && !recipe.unlinked && rng_uniform(&rng) < rho;
            drawn->genotypes[i] =
                stays ? drawn->genotypes[i - recipe.clones] : rng_below(&rng, GENOTYPE_COUNT);
        }
        draw_site(drawn, &recipe, t, &rng);
    }
}

size_t finish_schedule(const struct method *method, void *state)
{
    size_t steps = 1;
    clonal_status status;
    for (double before = 0; (status = method->step(state)) == CLONAL_CONTINUE; steps++) {
        ck_assert_double_ge(method->glance(state).progress, before);
        before = method->glance(state).progress;
    }
    ASSERT_OK(status);
    return steps;
}

static bool is_probability(double value)
{
    return value >= 0 && value <= 1 + 1e-9;
}

static uint64_t check_prevalences(const struct solution *solution, const struct glance *glance)
{
    const size_t n = solution->clones + 1, size = solution->samples * n * sizeof(double);
    ck_assert_uint_eq(solution->clones, glance->fit.clones);
    for (size_t s = 0; s < solution->samples; s++) {
        double sum = 0;
        for (size_t i = s * n; i < (s + 1) * n; i++) {
            ck_assert(is_probability(solution->phi[i]) && is_probability(solution->phi_std[i]));
            ck_assert_double_eq(solution->phi[i], glance->fit.phi[i]);
            sum += solution->phi[i];
        }
        ck_assert_double_eq_tol(sum, 1, 1e-9);
    }
    return hash_bytes(hash_bytes(0, solution->phi, size), solution->phi_std, size);
}

static uint64_t check_segments(const struct solution *solution, size_t sites, uint64_t hash)
{
    size_t covered = 0;
    bool sound = true;
    for (size_t i = 0; i < solution->segment_count; i++) {
        const struct segment_call *call = &solution->segments[i];
        const double fields[] = {call->last, call->copies_a, call->copies_b, call->probability};
        sound &=
            call->first <= call->last && call->last < sites && is_probability(call->probability);
        covered += call->last - call->first + 1;
        hash = hash_bytes(hash, fields, sizeof fields);
    }
    ck_assert(sound);
    ck_assert_uint_eq(covered, sites * solution->clones);
    return hash;
}

uint64_t checked_results(const struct method *method, void *state, const struct problem *problem)
{
    struct solution solution = {0};
    const struct glance glance = method->glance(state);
    ck_assert(isfinite(glance.log_likelihood));
    ck_assert(is_probability(glance.progress));
    ASSERT_OK(method->solve(state, &solution));
    uint64_t hash = check_prevalences(&solution, &glance);
    hash = check_segments(&solution, problem->tumour->germline.count, hash);
    ck_assert_uint_eq(solution.rivals[0].clones, solution.clones);
    pool_release(&solution.pool);
    return hash_bytes(hash, &glance.log_likelihood, sizeof(double));
}

uint64_t results_of_run(const struct method *method, const struct problem *problem,
                        size_t resume_every)
{
    const char *path = scratch_path("checkpoint");
    void *state = NULL;
    clonal_status status;
    ASSERT_OK(method->init(&state, problem));
    for (size_t steps = 1; (status = method->step(state)) == CLONAL_CONTINUE; steps++) {
        if (resume_every == 0 || steps % resume_every != 0)
            continue;
        checked_results(method, state, problem);
        ASSERT_OK(archive_save(path, ARCHIVE_SAMPLER, method->transfer, state));
        method->finalize(state);
        ASSERT_OK(method->init(&state, problem));
        ASSERT_OK(archive_load(path, ARCHIVE_SAMPLER, method->transfer, state));
    }
    ASSERT_OK(status);
    const uint64_t results = checked_results(method, state, problem);
    method->finalize(state);
    return results;
}
