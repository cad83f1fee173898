/* A table of each gene's parent in each tumour, as in trees.tsv and alternatives.tsv: single-cell
 * trees, or another tool's. A tumour may have several trees, with weights. */
#include "io/trees.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>

#define COLUMN_PARENT "parent|parent_gene"

void reader_add_edge(struct reader *reader, int32_t track, struct clone_edge edge)
{
    clonal_dataset *dataset = reader->dataset;
    if (cursor_check(&reader->cursor, CLONAL_OK) &&
        cursor_check(&reader->cursor,
                     memory_reserve(&dataset->edges, &dataset->edge_capacity,
                                    dataset->edge_count + 1, sizeof *dataset->edges)))
        dataset->edges[dataset->edge_count++] = (struct track_edge){track, edge};
}

/* The byte that "%XX" stands for, if we would have written it so; else zero. */
static char escaped_at(struct span name, size_t at)
{
    if (name.text[at] != '%' || at + 2 >= name.length ||
        !isxdigit((unsigned char)name.text[at + 1]) || !isxdigit((unsigned char)name.text[at + 2]))
        return 0;
    const char byte = (char)strtol((char[]){name.text[at + 1], name.text[at + 2], 0}, NULL, 16);
    return byte && strchr(at == 0 ? "+-=@g;\"" : ";\"", byte) ? byte : (char)0;
}

int32_t reader_gene(struct reader *reader, struct span name)
{
    if (name.length == 0 || !memchr(name.text, '%', name.length))
        return reader_label(reader, name);
    struct buffer text = {0};
    for (size_t at = 0; at < name.length; at++) {
        const char byte = escaped_at(name, at);
        buffer_add(&text, byte ? &byte : &name.text[at], 1);
        at += byte ? 2 : 0;
    }
    const int32_t label = cursor_check(&reader->cursor, buffer_status(&text))
                              ? reader_label(reader, (struct span){text.bytes, text.size})
                              : BLANK;
    buffer_release(&text);
    return label;
}

struct layout {
    struct owner_columns owner;
    int gene, parent, node, tree, weight;
    struct names seen; /* Each pair of a track and a gene that has a row. */
};

static int32_t next_gene(struct reader *reader, struct span *list)
{
    return reader_gene(reader, span_trim(span_cut(list, ';')));
}

/* Puts a list such as "A;B" in one clone, which is named after the gene with the lowest label.
 * Returns that, or BLANK. */
static int32_t read_clone(struct reader *reader, struct span list, int32_t track,
                          struct clone_edge edge)
{
    edge.kind = EDGE_SAME;
    edge.parent = BLANK;
    for (struct span rest = list; rest.length > 0;) {
        const int32_t gene = next_gene(reader, &rest);
        if (gene != BLANK && (edge.parent == BLANK || gene < edge.parent))
            edge.parent = gene;
    }
    while (list.length > 0)
        if ((edge.clone = next_gene(reader, &list)) != BLANK && edge.clone != edge.parent)
            reader_add_edge(reader, track, edge);
    return edge.parent;
}

/* A gene has one row, however many trees it is in. */
static void add_gene(struct reader *reader, struct layout *layout, int32_t track, int32_t gene)
{
    const size_t known = layout->seen.count;
    const int32_t number = names_intern(&layout->seen, (int32_t[]){track, gene}, 2 * sizeof gene);
    if (!cursor_check(&reader->cursor, number < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK) ||
        (size_t)number < known || gene == BLANK)
        return;
    struct row row = reader_row(reader, track);
    row.gene = row.clone = gene;
    reader_set_fraction(reader, 1, &row);
    reader_add_row(reader, &row);
}

static void read_row(struct reader *reader, struct grid *grid, struct layout *layout)
{
    const int32_t track = read_owner(reader, grid, &layout->owner);
    const int32_t tree = reader_label(reader, grid_text(grid, layout->tree));
    const double weight = grid_real(grid, layout->weight, 0, FLT_MAX);
    struct clone_edge edge = {.tree = tree == BLANK ? DEFAULT_SAMPLE : tree,
                              .value = isnan(weight) ? 1 : (float)weight};
    const size_t rows = reader->source.rows.end;
    read_clone(reader, grid_text(grid, layout->node), track, edge);
    const struct span parent = grid_text(grid, layout->parent);
    if (!span_is(parent, "germline|root|normal"))
        edge.parent = read_clone(reader, parent, track, edge);
    edge.clone = read_clone(reader, grid_text(grid, layout->gene), track, edge);
    if (edge.clone != BLANK)
        reader_add_edge(reader, track, edge);
    for (struct span genes = grid_text(grid, layout->gene); genes.length > 0;)
        add_gene(reader, layout, track, next_gene(reader, &genes));
    if (reader->source.rows.end == rows)
        reader_set_aside(reader, edge.clone == BLANK ? FATE_NO_GENE : FATE_USED);
}

static void read_trees(struct reader *reader, struct grid *grid, const struct format *format)
{
    (void)format;
    struct layout layout = {.owner = columns_of_owner(reader, grid, COLUMN_TUMOUR, ""),
                            .gene = grid_column(grid, COLUMN_GENE),
                            .parent = grid_column(grid, COLUMN_PARENT),
                            .node = grid_column(grid, "node"),
                            .tree = grid_column(grid, "tree|tree_id|rank"),
                            .weight = grid_column(grid, "weight|tree_probability")};
    layout.owner.purity = ABSENT;
    while (reader_next(reader, grid))
        read_row(reader, grid, &layout);
    names_release(&layout.seen);
}

/* Its dialect says only that a table which lacks the parents was not meant as trees. */
const struct format tree_formats[] = {
    {"trees", {COLUMN_TUMOUR, COLUMN_GENE, COLUMN_PARENT}, ROLE_SOMATIC, 0, read_trees, ""}, {0}};
