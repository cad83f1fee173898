#include "tree/write.h"

#include <math.h>
#include <string.h>

/* Newick quotes with apostrophes, and doubles any inside. */
static void add_newick_name(const char *name, struct buffer *out)
{
    const bool quoted = name[strcspn(name, " \t\r\n()[]':;,_")] != '\0';
    buffer_add(out, "'", quoted);
    for (; *name; name++) {
        buffer_add(out, name, 1);
        buffer_add(out, "'", *name == '\'');
    }
    buffer_add(out, "'", quoted);
}

static void add_newick_subtree(const struct drawn_tree *tree, size_t node, struct buffer *out)
{
    bool has_children = false;
    for (size_t child = 1; child < tree->nodes; child++)
        if (tree->parent[child] == (int32_t)node) {
            buffer_add_text(out, has_children ? "," : "(");
            add_newick_subtree(tree, child, out);
            has_children = true;
        }
    buffer_add(out, ")", has_children);
    add_newick_name(tree->names[node], out);
    if (node > 0 && tree->lengths)
        buffer_printf(out, ":%.10g", tree->lengths[node]);
}

void tree_write_newick(const struct drawn_tree *tree, struct buffer *out)
{
    add_newick_subtree(tree, 0, out);
    buffer_add_text(out, ";\n");
}

/* Inside a quoted label, Graphviz reads backslash escapes and HTML entities. */
static void add_dot_text(const char *text, struct buffer *out)
{
    for (; *text; text++)
        if (*text == '\n')
            buffer_add_text(out, "\\n");
        else if (*text == '&')
            buffer_add_text(out, "&amp;");
        else
            buffer_printf(out, "%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
}

void tree_write_dot(const struct drawn_tree *tree, struct buffer *out)
{
    buffer_add_text(out, "digraph tree {\n    node [shape=box, style=rounded];\n");
    for (size_t node = 0; node < tree->nodes; node++) {
        buffer_printf(out, "    %zu [label=\"", node);
        add_dot_text(tree->names[node], out);
        buffer_add_text(out, "\\n");
        add_dot_text(tree->captions[node], out);
        buffer_add_text(out, "\"];\n");
    }
    for (size_t node = 1; node < tree->nodes; node++) {
        buffer_printf(out, "    %d -> %zu", tree->parent[node], node);
        if (!isnan(tree->probabilities[node]))
            buffer_printf(out, " [label=\"%.2f\"]", tree->probabilities[node]);
        buffer_add_text(out, ";\n");
    }
    buffer_add_text(out, "}\n");
}
