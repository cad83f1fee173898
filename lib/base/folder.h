/* Replacing one run's files in a folder with another's, all at once. */
#ifndef CLONAL_BASE_FOLDER_H
#define CLONAL_BASE_FOLDER_H

#include "base/file.h"

struct folder;

/* Makes the folder and its parents, and a hidden place in it to stage files. A run replaces the
 * files of the last run of the same job, and no others. Close it even on failure. */
clonal_status folder_open(struct folder **out, const char *path, const char *job);

clonal_status folder_stage(struct folder *folder, const char *name, file_filler *fill,
                           const void *source);

/* Names a file that other runs of this job may write, so that one copied in from such a run does
 * not stay among this run's. */
clonal_status folder_reserve(struct folder *folder, const char *name);

/* Whenever the process is killed, the folder reads as the whole earlier run or the whole new one. A
 * file in the way, or of a reserved name, that no run of this job wrote is kept, as NAME.~1~. */
clonal_status folder_publish(struct folder *folder);

/* Discards whatever was not published. Accepts NULL. */
void folder_close(struct folder *folder);

#endif
