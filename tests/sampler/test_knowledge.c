/* The settings by which a user says what is known: clusters, tree, exclude and drivers. */
#include "faults/trial.h"
#include "sampler/sampler.h"

#include <math.h>

static const char INPUT[] = "mutation_id\tgene\tsample_id\tref_counts\talt_counts\n"
                            "a\tTP53\tS1\t60\t40\na\tTP53\tS2\t61\t39\n"
                            "b\tTTN\tS1\t58\t42\nb\tTTN\tS2\t62\t38\n"
                            "c\tKRAS\tS1\t80\t20\nc\tKRAS\tS2\t95\t5\n"
                            "d\tMUC16\tS1\t90\t10\nd\tMUC16\tS2\t75\t25\n"
                            "e\tAPC\tS2\t70\t30\n";

static clonal_status start(clonal_sampler **sampler, clonal_model *model)
{
    clonal_dataset *dataset = dataset_from_text(INPUT);
    const clonal_status status = clonal_sampler_init(sampler, model, dataset);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
    return status;
}

static clonal_model *given(const char *clusters, const char *tree)
{
    clonal_model *model = model_with("");
    if (clusters)
        ASSERT_OK(clonal_model_set(model, "clusters", scratch_file("clusters.tsv", clusters)));
    if (tree)
        ASSERT_OK(clonal_model_set(model, "tree", scratch_file("tree.tsv", tree)));
    return model;
}

#define ASSERT_INTEGERS(array, ...)                                                                \
    ck_assert_mem_eq(array, ((int32_t[]){__VA_ARGS__}), sizeof((int32_t[]){__VA_ARGS__}))

static bool has_warning(clonal_sampler *sampler, const char *code)
{
    clonal_table *warnings;
    ASSERT_OK(clonal_sampler_table(sampler, "warnings", &warnings));
    const bool found = strstr(table_contents(warnings), code) != NULL;
    clonal_table_finalize(warnings);
    return found;
}

START_TEST(our_own_tables_are_taken_back)
{
    clonal_sampler *sampler;
    ASSERT_OK(start(&sampler, given("mutation_id\tsample_id\tcluster_id\tclass\n"
                                    "d\tS1\t3\tclone\nd\tS2\t3\tclone\nc\tS1\t2\tclone\n"
                                    "b\tS1\t1\tgermline\na\tS1\t1\tclone\nz\tS1\t1\tclone\n",
                                    "sample_id\tclone\tparent\nS1\t0\t\nS1\t1\t0\nS1\t2\t1\n"
                                    "S1\t3\t4\nS1\t4\t1\nS2\t2\t1\n")));
    const struct problem *problem = &sampler->problem;
    ck_assert_uint_eq(problem->label_count, 3);
    ASSERT_INTEGERS(problem->label, 0, UNKNOWN, 1, 2, UNKNOWN);
    ASSERT_INTEGERS(problem->label_parent, LABEL_FOUNDER, 0, UNKNOWN);
    ck_assert(has_warning(sampler, "unknown_mutations") && has_warning(sampler, "unused_edges"));
    clonal_sampler_finalize(sampler);
}
END_TEST

START_TEST(pyclones_cluster_0_is_a_cluster_even_from_a_spreadsheet)
{
    clonal_sampler *sampler;
    ASSERT_OK(start(&sampler,
                    given("\xEF\xBB\xBF\"mutation_id\",\"cluster_id\"\r\na,0\r\nb,0.0\r\nc,1\r\n",
                          "clone,parent\r\n1,0\r\n0,normal\r\n")));
    ASSERT_INTEGERS(sampler->problem.label, 0, 0, 1, UNKNOWN, UNKNOWN);
    ASSERT_INTEGERS(sampler->problem.label_parent, LABEL_FOUNDER, 0);
    ck_assert(!has_warning(sampler, "unused_edges"));
    clonal_sampler_finalize(sampler);
}
END_TEST

START_TEST(a_table_in_memory_is_copied)
{
    clonal_model *model = model_with("");
    clonal_table *table;
    ASSERT_OK(clonal_table_init(&table, 3));
    ASSERT_OK(clonal_table_add_texts(table, "mutation_id", (const char *[]){"c", "a", "e"}));
    ASSERT_OK(clonal_table_add_reals(table, "cluster_id", (double[]){7, 5, NAN}));
    ASSERT_OK(clonal_model_set_table(model, "clusters", table));
    ASSERT_OK(clonal_model_set_table(model, "drivers", table));
    ASSERT_FAILS(clonal_model_set_table(model, "seed", table), CLONAL_ERROR_SETTING, "table");
    clonal_table_finalize(table);
    clonal_sampler *sampler;
    ASSERT_OK(start(&sampler, model));
    ASSERT_INTEGERS(sampler->problem.label, 0, UNKNOWN, 1, UNKNOWN, UNKNOWN);
    ck_assert_mem_eq(sampler->problem.driver, ((bool[]){1, 0, 1, 0, 1}), 5);
    clonal_sampler_finalize(sampler);
}
END_TEST

