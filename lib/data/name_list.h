/* The settings that list names: of samples, genes or mutations. */
#ifndef CLONAL_DATA_NAME_LIST_H
#define CLONAL_DATA_NAME_LIST_H

#include "base/names.h"

#include <clonal/model.h>

/* Adds the names in a setting, which is a host's table, the path of a file, or else names joined by
 * commas. A file has a name at the start of each line, and perhaps a header. A table gives its
 * column `mutation_id`, `gene` or `sample_id`, or else its first. */
clonal_status name_list_read(const clonal_model *model, const char *setting, struct names *names);

/* As names_find, for a name that the list may have as it is or as our tables write it. -1 too if
 * memory ran out, which shows in `scratch`. */
int32_t name_list_find(const struct names *names, const char *name, struct buffer *scratch);

#endif
