/* The hidden state at one place in the genome: every clone's copies of the two haplotypes, held as
 * the founder's copies and the gains and losses on later edges. */
#ifndef CLONAL_CLONES_COPY_NUMBER_STATE_H
#define CLONAL_CLONES_COPY_NUMBER_STATE_H

#include "clones/fit.h"

enum { STATE_MAX_EVENTS = 3, GAIN_TIMES = 3 };

/* What a clone has beyond what it inherits, after any doubling on its edge. */
struct event {
    int16_t clone;
    int8_t change[2];
};

/* Where no events explain a place, each sample has its own real copies, roughly or exactly. */
enum { COMPLEX_ROUGH = 1, COMPLEX_EXACT };

struct state {
    int16_t copies[2]; /* The founder's, after any doubling. */
    uint8_t event_count;
    uint8_t complex; /* 0, or else one of those above. */
    /* When its gain came: in the first of GAIN_TIMES parts of the edge's mutations before
     * any doubling, or in the second, and so on; 0 if that is left open. */
    uint8_t gain_time;
    struct event event[STATE_MAX_EVENTS]; /* In preorder. */
};

/* A state among the few that are kept for a tract. */
struct listed {
    struct state state;
    double log_weight; /* Its prior, not normalised. That of a stated tract includes the call. */
    double log_prior;  /* Given the tract's evidence of copy number. */
    double posterior;  /* Given its mutations too; the mean over them. */
};

enum { SHORTLIST_SIZE = 8 };

struct shortlist {
    size_t count;
    double log_evidence; /* Of a unit's measurements, over all states; else 0. */
    struct listed listed[SHORTLIST_SIZE];
    float
        *real_copies; /* [sample * 2 + haplotype]: the founder's in a complex state, major first. */
};

/* The normal cells' copies of a haplotype. */
static inline int32_t normal_haplotype(int32_t normal_copies, int haplotype)
{
    return (normal_copies + 1 - haplotype) / 2;
}

/* A clone's copies of a haplotype; node 0 stands for the founder. */
int32_t state_copies(const struct state *state, const struct topology *topology, int32_t clone,
                     int haplotype);

/* Adds an event, or joins it to that of the same edge. False if there is no room, or if some clone
 * would gain or lose what it lacks. */
bool state_add_event(struct state *state, const struct topology *topology, struct event event);

/* Whatever their gain times. */
bool state_equal(const struct state *a, const struct state *b);

/* The single events: a loss or a gain of either haplotype, and then copy-neutral LOH of either. */
enum { EVENT_KINDS = 6 };

static inline struct event event_of_kind(size_t clone, size_t kind)
{
    static const int8_t CHANGES[EVENT_KINDS][2] = {{0, -1}, {-1, 0}, {1, 0},
                                                   {0, 1},  {1, -1}, {-1, 1}};
    return (struct event){(int16_t)clone, {CHANGES[kind][0], CHANGES[kind][1]}};
}

/* The listed state with the highest posterior, summed over its gain times. */
const struct listed *shortlist_likeliest(const struct shortlist *list);

/* Keeps a state if it is new and among the `most` with the highest `log_prior`, the best first. */
void shortlist_offer(struct shortlist *shortlist, size_t most, const struct listed *listed);

/* Drops the states that trail the first by over `margin` nats. Then makes the priors sum to 1, and
 * returns the log of their former sum. */
double shortlist_normalise(struct shortlist *shortlist, double margin);

/* The founder's copies in one sample, which only a complex state makes differ. */
static inline double state_founder_copies(const struct state *state, const float *real_copies,
                                          size_t sample, int haplotype)
{
    return state->complex ? real_copies[2 * sample + (size_t)haplotype]
                          : (float)state->copies[haplotype];
}

/* The copies of a haplotype that the tumour cells add to an average cell, from a sample's
 * coordinates. */
static inline double state_tumour_copies(const struct state *state, const float *real_copies,
                                         size_t sample, const double *x, int haplotype)
{
    double copies = state_founder_copies(state, real_copies, sample, haplotype) * x[0];
    for (size_t j = 0; j < state->event_count; j++)
        copies += state->event[j].change[haplotype] * x[state->event[j].clone];
    return copies;
}

#endif
