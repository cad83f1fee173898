/* A VCF, alone or joined to other files. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct part files = {data, size};
    cut_part(&files, '\f');
    if (part_starts(files, "##fileformat=VCF"))
        read_inputs((struct part){data, size});
    return 0;
}
