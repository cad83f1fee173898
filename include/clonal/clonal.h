/* libclonal infers how tumours evolved from sequencing read counts. Include this header alone.
 *
 * These rules hold for every function, and its own comment adds to them.
 *
 * Order. The handle comes first, then inputs, then outputs. `_init` writes its first argument.
 *
 * Ownership. Arguments are borrowed for the call; whatever is needed later is copied. A handle
 * that a function writes through a pointer is the caller's to finalize, and is NULL on failure.
 * No handle refers to another, so they can be finalized in any order.
 *
 * Failure. A negative status is an error, and clonal_error_message() explains it. Any function can
 * fail with CLONAL_ERROR_ARGUMENT, and any that returns a status with CLONAL_ERROR_MEMORY. Getters
 * that return a plain value answer a bad argument with 0, NaN or NULL, and set the message.
 *
 * Threads. Threads may share a handle while all of them pass it as const. Different handles are
 * independent. The library never prints, exits or aborts, and keeps no thread between calls.
 */
#ifndef CLONAL_CLONAL_H
#define CLONAL_CLONAL_H

#include <clonal/cohort.h>
#include <clonal/dataset.h>
#include <clonal/metrics.h>
#include <clonal/model.h>
#include <clonal/sampler.h>
#include <clonal/simulate.h>
#include <clonal/status.h>
#include <clonal/table.h>

#endif
