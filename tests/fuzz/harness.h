/* What the fuzz targets share. Each runs in a scratch folder of its own. */
#ifndef CLONAL_FUZZ_HARNESS_H
#define CLONAL_FUZZ_HARNESS_H

#include <clonal/clonal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, which the fuzzer reports, unless the claim holds. */
void require(bool holds, const char *claim);

/* Whether a call succeeded. It may fail only by refusing its input, and with a message. */
bool accepted(clonal_status status);

struct part {
    const uint8_t *bytes; /* NULL past the last part. */
    size_t size;
};

/* Takes the bytes up to the next delimiter, or else all that are left. */
struct part cut_part(struct part *rest, char delimiter);
bool part_starts(struct part part, const char *prefix);

/* Moves into the scratch folder for the length of one input, and back. */
void enter_scratch(void);
void leave_scratch(void);

void write_file(const char *name, struct part contents);

/* A model from lines of NAME=VALUE, skipping those that it refuses. The caller finalizes it. */
clonal_model *model_from(struct part lines);

/* Asks for the tables of a dataset, and for the studies that the two jobs would fit. */
void join_every_way(const clonal_dataset *dataset);

/* Reads and joins an input of settings and then files, each after a form feed. */
void read_inputs(struct part input);

#endif
