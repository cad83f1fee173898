/* GC content from an indexed FASTA file, through htslib's faidx. */
#include "segments/gc.h"

#include "base/error.h"
#include "base/text.h"
#include "numeric/simd.h"

/* htslib has an enumerator of the same name as one of our functions. */
#define text_format hts_text_format
#include <htslib/faidx.h>
#undef text_format

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A SNP's GC content is that of so many bases on each side, about two fragments. Of a long bin,
 * the middle is enough. */
enum { FRAGMENT_REACH = 500, BIN_REACH = 10000 };

/* The index's name for a contig, or NULL. */
static const char *find_sequence(const faidx_t *index, const struct contig *contig)
{
    for (int i = 0; i < faidx_nseq(index); i++)
        if (strcmp(contig_plain_name(faidx_iseq(index, i)), contig->plain) == 0)
            return faidx_iseq(index, i);
    return NULL;
}

/* Evenly spaced sites are the middles of bins. */
static int64_t reach_of(const struct sites *sites, size_t i)
{
    if (i == 0 || i + 1 == sites->count)
        return FRAGMENT_REACH;
    const int64_t before = sites->site[i].pos - sites->site[i - 1].pos;
    const bool even = before == sites->site[i + 1].pos - sites->site[i].pos;
    return even ? (int64_t)clamp((double)before / 2, FRAGMENT_REACH, BIN_REACH) : FRAGMENT_REACH;
}

static float share_of_gc(const char *bases)
{
    double strong = 0, weak = 0;
    for (; *bases; bases++) {
        const char base = (char)(*bases | ' ');
        strong += base == 'g' || base == 'c';
        weak += base == 'a' || base == 't';
    }
    return strong + weak > 0 ? (float)(strong / (strong + weak)) : NAN;
}

static clonal_status read_site(const faidx_t *index, const char *path, const char *name,
                               const struct sites *sites, size_t i)
{
    const struct site *site = &sites->site[i];
    if (site->pos > faidx_seq_len(index, name))
        return error_raise(CLONAL_ERROR_INPUT,
                           "%s is of another build: its contig '%s' ends before position %lld",
                           path, name, (long long)site->pos);
    const int64_t reach = reach_of(sites, i);
    hts_pos_t length;
    char *bases = faidx_fetch_seq64(index, name, site->pos > reach ? site->pos - reach - 1 : 0,
                                    site->pos + reach - 1, &length);
    if (!bases)
        return error_raise(CLONAL_ERROR_INPUT, "%s does not match its index", path);
    sites->gc[i] = share_of_gc(bases);
    free(bases);
    return CLONAL_OK;
}

clonal_status gc_read_reference(const char *path, const struct study *study,
                                const struct sites *sites, size_t first, size_t end)
{
    /* htslib would take some relative paths for URLs. */
    char local[PATH_MAX], index_path[PATH_MAX + 4];
    text_format(local, sizeof local, "%s%s", *path == '/' ? "" : "./", path);
    text_format(index_path, sizeof index_path, "%s.fai", local);
    if (access(local, R_OK) != 0 || access(index_path, R_OK) != 0)
        return error_raise(CLONAL_ERROR_FILE,
                           "cannot read %s and its index, which samtools faidx makes", path);
    faidx_t *index = fai_load3(local, index_path, NULL, 0);
    if (!index)
        return error_raise(CLONAL_ERROR_INPUT, "%s is no indexed FASTA file", path);
    clonal_status status = CLONAL_OK;
    const char *name = NULL;
    for (size_t i = first; status == CLONAL_OK && i < end; i++) {
        const struct contig *contig = &study->contigs[sites->site[i].contig];
        if (i == first || sites->site[i].contig != sites->site[i - 1].contig)
            name = find_sequence(index, contig);
        sites->gc[i] = NAN;
        if (name)
            status = read_site(index, path, name, sites, i);
        else if (i == 0)
            status = error_raise(CLONAL_ERROR_INPUT, "%s has no contig '%s'", path, contig->name);
    }
    fai_destroy(index);
    return status;
}
