/* Settings, delimited text in every format, and the join. */
#include "fuzz/harness.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char VCF[] = "\f##fileformat=VCF";
    if (!memmem(data, size, VCF, strlen(VCF)))
        read_inputs((struct part){data, size});
    return 0;
}
