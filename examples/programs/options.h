/* The command line that the programs share: inputs, -o DIR, and any setting of their scope. */
#ifndef CLONAL_PROGRAMS_OPTIONS_H
#define CLONAL_PROGRAMS_OPTIONS_H

#include <clonal/clonal.h>
#include <stdbool.h>

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

struct program {
    const char *name;    /* "clonal-fit" */
    const char *scope;   /* Of its settings: "tumour", "cohort", "simulate", or NULL. */
    const char *usage;   /* What follows the name in the usage line. */
    const char *summary; /* One line. */
    const char *details; /* Paragraphs for --help and the man page. */
    bool resumes;        /* Whether it takes --resume. */
};

struct options {
    clonal_model *model; /* The caller finalizes it. */
    char **arguments;    /* The words that are not options. */
    size_t argument_count;
    const char *output;
    bool resume, quiet;
};

/* Exits after answering --help, --man or --version. */
void options_answer_questions(const struct program *program, int argc, char **argv);

/* Prints the reason and the usage line, and exits with EXIT_BAD_USAGE. */
_Noreturn void options_refuse(const struct program *program, const char *reason);

/* Answers questions and refuses mistakes as above. -o is required. */
struct options options_parse(const struct program *program, int argc, char **argv);

/* Prints the library's message if the status is an error, and gives the exit status. */
int exit_status(const char *program, clonal_status status);

#endif
