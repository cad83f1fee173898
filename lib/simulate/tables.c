/* A simulation's tables. The true ones have the columns of the results that they judge. */
#include "simulate/scenario.h"

#include "numeric/vector.h"
#include "tree/tree.h"

#include <string.h>

/* The name of one of a numbered series, such as "S2". */
static void put_name(clonal_table *table, const char *prefix, size_t number)
{
    char name[2 * TEXT_NUMBER_SIZE];
    *text_from_integer(stpcpy(name, prefix), (int64_t)number) = '\0';
    table_put_text(table, name);
}

static void put_sample(clonal_table *table, size_t sample)
{
    put_name(table, "S", sample + 1);
}

static void put_gene(clonal_table *table, int32_t gene, const char *otherwise)
{
    if (gene > 0)
        put_name(table, "G", (size_t)gene);
    else
        table_put_text(table, otherwise);
}

static void put_mutation(clonal_table *table, const struct true_tumour *tumour, size_t site)
{
    if (tumour->sites[site].kind == SITE_SOMATIC)
        put_name(table, "m", site + 1);
    else
        table_put_text(table, NULL);
}

static void put_place(clonal_table *table, const struct true_site *site)
{
    put_name(table, "", (size_t)site->chromosome);
    table_put_integer(table, site->pos);
}

static void put_counts(clonal_table *table, const struct drawn_reading *reading)
{
    table_put_integer(table, reading->ref);
    table_put_integer(table, reading->alt);
}

/* Input is rounded to what a file keeps, so that the file and the table give the same fit. */
static void put_input_real(clonal_table *table, double value)
{
    table_put_real(table, round(value * 1e4) / 1e4);
}

clonal_status tumour_sites_table(const struct truth *truth, clonal_table **out)
{
    static const char *const KINDS[] = {
        [SITE_SOMATIC] = "somatic", [SITE_GERMLINE] = "germline", [SITE_PHASED] = "phased"};
    const struct true_tumour *tumour = &truth->tumour;
    const size_t rows = tumour->site_count * tumour->samples;
    clonal_table *table = table_begin("chrom:t pos:i kind:t mutation_id:t gene:t sample_id:t "
                                      "ref_counts:i alt_counts:i log_ratio:r",
                                      rows);
    for (size_t row = 0; row < rows; row++) {
        const struct true_site *site = &tumour->sites[row / tumour->samples];
        if (tumour->readings[row].omitted)
            continue;
        put_place(table, site);
        table_put_text(table, KINDS[site->kind]);
        put_mutation(table, tumour, row / tumour->samples);
        put_gene(table, site->gene, NULL);
        put_sample(table, row % tumour->samples);
        put_counts(table, &tumour->readings[row]);
        put_input_real(table, tumour->readings[row].log_ratio);
    }
    return table_finish(table, out);
}

struct karyotype {
    double major, minor;
};

static struct karyotype sorted(double a, double b)
{
    return (struct karyotype){fmax(a, b), fmin(a, b)};
}

static struct karyotype karyotype_of(struct true_genotype genotype)
{
    return sorted(genotype.copies[0], genotype.copies[1]);
}

/* The cells in each clone's state, whichever haplotype is the major one. */
static void pool_like_clones(size_t clones, const struct true_genotype *genotypes,
                             const double *phi, double *cells)
{
    for (size_t k = 0; k < clones; k++) {
        cells[k] = 0;
        for (size_t other = 0; other < clones; other++) {
            const struct karyotype a = karyotype_of(genotypes[k]),
                                   b = karyotype_of(genotypes[other]);
            cells[k] += a.major == b.major && a.minor == b.minor ? phi[other] : 0;
        }
    }
}

/* What a caller of copy number that makes no mistake would give. */
static struct karyotype stated_karyotype(const struct true_tumour *tumour, size_t site,
                                         size_t sample)
{
    const size_t clones = tumour->clones;
    const double *phi = tumour->phi + sample * (clones + 1) + 1;
    const struct true_genotype *genotypes = tumour->genotypes + site * (clones + 1) + 1;
    if (tumour->stated_copies == STATED_LARGEST)
        return karyotype_of(genotypes[vector_argmax(clones, phi)]);
    if (tumour->stated_copies == STATED_MAJORITY) {
        double cells[TREE_MAX_NODES];
        pool_like_clones(clones, genotypes, phi, cells);
        return karyotype_of(genotypes[vector_argmax(clones, cells)]);
    }
    double purity = 0, a = 0, b = 0;
    for (size_t k = 0; k < clones; k++) {
        purity += phi[k];
        a += phi[k] * genotypes[k].copies[0];
        b += phi[k] * genotypes[k].copies[1];
    }
    return sorted(a / purity, b / purity);
}

