/* A cohort keeps only the genes and mutations in the setting `drivers`, and the copy number events.
 */
#include "data/join/join.h"
#include "data/name_list.h"

struct drivers {
    struct names names;
    struct buffer id, scratch;
};

static bool has(struct drivers *drivers, const char *name)
{
    return name && *name && name_list_find(&drivers->names, name, &drivers->scratch) >= 0;
}

/* A mutation goes by its own id, or by the one that our tables make from its place. */
static bool is_driver(const struct join *join, struct drivers *drivers, const struct row *row)
{
    if (row->event || has(drivers, join_label(join, row->gene)) ||
        has(drivers, join->id_text + row->id))
        return true;
    if (row->spelling == UNKNOWN)
        return false;
    drivers->id.size = 0;
    buffer_printf(&drivers->id, "%s:%u%s%s",
                  join->study->contigs[join->contig_of[row->spelling]].name, row->pos,
                  row->alleles == BLANK ? "" : ":", join_label(join, row->alleles));
    return !drivers->id.failed && has(drivers, drivers->id.bytes);
}

static void keep_in_range(const struct join *join, struct drivers *drivers, struct range *somatic)
{
    size_t kept = somatic->first;
    for (size_t i = somatic->first; i < somatic->end; i++) {
        const uint32_t row = join->entries[i].index;
        if (is_driver(join, drivers, &join->dataset->rows[row]))
            join->entries[kept++] = join->entries[i];
        else
            join->fates[row] = FATE_NOT_DRIVER;
    }
    somatic->end = kept;
}

clonal_status join_keep_drivers(const struct join *join)
{
    if (join->purpose != STUDY_COHORT)
        return CLONAL_OK;
    struct drivers drivers = {0};
    clonal_status status = name_list_read(join->dataset->model, "drivers", &drivers.names);
    for (size_t i = 0; status == CLONAL_OK && drivers.names.count && i < join->study->tumour_count;
         i++)
        keep_in_range(join, &drivers, &join->patients[i].somatic);
    if (drivers.id.failed || drivers.scratch.failed)
        status = CLONAL_ERROR_MEMORY;
    names_release(&drivers.names);
    buffer_release(&drivers.id);
    buffer_release(&drivers.scratch);
    return status;
}
