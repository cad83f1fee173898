#include "hintra/profile.h"

#include "base/sort.h"
#include "data/reading.h"
#include "hintra/constants.h"

#include <stdlib.h>
#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static uint64_t reading_key(const struct tumour *tumour, size_t site, size_t sample, uint64_t seed)
{
    const struct reading *reading = tumour_reading(tumour, site, sample);
    const int32_t fields[] = {reading->ref, reading->alt, (int32_t)reading->major_cn,
                              (int32_t)reading->minor_cn};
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
    if (!isnan(tumour->purity[sample]))
        return tumour->purity[sample];
    double needed = 0;
    bool altered = false;
    for (size_t site = 0; site < tumour->somatic.count; site++) {
        const struct reading *reading = tumour_reading(tumour, site, sample);
        const struct locus locus = reading_locus(reading);
        const double fraction = allele_fraction(reading);
        /* Solves fraction = purity most_copies / reading_mean_copies(purity). */
        const double divisor = most_copies(locus) - fraction * (locus.total - locus.normal);
        needed = greater(needed, divisor > 0 ? fraction * locus.normal / divisor : 1);
        altered |= locus.total != locus.normal;
    }
    return altered ? lesser(needed + PURITY_MARGIN, 1) : 1;
}

/* The cell fraction for each unit of allele fraction, at one variant copy. */
static double cells_per_allele(const struct profile *profile, size_t site, size_t sample)
{
    const double least_purity = 0.01;
    const double purity = greater(profile->purities[sample], least_purity);
    return reading_mean_copies(tumour_reading(profile->tumour, site, sample), purity) / purity;
}

