#include "model/settings.h"
#include "support/support.h"

START_TEST(every_default_is_a_value_that_its_setting_takes)
{
    clonal_model *model = model_with("");
    for (size_t i = 0; i < clonal_setting_count(); i++) {
        ASSERT_OK(clonal_model_set(model, clonal_setting_describe(i, "name"),
                                   clonal_setting_describe(i, "default")));
        ck_assert_uint_gt(strlen(clonal_setting_describe(i, "help")), 10);
    }
    ck_assert_int_eq(model_settings(model)->threads, 1);
    clonal_model_finalize(model);
}
END_TEST

START_TEST(settings_reach_their_fields_and_survive_a_copy)
{
    clonal_model *model = model_with("method=paper max_clones=7 prior=p.clonal threads=0"), *copy;
    ASSERT_OK(clonal_model_set_number(model, "delta", 0.1));
    ASSERT_OK(model_copy(model, &copy));
    clonal_model_finalize(model);
    const struct settings *settings = model_settings(copy);
    ck_assert(settings->method == METHOD_PAPER && settings->max_clones == 7);
    ck_assert_int_ge(settings->threads, 1);
    ck_assert_str_eq(settings->prior, "p.clonal");
    ck_assert_str_eq(clonal_model_get(copy, "delta"), "0.1");
    ck_assert_ptr_nonnull(strstr(clonal_model_dump(copy), "max-clones 7"));
    clonal_model_finalize(copy);
}
END_TEST

START_TEST(mistakes_are_explained_and_change_nothing)
{
    clonal_model *model = model_with("clones=3");
    ASSERT_FAILS(clonal_model_set(model, "clnes", "2"), CLONAL_ERROR_SETTING, "mean 'clones'");
    ASSERT_FAILS(clonal_model_set(model, "clones", "2.5"), CLONAL_ERROR_SETTING, "whole number");
    ASSERT_FAILS(clonal_model_set(model, "clones", "-1"), CLONAL_ERROR_SETTING, "0 to 300");
    ASSERT_FAILS(clonal_model_set_number(model, "clones", NAN), CLONAL_ERROR_SETTING, "nan");
    ASSERT_FAILS(clonal_model_set(model, "method", "pap"), CLONAL_ERROR_SETTING, "best|paper");
    ck_assert_int_eq(model_settings(model)->clones, 3);
    clonal_model_finalize(model);
}
END_TEST

SUITE("model", every_default_is_a_value_that_its_setting_takes,
      settings_reach_their_fields_and_survive_a_copy, mistakes_are_explained_and_change_nothing)
