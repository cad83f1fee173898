#include "clones/evidence.h"

#include "base/names.h"
#include "base/sort.h"
#include "clones/constants.h"
#include "method/content_order.h"

#include <string.h>

/* More copies than this are taken as this many. */
static const float MOST_STATED = 100;

/* A segment has one copy number throughout, but no state is ever quite ruled out. */
static const double SEGMENT_STAY = 0.9999;

bool evidence_states(const struct reading *reading)
{
    return reading->total_cn != UNKNOWN || reading->major_cn != UNKNOWN;
}

static struct stated read_stated(const struct reading *reading)
{
    const float major = reading->major_cn, minor = reading->minor_cn, total = reading->total_cn;
    struct stated stated = {total, UNKNOWN};
    if (major != UNKNOWN && minor != UNKNOWN)
        stated = (struct stated){major + minor, fminf(major, minor)};
    else if (total == UNKNOWN && major != UNKNOWN)
        stated = (struct stated){major + (reading->normal_cn > 1), reading->normal_cn > 1};
    else if (total != UNKNOWN && fmaxf(major, minor) != UNKNOWN) {
        const float known = fminf(fmaxf(major, minor), total);
        stated.minor = fminf(known, total - known);
    }
    return (struct stated){fminf(stated.total, MOST_STATED), fminf(stated.minor, MOST_STATED / 2)};
}

/* Fills a sample's gaps from the last site of the chromosome that has a value, going either way. */
static void fill_along(const struct sites *sites, size_t samples, size_t s, bool backwards,
                       struct stated *stated)
{
    for (size_t n = 1; n < sites->count; n++) {
        const size_t i = backwards ? sites->count - 1 - n : n, last = backwards ? i + 1 : i - 1;
        const struct reading *reading = &sites->reading[i * samples + s];
        if (stated[i * samples + s].total == UNKNOWN && reading->alt + reading->ref == 0 &&
            sites->site[i].contig != UNKNOWN && sites->site[i].contig == sites->site[last].contig)
            stated[i * samples + s] = stated[last * samples + s];
    }
}

/* A sample with no value takes another's. If no sample has a copy, the tumour has the normal's, as
 * the cells that carry a variant cannot have lost the site. Returns whether any is stated. */
static bool fill_across(const struct reading *readings, size_t samples, struct stated *stated)
{
    const int32_t normal = readings->normal_cn > 0 ? readings->normal_cn : 1;
    struct stated known = {(float)normal, (float)(normal >> 1)};
    bool any = false;
    for (size_t s = samples; s-- > 0;)
        if (evidence_states(&readings[s]) && stated[s].total > 0) {
            known = stated[s];
            any = true;
        }
    for (size_t s = 0; s < samples; s++)
        if (!any || stated[s].total == UNKNOWN)
            stated[s] = known;
    return any;
}

static bool is_whole(struct stated stated)
{
    return stated.total == floorf(stated.total) && stated.minor == floorf(stated.minor);
}

/* The tract that a site would have alone. */
static struct tract site_tract(struct evidence *evidence, size_t site, struct stated *stated)
{
    const struct sites *sites = &evidence->problem->tumour->somatic;
    const struct segments *segments = &evidence->segments;
    const struct site *place = &sites->site[site];
    const struct reading *readings = sites->reading + site * evidence->samples;
    const bool any = fill_across(readings, evidence->samples, stated);
    evidence->any_stated |= any;
    struct tract tract = {.kind = any ? TRACT_STATED : TRACT_ASSUMED,
                          .normal_copies = readings->normal_cn,
                          .placed = place->contig != UNKNOWN,
                          .uniform = true,
                          .stated = stated};
    for (size_t s = 0; s < evidence->samples; s++) {
        tract.uniform &= is_whole(stated[s]) && stated[s].total == stated->total &&
                         stated[s].minor == stated->minor;
        evidence->stated_means |= !is_whole(stated[s]);
        evidence->gained_share +=
            (stated[s].total - (stated[s].minor == UNKNOWN ? 1 : stated[s].minor) > 1.5F) /
            (double)(sites->count * evidence->samples);
        evidence->ploidy[s] += (stated[s].total - 2) / (double)sites->count;
    }
    const size_t span = !any && tract.placed && segments->count
                            ? segments_find(segments, place->contig, place->pos)
                            : segments->count;
    if (span < segments->count)
        tract = (struct tract){.kind = TRACT_MEASURED, .unit = segments->span[span].unit};
    return tract;
}

