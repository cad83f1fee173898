/* What the process may use of its machine. */
#ifndef CLONAL_BASE_MACHINE_H
#define CLONAL_BASE_MACHINE_H

#include <stddef.h>

size_t machine_cores(void);

/* The cap in bytes on address space (ulimit -v or -d), or SIZE_MAX if there is none. */
size_t machine_address_cap(void);

#endif