static void put_stated_copies(clonal_table *table, const struct true_tumour *tumour, size_t site,
                              size_t sample)
{
    const struct karyotype stated = stated_karyotype(tumour, site, sample);
    table_put_integer(table, 2);
    if (tumour->stated_copies == STATED_MEAN) {
        put_input_real(table, stated.major);
        put_input_real(table, stated.minor);
    } else {
        table_put_integer(table, (int64_t)stated.major);
        table_put_integer(table, (int64_t)stated.minor);
    }
}

static void put_pyclone_row(clonal_table *table, const struct true_tumour *tumour, size_t site,
                            size_t sample)
{
    put_mutation(table, tumour, site);
    put_sample(table, sample);
    put_counts(table, &tumour->readings[site * tumour->samples + sample]);
    if (tumour->stated_copies != STATED_NONE)
        put_stated_copies(table, tumour, site, sample);
    if (tumour->stated_purity)
        put_input_real(table, tumour->stated_purity[sample]);
}

/* PyClone-VI's columns, as far as they are stated, after each site's place if it is `placed`. */
static clonal_status called_table(const struct true_tumour *tumour, bool placed, clonal_table **out)
{
    char layout[160];
    text_format(layout, sizeof layout, "%smutation_id:t sample_id:t ref_counts:i alt_counts:i%s%s",
                placed ? "chrom:t pos:i " : "",
                tumour->stated_copies == STATED_NONE   ? ""
                : tumour->stated_copies == STATED_MEAN ? " normal_cn:i major_cn:r minor_cn:r"
                                                       : " normal_cn:i major_cn:i minor_cn:i",
                tumour->stated_purity ? " tumour_content:r" : "");
    clonal_table *table = table_begin(layout, 0);
    for (size_t row = 0; row < tumour->site_count * tumour->samples; row++) {
        const size_t site = row / tumour->samples;
        if (tumour->sites[site].kind != SITE_SOMATIC || tumour->readings[row].omitted)
            continue;
        if (placed)
            put_place(table, &tumour->sites[site]);
        put_pyclone_row(table, tumour, site, row % tumour->samples);
    }
    return table_finish(table, out);
}

clonal_status pyclone_table(const struct truth *truth, clonal_table **out)
{
    return called_table(&truth->tumour, false, out);
}

clonal_status calls_table(const struct truth *truth, clonal_table **out)
{
    return called_table(&truth->tumour, true, out);
}

static void put_true_mutation(clonal_table *table, const struct true_tumour *tumour, size_t site,
                              size_t sample)
{
    const size_t nodes = tumour->clones + 1;
    const double *phi = tumour->phi + sample * nodes;
    const int32_t origin = tumour->sites[site].origin;
    double subtree[TREE_MAX_NODES];
    tree_subtree_sums(nodes, tumour->parent, phi, subtree);
    put_mutation(table, tumour, site);
    put_sample(table, sample);
    table_put_integer(table, origin);
    table_put_real(table, subtree[origin] / (1 - phi[0]));
}

clonal_status true_mutations_table(const struct truth *truth, clonal_table **out)
{
    const struct true_tumour *tumour = &truth->tumour;
    clonal_table *table =
        table_begin("mutation_id:t sample_id:t cluster_id:i cellular_prevalence:r", 0);
    for (size_t site = 0; site < tumour->site_count; site++)
        for (size_t sample = 0; tumour->sites[site].origin > 0 && sample < tumour->samples;
             sample++)
            put_true_mutation(table, tumour, site, sample);
    return table_finish(table, out);
}

/* The first clone that has no copy of a mutation that its parent has. */
static int64_t lost_in(const struct true_tumour *tumour, const struct true_genotype *genotypes)
{
    for (size_t clone = 1; clone <= tumour->clones; clone++)
        if (!genotypes[clone].variants && genotypes[tumour->parent[clone]].variants)
            return (int64_t)clone;
    return TABLE_MISSING;
}