START_TEST(contradictions_name_their_rows)
{
    const char *three = "mutation_id\tcluster_id\na\tA\nc\tB\nd\tC\n";
    clonal_sampler *sampler;
    ASSERT_FAILS(start(&sampler, given("mutation_id\tcluster_id\na\t1\nb\t1\na\t2\n", NULL)),
                 CLONAL_ERROR_INPUT,
                 "line 4: mutation_id 'a' has cluster_id '2' here, but '1' on line 2");
    ASSERT_FAILS(start(&sampler, given(three, "clone\tparent\nB\tA\nB\tC\n")), CLONAL_ERROR_INPUT,
                 "line 3: clone 'B' has parent 'C' here, but 'A' on line 2");
    ASSERT_FAILS(start(&sampler, given(three, "clone\tparent\nA\tB\nB\tC\nC\tB\n")),
                 CLONAL_ERROR_INPUT, "'B' under 'C' (line 3), 'C' under 'B' (line 4)");
    ASSERT_FAILS(start(&sampler, given(three, "clone\tparent\nB\tX\n")), CLONAL_ERROR_INPUT,
                 "line 2: parent 'X'");
    ASSERT_FAILS(start(&sampler, given(NULL, "clone\tparent\nB\tA\n")), CLONAL_ERROR_SETTING,
                 "needs 'clusters'");
    ASSERT_FAILS(start(&sampler, given("mutation_id\tcluster_id\nx\t1\n", NULL)),
                 CLONAL_ERROR_INPUT, "none of this tumour's");
    ASSERT_FAILS(start(&sampler, given("a\t1\n", NULL)), CLONAL_ERROR_INPUT, "needs the columns");
    clonal_model *model = given(three, NULL);
    ASSERT_OK(clonal_model_set(model, "clones", "2"));
    ASSERT_FAILS(start(&sampler, model), CLONAL_ERROR_INPUT, "3 clusters, but clones is 2");
}
END_TEST

START_TEST(excluding_is_the_same_as_leaving_the_rows_out)
{
    clonal_model *plain = model_with(""), *model = model_with("exclude=S2,b");
    clonal_dataset *all = dataset_from_text(INPUT);
    clonal_dataset *fewer =
        dataset_from_text("mutation_id\tgene\tsample_id\tref_counts\talt_counts\n"
                          "a\tTP53\tS1\t60\t40\nc\tKRAS\tS1\t80\t20\n"
                          "d\tMUC16\tS1\t90\t10\n");
    const uint64_t digest = fit_digest(false, plain, fewer);
    ck_assert_uint_ne(digest, 0);
    ck_assert_uint_eq(fit_digest(false, model, all), digest);
    ASSERT_OK(clonal_model_set(
        model, "exclude", scratch_file("list", "mutation_id\twhy\r\nb\tgermline\r\n\"S2\"\r\n")));
    ck_assert_uint_eq(fit_digest(false, model, all), digest);
    clonal_dataset_finalize(all);
    clonal_dataset_finalize(fewer);
    clonal_model_finalize(plain);
    clonal_model_finalize(model);

    clonal_sampler *sampler;
    ASSERT_FAILS(start(&sampler, model_with("exclude=S3")), CLONAL_ERROR_SETTING, "'S3'");
    ASSERT_FAILS(start(&sampler, model_with("exclude=S1,S2")), CLONAL_ERROR_SETTING, "nothing");
}
END_TEST

START_TEST(drivers_are_genes_or_mutations)
{
    clonal_sampler *sampler;
    ASSERT_OK(start(&sampler, model_with("drivers=TP53,d,EGFR")));
    ck_assert_mem_eq(sampler->problem.driver, ((bool[]){1, 0, 0, 1, 0}), 5);
    clonal_sampler_finalize(sampler);
    ASSERT_OK(start(&sampler, model_with("drivers=EGFR")));
    ck_assert(!sampler->problem.driver && has_warning(sampler, "no_driver"));
    clonal_sampler_finalize(sampler);
}
END_TEST

START_TEST(a_warning_is_kept_after_any_number_of_notes)
{
    clonal_sampler *sampler;
    ASSERT_OK(start(&sampler, model_with("")));
    ck_assert(!has_warning(sampler, "last"));
    for (int i = 0; i < 20000; i++)
        solution_note(&sampler->solution, "note", "%d", i);
    solution_warn(&sampler->solution, "last", (int32_t)sampler->places[1], "number %d", 1);
    ck_assert(has_warning(sampler, "last\tS2\tnumber 1\n"));
    clonal_sampler_finalize(sampler);
}
END_TEST

SUITE("sampler/knowledge", a_warning_is_kept_after_any_number_of_notes,
      our_own_tables_are_taken_back, pyclones_cluster_0_is_a_cluster_even_from_a_spreadsheet,
      a_table_in_memory_is_copied, contradictions_name_their_rows,
      excluding_is_the_same_as_leaving_the_rows_out, drivers_are_genes_or_mutations)
