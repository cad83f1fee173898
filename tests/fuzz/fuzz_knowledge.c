/* The files of the settings clusters, tree, exclude and drivers, each after a form feed. */
#include "base/memory.h"
#include "fuzz/harness.h"

static const char COUNTS[] = "mutation_id,gene,sample_id,ref_counts,alt_counts\n"
                             "a,G,S,60,40\nb,H,S,80,20\nc,H,S,90,10\na,G,T,50,50\nd,I,T,70,30\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const SETTINGS[] = {"clusters", "tree", "exclude", "drivers"};
    struct part rest = {data, size};
    clonal_model *model;
    clonal_dataset *dataset;
    clonal_sampler *sampler;
    enter_scratch();
    require(clonal_model_init(&model) == CLONAL_OK, "a model");
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        const struct part part = cut_part(&rest, '\f');
        if (part.size == 0)
            continue;
        write_file(SETTINGS[i], part);
        require(clonal_model_set(model, SETTINGS[i], SETTINGS[i]) == CLONAL_OK, "a setting");
    }
    write_file("counts", (struct part){(const uint8_t *)COUNTS, sizeof COUNTS - 1});
    require(clonal_dataset_init(&dataset, model) == CLONAL_OK &&
                clonal_dataset_read(dataset, "counts") == CLONAL_OK,
            "a dataset");
    if (accepted(clonal_sampler_init(&sampler, model, dataset)))
        while (clonal_sampler_step(sampler) == CLONAL_CONTINUE)
            continue;
    require(!sampler || clonal_sampler_progress(sampler) == 1, "a fit that ends");
    clonal_sampler_finalize(sampler);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
    leave_scratch();
    return 0;
}
