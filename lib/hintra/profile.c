#include "hintra/profile.h"

#include "base/sort.h"
#include "data/reading.h"
#include "hintra/interval.h"
#include "hintra/knobs.h"

#include <stdlib.h>
#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static uint64_t reading_key(const struct tumour *tumour, size_t site, size_t sample, uint64_t seed)
{
    const struct reading *reading = tumour_reading(tumour, site, sample);
    const int32_t fields[] = {reading->ref, reading->alt, reading->major_cn, reading->minor_cn};
    return hash_bytes(seed, fields, sizeof fields);
}

/* Hashes are added up, because a sum ignores order. */
static uint64_t site_key(const struct tumour *tumour, size_t site, uint64_t seed)
{
    uint64_t key = 0;
    for (size_t sample = 0; sample < tumour->sample_count; sample++)
        key += reading_key(tumour, site, sample, seed);
    return key;
}

static double allele_fraction(const struct reading *reading)
{
    return reading->alt / greater(1, (double)reading->ref + reading->alt);
}

static double most_copies(struct locus locus)
{
    return locus.major != UNKNOWN ? locus.major : locus.total;
}

/* The trunk's cell fraction is free, so an unknown purity matters only where copy number differs
 * from the normal cells'. There, take a little more than the mutations need. */
static double choose_purity(const struct tumour *tumour, size_t sample)
{
    const double margin = 0.1; /* About the error of a purity from one site's reads. */
    if (!isnan(tumour->purity[sample]))
        return tumour->purity[sample];
    double needed = 0;
    bool altered = false;
    for (size_t site = 0; site < tumour->somatic.count; site++) {
        const struct reading *reading = tumour_reading(tumour, site, sample);
        const struct locus locus = reading_locus(reading);
        const double fraction = allele_fraction(reading);
        /* Solves fraction = purity most_copies / locus_mean_copies(purity). */
        const double divisor = most_copies(locus) - fraction * (locus.total - locus.normal);
        needed = greater(needed, divisor > 0 ? fraction * locus.normal / divisor : 1);
        altered |= locus.total != locus.normal;
    }
    return altered ? lesser(needed + margin, 1) : 1;
}

/* The cell fraction for each unit of allele fraction, at one variant copy. */
static double cells_per_allele(const struct profile *profile, size_t site, size_t sample)
{
    const double least_purity = 0.01;
    const double purity = greater(profile->purities[sample], least_purity);
    const struct locus locus = reading_locus(tumour_reading(profile->tumour, site, sample));
    return locus_mean_copies(locus, purity) / purity;
}

/* Zero for a site with no variant read. */
static double mean_fraction(const struct profile *profile, size_t site, bool plain)
{
    const double unit = 0x1p-32; /* Whole numbers of these add up alike in any order. */
    double sum = 0, covered = 0;
    for (size_t sample = 0; sample < profile->tumour->sample_count; sample++) {
        const struct reading *reading = tumour_reading(profile->tumour, site, sample);
        const double scale = plain ? 2 : cells_per_allele(profile, site, sample);
        sum += ceil(allele_fraction(reading) * scale / unit);
        covered += reading->ref > 0 || reading->alt > 0;
    }
    return sum * unit / greater(covered, 1);
}

static bool is_more_prevalent(const struct tumour *tumour, const struct mutation *a,
                              const struct mutation *b)
{
    if (a->fraction != b->fraction)
        return a->fraction > b->fraction;
    return site_key(tumour, a->site, 0) > site_key(tumour, b->site, 0);
}

/* Keeps each gene's most prevalent mutation (section 2.1). Genes keep the study's numbers. */
static clonal_status choose_mutations(struct profile *profile, bool plain, struct pool *pool)
{
    const struct tumour *tumour = profile->tumour;
    struct mutation chosen[MAX_GENES];
    size_t count = 0;
    profile->purities = POOL_ARRAY(pool, double, tumour->sample_count);
    if (!profile->purities)
        return CLONAL_ERROR_MEMORY;
    for (size_t sample = 0; sample < tumour->sample_count; sample++)
        profile->purities[sample] = choose_purity(tumour, sample);
    for (size_t site = 0; site < tumour->somatic.count; site++) {
        const struct mutation found = {.gene = tumour->somatic.site[site].gene,
                                       .site = site,
                                       .fraction = mean_fraction(profile, site, plain)};
        if (found.fraction == 0)
            continue;
        size_t at = 0;
        while (at < count && chosen[at].gene != found.gene)
            at++;
        if (at == MAX_GENES)
            return error_raise(
                CLONAL_ERROR_LIMIT,
                "tumour '%s' passes the limit of %d mutated genes; keep the drivers with "
                "the setting 'gene-file' or 'min-gene-frequency'",
                tumour->name, MAX_GENES);
        if (at == count)
            chosen[count++] = found;
        else if (is_more_prevalent(tumour, &found, &chosen[at]))
            chosen[at] = found;
    }
    profile->gene_count = count;
    profile->mutations = pool_copy(pool, chosen, count, sizeof *chosen);
    profile->samples = POOL_ARRAY(pool, size_t, tumour->sample_count);
    return pool_status(pool);
}