/* Sites with equal keys share a tract. Fitted ones sort first, and measured ones by their unit. */
static struct keyed site_key(const struct evidence *evidence, size_t site,
                             const struct tract *tract)
{
    const uint64_t spare = (uint64_t)!evidence->reads.fitted[site] << 63;
    if (tract->kind == TRACT_MEASURED)
        return (struct keyed){spare | tract->unit, 0, (uint32_t)site};
    const uint64_t hash = hash_bytes((uint64_t)tract->normal_copies * 2 + tract->kind,
                                     tract->stated, evidence->samples * sizeof *tract->stated);
    const int32_t contig = evidence->problem->tumour->somatic.site[site].contig;
    return (struct keyed){spare | 1ULL << 62 | hash >> 2, (uint32_t)contig, (uint32_t)site};
}

static struct tract unit_tract(const struct evidence *evidence, size_t unit)
{
    return (struct tract){.kind = TRACT_MEASURED,
                          .normal_copies = evidence->segments.unit[unit].normal_copies,
                          .placed = true,
                          .unit = unit};
}

/* Unplaced sites whose calls differ alike between the samples are taken to be of one segment. */
static double stay_chance(const struct evidence *evidence, const struct tract *tract, size_t at)
{
    const struct site *sites = evidence->problem->tumour->somatic.site;
    if (at == tract->first || (!tract->placed && tract->uniform))
        return 0;
    if (tract->kind == TRACT_MEASURED || !tract->placed)
        return SEGMENT_STAY;
    const double steps = floor((double)sites[evidence->site[at]].pos / EVENT_GRID) -
                         floor((double)sites[evidence->site[at - 1]].pos / EVENT_GRID);
    return exp(-steps * EVENT_GRID / EVENT_LENGTH) * (1 - 1e-15);
}

/* Gives a run of like sites to a tract: their unit's own if it is free, and else a new one. */
static void add_tract(struct evidence *evidence, struct tract like, size_t first, size_t end)
{
    const bool fitted = evidence->reads.fitted[evidence->site[first]];
    size_t index = evidence->tract_count;
    if (like.kind == TRACT_MEASURED) {
        like = unit_tract(evidence, like.unit);
        index = fitted && evidence->tract[like.unit].count == 0 ? like.unit : index;
    } else {
        like.stated =
            pool_copy(&evidence->pool, like.stated, evidence->samples, sizeof *like.stated);
    }
    like.first = first;
    like.count = end - first;
    evidence->tract[index] = like;
    evidence->tract_count += index == evidence->tract_count;
    for (size_t at = first; at < end; at++)
        evidence->stay[at] = stay_chance(evidence, &like, at);
    if (fitted) {
        evidence->fitted_tracts = evidence->tract_count;
        evidence->fitted_sites = end;
    }
}

static size_t run_end(const struct keyed *keys, size_t count, size_t first)
{
    size_t end = first + 1;
    while (end < count && end - first < TRACT_MAX_SITES && keyed_equal(&keys[first], &keys[end]))
        end++;
    return end;
}

static clonal_status gather(struct evidence *evidence, const struct keyed *keys,
                            const struct tract *alone)
{
    const size_t count = evidence->reads.sites, units = evidence->segments.unit_count;
    size_t runs = 0;
    for (size_t first = 0; first < count; first = run_end(keys, count, first))
        runs++;
    evidence->site = POOL_ARRAY(&evidence->pool, uint32_t, count);
    evidence->stay = POOL_ARRAY(&evidence->pool, double, count);
    evidence->tract = POOL_ARRAY(&evidence->pool, struct tract, units + runs);
    if (evidence->pool.failed)
        return CLONAL_ERROR_MEMORY;
    for (size_t unit = 0; unit < units; unit++)
        evidence->tract[unit] = unit_tract(evidence, unit);
    evidence->tract_count = evidence->fitted_tracts = units;
    for (size_t at = 0; at < count; at++)
        evidence->site[at] = keys[at].index;
    for (size_t first = 0, end; first < count; first = end)
        add_tract(evidence, alone[keys[first].index], first, end = run_end(keys, count, first));
    return pool_status(&evidence->pool);
}

