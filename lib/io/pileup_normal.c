/* Whether a pileup's normal is the patient's own, and free of tumour. */
#include "io/pileup.h"

/* At this depth, a normal that lacks an allele is homozygous. */
enum { HOMOZYGOUS_DEPTH = 15 };

/* Mutations and mismapped reads bring new alleles to under 1 in 1,000 homozygous SNPs, and an
 * unrelated person to about 6 for each 10 heterozygous ones. Another person's sample passes all
 * three limits. */
static const double STRANGER_PER_HETEROZYGOUS = 0.15, STRANGER_PER_HOMOZYGOUS = 0.005;
enum { STRANGER_SITES = 20 };

/* Mapping moves a true SNP's BAF by about this SD. Where a clean normal's is so many SDs from a
 * half, the reads come from several copies of a repeat, and would pass for imbalance. */
static const double MAPPING_SD = 0.03, SKEWED_Z = 3;

/* Heterozygous sites are pooled in windows of this many, and so many windows make a test. */
enum { WINDOW_SITES = 25, FEWEST_WINDOWS = 10 };

/* Less than this share of the normal's reads, or of standard errors, is no contamination. */
static const double LEAST_CONTAMINATION = 0.03, LEAST_Z = 5, MOST_CONTAMINATION = 0.7;

static bool has_new_allele(struct pair normal, struct pair tumour)
{
    const int32_t absent = normal.ref < normal.alt ? tumour.ref : tumour.alt;
    return absent * 2.0 > pair_depth(tumour) + 4 || is_heterozygous(tumour.ref, tumour.alt);
}

static bool is_swapped(const struct pileup *pileup, size_t file)
{
    double heterozygous = 0, homozygous = 0, discordant = 0;
    for (size_t i = 0; i < pileup->count; i++) {
        const struct pair *counts = pileup_counts(pileup, i), normal = counts[pileup->normal];
        if (pair_depth(normal) < HOMOZYGOUS_DEPTH)
            continue;
        heterozygous += is_heterozygous(normal.ref, normal.alt);
        if (!has_both_alleles(normal.ref, normal.alt)) {
            homozygous++;
            discordant += has_new_allele(normal, counts[file]);
        }
    }
    return discordant >= STRANGER_SITES && discordant > STRANGER_PER_HETEROZYGOUS * heterozygous &&
           discordant > STRANGER_PER_HOMOZYGOUS * homozygous;
}

static bool is_skewed(struct pair normal)
{
    const double lean = normal.ref / pair_depth(normal) - 0.5;
    return lean * lean >
           SKEWED_Z * SKEWED_Z * (0.25 / pair_depth(normal) + MAPPING_SD * MAPPING_SD);
}

bool pileup_is_heterozygous(const struct pileup *pileup, size_t position)
{
    const struct pair *counts = pileup_counts(pileup, position);
    if (!pileup->unmatched)
        return is_heterozygous(counts[pileup->normal].ref, counts[pileup->normal].alt) &&
               !(pileup->clean && is_skewed(counts[pileup->normal]));
    for (size_t file = 0; file < pileup->file_count; file++)
        if (file != pileup->normal && has_both_alleles(counts[file].ref, counts[file].alt))
            return true;
    return false;
}

/* Sums over a window, of distances of BAF from a half. */
struct window {
    double sites, tumour_depth, normal_depth;
    double square;  /* The tumour's squared, less its sampling variance. */
    double product; /* The tumour's times the normal's. */
};

static void add_to_window(struct window *window, struct pair normal, struct pair tumour)
{
    const double depth = pair_depth(tumour), lean = tumour.ref / depth - 0.5;
    window->sites++;
    window->tumour_depth += depth;
    window->normal_depth += pair_depth(normal);
    window->square += (depth * lean * lean - 0.25) / (depth - 1);
    window->product += lean * (normal.ref / pair_depth(normal) - 0.5);
}

/* Sums for the regression of y on x, with z as the instrument. */
struct regression {
    double n, x, y, z, zx, zy, zz, yy;
};