/* Zero for a site with no variant read. */
static double mean_fraction(const struct profile *profile, size_t site, bool paper)
{
    const double unit = 0x1p-32; /* Whole numbers of these add up alike in any order. */
    double sum = 0, covered = 0;
    for (size_t sample = 0; sample < profile->tumour->sample_count; sample++) {
        const struct reading *reading = tumour_reading(profile->tumour, site, sample);
        const double scale = paper ? 2 : cells_per_allele(profile, site, sample);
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

/* The chance that the CCF is clonal in every sample, by a normal approximation; NaN unless each has
 * a stated purity. */
static double reaches_purity(const struct profile *profile, size_t site)
{
    double least = 1;
    for (size_t sample = 0; sample < profile->tumour->sample_count; sample++) {
        if (isnan(profile->tumour->purity[sample]))
            return NAN;
        const struct reading *reading = tumour_reading(profile->tumour, site, sample);
        const double depth = (double)reading->ref + reading->alt;
        const double bar = lesser(CLONAL_CCF / cells_per_allele(profile, site, sample), CLONAL_CCF);
        const double z = (allele_fraction(reading) - bar) /
                         sqrt(bar * (1 - bar) / (depth > 0 ? depth : UNCALLED_READS));
        if (depth > 0 || profile->called_apart)
            least = lesser(least, erfc(-z / sqrt(2)) / 2);
    }
    return least;
}

/* Scratch for choosing mutations, with an item for each of the study's genes. */
struct chooser {
    bool paper;
    size_t *carriers; /* How many of the group's tumours have the gene. */
    size_t *places;   /* Where it is among `found`, if that item has it. */
    struct mutation *found;
    struct keyed *order;
};

/* Lists each gene's most prevalent mutation (section 2.1), and returns their count. */
static size_t find_mutations(const struct chooser *chooser, const struct profile *profile)
{
    const struct tumour *tumour = profile->tumour;
    size_t count = 0;
    for (size_t site = 0; site < tumour->somatic.count; site++) {
        struct mutation next = {.gene = tumour->somatic.site[site].gene,
                                .site = site,
                                .hits = 1,
                                .fraction = mean_fraction(profile, site, chooser->paper)};
        size_t *place = &chooser->places[next.gene];
        if (next.fraction == 0)
            continue;
        if (*place >= count || chooser->found[*place].gene != next.gene) {
            chooser->found[ *place = count++] = next;
            continue;
        }
        struct mutation *kept = &chooser->found[*place];
        next.hits = ++kept->hits;
        if (is_more_prevalent(tumour, &next, kept))
            *kept = next;
    }
    return count;
}

/* Sets all that depends on the readings alone. */
static clonal_status describe_samples(struct profile *profile, struct pool *pool)
{
    const struct tumour *tumour = profile->tumour;
    profile->purities = POOL_ARRAY(pool, double, tumour->sample_count);
    profile->samples = POOL_ARRAY(pool, size_t, tumour->sample_count);
    for (size_t sample = 0; !pool->failed && sample < tumour->sample_count; sample++)
        profile->purities[sample] = choose_purity(tumour, sample);
    profile->called_apart = true;
    for (size_t i = 0; i < tumour->somatic.count * tumour->sample_count; i++)
        profile->called_apart &=
            tumour->somatic.reading[i].alt > 0 || tumour->somatic.reading[i].ref == 0;
    return pool_status(pool);
}

/* A tumour with too many genes keeps those that the most tumours have. Genes keep the study's
 * numbers. */
static clonal_status keep_mutations(const struct chooser *chooser, struct profile *profile,
                                    struct pool *pool)
{
    const size_t count = find_mutations(chooser, profile);
    for (uint32_t i = 0; i < count; i++) {
        const struct mutation *mutation = &chooser->found[i];
        chooser->order[i] =
            (struct keyed){UINT64_MAX - chooser->carriers[mutation->gene],
                           (uint32_t)site_key(profile->tumour, mutation->site, 0), i};
    }
    profile->gene_count = count < MAX_GENES ? count : MAX_GENES;
    profile->genes_left_out = count - profile->gene_count;
    profile->mutations = POOL_ARRAY(pool, struct mutation, profile->gene_count);
    if (count > MAX_GENES && sort_keyed(chooser->order, count) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    for (size_t i = 0; profile->mutations && i < profile->gene_count; i++) {
        profile->mutations[i] = chooser->found[chooser->order[i].index];
        profile->mutations[i].clonal = reaches_purity(profile, profile->mutations[i].site);
    }
    return pool_status(pool);
}

static clonal_status choose_mutations(struct profile *profiles, size_t count, size_t genes,
                                      bool paper, struct pool *pool)
{
    struct pool scratch = {0};
    const struct chooser chooser = {
        paper, POOL_ARRAY(&scratch, size_t, genes), POOL_ARRAY(&scratch, size_t, genes),
        POOL_ARRAY(&scratch, struct mutation, genes), POOL_ARRAY(&scratch, struct keyed, genes)};
    clonal_status status = pool_status(&scratch);
    for (size_t i = 0; i < count && status == CLONAL_OK; i++) {
        status = describe_samples(&profiles[i], pool);
        for (size_t k = status == CLONAL_OK ? find_mutations(&chooser, &profiles[i]) : 0; k-- > 0;)
            chooser.carriers[chooser.found[k].gene]++;
    }
    for (size_t i = 0; i < count && status == CLONAL_OK; i++)
        status = keep_mutations(&chooser, &profiles[i], pool);
    pool_release(&scratch);
    return status;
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

static void nodes_from_clones(struct profile *profile)
{
    const struct site *sites = profile->tumour->somatic.site;
    struct mutation *mutations = profile->mutations;
    for (size_t i = 0; i < profile->gene_count; i++) {
        const int32_t clone = sites[mutations[i].site].clone;
        size_t mate = 0;
        while (mate < i && (clone == UNKNOWN || sites[mutations[mate].site].clone != clone))
            mate++;
        mutations[i].node = mate < i ? mutations[mate].node : (int32_t)profile->node_count++;
    }
}

static clonal_status assign_nodes(struct profile *profile, bool paper, struct pool *pool)
{
    clonal_status status = CLONAL_OK;
    qsort(profile->mutations, profile->gene_count, sizeof *profile->mutations, compare_fractions);
    if (profile->tumour->edge_count > 0 && paper)
        status = error_raise(CLONAL_ERROR_INPUT,
                             "tumour '%s' is given as a tree, and the paper's method needs read "
                             "counts or cell fractions",
                             profile->tumour->name);
    else if (profile->tumour->edge_count > 0 && profile->gene_count > 0)
        status = profile_take_trees(profile, pool);
    else
        nodes_from_clones(profile);
    qsort(profile->mutations, profile->gene_count, sizeof *profile->mutations, compare_genes);
    return status;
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
    for (size_t i = 0; i < profile->given_count; i++)
        profile->key += hash_bytes(i, profile->given[i].parents, profile->node_count);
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

void profiles_sort(struct profile *profiles, size_t count)
{
    qsort(profiles, count, sizeof *profiles, compare_profiles);
}

clonal_status profiles_build(struct profile *profiles, size_t count, const struct study *study,
                             bool paper, struct names *genes, struct pool *pool)
{
    clonal_status status = choose_mutations(profiles, count, study->gene_count, paper, pool);
    if (status == CLONAL_OK)
        status = renumber_genes(profiles, count, study, genes);
    for (size_t i = 0; i < count && status == CLONAL_OK; i++) {
        status = assign_nodes(&profiles[i], paper, pool);
        if (status == CLONAL_OK)
            status = order_samples(&profiles[i]);
    }
    if (status == CLONAL_OK)
        profiles_sort(profiles, count);
    return status;
}

struct gene_set profile_genes(const struct profile *profile, node_set nodes)
{
    struct gene_set genes = {0};
    size_t count = 0;
    for (size_t i = 0; i < profile->gene_count; i++) { /* A branch would often be mispredicted. */
        genes.gene[count] = profile->mutations[i].gene;
        count += nodes >> profile->mutations[i].node & 1;
    }
    genes.count = count;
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