static void add_gene_keys(const struct profile *profile, struct keyed *genes)
{
    uint64_t context = 0;
    for (size_t i = 0; i < profile->gene_count; i++)
        context += site_key(profile->tumour, profile->mutations[i].site, 0);
    for (size_t i = 0; i < profile->gene_count; i++) {
        const struct mutation *mutation = &profile->mutations[i];
        genes[mutation->gene].key += site_key(profile->tumour, mutation->site, context);
    }
}

/* Swaps the study's gene numbers for those of `genes`. */
static clonal_status renumber_genes(struct profile *profiles, size_t count,
                                    const struct study *study, struct names *genes)
{
    struct pool pool = {0};
    struct keyed *order = POOL_ARRAY(&pool, struct keyed, study->gene_count);
    int32_t *numbers = POOL_ARRAY(&pool, int32_t, study->gene_count);
    clonal_status status = pool_status(&pool);
    if (status != CLONAL_OK)
        goto done;
    for (size_t i = 0; i < count; i++)
        add_gene_keys(&profiles[i], order);
    size_t used = 0;
    for (size_t gene = 0; gene < study->gene_count; gene++)
        if (order[gene].key != 0)
            order[used++] = (struct keyed){.key = order[gene].key, .index = (uint32_t)gene};
    status = sort_keyed(order, used);
    for (size_t i = 0; i < used && status == CLONAL_OK; i++) {
        const char *name = study->genes[order[i].index];
        numbers[order[i].index] = names_intern(genes, name, strlen(name));
        status = numbers[order[i].index] < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < profiles[i].gene_count; j++)
            profiles[i].mutations[j].gene = numbers[profiles[i].mutations[j].gene];
done:
    pool_release(&pool);
    return status;
}

static int compare_fractions(const void *left, const void *right)
{
    const struct mutation *a = left, *b = right;
    return a->fraction != b->fraction ? COMPARE(b->fraction, a->fraction)
                                      : COMPARE(a->gene, b->gene);
}

static int compare_genes(const void *left, const void *right)
{
    const struct mutation *a = left, *b = right;
    return COMPARE(a->gene, b->gene);
}

static void assign_nodes(struct profile *profile)
{
    const struct site *sites = profile->tumour->somatic.site;
    struct mutation *mutations = profile->mutations;
    qsort(mutations, profile->gene_count, sizeof *mutations, compare_fractions);
    for (size_t i = 0; i < profile->gene_count; i++) {
        const int32_t clone = sites[mutations[i].site].clone;
        size_t mate = 0;
        while (mate < i && (clone == UNKNOWN || sites[mutations[mate].site].clone != clone))
            mate++;
        mutations[i].node = mate < i ? mutations[mate].node : (int32_t)profile->node_count++;
    }
    qsort(mutations, profile->gene_count, sizeof *mutations, compare_genes);
}

/* The lowest or the highest cell fraction that one reading leaves plausible. */
static double bound_fraction(const struct profile *profile, size_t site, size_t sample, bool high)
{
    const struct reading *reading = tumour_reading(profile->tumour, site, sample);
    const double depth = (double)reading->ref + reading->alt;
    const struct interval interval = proportion_interval(
        allele_fraction(reading), depth / (1 + depth / LADDERS[KNOB_PRECISION].start));
    return cells_per_allele(profile, site, sample) *
           (high ? interval.high : interval.low / most_copies(reading_locus(reading)));
}

