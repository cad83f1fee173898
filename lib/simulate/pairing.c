/* The Hungarian method: rows join one at a time, each along its cheapest augmenting path. */
#include "simulate/pairing.h"

#include <stdbool.h>

/* Column n is an extra one, where the joining row waits. Row n means that a column is free. */
struct pairing {
    size_t n;
    const double *cost;
    size_t row_of[PAIRING_MAX_SIZE + 1];
    double row_price[PAIRING_MAX_SIZE + 1], column_price[PAIRING_MAX_SIZE + 1];
};

struct path {
    bool reached[PAIRING_MAX_SIZE + 1];
    double slack[PAIRING_MAX_SIZE + 1];
    size_t previous[PAIRING_MAX_SIZE + 1];
};

/* Extends the search from a column, and returns the nearest one not yet reached. */
static size_t extend(struct pairing *pairing, struct path *path, size_t from)
{
    const size_t n = pairing->n, row = pairing->row_of[from];
    size_t nearest = n;
    path->reached[from] = true;
    for (size_t column = 0; column < n; column++) {
        if (path->reached[column])
            continue;
        const double reduced = pairing->cost[row * n + column] - pairing->row_price[row] -
                               pairing->column_price[column];
        if (from == n || reduced < path->slack[column]) {
            path->slack[column] = reduced;
            path->previous[column] = from;
        }
        if (nearest == n || path->slack[column] < path->slack[nearest])
            nearest = column;
    }
    return nearest;
}

static void reprice(struct pairing *pairing, struct path *path, double by)
{
    for (size_t column = 0; column <= pairing->n; column++) {
        if (path->reached[column]) {
            pairing->row_price[pairing->row_of[column]] += by;
            pairing->column_price[column] -= by;
        } else {
            path->slack[column] -= by;
        }
    }
}

static void add_row(struct pairing *pairing, size_t row)
{
    const size_t n = pairing->n;
    struct path path = {0};
    size_t column = n;
    pairing->row_of[n] = row;
    while (pairing->row_of[column] != n) {
        column = extend(pairing, &path, column);
        reprice(pairing, &path, path.slack[column]);
    }
    for (; column != n; column = path.previous[column])
        pairing->row_of[column] = pairing->row_of[path.previous[column]];
}

double pairing_least_cost(size_t n, const double *cost)
{
    struct pairing pairing = {.n = n, .cost = cost};
    for (size_t column = 0; column < n; column++)
        pairing.row_of[column] = n;
    for (size_t row = 0; row < n; row++)
        add_row(&pairing, row);

    double total = 0;
    for (size_t column = 0; column < n; column++)
        total += cost[pairing.row_of[column] * n + column];
    return total;
}
