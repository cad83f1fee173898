/* Which of each two clones, and of each two drivers, came first, over the whole posterior. */
#include "clones/describe.h"

#include "base/text.h"

/* Both are [a * nodes + b], for the reported fit's clones. */
struct orders {
    size_t nodes;
    double *before, *same;
};

/* `image` takes each clone to a node of the tree. */
static void add_tree(struct orders *orders, const int32_t *parent, const int32_t *image,
                     double weight)
{
    for (size_t b = 1; b < orders->nodes; b++) {
        bool above[TREE_MAX_NODES] = {false};
        for (int32_t k = parent[image[b]]; k > 0; k = parent[k])
            above[k] = true;
        for (size_t a = 1; a < orders->nodes; a++) {
            orders->before[a * orders->nodes + b] += weight * above[image[a]];
            orders->same[a * orders->nodes + b] += weight * (image[a] == image[b]);
        }
    }
}

/* The drawn trees stand for every fit that has the same clones. */
static void weigh_orders(const struct description *self, struct orders *orders)
{
    const struct posterior *posterior = self->posterior;
    double alike = 0;
    for (const struct matched *m = self->matched; m < self->matched + self->count; m++) {
        bool matches = true;
        for (size_t k = 1; k < orders->nodes; k++)
            matches &= m->partner[k] > 0 && m->fit->parent[m->partner[k]] >= 0 &&
                       (k == FOUNDER) == (m->partner[k] == FOUNDER);
        alike += matches ? m->weight : 0;
        if (!matches)
            add_tree(orders, m->fit->parent, m->nearest, m->weight);
    }
    for (size_t t = 0; t < posterior->tree_count; t++)
        add_tree(orders, posterior->trees + t * orders->nodes, self->matched->nearest,
                 alike / (double)posterior->tree_count);
}

static void add_relation(struct solution *solution, struct relation relation)
{
    relation.apart = greater(1 - relation.before - relation.after - relation.same, 0);
    solution->relations[solution->relation_count++] = relation;
}

static void relate_clones(struct solution *solution, const struct orders *orders)
{
    const size_t nodes = orders->nodes;
    for (size_t a = 1; a < nodes; a++)
        for (size_t b = a + 1; b < nodes; b++)
            add_relation(solution, (struct relation){.first = a,
                                                     .second = b,
                                                     .before = orders->before[a * nodes + b],
                                                     .after = orders->before[b * nodes + a],
                                                     .same = orders->same[a * nodes + b]});
}

static void relate_pair(const struct orders *orders, const double *first, const double *second,
                        struct relation *relation)
{
    const size_t nodes = orders->nodes;
    for (size_t a = 1; a < nodes; a++)
        for (size_t b = 1; first[a] > 1e-6 && b < nodes; b++) {
            relation->before += first[a] * second[b] * orders->before[a * nodes + b];
            relation->after += first[a] * second[b] * orders->before[b * nodes + a];
            relation->same += first[a] * second[b] * orders->same[a * nodes + b];
        }
}

/* Past this many drivers, only the first are related: the pairs grow as the square. */
enum { MOST_DRIVERS = 500 };

void describe_relations(struct description *self)
{
    const bool *driver = self->evidence->problem->driver;
    const size_t nodes = self->fit->clones + 1, stride = self->fit->clusters + 1;
    size_t sites[MOST_DRIVERS], count = 0, all = 0;
    for (size_t site = 0; driver && site < self->evidence->reads.sites; site++)
        if (driver[site] && all++ < MOST_DRIVERS)
            sites[count++] = site;
    struct orders orders = {nodes, POOL_ARRAY(&self->pool, double, nodes *nodes),
                            POOL_ARRAY(&self->pool, double, nodes *nodes)};
    self->solution->relations =
        POOL_ARRAY(&self->solution->pool, struct relation, (nodes * nodes + count * count) / 2);
    if (self->pool.failed || !self->solution->relations)
        return;
    weigh_orders(self, &orders);
    relate_clones(self->solution, &orders);
    for (size_t a = 0; a < count; a++)
        for (size_t b = a + 1; b < count; b++) {
            struct relation relation = {.of_drivers = true, .first = sites[a], .second = sites[b]};
            relate_pair(&orders, self->driver_clusters + a * stride,
                        self->driver_clusters + b * stride, &relation);
            add_relation(self->solution, relation);
        }
    if (all > count)
        solution_warn(self->solution, "too_many_drivers", UNKNOWN,
                      "%zu mutations are drivers, and only the first %d have relations", all,
                      MOST_DRIVERS);
}
