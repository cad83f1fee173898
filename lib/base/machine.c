#include "base/machine.h"

#include <sched.h>
#include <stdint.h>
#include <sys/resource.h>
#include <unistd.h>

size_t machine_cores(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

static size_t cap_on(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY
               ? SIZE_MAX
               : (size_t)limit.rlim_cur;
}

size_t machine_address_cap(void)
{
    const size_t all = cap_on(RLIMIT_AS), data = cap_on(RLIMIT_DATA);
    return all < data ? all : data;
}