/* Sites with no place come last, by id. This puts them in order of their counts instead, so that
 * their names do not count. */
static clonal_status order_by_content(const struct sites *sites, size_t samples, struct keyed *keys)
{
    for (size_t site = 0; site < sites->count; site++) {
        const bool placed = sites->site[site].contig != UNKNOWN;
        keys[site] =
            (struct keyed){placed ? 0 : site_content_key(sites, site, samples), 0, (uint32_t)site};
    }
    return sort_keyed(keys, sites->count);
}

static clonal_status build_tracts(struct evidence *evidence, struct pool *scratch)
{
    const struct sites *sites = &evidence->problem->tumour->somatic;
    const size_t samples = evidence->samples;
    struct stated *stated = POOL_ARRAY(scratch, struct stated, sites->count * samples);
    struct tract *alone = POOL_ARRAY(scratch, struct tract, sites->count);
    struct keyed *keys = POOL_ARRAY(scratch, struct keyed, sites->count);
    if (scratch->failed || order_by_content(sites, samples, keys) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    for (size_t i = 0; i < sites->count * samples; i++)
        stated[i] = read_stated(&sites->reading[i]);
    for (size_t pass = 0; evidence->reads.called_apart && pass < 2 * samples; pass++)
        fill_along(sites, samples, pass / 2, pass % 2, stated);
    for (size_t i = 0; i < sites->count; i++) {
        const size_t site = keys[i].index;
        alone[site] = site_tract(evidence, site, stated + site * samples);
        keys[i] = site_key(evidence, site, &alone[site]);
    }
    const clonal_status status = sort_keyed(keys, sites->count);
    return status == CLONAL_OK ? gather(evidence, keys, alone) : status;
}

clonal_status evidence_init(struct evidence *evidence, const struct problem *problem)
{
    const struct settings *settings = problem->settings;
    const size_t samples = evidence->samples = problem->tumour->sample_count;
    evidence->problem = problem;
    evidence->isa = settings->isa;
    evidence->ploidy = POOL_ARRAY(&evidence->pool, double, samples);
    evidence->purity = POOL_ARRAY(&evidence->pool, double, samples);
    evidence->purity_sd = POOL_ARRAY(&evidence->pool, double, samples);
    evidence->strays = POOL_ARRAY(&evidence->pool, struct stray, problem->tumour->somatic.count);
    if (evidence->pool.failed)
        return CLONAL_ERROR_MEMORY;
    for (size_t s = 0; s < samples; s++) {
        const bool held = settings->purity > 0 && isnan(problem->tumour->purity[s]);
        evidence->ploidy[s] = 2;
        evidence->purity[s] = held ? settings->purity : problem->tumour->purity[s];
        evidence->purity_sd[s] = held ? 0 : settings->purity_sd;
    }
    return segments_apply(problem->tumour) ? segments_init(&evidence->segments, problem)
                                           : CLONAL_OK;
}

clonal_status evidence_step(struct evidence *evidence)
{
    clonal_status status =
        evidence->segments.problem ? segments_step(&evidence->segments) : CLONAL_OK;
    if (status == CLONAL_OK)
        status = reads_build(&evidence->reads, evidence->problem, &evidence->pool);

    struct pool scratch = {0};
    if (status == CLONAL_OK)
        status = build_tracts(evidence, &scratch);
    pool_release(&scratch);
    return status == CLONAL_OK ? evidence_tabulate(evidence, true) : status;
}

clonal_status evidence_tabulate(struct evidence *evidence, bool fitted)
{
    const size_t first = fitted ? 0 : evidence->fitted_sites,
                 end = fitted ? evidence->fitted_sites : evidence->reads.sites;
    return strays_tabulate(evidence->problem->settings, &evidence->reads, end - first,
                           evidence->site + first, evidence->strays);
}

void evidence_release(struct evidence *evidence)
{
    segments_release(&evidence->segments);
    pool_release(&evidence->pool);
}
