/* The two tables: `clusters`, and the `tree` over their labels. Each may repeat a row for every
 * sample, as our own tables and PyClone-VI's do. */
#include "data/dataset.h"
#include "data/name_list.h"
#include "io/grid.h"
#include "sampler/knowledge.h"

#include <stdlib.h>

/* What a row gives its key, and where. */
struct entry {
    int32_t value; /* Among the values; UNKNOWN if it leaves the key free. */
    uint32_t line;
};

/* A table that gives each key one value: a mutation its cluster, or a clone its parent. */
struct mapping {
    const char *setting, *key_column, *value_column;
    struct cursor cursor;
    struct names keys, values;
    struct entry *entries; /* [key] */
    size_t capacity;
};

static void mapping_release(struct mapping *mapping)
{
    names_release(&mapping->keys);
    names_release(&mapping->values);
    free(mapping->entries);
}

/* A data frame with a gap in a column turns its 1 into 1.0. */
static int32_t intern_label(struct names *names, struct span label, struct cursor *cursor)
{
    char digits[TEXT_NUMBER_SIZE];
    int64_t whole;
    if (label.length == 0)
        return UNKNOWN;
    if (label.length > 2 &&
        span_equals((struct span){label.text + label.length - 2, 2}, span_of(".0")) &&
        text_to_integer(label.text, label.length, &whole))
        label = (struct span){digits, (size_t)(text_from_integer(digits, whole) - digits)};
    const int32_t number = names_intern(names, label.text, label.length);
    cursor_check(cursor, number < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK);
    return number;
}

static void add_entry(struct mapping *mapping, int32_t key, bool is_new, int32_t value)
{
    struct cursor *cursor = &mapping->cursor;
    if (!cursor_check(cursor, memory_reserve(&mapping->entries, &mapping->capacity,
                                             mapping->keys.count, sizeof(struct entry))))
        return;
    struct entry *entry = &mapping->entries[key];
    if (is_new || entry->value == UNKNOWN)
        *entry = (struct entry){value, cursor->line};
    else if (value != UNKNOWN && value != entry->value)
        cursor_fail(cursor, CLONAL_ERROR_INPUT, "%s '%s' has %s '%s' here, but '%s' on %s %u",
                    mapping->key_column, names_text(&mapping->keys, key), mapping->value_column,
                    names_text(&mapping->values, value), names_text(&mapping->values, entry->value),
                    cursor->unit, entry->line);
}

static void read_rows(struct mapping *mapping, struct grid *grid)
{
    const int key_column = grid_require(grid, mapping->key_column);
    const int value_column = grid_require(grid, mapping->value_column);
    const int class_column = grid_column(grid, "class");
    while (grid_next(grid)) {
        const size_t known = mapping->keys.count;
        const int32_t key = intern_label(&mapping->keys, grid_text(grid, key_column), grid->cursor);
        const struct span class = grid_text(grid, class_column);
        const int32_t value =
            class.length > 0 && !span_is(class, "clone")
                ? UNKNOWN
                : intern_label(&mapping->values, grid_text(grid, value_column), grid->cursor);
        if (key == UNKNOWN)
            grid_fail(grid, key_column, "is missing");
        else
            add_entry(mapping, key, mapping->keys.count > known, value);
    }
}

static bool find_header(const struct mapping *mapping, struct grid *grid)
{
    for (struct span line; stream_line(grid->stream, &line);)
        for (const char *delimiter = "\t,;"; *delimiter; delimiter++)
            if (grid_try_header(grid, line, *delimiter) && grid->column_count > 1 &&
                grid_find(grid, mapping->key_column) != ABSENT)
                return true;
    return false;
}

static clonal_status mapping_read(struct mapping *mapping, const clonal_model *model)
{
    const char *path = clonal_model_get(model, mapping->setting);
    struct stream stream = {0};
    struct grid grid = {.cursor = &mapping->cursor, .table = model_table(model, mapping->setting)};
    grid.stream = grid.table ? NULL : &stream;
    mapping->cursor = (struct cursor){.name = grid.table ? mapping->setting : path,
                                      .unit = grid.table ? "row" : "line"};
    if (grid.table ? grid_try_table(&grid)
                   : stream_open(&stream, grid.cursor, path) && find_header(mapping, &grid)) {
        read_rows(mapping, &grid);
    } else {
        mapping->cursor.line = 0;
        cursor_fail(grid.cursor, CLONAL_ERROR_INPUT, "setting '%s' needs the columns %s and %s",
                    mapping->setting, mapping->key_column, mapping->value_column);
    }
    grid_release(&grid);
    stream_close(&stream);
    mapping->cursor.line = 0;
    return mapping->cursor.status;
}

