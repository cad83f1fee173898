/* As it loads, OpenBLAS reserves 128 MB of address space for each core, and spins for ever if a cap
 * refuses that. libclonal never uses those threads, and only the environment can prevent them. So
 * under a cap, a program starts again with OPENBLAS_NUM_THREADS=1, before any library is set up.
 * A host may copy this file. */
#include <string.h>

#ifdef __GLIBC__
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

static int is_capped(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* setenv would not last, since the C library has yet to take up the environment. */
static void restart_with_one_blas_thread(int argc, char **argv, char **environment)
{
    static char setting[] = "OPENBLAS_NUM_THREADS=1";
    (void)argc;
    if ((!is_capped(RLIMIT_AS) && !is_capped(RLIMIT_DATA)) ||
        (*environment && strcmp(*environment, setting) == 0))
        return;
    size_t count = 0;
    while (environment[count])
        count++;
    char **longer = calloc(count + 2, sizeof *longer);
    if (!longer)
        return;
    longer[0] = setting; /* The first of two with one name counts. */
    memcpy(longer + 1, environment, count * sizeof *longer);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the path as a number. */
    execve((const char *)getauxval(AT_EXECFN), argv, longer);
    free(longer);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const BEFORE_LIBRARIES)(int, char **,
                                                            char **) = restart_with_one_blas_thread;
#endif