static bool could_be_trunk(const struct profile *profile, int32_t node)
{
    for (size_t sample = 0; sample < profile->tumour->sample_count; sample++) {
        double own = 1, others = 0;
        for (size_t i = 0; i < profile->gene_count; i++) {
            const struct mutation *mutation = &profile->mutations[i];
            const double bound =
                bound_fraction(profile, mutation->site, sample, mutation->node == node);
            own = mutation->node == node ? lesser(own, bound) : own;
            others = mutation->node == node ? others : greater(others, lesser(bound, 1));
        }
        if (own < others)
            return false;
    }
    return true;
}

/* The paper's trees have one gene at the top. Samples can rule that out, when the founding clone
 * has no listed driver, and forcing one there would invent an order. */
static void add_bare_trunk(struct profile *profile)
{
    if (profile->tumour->sample_count < 2 || profile->node_count < 2 ||
        profile->node_count == MAX_GENES)
        return;
    for (size_t node = 0; node < profile->node_count; node++)
        if (could_be_trunk(profile, (int32_t)node))
            return;
    profile->bare_trunk = true;
    profile->node_count++;
    for (size_t i = 0; i < profile->gene_count; i++)
        profile->mutations[i].node++;
}

/* Also sets the profile's key. */
static clonal_status order_samples(struct profile *profile)
{
    const struct tumour *tumour = profile->tumour;
    struct keyed *order = memory_zeroed(tumour->sample_count, sizeof *order);
    if (!order)
        return CLONAL_ERROR_MEMORY;
    for (size_t sample = 0; sample < tumour->sample_count; sample++) {
        order[sample].index = (uint32_t)sample;
        for (size_t i = 0; i < profile->gene_count; i++)
            order[sample].key += reading_key(tumour, profile->mutations[i].site, sample,
                                             (uint64_t)profile->mutations[i].gene);
        profile->key += order[sample].key;
    }
    const clonal_status status = sort_keyed(order, tumour->sample_count);
    for (size_t sample = 0; sample < tumour->sample_count; sample++)
        profile->samples[sample] = order[sample].index;
    free(order);
    return status;
}

static int compare_profiles(const void *left, const void *right)
{
    const struct profile *a = left, *b = right;
    if (a->node_count != b->node_count)
        return COMPARE(b->node_count, a->node_count);
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->tumour, b->tumour);
}

clonal_status profiles_build(struct profile *profiles, size_t count, const struct study *study,
                             bool plain, struct names *genes, struct pool *pool)
{
    clonal_status status = CLONAL_OK;
    for (size_t i = 0; i < count && status == CLONAL_OK; i++)
        status = choose_mutations(&profiles[i], plain, pool);
    if (status == CLONAL_OK)
        status = renumber_genes(profiles, count, study, genes);
    for (size_t i = 0; i < count && status == CLONAL_OK; i++) {
        assign_nodes(&profiles[i]);
        if (!plain)
            add_bare_trunk(&profiles[i]);
        status = order_samples(&profiles[i]);
    }
    if (status == CLONAL_OK)
        qsort(profiles, count, sizeof *profiles, compare_profiles);
    return status;
}

struct gene_set profile_genes(const struct profile *profile, node_set nodes)
{
    struct gene_set genes = {0};
    for (size_t i = 0; i < profile->gene_count; i++)
        if (nodes & node_bit(profile->mutations[i].node))
            genes.gene[genes.count++] = profile->mutations[i].gene;
    return genes;
}

int32_t gene_set_intern(struct names *sets, const struct gene_set *genes)
{
    return names_intern(sets, genes->gene, genes->count * sizeof *genes->gene);
}

int32_t gene_set_find(const struct names *sets, const struct gene_set *genes)
{
    return names_find(sets, genes->gene, genes->count * sizeof *genes->gene);
}

struct gene_set gene_set_at(const struct names *sets, int32_t number)
{
    struct gene_set genes = {.count = names_length(sets, number) / sizeof *genes.gene};
    memcpy(genes.gene, names_text(sets, number), names_length(sets, number));
    return genes;
}

void gene_set_add(struct gene_set *genes, int32_t gene)
{
    size_t at = 0;
    while (at < genes->count && genes->gene[at] < gene)
        at++;
    if (at < genes->count && genes->gene[at] == gene)
        return;
    memmove(&genes->gene[at + 1], &genes->gene[at], (genes->count++ - at) * sizeof gene);
    genes->gene[at] = gene;
}