static void add_point(struct regression *r, double x, double y, double z)
{
    *r = (struct regression){r->n + 1,      r->x + x,      r->y + y,      r->z + z,
                             r->zx + z * x, r->zy + z * y, r->zz + z * z, r->yy + y * y};
}

/* If a share w of the normal's reads are like this sample's, whose depth ratio is r, the normal's
 * BAF leans w r times as far as the sample's. Mapping bias makes both lean too, but only site by
 * site, so the window before stands as the instrument. Returns w, and gives its z score. */
static double contamination_by(const struct pileup *pileup, size_t file, double *z_score)
{
    const double scale = pileup->files[pileup->normal].reads / pileup->files[file].reads;
    struct regression r = {0};
    struct window window = {0};
    double before = NAN;
    for (size_t i = 0; i < pileup->count; i++) {
        const struct pair *counts = pileup_counts(pileup, i);
        if (pileup_is_heterozygous(pileup, i) && pair_depth(counts[file]) > 1)
            add_to_window(&window, counts[pileup->normal], counts[file]);
        if (window.sites < WINDOW_SITES)
            continue;
        const double x = window.square * scale * window.tumour_depth / window.normal_depth;
        if (!isnan(before))
            add_point(&r, x, window.product, before);
        before = x;
        window = (struct window){0};
    }
    const double zy = r.zy - r.z * r.y / r.n, zx = r.zx - r.z * r.x / r.n;
    const double spread = (r.zz - r.z * r.z / r.n) * (r.yy - r.y * r.y / r.n) / r.n;
    *z_score = r.n >= FEWEST_WINDOWS && spread > 0 && zx > 0 ? zy / sqrt(spread) : 0;
    return *z_score > 0 ? zy / zx : 0;
}

static void check_contamination(struct reader *reader, struct pileup *pileup)
{
    double best = LEAST_Z;
    for (size_t file = 0; file < pileup->file_count; file++) {
        double z_score = 0;
        const double share =
            pileup_uses(pileup, file) ? contamination_by(pileup, file, &z_score) : 0;
        if (z_score > best && share > LEAST_CONTAMINATION) {
            best = z_score;
            pileup->contaminant = file;
            pileup->contamination = share;
        }
    }
    pileup->clean = pileup->contamination == 0;
    if (pileup->contamination > MOST_CONTAMINATION) {
        reader_note(reader, "warning:tumour_in_normal",
                    "the normal, File%zu, is about as imbalanced as File%zu, so it may be a tumour "
                    "sample: name the normal with the setting 'normal'",
                    pileup->normal + 1, pileup->contaminant + 1);
        pileup->contamination = 0;
    } else if (pileup->contamination > 0) {
        reader_note(reader, "warning:tumour_in_normal",
                    "the normal, File%zu, has tumour in it, about %.0f%% as much as File%zu has; "
                    "the log ratios allow for that",
                    pileup->normal + 1, 100 * pileup->contamination, pileup->contaminant + 1);
    }
}

void pileup_check_normal(struct reader *reader, struct pileup *pileup)
{
    for (size_t i = 0; i < pileup->count * pileup->file_count; i++)
        pileup->files[i % pileup->file_count].reads += pair_depth(pileup->counts[i]);
    size_t swapped = 0;
    for (size_t file = 0; file < pileup->file_count; file++) {
        pileup->files[file].swapped = file != pileup->normal && is_swapped(pileup, file);
        swapped += pileup->files[file].swapped;
    }
    pileup->unmatched = swapped > 0 && swapped + 1 == pileup->file_count;
    if (pileup->unmatched) {
        reader_note(reader, "warning:unmatched_normal",
                    "the normal, File%zu, is another person's, so the tumour's own reads choose "
                    "the heterozygous sites",
                    pileup->normal + 1);
        return;
    }
    for (size_t file = 0; file < pileup->file_count; file++)
        if (pileup->files[file].swapped)
            reader_note(reader, "warning:swapped_sample",
                        "sample File%zu is another person's, so its reads are set aside", file + 1);
    check_contamination(reader, pileup);
}
