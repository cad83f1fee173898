#include "options.h"

#include "help.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn __attribute__((format(printf, 2, 3))) void refuse(const struct program *program,
                                                                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program->name);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nUsage: %s %s\nTry '%s --help'.\n", program->name, program->usage,
            program->name);
    exit(EXIT_BAD_USAGE);
}

void options_answer_questions(const struct program *program, int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h"))
            print_help(program);
        else if (!strcmp(argv[i], "--man"))
            print_man_page(program);
        else if (!strcmp(argv[i], "--version"))
            printf("%s %s\n", program->name, clonal_version());
        else
            continue;
        exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
}

/* Options that are not settings are few, so a shared start is enough to suggest one. */
static const char *resembled_option(const char *name)
{
    static const char *const OPTIONS[] = {"output", "resume", "quiet", "help", "version"};
    for (size_t i = 0; i < sizeof OPTIONS / sizeof *OPTIONS; i++)
        if (strncmp(name, OPTIONS[i], 2) == 0)
            return OPTIONS[i];
    return NULL;
}

static void check_setting(const struct program *program, const clonal_model *model, char *name)
{
    for (char *c = name; (c = strchr(c, '_'));)
        *c = '-';
    for (size_t i = 0; i < clonal_setting_count(); i++)
        if (!strcmp(name, clonal_setting_describe(i, "name")) && program_takes(program, i))
            return;
    if (clonal_model_get(model, name))
        refuse(program, "--%s is not a setting of this program", name);
    if (!strstr(clonal_error_message(), "did you mean") && resembled_option(name))
        refuse(program, "unknown option '--%s'; did you mean '--%s'?", name,
               resembled_option(name));
    refuse(program, "%s", clonal_error_message());
}

/* Reads one option that takes a value, and returns the words after it. */
static char **parse_valued(const struct program *program, char **words, struct options *options)
{
    char *option = *words++, *value = strchr(option, '=');
    if (value)
        *value++ = '\0';
    const bool is_output = !strcmp(option, "-o") || !strcmp(option, "--output");
    if (!is_output)
        check_setting(program, options->model, option + strspn(option, "-"));
    if (!value && !(value = *words++))
        refuse(program, "%s needs a value", option);
    if (is_output)
        options->output = value;
    else if (clonal_model_set(options->model, option + strspn(option, "-"), value) != CLONAL_OK)
        refuse(program, "%s", clonal_error_message());
    return words;
}

struct options options_parse(const struct program *program, int argc, char **argv)
{
    options_answer_questions(program, argc, argv);
    struct options options = {.arguments = argv + 1};
    if (clonal_model_init(&options.model) != CLONAL_OK ||
        clonal_model_set(options.model, "threads", "0") != CLONAL_OK)
        exit(exit_status(program->name, CLONAL_ERROR_MEMORY));
    bool only_arguments = false;
    for (char **words = argv + 1; *words;)
        if (only_arguments || **words != '-' || !strcmp(*words, "-"))
            options.arguments[options.argument_count++] = *words++;
        else if (!strcmp(*words, "--"))
            only_arguments = *words++;
        else if (program->resumes && !strcmp(*words, "--resume"))
            options.resume = *words++;
        else if (!strcmp(*words, "--quiet") || !strcmp(*words, "-q"))
            options.quiet = *words++;
        else
            words = parse_valued(program, words, &options);
    if (!options.output || !*options.output)
        refuse(program, "name a folder for the results with -o DIR");
    return options;
}

void options_refuse(const struct program *program, const char *reason)
{
    refuse(program, "%s", reason);
}

int exit_status(const char *program, clonal_status status)
{
    if (status >= 0)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s: %s\n", program, clonal_error_message());
    return status == CLONAL_ERROR_SETTING ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
}
