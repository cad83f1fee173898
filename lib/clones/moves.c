#include "clones/moves.h"

#include "clones/changes.h"
#include "clones/constants.h"
#include "clones/copy_number/proposals.h"
#include "clones/given.h"
#include "numeric/vector.h"

enum { MOST_FOUNDERS = 3, SEEDINGS = 2, TAIL_DEPTHS = 4 };

size_t moves_list(const struct survey *survey, const struct fit *fit, bool open, struct move *moves)
{
    const struct evidence *evidence = survey->centres.evidence;
    const bool measured = evidence_is_measured(evidence);
    const bool reroots = evidence->fitted_sites && given_founders(evidence->problem) == 0;
    const bool free_sites =
        !open && vector_sum(evidence->isa, evidence->fitted_sites, survey->need) > 0;
    const bool gained = !open && evidence->gained_share >= GAINED_SHARE;
    const size_t counts[MOVE_KINDS] = {
        [MOVE_GRAFT] = open || fit->clusters > fit->clones,
        [MOVE_NOISE] = evidence->fitted_sites && !open,
        [MOVE_BIAS] = evidence->fitted_sites && !open,
        [MOVE_REMOVE] = open ? 0 : removal_count(survey),
        [MOVE_TAILS] = free_sites ? TAIL_DEPTHS : 0,
        [MOVE_NO_TAILS] = free_sites,
        [MOVE_SEED] = free_sites ? SEEDINGS : 0,
        [MOVE_SPLIT] = free_sites ? split_count(survey, fit) : 0,
        [MOVE_FOUNDER] = reroots ? fewer(survey->rival_count, measured ? 1 : MOST_FOUNDERS) : 0,
        [MOVE_EMPTY_FOUNDER] = reroots && !measured &&
                               (fit->clusters > fit->clones ||
                                (fit->clones > 2 && fit->cluster[FOUNDER].weight < 3)) &&
                               !centres_is_empty(&survey->centres, fit, FOUNDER),
        [MOVE_RAISE] = reroots && !measured && free_sites,
        [MOVE_GERMLINE] = reroots && !measured && fit->cluster[0].weight >= 0.5,
        [MOVE_HALVE] = reroots && !measured && gained,
        [MOVE_GAINS] = gained && fit->clusters > 1 ? 2 : 0,

        [MOVE_COPY_NUMBER] = measured && !open ? fewer(proposal_count(fit), MOST_RANKS) : 0};
    size_t count = 0;
    for (size_t rank = 0; rank < MOST_RANKS; rank++)
        for (int kind = 0; kind < MOVE_KINDS; kind++)
            if (rank < counts[kind])
                moves[count++] = (struct move){(enum move_kind)kind, rank};
    return count;
}

void agenda_renew(struct agenda *agenda, bool every_kind)
{
    agenda->exhausted = false;
    for (int kind = 0; kind < MOVE_KINDS; kind++) {
        const bool names_clusters = kind == MOVE_REMOVE || kind == MOVE_SPLIT ||
                                    kind == MOVE_COPY_NUMBER || kind == MOVE_GRAFT;
        for (size_t rank = 0; rank < MOST_RANKS && (every_kind || names_clusters); rank++)
            agenda->due[kind][rank] = -INFINITY;
    }
}

bool agenda_next(struct agenda *agenda, const struct survey *survey, const struct fit *fit,
                 struct move *move)
{
    struct move moves[MOST_MOVES];
    const size_t count = moves_list(survey, fit, false, moves);
    for (size_t skipped = 0; skipped < count; skipped++) {
        const size_t at = (agenda->next_move + skipped) % count;
        if (fit->score >= agenda->due[moves[at].kind][moves[at].rank]) {
            *move = moves[agenda->next_move = at];
            return true;
        }
    }
    agenda->exhausted = true;
    return false;
}

void agenda_transfer(struct agenda *agenda, struct archive *archive)
{
    archive_size(archive, &agenda->next_move, 0, UINT32_MAX);
    archive_flag(archive, &agenda->exhausted);
    for (int kind = 0; kind < MOVE_KINDS; kind++)
        archive_reals(archive, agenda->due[kind], MOST_RANKS, -INFINITY, INFINITY);
}