/* Labels are numbered by their first sites, so the order of the rows does not count. Returns how
 * many of the listed mutations the tumour has. */
static size_t label_sites(struct knowledge *knowledge, struct mapping *clusters,
                          const struct sites *sites, int32_t *label)
{
    struct buffer scratch = {0};
    size_t found = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const int32_t key = name_list_find(&clusters->keys, sites->site[i].id, &scratch);
        const int32_t value = key < 0 ? UNKNOWN : clusters->entries[key].value;
        found += key >= 0;
        label[i] = value == UNKNOWN ? UNKNOWN
                                    : intern_label(&knowledge->labels,
                                                   span_of(names_text(&clusters->values, value)),
                                                   &clusters->cursor);
    }
    cursor_check(&clusters->cursor, buffer_status(&scratch));
    buffer_release(&scratch);
    return found;
}

static clonal_status check_labels(struct knowledge *knowledge, struct mapping *clusters,
                                  size_t found, const struct settings *settings)
{
    const size_t labels = knowledge->labels.count;
    const int64_t allowed = settings->clones ? settings->clones : settings->max_clones;
    for (int32_t i = 0; i < (int32_t)knowledge->excluded.count; i++)
        found += names_find(&clusters->keys, names_text(&knowledge->excluded, i),
                            names_length(&knowledge->excluded, i)) >= 0;
    if (labels == 0)
        cursor_fail(&clusters->cursor, CLONAL_ERROR_INPUT,
                    "it gives a cluster to none of this tumour's mutations");
    else if (labels > (size_t)allowed)
        cursor_fail(&clusters->cursor, CLONAL_ERROR_INPUT, "it has %zu clusters, but %s is %d",
                    labels, settings->clones ? "clones" : "max-clones", (int)allowed);
    if (clusters->cursor.status != CLONAL_OK || found >= clusters->keys.count)
        return clusters->cursor.status;
    return note_add(&knowledge->notes, "warning:unknown_mutations",
                    "%zu of the %zu mutations in clusters are not among those fitted",
                    clusters->keys.count - found, clusters->keys.count);
}

static int32_t find_text(const struct names *names, const char *text)
{
    return names_find(names, text, strlen(text));
}

/* PyClone-VI has a cluster 0, so 0 means the normal cells only where no cluster has that label. */
static bool is_normal(const struct mapping *clusters, const char *name)
{
    return find_text(&clusters->values, name) < 0 && list_has("0,-1,normal,root", name);
}

/* The key of a clone's parent; UNKNOWN if it has no row. */
static int32_t parent_key(const struct mapping *tree, int32_t key)
{
    const int32_t value = tree->entries[key].value;
    return value == UNKNOWN ? UNKNOWN : find_text(&tree->keys, names_text(&tree->values, value));
}

static void refuse_cycle(struct mapping *tree, int32_t first)
{
    struct buffer edges = {0};
    for (int32_t key = first; edges.size == 0 || key != first; key = parent_key(tree, key)) {
        buffer_printf(&edges, "%s'%s' under '%s' (%s %u)", edges.size ? ", " : "",
                      names_text(&tree->keys, key),
                      names_text(&tree->values, tree->entries[key].value), tree->cursor.unit,
                      tree->entries[key].line);
        if (!cursor_check(&tree->cursor, buffer_status(&edges)))
            break;
    }
    cursor_fail(&tree->cursor, CLONAL_ERROR_INPUT, "a clone descends from itself: %s",
                edges.failed ? "" : edges.bytes);
    buffer_release(&edges);
}

