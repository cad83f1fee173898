/* The original Hintra program's three matrices. */
#include "base/memory.h"
#include "fuzz/harness.h"

/* The first two bytes are the counts of samples and genes, and form feeds part the files. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const FILES[] = {"cohort.Rcounts", "cohort.Vcounts", "cohort.Tids"};
    if (size < 2)
        return 0;
    enter_scratch();
    struct part files = {data + 2, size - 2};
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        write_file(FILES[i], cut_part(&files, '\f'));

    clonal_dataset *dataset;
    require(clonal_dataset_init(&dataset, NULL) == CLONAL_OK, "a dataset");
    if (accepted(clonal_dataset_read_matrices(dataset, "cohort", data[0], data[1])))
        join_every_way(dataset);
    clonal_dataset_finalize(dataset);
    leave_scratch();
    return 0;
}
