/* --help and the man page, both drawn from the program's description and the table of settings. */
#ifndef CLONAL_PROGRAMS_HELP_H
#define CLONAL_PROGRAMS_HELP_H

#include "options.h"

/* Whether the program takes the setting at this index. */
bool program_takes(const struct program *program, size_t setting);

void print_help(const struct program *program);
void print_man_page(const struct program *program);

#endif
