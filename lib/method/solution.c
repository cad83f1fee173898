#include "method/solution.h"

#include "base/text.h"

#include <math.h>

static double *take_unknown(struct pool *pool, size_t count)
{
    double *values = POOL_ARRAY(pool, double, count);
    for (size_t i = 0; values && i < count; i++)
        values[i] = NAN;
    return values;
}

clonal_status solution_begin(struct solution *solution, size_t samples, size_t clones)
{
    struct pool *pool = &solution->pool;
    solution->samples = samples;
    solution->clones = clones;
    solution->parent = POOL_ARRAY(pool, int32_t, clones + 1);
    solution->edge_probability = take_unknown(pool, clones + 1);
    solution->phi = take_unknown(pool, samples * (clones + 1));
    solution->phi_std = take_unknown(pool, samples * (clones + 1));
    solution->ploidy = take_unknown(pool, samples);
    solution->log_ratio_offset = take_unknown(pool, samples);
    if (solution->parent)
        solution->parent[0] = -1;
    return pool_status(pool);
}

clonal_status solution_begin_mutations(struct solution *solution, size_t sites, size_t clusters)
{
    struct pool *pool = &solution->pool;
    solution->clusters = clusters;
    solution->cell_fraction = POOL_ARRAY(pool, double, solution->samples *(clusters + 1));
    solution->cell_fraction_std = POOL_ARRAY(pool, double, solution->samples *(clusters + 1));
    solution->mutations = POOL_ARRAY(pool, struct mutation_call, sites);
    solution->genotypes = POOL_ARRAY(pool, struct genotype_call, sites * solution->clones);
    return pool_status(pool);
}

void solution_note(struct solution *solution, const char *key, const char *format, ...)
{
    struct pool *pool = &solution->pool;
    if (!solution->notes)
        solution->notes = POOL_ARRAY(pool, struct note, SOLUTION_MAX_NOTES);
    if (!solution->notes || solution->note_count == SOLUTION_MAX_NOTES)
        return;
    char value[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(value, sizeof value, format, arguments);
    va_end(arguments);
    solution->notes[solution->note_count++] =
        (struct note){pool_copy_text(pool, key), pool_copy_text(pool, value)};
}

void solution_warn(struct solution *solution, const char *code, int32_t sample, const char *format,
                   ...)
{
    struct pool *pool = &solution->pool;
    if (!solution->warnings)
        solution->warnings = POOL_ARRAY(pool, struct warning, SOLUTION_MAX_NOTES);
    if (!solution->warnings || solution->warning_count == SOLUTION_MAX_NOTES)
        return;
    char message[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    solution->warnings[solution->warning_count++] =
        (struct warning){code, pool_copy_text(pool, message), sample};
    solution_note(solution, "warning", "%s", message);
}
