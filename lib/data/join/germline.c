/* Germline sites are known by their place. Counts at every common SNP need genotyping first. */
#include "data/join/sites.h"

/* Beside a balanced site, a list of heterozygous sites has hardly any that lacks an allele, and a
 * list of common SNPs has over half. One in this many lies well between. */
enum { UNGENOTYPED_SHARE = 4 };

/* Below this depth a heterozygous site lacks an allele too often to tell. */
enum { GENOTYPING_DEPTH = 10 };

/* Fewer rows cannot show that a normal is another person's. */
enum { TELLING_ROWS = 200 };

static bool is_normals(const struct join *join, const struct keyed *entry)
{
    return join->assignments[row_of(join, entry)->track].sample == NORMAL_SAMPLE;
}

/* In every tumour sample. */
static bool lacks_allele(const struct join *join, struct run run)
{
    for (const struct keyed *entry = run.first; entry < run.end; entry++) {
        const struct reading *reading = &row_of(join, entry)->reading;
        if (!is_normals(join, entry) && has_both_alleles(reading->ref, reading->alt))
            return false;
    }
    return true;
}

/* Lost heterozygosity comes in long stretches; homozygous SNPs are strewn among balanced ones. */
static bool lists_homozygous_sites(const struct join *join, struct run all)
{
    size_t neighbours = 0, lacking = 0;
    bool after_balanced = false;
    for (struct run run = run_from(all.first, all); run.first < all.end;
         run = run_from(run.end, all)) {
        const struct keyed *entry = is_normals(join, run.first) ? run.end - 1 : run.first;
        const struct reading *reading = &row_of(join, entry)->reading;
        if (after_balanced && reading->ref + reading->alt >= GENOTYPING_DEPTH) {
            neighbours++;
            lacking += lacks_allele(join, run);
        }
        after_balanced = is_heterozygous(reading->ref, reading->alt);
    }
    return lacking * UNGENOTYPED_SHARE > neighbours;
}

const struct reading *normal_reading(const struct join *join, struct run run)
{
    for (const struct keyed *entry = run.first; entry < run.end; entry++)
        if (is_normals(join, entry))
            return &row_of(join, entry)->reading;
    return NULL;
}

static bool is_usable(const struct join *join, struct run run, bool by_normal)
{
    if (!by_normal)
        return !lacks_allele(join, run);
    const struct reading *normal = normal_reading(join, run);
    return normal && is_heterozygous(normal->ref, normal->alt) && run.end - run.first > 1;
}

static void keep_heterozygous(struct join *join, struct run *all, bool by_normal)
{
    struct keyed *kept = all->first;
    for (struct run run = run_from(all->first, *all); run.first < all->end;
         run = run_from(run.end, *all)) {
        const bool usable = is_usable(join, run, by_normal);
        for (const struct keyed *entry = run.first; entry < run.end; entry++)
            if (usable)
                *kept++ = *entry;
            else
                join->fates[entry->index] = FATE_NOT_HETEROZYGOUS;
    }
    all->end = kept;
}

static clonal_status genotype_by_normal(struct join *join, struct run *all, struct tumour *tumour)
{
    clonal_status status = join_counted_depth(join, *all, tumour);
    keep_heterozygous(join, all, true);
    if (status == CLONAL_OK && all->end - all->first >= TELLING_ROWS &&
        lists_homozygous_sites(join, *all)) {
        keep_heterozygous(join, all, false);
        status = note_add(&join->notes, "warning:unmatched_normal",
                          "the normal is another person's, so only sites that are heterozygous in "
                          "the tumour too are used");
    }
    return status == CLONAL_OK
               ? note_add(&join->notes, "heterozygous_sites", "chosen by the normal's reads")
               : status;
}

/* Removes the entries of homozygous sites, by the normal or else by the tumour's own reads. */
static clonal_status genotype(struct join *join, struct run *all, size_t index)
{
    const clonal_status status = sort_keyed(all->first, (size_t)(all->end - all->first));
    if (status == CLONAL_OK && join->patients[index].has_normal)
        return genotype_by_normal(join, all, &join->study->tumours[index]);
    if (status != CLONAL_OK || !lists_homozygous_sites(join, *all))
        return status;
    keep_heterozygous(join, all, false);
    return note_add(&join->notes, "heterozygous_sites", "chosen by the tumour's own reads");
}

static void compare_depths(const struct reading *normal, size_t count, struct reading *readings)
{
    for (struct reading *reading = readings; reading < readings + count; reading++)
        if (isnan(reading->log_ratio) && reading->ref + reading->alt > 0)
            reading->log_ratio =
                depth_log_ratio(reading->ref + reading->alt, normal->ref + normal->alt);
}

static struct site describe(const struct join *join, struct run run)
{
    const struct row *row = row_of(join, run.first);
    struct site site = {NULL,    row->pos, join->contig_of[row->spelling],
                        UNKNOWN, UNKNOWN,  row->kind};
    for (const struct keyed *entry = run.first + 1; entry < run.end; entry++)
        if (row_of(join, entry)->kind == SITE_GERMLINE)
            site.kind = SITE_GERMLINE;
    return site;
}

clonal_status join_germline(struct join *join, size_t index)
{
    const struct patient *patient = &join->patients[index];
    struct tumour *tumour = &join->study->tumours[index];
    struct sites *sites = &tumour->germline;
    struct run all = run_of(join, patient->germline);
    clonal_status status = CLONAL_OK;
    if (patient->has_normal || patient->ungenotyped)
        status = genotype(join, &all, index);
    if (status == CLONAL_OK)
        status = sites_prepare(join, all, tumour->sample_count, sites);
    for (struct run run = run_from(all.first, all); status == CLONAL_OK && run.first < all.end;
         run = run_from(run.end, all)) {
        struct reading *readings = &sites->reading[sites->count * tumour->sample_count];
        struct site *site = &sites->site[sites->count++];
        *site = describe(join, run);
        status = sites_fill(join, run, tumour, site, readings);
        if (patient->has_normal &&
            !(join_source(join, row_of(join, run.first)->track)->traits & TRAIT_NO_DEPTH))
            compare_depths(normal_reading(join, run), tumour->sample_count, readings);
    }
    return status;
}
