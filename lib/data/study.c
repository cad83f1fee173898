#include "data/join/join.h"

int32_t *join_unknowns(struct join *join, size_t count)
{
    int32_t *values = POOL_ARRAY(&join->scratch, int32_t, count);
    for (size_t i = 0; values && i < count; i++)
        values[i] = UNKNOWN;
    return values;
}

clonal_status join_rank_labels(struct join *join, int32_t *rank, size_t *count)
{
    const size_t label_count = join->dataset->labels.count;
    struct keyed *order = POOL_ARRAY(&join->scratch, struct keyed, label_count);
    const char **texts = POOL_ARRAY(&join->scratch, const char *, label_count);
    if (!order || !texts)
        return CLONAL_ERROR_MEMORY;
    *count = 0;
    for (int32_t label = 0; label < (int32_t)label_count; label++)
        if (rank[label] != UNKNOWN) {
            texts[label] = join_label(join, label);
            order[(*count)++].index = (uint32_t)label;
        }
    const clonal_status status = sort_texts(order, *count, texts);
    for (size_t i = 0; i < *count; i++)
        rank[order[i].index] = (int32_t)i;
    return status;
}

static clonal_status copy_names(struct join *join)
{
    const struct buffer *labels = &join->dataset->labels.text, *ids = &join->dataset->ids;
    join->label_text = pool_copy(&join->study->pool, labels->bytes, labels->size, 1);
    join->id_text = pool_copy(&join->study->pool, ids->bytes, ids->size, 1);
    return pool_status(&join->study->pool);
}

static clonal_status join_sites(struct join *join)
{
    clonal_status status = CLONAL_OK;
    for (size_t tumour = 0; status == CLONAL_OK && tumour < join->study->tumour_count; tumour++) {
        status = join_germline(join, tumour);
        if (status == CLONAL_OK)
            status = join_somatic(join, tumour);
    }
    return status;
}

/* Names the commonest fate, which is most likely the cause. */
static clonal_status refuse_empty(const struct join *join)
{
    const struct study *study = join->study;
    bool has_counts = false;
    for (size_t i = 0; i < join->dataset->source_count; i++)
        has_counts |= join->dataset->sources[i].role < ROLE_SEGMENTS;
    if (!has_counts && study->tally_count > 0)
        return error_raise(CLONAL_ERROR_INPUT,
                           "%s (%s) has no read counts: add a file of mutations or allele counts",
                           study->tallies[0].file, study->tallies[0].format);
    const struct tally *worst = NULL;
    enum fate cause = FATE_USED;
    for (const struct tally *t = study->tallies; t < study->tallies + study->tally_count; t++)
        for (enum fate fate = FATE_USED + 1; fate < FATE_COUNT; fate++)
            if (t->lines[fate] > (worst ? worst->lines[cause] : 0)) {
                worst = t;
                cause = fate;
            }
    if (!worst)
        return error_raise(CLONAL_ERROR_INPUT, "the input has no read counts");
    return error_raise(CLONAL_ERROR_INPUT,
                       "no site can be used: %zu of the %zu rows of %s were set aside as %s",
                       worst->lines[cause], worst->read, worst->file, fate_name(cause));
}

static clonal_status check_purpose(struct join *join)
{
    const struct study *study = join->study;
    if (join->purpose == STUDY_AS_IS)
        return CLONAL_OK;
    for (size_t i = 0; i < study->tumour_count; i++)
        if (study->tumours[i].somatic.count + study->tumours[i].germline.count +
                study->tumours[i].depth.count >
            0)
            return CLONAL_OK;
    return refuse_empty(join);
}

clonal_status study_build(struct study *study, const clonal_dataset *dataset,
                          enum study_purpose purpose)
{
    static clonal_status (*const stages[])(struct join *) = {
        copy_names,     join_contigs, join_samples, join_descriptions, join_purity,
        join_selection, join_trees,   join_sites,   join_maps,         join_sex,
        join_segments,  join_depth,   join_gc,      join_account,      check_purpose};
    struct join join = {.dataset = dataset,
                        .settings = model_settings(dataset->model),
                        .purpose = purpose,
                        .study = study};
    clonal_status status = CLONAL_OK;
    for (size_t i = 0; status == CLONAL_OK && i < COUNT_OF(stages); i++)
        status = stages[i](&join);
    names_release(&join.notes);
    pool_release(&join.scratch);
    return status;
}

void study_release(struct study *study)
{
    pool_release(&study->pool);
    *study = (struct study){0};
}
