#include "base/archive.h"
#include "base/file.h"
#include "support/support.h"

struct state {
    size_t count;
    double shares[3];
    bool flag;
};

static void transfer(void *object, struct archive *archive)
{
    struct state *state = object;
    archive_size(archive, &state->count, 0, 3);
    archive_reals(archive, state->shares, state->count, 0, 1);
    archive_flag(archive, &state->flag);
}

static const char *saved(struct state state)
{
    const char *path = scratch_path("state");
    ASSERT_OK(archive_save(path, ARCHIVE_SAMPLER, transfer, &state));
    return path;
}

static clonal_status load(const char *path, enum archive_kind kind)
{
    return archive_load(path, kind, transfer, &(struct state){0});
}

START_TEST(what_is_saved_is_loaded)
{
    struct state loaded = {0};
    ASSERT_OK(archive_load(saved((struct state){2, {0.1, 0.9}, true}), ARCHIVE_SAMPLER, transfer,
                           &loaded));
    ck_assert(loaded.count == 2 && loaded.shares[1] == 0.9 && loaded.flag);
}
END_TEST

START_TEST(other_kinds_and_ranges_are_refused)
{
    const char *path = saved((struct state){1, {0.5}, false});
    ASSERT_FAILS(load(path, ARCHIVE_PRIOR), CLONAL_ERROR_INPUT, "not a saved prior");
    ASSERT_FAILS(load(saved((struct state){1, {1.5}, false}), ARCHIVE_SAMPLER), CLONAL_ERROR_INPUT,
                 "damaged");
}
END_TEST

START_TEST(every_changed_byte_and_every_cut_is_refused)
{
    const char *path = saved((struct state){1, {0.5}, false});
    struct buffer bytes = {0};
    ASSERT_OK(file_read(path, 1000, &bytes));
    for (size_t at = 0; at < bytes.size; at++) {
        ASSERT_OK(file_fill(path, fill_with_bytes, &(struct bytes){bytes.bytes, at}));
        ASSERT_FAILS(load(path, ARCHIVE_SAMPLER), CLONAL_ERROR_INPUT, "damaged");
        bytes.bytes[at] ^= 4;
        ASSERT_OK(file_fill(path, fill_with_bytes, &(struct bytes){bytes.bytes, bytes.size}));
        ASSERT_FAILS(load(path, ARCHIVE_SAMPLER), CLONAL_ERROR_INPUT, "damaged");
        bytes.bytes[at] ^= 4;
    }
    buffer_release(&bytes);
}
END_TEST

static void two_sections(void *object, struct archive *archive)
{
    struct pool pool = {0};
    const char *text = "kept";
    size_t section = archive_begin_section(archive);
    archive_text(archive, &text, &pool);
    if (!archive->loading)
        archive_text(archive, &(const char *){"added by a later release"}, NULL);
    archive_end_section(archive, section);
    ck_assert_str_eq(text, "kept");
    section = archive_begin_section(archive);
    transfer(object, archive);
    archive_end_section(archive, section);
    pool_release(&pool);
}

START_TEST(the_rest_of_a_section_is_passed_over)
{
    struct state loaded = {0};
    const char *path = scratch_path("sections");
    ASSERT_OK(archive_save(path, ARCHIVE_SAMPLER, two_sections, &(struct state){1, {0.25}, true}));
    ASSERT_OK(archive_load(path, ARCHIVE_SAMPLER, two_sections, &loaded));
    ck_assert(loaded.count == 1 && loaded.shares[0] == 0.25 && loaded.flag);
}
END_TEST

SUITE("base/archive", what_is_saved_is_loaded, the_rest_of_a_section_is_passed_over,
      other_kinds_and_ranges_are_refused, every_changed_byte_and_every_cut_is_refused)