static void put_true_class(clonal_table *table, const struct true_tumour *tumour, size_t index)
{
    static const char *const CLASSES[] = {[TRUE_CLONE] = "clone",
                                          [TRUE_TAIL] = "tail",
                                          [TRUE_ARTEFACT] = "artefact",
                                          [TRUE_PRIVATE_ARTEFACT] = "artefact",
                                          [TRUE_GERMLINE] = "germline"};
    const struct true_site *site = &tumour->sites[index];
    const struct true_genotype *genotypes = tumour->genotypes + index * (tumour->clones + 1);
    put_mutation(table, tumour, index);
    table_put_text(table, CLASSES[site->class]);
    if (site->class == TRUE_TAIL || site->class == TRUE_PRIVATE_ARTEFACT)
        put_sample(table, (size_t)site->home);
    else
        table_put_text(table, NULL);
    table_put_integer(table, site->origin > 0 ? genotypes[site->origin].variants : TABLE_MISSING);
    table_put_integer(table, site->timing ? site->timing == TIMING_EARLY : TABLE_MISSING);
    table_put_integer(table, site->origin > 0 ? lost_in(tumour, genotypes) : TABLE_MISSING);
}

clonal_status true_classes_table(const struct truth *truth, clonal_table **out)
{
    clonal_table *table =
        table_begin("mutation_id:t class:t private_to:t multiplicity:i early:i lost_in:i", 0);
    for (size_t site = 0; site < truth->tumour.site_count; site++)
        if (truth->tumour.sites[site].kind == SITE_SOMATIC)
            put_true_class(table, &truth->tumour, site);
    return table_finish(table, out);
}

clonal_status true_clones_table(const struct truth *truth, clonal_table **out)
{
    const struct true_tumour *tumour = &truth->tumour;
    const size_t nodes = tumour->clones + 1, rows = tumour->samples * nodes;
    clonal_table *table = table_begin("sample_id:t clone:i parent:i prevalence:r", rows);
    for (size_t row = 0; row < rows; row++) {
        const size_t clone = row % nodes;
        put_sample(table, row / nodes);
        table_put_integer(table, (int64_t)clone);
        table_put_integer(table, clone > 0 ? tumour->parent[clone] : TABLE_MISSING);
        table_put_real(table, tumour->phi[row]);
    }
    return table_finish(table, out);
}

/* Puts the clone's run of equal copies that starts at `first`, and returns the site after it. */
static size_t put_segment(clonal_table *table, const struct true_tumour *tumour, size_t clone,
                          size_t first)
{
    const size_t nodes = tumour->clones + 1;
    const struct true_site *sites = tumour->sites;
    const uint8_t *copies = tumour->genotypes[first * nodes + clone].copies;
    size_t end = first + 1;
    while (end < tumour->site_count && sites[end].chromosome == sites[first].chromosome &&
           memcmp(tumour->genotypes[end * nodes + clone].copies, copies, 2) == 0)
        end++;
    put_name(table, "", (size_t)sites[first].chromosome);
    table_put_integer(table, sites[first].pos);
    table_put_integer(table, sites[end - 1].pos);
    table_put_integer(table, (int64_t)clone);
    table_put_integer(table, copies[0]);
    table_put_integer(table, copies[1]);
    return end;
}

clonal_status true_segments_table(const struct truth *truth, clonal_table **out)
{
    clonal_table *table = table_begin("chrom:t start:i end:i clone:i copies_a:i copies_b:i", 0);
    for (size_t clone = 1; clone <= truth->tumour.clones; clone++)
        for (size_t site = 0; site < truth->tumour.site_count;)
            site = put_segment(table, &truth->tumour, clone, site);
    return table_finish(table, out);
}

clonal_status cohort_sites_table(const struct truth *truth, clonal_table **out)
{
    const struct true_cohort *cohort = &truth->cohort;
    const struct drawn_reading *reading = cohort->readings;
    clonal_table *table =
        table_begin("tumour_id:t sample_id:t gene:t ref_counts:i alt_counts:i", 0);
    for (size_t i = 0; i < cohort->tumour_count; i++)
        for (size_t sample = 0; sample < cohort->samples; sample++)
            for (size_t node = 1; node < cohort->trees[i].nodes; node++) {
                put_name(table, "T", i + 1);
                put_sample(table, sample);
                put_gene(table, cohort->trees[i].gene[node], NULL);
                put_counts(table, reading++);
            }
    return table_finish(table, out);
}

clonal_status true_trees_table(const struct truth *truth, clonal_table **out)
{
    clonal_table *table = table_begin("tumour_id:t gene:t parent:t", 0);
    for (size_t i = 0; i < truth->cohort.tumour_count; i++) {
        const struct gene_tree *tree = &truth->cohort.trees[i];
        for (size_t node = 1; node < tree->nodes; node++) {
            put_name(table, "T", i + 1);
            put_gene(table, tree->gene[node], NULL);
            put_gene(table, tree->gene[tree->parent[node]], "germline");
        }
    }
    return table_finish(table, out);
}
