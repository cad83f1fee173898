#include "fhmm/somatic/account.h"

/* Updates for each list of joint states, and the gain in nats below which they stop. */
enum { MOST_UPDATES = 8 };
static const double STALLED = 0.1;

/* What a clone pays, beyond its cluster's price, for the freedom that it gives the genome. */
static const double CLONE_PRICE = 2, CLONE_PRICE_A_SAMPLE = 2;

/* Copy number can prove a clone whose mutations overlap another's, so little of that price stays.
 */
static const double VAGUENESS_WAIVED = 0.8;

/* The SD that doubt about the genotypes adds to a subtree's prevalence. */
static const double GENOME_ERROR = 0.003;

/* One sample's derivatives in the prevalences and the offset, as related_gradient lays them out. */
struct derivatives {
    double gradient[LINEAGE_MAX_NODES + 1];
    double information[(LINEAGE_MAX_NODES + 1) * (LINEAGE_MAX_NODES + 1)];
};

struct account account_take(struct pool *pool, size_t samples)
{
    return (struct account){.lineage = lineage_take(pool, samples),
                            .clustering = clustering_take(pool, samples),
                            .genome = shares_take(pool, samples)};
}

struct data account_data(const struct account *account, const struct witnesses *witnesses)
{
    struct data data = witnesses->data;
    data.regions = &account->regions;
    return data;
}

/* A subtree's prevalence moves cells between its top clone and that clone's parent. */
static void hear_genome(struct account *account, const struct related *related, size_t sample)
{
    const struct lineage *lineage = &account->lineage;
    const size_t n = lineage->clones + 2;
    struct derivatives at;
    related_gradient(related, lineage, sample, at.gradient, at.information);
    for (size_t clone = 1; clone <= lineage->clones; clone++) {
        const size_t parent = (size_t)lineage->parent[clone],
                     cell = clone * lineage->samples + sample;
        const double information =
            1 + greater(at.information[clone * n + clone] + at.information[parent * n + parent] -
                            2 * at.information[clone * n + parent],
                        0);
        const double step = (at.gradient[clone] - at.gradient[parent]) / information;
        account->genome.mean[cell] =
            clamp(mixture_centre(&account->clustering.mixture, clone - 1)[sample] + step, 0, 1);
        account->genome.variance[cell] = 1 / information + GENOME_ERROR * GENOME_ERROR;
    }
}

/* Evaluates over the joint states that are listed. */
static clonal_status judge(struct account *account, const struct witnesses *witnesses)
{
    const struct lineage *lineage = &account->lineage;
    const struct data data = account_data(account, witnesses);
    for (size_t s = 0; s < lineage->samples; s++)
        mixture_impose(&account->clustering.mixture, s, lineage->parent, lineage_phi(lineage, s));
    account->genome_log_likelihood = related_evaluate(witnesses->related, lineage);
    related_decode(witnesses->related, lineage);
    clonal_status status =
        inheritance_cast(&account->regions, witnesses->base, witnesses->related, lineage);
    if (status == CLONAL_OK)
        status = clustering_evaluate(&account->clustering, &data);
    account->score =
        account->genome_log_likelihood + account->clustering.objective +
        VAGUENESS_WAIVED * account->clustering.vagueness +
        walk_log_prior(lineage->clones + 1, lineage->parent) -
        (CLONE_PRICE + CLONE_PRICE_A_SAMPLE * (double)lineage->samples) * (double)lineage->clones;
    return status;
}

clonal_status account_evaluate(struct account *account, const struct witnesses *witnesses)
{
    related_shortlist(witnesses->related, &account->lineage);
    const clonal_status status = judge(account, witnesses);
    account->genome.nodes = account->lineage.clones + 1;
    for (size_t s = 0; s < account->lineage.samples; s++)
        hear_genome(account, witnesses->related, s);
    return status;
}

/* A cluster's sites speak of the sum of the prevalences in its subtree. */
static void add_mutations(const struct account *account, size_t sample, struct derivatives *at)
{
    const struct lineage *lineage = &account->lineage;
    const int32_t clones = (int32_t)lineage->clones;
    for (int32_t top = 1; top <= clones; top++) {
        const struct estimate estimate =
            clustering_estimate(&account->clustering, (size_t)top - 1, sample);
        const double gap =
            estimate.mean - mixture_centre(&account->clustering.mixture, (size_t)top - 1)[sample];
        const double information = account->clustering.statistics
                                       .information[(size_t)(top - 1) * lineage->samples + sample];
        bool within[LINEAGE_MAX_NODES];
        for (int32_t i = 1; i <= clones; i++)
            within[i] = tree_is_within(lineage->parent, i, top);
        for (int32_t i = 1; i <= clones; i++) {
            at->gradient[i] += within[i] ? gap * information : 0;
            for (int32_t j = 1; within[i] && j <= clones; j++)
                at->information[i * (clones + 2) + j] += within[j] ? information : 0;
        }
    }
}

static void maximise(struct account *account, const struct witnesses *witnesses)
{
    struct lineage *lineage = &account->lineage;
    const struct data data = account_data(account, witnesses);
    for (size_t s = 0; s < lineage->samples; s++) {
        struct derivatives at;
        related_gradient(witnesses->related, lineage, s, at.gradient, at.information);
        add_mutations(account, s, &at);
        related_step(lineage->clones, at.gradient, at.information, lineage_phi(lineage, s),
                     &lineage->calibration[s].offset);
    }
    lineage_impose_purity(lineage, data.purity);
    related_evaluate(witnesses->related, lineage);
    related_update(witnesses->related, lineage, true);
    clustering_maximise(&account->clustering, &data);
}

clonal_status account_improve(struct account *account, const struct witnesses *witnesses)
{
    clonal_status status = account_evaluate(account, witnesses);
    double before = -INFINITY;
    for (size_t update = 0;
         update < MOST_UPDATES && status == CLONAL_OK && account->score > before + STALLED;
         update++) {
        before = account->score;
        maximise(account, witnesses);
        status = judge(account, witnesses);
    }
    return status == CLONAL_OK ? account_evaluate(account, witnesses) : status;
}
