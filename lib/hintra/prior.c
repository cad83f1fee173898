#include "hintra/prior.h"

#include "numeric/vector.h"

#include <stdlib.h>
#include <string.h>

enum { TERMS_OF_A_PAIR = 3 };

struct term {
    size_t length;
    int32_t key[MAX_TERM_LENGTH];
};

static void name_term(struct term *term, enum term_kind kind, int32_t subject,
                      const int32_t *ancestors, size_t count)
{
    term->length = 2 + count;
    term->key[0] = kind;
    term->key[1] = subject;
    for (size_t i = 0; i < count; i++)
        term->key[2 + i] = ancestors[i];
}

static void name_pair(struct term *terms, int32_t ancestor, int32_t gene)
{
    name_term(&terms[0], TERM_PAIR, gene, &ancestor, 1);
    name_term(&terms[1], TERM_LEAD, ancestor, NULL, 0);
    name_term(&terms[2], TERM_LAG, gene, NULL, 0);
}

static size_t depth_of(size_t ancestors)
{
    return ancestors < MAX_DEPTH ? ancestors : MAX_DEPTH;
}

static int32_t find(const struct prior *prior, const struct term *term)
{
    return names_find(&prior->terms, term->key, term->length * sizeof *term->key);
}

int32_t prior_intern(struct prior *prior, const int32_t *key, size_t length, double weight)
{
    const size_t count = prior->terms.count;
    if (memory_reserve(&prior->weights, &prior->capacity, count + 1, sizeof weight) != CLONAL_OK)
        return -1;
    prior->weights[count] = weight;
    if (length - 2 > prior->largest_set)
        prior->largest_set = length - 2;
    return names_intern(&prior->terms, key, length * sizeof *key);
}

static double mean_of(const int32_t *key)
{
    return (key[0] == TERM_DEPTH || key[0] == TERM_CORE_DEPTH) && key[1] == 0 ? ROOT_LOG_ODDS : 0;
}

double prior_term_mean(const struct prior *prior, size_t term)
{
    int32_t key[2];
    memcpy(key, names_text(&prior->terms, (int32_t)term), sizeof key);
    return mean_of(key);
}

clonal_status prior_add_terms(struct prior *prior, const struct gene_set *ancestors, int32_t gene,
                              struct usage usage, struct sparse *rows)
{
    struct term terms[3 + TERMS_OF_A_PAIR * MAX_GENES];
    name_term(&terms[0], TERM_SET, gene, ancestors->gene, ancestors->count);
    size_t count = prior->paper || usage.shared || find(prior, &terms[0]) >= 0;
    if (!prior->paper) {
        name_term(&terms[count++], usage.in_core ? TERM_CORE_DEPTH : TERM_DEPTH,
                  (int32_t)depth_of(ancestors->count), NULL, 0);
        if (ancestors->count == 0)
            name_term(&terms[count++], TERM_TRUNK, gene, NULL, 0);
        for (size_t i = 0; i < ancestors->count; i++, count += TERMS_OF_A_PAIR)
            name_pair(&terms[count], ancestors->gene[i], gene);
    }
    clonal_status status = CLONAL_OK;
    for (size_t i = 0; i < count && status == CLONAL_OK; i++) {
        const double weight = terms[i].key[0] == TERM_SET ? prior->unseen : mean_of(terms[i].key);
        const int32_t term = usage.known
                                 ? find(prior, &terms[i])
                                 : prior_intern(prior, terms[i].key, terms[i].length, weight);
        status = term >= 0     ? sparse_add(rows, term)
                 : usage.known ? CLONAL_CONTINUE
                               : CLONAL_ERROR_MEMORY;
    }
    return status;
}

enum term_kind prior_term_kind(const struct prior *prior, size_t term)
{
    int32_t kind;
    memcpy(&kind, names_text(&prior->terms, (int32_t)term), sizeof kind);
    return (enum term_kind)kind;
}

size_t prior_set_key(const struct gene_set *ancestors, int32_t gene, int32_t *key)
{
    struct term term;
    name_term(&term, TERM_SET, gene, ancestors->gene, ancestors->count);
    memcpy(key, term.key, term.length * sizeof *key);
    return term.length;
}

clonal_status prior_adopt(struct prior *prior, const struct prior *other, bool all)
{
    for (int32_t i = 0; (size_t)i < other->terms.count; i++) {
        struct term term = {.length = names_length(&other->terms, i) / sizeof *term.key};
        memcpy(term.key, names_text(&other->terms, i), term.length * sizeof *term.key);
        const int32_t number =
            all ? prior_intern(prior, term.key, term.length, 0) : find(prior, &term);
        if (number >= 0)
            prior->weights[number] = other->weights[i];
        else if (all)
            return CLONAL_ERROR_MEMORY;
    }
    return CLONAL_OK;
}