static clonal_status check_tree(struct mapping *tree, const struct mapping *clusters)
{
    const int32_t count = (int32_t)tree->keys.count;
    if (count > 2 * FIT_MAX_CLONES)
        cursor_fail(&tree->cursor, CLONAL_ERROR_LIMIT,
                    "it has far more clones than the limit of %d", FIT_MAX_CLONES);
    for (int32_t key = 0; key < count && tree->cursor.status == CLONAL_OK; key++) {
        const struct entry entry = tree->entries[key];
        const char *parent = entry.value == UNKNOWN ? NULL : names_text(&tree->values, entry.value);
        int32_t above = parent_key(tree, key);
        if (parent && above == UNKNOWN && !is_normal(clusters, parent) &&
            find_text(&clusters->values, parent) < 0) {
            tree->cursor.line = entry.line;
            cursor_fail(&tree->cursor, CLONAL_ERROR_INPUT, "parent '%s' is no cluster or clone",
                        parent);
        }
        for (int32_t steps = 0; above != UNKNOWN && above != key && steps < count; steps++)
            above = parent_key(tree, above);
        if (above == key)
            refuse_cycle(tree, key);
    }
    return tree->cursor.status;
}

/* A clone with no mutations has no label, so the edges into it and out of it cannot be held. */
static clonal_status take_edges(struct knowledge *knowledge, struct mapping *tree,
                                const struct mapping *clusters, int32_t *label_parent)
{
    size_t edges = 0, held = 0;
    for (size_t i = 0; i < knowledge->labels.count; i++)
        label_parent[i] = UNKNOWN;
    for (int32_t key = 0; key < (int32_t)tree->keys.count; key++) {
        const char *name = names_text(&tree->keys, key);
        if (tree->entries[key].value == UNKNOWN || is_normal(clusters, name))
            continue;
        const char *parent = names_text(&tree->values, tree->entries[key].value);
        const int32_t label = find_text(&knowledge->labels, name);
        if (label >= 0)
            label_parent[label] =
                is_normal(clusters, parent) ? LABEL_FOUNDER : find_text(&knowledge->labels, parent);
        edges++;
        held += label >= 0 && label_parent[label] != UNKNOWN;
    }
    if (held == 0)
        cursor_fail(&tree->cursor, CLONAL_ERROR_INPUT, "it gives a parent to none of the clusters");
    if (held == 0 || held == edges)
        return tree->cursor.status;
    return note_add(&knowledge->notes, "warning:unused_edges",
                    "%zu of the %zu edges in tree touch a clone that has no mutation in clusters, "
                    "and were left free",
                    edges - held, edges);
}

static clonal_status read_tree(struct knowledge *knowledge, const clonal_model *model,
                               const struct mapping *clusters, int32_t *label_parent)
{
    struct mapping tree = {.setting = "tree", .key_column = "clone", .value_column = "parent"};
    clonal_status status = mapping_read(&tree, model);
    if (status == CLONAL_OK)
        status = check_tree(&tree, clusters);
    if (status == CLONAL_OK)
        status = take_edges(knowledge, &tree, clusters, label_parent);
    mapping_release(&tree);
    return status;
}

clonal_status knowledge_read_clusters(struct knowledge *knowledge, const clonal_model *model,
                                      struct problem *problem)
{
    const struct settings *settings = problem->settings;
    const struct sites *sites = &problem->tumour->somatic;
    if (!*settings->clusters)
        return *settings->tree
                   ? error_raise(CLONAL_ERROR_SETTING,
                                 "setting 'tree' needs 'clusters', whose labels it uses")
                   : CLONAL_OK;
    struct mapping clusters = {
        .setting = "clusters", .key_column = "mutation_id", .value_column = "cluster_id"};
    int32_t *label = POOL_ARRAY(&knowledge->pool, int32_t, sites->count + FIT_MAX_CLONES);
    clonal_status status = label ? mapping_read(&clusters, model) : CLONAL_ERROR_MEMORY;
    if (status == CLONAL_OK)
        status = check_labels(knowledge, &clusters, label_sites(knowledge, &clusters, sites, label),
                              settings);
    if (status == CLONAL_OK && *settings->tree) {
        problem->label_parent = label + sites->count;
        status = read_tree(knowledge, model, &clusters, label + sites->count);
    }
    problem->label = label;
    problem->label_count = knowledge->labels.count;
    knowledge->constraints = (struct bytes){
        label, (sites->count + (*settings->tree ? problem->label_count : 0)) * sizeof *label};
    mapping_release(&clusters);
    return status;
}
