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

PRINTF_LIKE(4, 0)
static void add_note(struct solution *solution, const char *key, int32_t sample, const char *format,
                     va_list arguments)
{
    struct pool *pool = &solution->pool;
    if (solution->note_count == solution->note_capacity) {
        const size_t capacity = 2 * solution->note_capacity + 16;
        struct note *notes = POOL_ARRAY(pool, struct note, capacity);
        if (!notes)
            return;
        for (size_t i = 0; i < solution->note_count; i++)
            notes[i] = solution->notes[i];
        solution->notes = notes;
        solution->note_capacity = capacity;
    }
    char value[ERROR_MESSAGE_SIZE];
    text_vformat(value, sizeof value, format, arguments);
    solution->notes[solution->note_count++] =
        (struct note){pool_copy_text(pool, key), pool_copy_text(pool, value), sample};
}

void solution_note(struct solution *solution, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_note(solution, key, UNKNOWN, format, arguments);
    va_end(arguments);
}

void solution_warn(struct solution *solution, const char *code, int32_t sample, const char *format,
                   ...)
{
    char key[ERROR_MESSAGE_SIZE];
    text_format(key, sizeof key, WARNING_PREFIX "%s", code);
    va_list arguments;
    va_start(arguments, format);
    add_note(solution, key, sample, format, arguments);
    va_end(arguments);
}