double prior_penalty_weight(const struct prior *prior, const double *hyperparameters, size_t term)
{
    const double gene = hyperparameters[HYPER_GENE_SD];
    const double sds[TERM_KINDS] = {[TERM_DEPTH] = DEPTH_SD,
                                    [TERM_TRUNK] = gene,
                                    [TERM_LEAD] = gene,
                                    [TERM_LAG] = gene,
                                    [TERM_PAIR] = hyperparameters[HYPER_PAIR_SD],
                                    [TERM_SET] = hyperparameters[HYPER_SET_SD],
                                    [TERM_CORE_DEPTH] = DEPTH_SD,
                                    [TERM_TIE] = TIE_SD,
                                    [TERM_MIXTURE] = MIXTURE_SD,
                                    [TERM_COPY] = COPY_SD};
    const double sd = sds[prior_term_kind(prior, term)];
    return 1 / greater(lesser(sd * sd, (double)prior->tumours - 1), LEAST_SD * LEAST_SD);
}

void prior_release(struct prior *prior)
{
    names_release(&prior->terms);
    free(prior->weights);
    *prior = (struct prior){0};
}

static double weight_of(const struct prior *prior, const struct term *term, double otherwise)
{
    const int32_t number = find(prior, term);
    return number < 0 ? otherwise : prior->weights[number];
}

void local_prior_init(struct local_prior *local, const struct prior *prior,
                      const struct profile *profile)
{
    struct term terms[TERMS_OF_A_PAIR];
    *local = (struct local_prior){.prior = prior, .profile = profile};
    if (prior->paper)
        return;
    for (int32_t depth = 0; depth <= MAX_DEPTH; depth++) {
        name_term(terms, TERM_DEPTH, depth, NULL, 0);
        local->depth[depth] = weight_of(prior, terms, mean_of(terms->key));
    }
    const struct mutation *first = profile->mutations, *end = first + profile->gene_count;
    for (const struct mutation *c = first; c < end; c++) {
        local->sizes[c->node]++;
        name_term(terms, TERM_TRUNK, c->gene, NULL, 0);
        local->trunk[c->node] += weight_of(prior, terms, 0);
        for (const struct mutation *a = first; a < end; a++) {
            name_pair(terms, a->gene, c->gene);
            for (size_t i = 0; a->node != c->node && i < TERMS_OF_A_PAIR; i++)
                local->pair[c->node][a->node] += weight_of(prior, &terms[i], 0);
        }
    }
}

static double sum_set_terms(const struct local_prior *local, struct factor factor)
{
    const struct profile *profile = local->profile;
    const struct gene_set ancestors = profile_genes(profile, factor.ancestors);
    double sum = 0;
    for (size_t i = 0; i < profile->gene_count; i++) {
        if (profile->mutations[i].node != factor.node)
            continue;
        struct term term;
        name_term(&term, TERM_SET, profile->mutations[i].gene, ancestors.gene, ancestors.count);
        sum += weight_of(local->prior, &term, local->prior->unseen);
    }
    return sum;
}

double local_prior_log_factor(const struct local_prior *local, struct factor factor)
{
    double sum = 0;
    size_t genes = 0;
    for (node_set rest = factor.ancestors; rest; rest &= rest - 1) {
        sum += local->pair[factor.node][__builtin_ctz(rest)];
        genes += local->sizes[__builtin_ctz(rest)];
    }
    sum += genes ? 0 : local->trunk[factor.node];
    sum += (double)local->sizes[factor.node] * local->depth[depth_of(genes)];
    if (local->prior->paper || genes <= local->prior->largest_set)
        sum += sum_set_terms(local, factor);
    return clamp(sum, -MAX_LOG_FACTOR, MAX_LOG_FACTOR);
}

void local_prior_weigh_given(const struct local_prior *local, enum isa isa, double *weights)
{
    const struct profile *profile = local->profile;
    for (size_t i = 0; i < profile->given_count; i++) {
        weights[i] = log(profile->given[i].weight);
        for (size_t node = 0; node < profile->node_count; node++)
            weights[i] += local_prior_log_factor(
                local,
                (struct factor){tree_ancestors(profile->given[i].parents, node), (int32_t)node});
    }
    vector_softmax(isa, profile->given_count, weights);
}
