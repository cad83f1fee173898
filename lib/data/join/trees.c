/* The trees that the input gives a cohort's tumours. */
#include "data/join/join.h"

#include <stdlib.h>

static int compare_edges(const void *left, const void *right)
{
    const struct clone_edge *a = left, *b = right;
    const int32_t keys[][2] = {{a->tree, b->tree},
                               {a->clone, b->clone},
                               {(int32_t)a->kind, (int32_t)b->kind},
                               {a->parent, b->parent}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static struct tumour *owner_of(const struct join *join, const struct track_edge *edge)
{
    const int32_t tumour = join->assignments[edge->track].tumour;
    return tumour == UNKNOWN ? NULL : &join->study->tumours[tumour];
}

clonal_status join_trees(struct join *join)
{
    const clonal_dataset *dataset = join->dataset;
    struct study *study = join->study;
    if (dataset->edge_count == 0 || !study->tumours)
        return CLONAL_OK;
    const struct track_edge *end = dataset->edges + dataset->edge_count;
    for (const struct track_edge *given = dataset->edges; given < end; given++)
        if (owner_of(join, given))
            owner_of(join, given)->edge_count++;
    for (struct tumour *t = study->tumours; t < study->tumours + study->tumour_count; t++) {
        t->edges = POOL_ARRAY(&study->pool, struct clone_edge, t->edge_count);
        t->edge_count = 0;
    }
    for (const struct track_edge *given = dataset->edges; !study->pool.failed && given < end;
         given++) {
        struct tumour *tumour = owner_of(join, given);
        const struct clone_edge edge = given->edge;
        if (tumour && tumour->edges)
            tumour->edges[tumour->edge_count++] =
                (struct clone_edge){join->clone_of[edge.tree], join->clone_of[edge.clone],
                                    join->clone_of[edge.parent], edge.kind, edge.value};
    }
    for (struct tumour *t = study->tumours; t < study->tumours + study->tumour_count; t++)
        if (t->edges)
            qsort(t->edges, t->edge_count, sizeof *t->edges, compare_edges);
    return pool_status(&study->pool);
}
