/* The somatic term in one copy-number state: a mixture over genotypes and strays. The likelihood of
 * every site under every genotype is a product of the count matrix with tables of the VAFs. */
#ifndef CLONAL_CLONES_MUTATIONS_MIXTURE_H
#define CLONAL_CLONES_MUTATIONS_MIXTURE_H

#include "clones/mutations/genotypes.h"
#include "clones/mutations/reads.h"

enum { MIXTURE_LANES = 8, MOST_FAINT = 24, FAINT_SAMPLES = 6 };
enum { MIXTURE_BLOCK = 16, MIXTURE_SPARE_ROWS = 4 * MIXTURE_BLOCK + 4 };

struct faint {
    uint16_t genotype, samples, sample[FAINT_SAMPLES];
};

struct mixture {
    enum isa isa;
    const struct reads *reads;
    const struct genotype *genotypes;
    size_t count;  /* Of genotypes. The strays are one more column. */
    size_t stride; /* Columns, padded to whole vectors. */
    struct site_noise noise;
    float log_share[2]; /* Of the sites without the wider noise, and with it. */

    float *table; /* mixture_table_size floats. */
    size_t faint_count;
    struct faint faint[MOST_FAINT]; /* The genotypes whose sites often go uncalled. */
};

static inline size_t mixture_stride(size_t genotypes)
{
    return (genotypes / MIXTURE_LANES + 1) * MIXTURE_LANES;
}

size_t mixture_table_size(const struct mixture *mixture);

/* The caller fills each sample's expected shares of variant copies, and the genotypes' priors... */
float *mixture_shares(const struct mixture *mixture, size_t sample);
float *mixture_priors(const struct mixture *mixture);

/* ...and this makes the tables, dividing each prior by the chance that such a site is listed. */
void mixture_tabulate(enum isa isa, struct mixture *mixture);

/* After that, the log of the chance that a site of each genotype is not listed. */
const float *mixture_log_unseen(const struct mixture *mixture);

struct mixture_sites {
    size_t count;
    const uint32_t *site;
    const float *log_stray; /* [count]: the strays' column. */
    /* Both NULL, or each somatic site's and each cluster's label. A labelled site must match. */
    const int32_t *label;
    const struct cluster *clusters;
};

/* What the mixture says of each site. */
struct mixture_posterior {
    float *log_likelihood;
    float *loose; /* The probability that it has the wider noise. */
    /* [site * stride + genotype], and then the strays. There is room for MIXTURE_SPARE_ROWS more.
     */
    float *rows;
};

void mixture_weigh(enum isa isa, const struct mixture *mixture, const struct mixture_sites *sites,
                   struct mixture_posterior out);

/* Adds the rows, each times its weight, to sums[stride]; then again times each of the counts. */
void mixture_sum(enum isa isa, const struct mixture *mixture, const struct mixture_sites *sites,
                 const float *weight, struct mixture_posterior posterior, float *sums);

#endif
