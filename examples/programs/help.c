#include "help.h"

#include <stdio.h>
#include <string.h>

enum { WIDTH = 80, INDENT = 6 };

/* One way of setting out the text: for a terminal, or in roff. */
struct style {
    void (*heading)(const char *title);
    void (*option)(const char *form, const char *help);
};

bool program_takes(const struct program *program, size_t setting)
{
    const char *scope = clonal_setting_describe(setting, "scope");
    if (!program->scope)
        return false;
    return !strcmp(scope, program->scope) || !strcmp(scope, "common") ||
           (!strcmp(scope, "input") && strcmp(program->scope, "simulate") != 0);
}

static void print_setting(const struct style *style, size_t setting)
{
    const char *name = clonal_setting_describe(setting, "name");
    const char *type = clonal_setting_describe(setting, "type");
    const char *range = clonal_setting_describe(setting, "range");
    const char *initial =
        strcmp(name, "threads") ? clonal_setting_describe(setting, "default") : "0";
    const bool is_choice = !strcmp(type, "choice"), is_text = !strcmp(type, "text");
    char form[256], help[1024];
    snprintf(form, sizeof form, "--%s %s", name, is_choice ? range : is_text ? "TEXT" : "N");
    const int used = snprintf(help, sizeof help, "%s", clonal_setting_describe(setting, "help"));
    if (!is_text && (size_t)used < sizeof help)
        snprintf(help + used, sizeof help - (size_t)used, " (%s%sdefault %s)",
                 is_choice ? "" : range, is_choice ? "" : "; ", initial);
    style->option(form, help);
}

static void print_options(const struct program *program, const struct style *style)
{
    style->heading("Options");
    if (program->scope)
        style->option("-o, --output DIR", "The folder for the results; it is made if need be.");
    if (program->resumes) {
        style->option("--resume",
                      "Take up the checkpoint that Ctrl-C left in DIR, if there is one.");
        style->option("-q, --quiet", "Print nothing but errors.");
    }
    style->option("-h, --help, --man, --version", "Print this help, the man page or the version.");
    if (program->scope)
        style->heading("Settings");
    for (size_t i = 0; i < clonal_setting_count(); i++)
        if (program_takes(program, i))
            print_setting(style, i);
    style->heading("Exit status");
    style->option("0, 1, 2", "Success, bad input, bad usage.");
}

static void print_wrapped(const char *text, int indent)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (length > (size_t)(WIDTH - indent)) {
            const char *space = memrchr(text, ' ', (size_t)(WIDTH - indent) + 1);
            length = space ? (size_t)(space - text) : length;
        }
        printf("%*s%.*s\n", indent, "", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

static void plain_heading(const char *title)
{
    printf("\n%s:\n", title);
}

static void plain_option(const char *form, const char *help)
{
    printf("  %s\n", form);
    print_wrapped(help, INDENT);
}

void print_help(const struct program *program)
{
    printf("Usage: %s %s\n%s\n\n", program->name, program->usage, program->summary);
    print_wrapped(program->details, 0);
    print_options(program, &(struct style){plain_heading, plain_option});
}

/* \& keeps a line that starts with a dot from being read as a request. */
static void print_roff(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++)
        if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        else if (*text == '\n')
            fputs("\n.br\n\\&", stdout);
        else
            putchar(*text);
    putchar('\n');
}

static void roff_heading(const char *title)
{
    printf(".SH \"%s\"\n", title);
}

static void roff_option(const char *form, const char *help)
{
    fputs(".TP\n.B ", stdout);
    print_roff(form);
    print_roff(help);
}

void print_man_page(const struct program *program)
{
    printf(".TH %s 1 \"\" \"libclonal %s\"\n.SH NAME\n%s \\- %s\n.SH Synopsis\n.B %s\n",
           program->name, clonal_version(), program->name, program->summary, program->name);
    print_roff(program->usage);
    roff_heading("Description");
    print_roff(program->details);
    print_options(program, &(struct style){roff_heading, roff_option});
}
