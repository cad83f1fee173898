#include "model/settings.h"

#include "base/machine.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

enum setting_type { SETTING_INTEGER, SETTING_REAL, SETTING_CHOICE, SETTING_TEXT };

struct setting {
    enum setting_type type;
    const char *scope, *name, *initial, *range, *help;
    double low, high;
    size_t offset; /* Of its field in struct settings. */
};

#define ROW(type, scope, field, name, initial, range, low, high, help)                             \
    {type, #scope, name, initial, range, help, low, high, offsetof(struct settings, field)},

static const struct setting SETTINGS[] = {
#define INTEGER(scope, field, name, initial, low, high, help)                                      \
    ROW(SETTING_INTEGER, scope, field, name, #initial, #low " to " #high, low, high, help)
#define REAL(scope, field, name, initial, low, high, help)                                         \
    ROW(SETTING_REAL, scope, field, name, #initial, #low " to " #high, low, high, help)
#define CHOICE(scope, field, name, choices, initial, help)                                         \
    ROW(SETTING_CHOICE, scope, field, name, initial, choices, 0, 0, help)
#define TEXT(scope, field, name, help) ROW(SETTING_TEXT, scope, field, name, "", "", 0, 0, help)
#include "model/settings.def"
};

enum { SETTING_COUNT = COUNT_OF(SETTINGS), LONGEST_NAME = 64 };

static const char GIVEN_TABLE[] = "(a table)";

struct clonal_model {
    struct settings settings;
    char *given[SETTING_COUNT];          /* Each value as the host wrote it; NULL if never set. */
    clonal_table *tables[SETTING_COUNT]; /* The host's, for a setting whose value is GIVEN_TABLE. */
};

static const char *value_of(const clonal_model *model, size_t index)
{
    return model->given[index] ? model->given[index] : SETTINGS[index].initial;
}

static bool is_same_letter(char typed, char known)
{
    return typed == known || (typed == '_' && known == '-');
}

static bool is_same_name(const char *typed, const char *known)
{
    while (*typed && *known && is_same_letter(*typed, *known))
        typed++, known++;
    return !*typed && !*known;
}

/* Levenshtein's distance, on a prefix of overlong names. */
static size_t name_distance(const char *typed, const char *known)
{
    const size_t length = strnlen(known, LONGEST_NAME);
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; typed[i] && i < LONGEST_NAME; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t change = diagonal + !is_same_letter(typed[i], known[j - 1]);
            diagonal = row[j];
            const size_t gap = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            row[j] = change < gap ? change : gap;
        }
    }
    return row[length];
}

/* The setting's index, or SETTING_COUNT with an error that suggests the nearest name. */
static size_t find_setting(const char *name)
{
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (is_same_name(name, SETTINGS[i].name))
            return i;
    size_t nearest = 0, distance = SIZE_MAX;
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const size_t candidate = name_distance(name, SETTINGS[i].name);
        if (candidate < distance)
            nearest = i, distance = candidate;
    }
    if (distance <= 1 + strlen(SETTINGS[nearest].name) / 3)
        error_record(CLONAL_ERROR_SETTING, "unknown setting '%s'; did you mean '%s'?", name,
                     SETTINGS[nearest].name);
    else
        error_record(CLONAL_ERROR_SETTING, "unknown setting '%s'", name);
    return SETTING_COUNT;
}

static int find_choice(const char *choices, const char *value)
{
    for (int position = 0; *choices; position++) {
        const size_t length = strcspn(choices, "|");
        if (strlen(value) == length && strncmp(choices, value, length) == 0)
            return position;
        choices += length + (choices[length] == '|');
    }
    return -1;
}

/* A number, or a choice's position; NaN if the setting cannot take the value. */
static double parse(const struct setting *setting, const char *value)
{
    if (setting->type == SETTING_TEXT)
        return 0;
    if (setting->type == SETTING_CHOICE) {
        const int position = find_choice(setting->range, value);
        return position < 0 ? NAN : (double)position;
    }
    double number;
    if (!text_to_real(value, strlen(value), &number) || number < setting->low ||
        number > setting->high || (setting->type == SETTING_INTEGER && number != floor(number)))
        return NAN;
    return number;
}

static void store(clonal_model *model, size_t index)
{
    const struct setting *setting = &SETTINGS[index];
    void *field = (char *)&model->settings + setting->offset;
    const double number = parse(setting, value_of(model, index));
    if (setting->type == SETTING_INTEGER)
        *(int64_t *)field = (int64_t)number;
    else if (setting->type == SETTING_REAL)
        *(double *)field = number;
    else if (setting->type == SETTING_CHOICE)
        *(int *)field = (int)number;
    else
        *(const char **)field = value_of(model, index);
}

/* Turns the two settings that depend on the machine into what will really be used. */
static void fit_to_machine(struct settings *settings)
{
    const enum isa widest = isa_detect();
    settings->isa = settings->vector < (int)widest ? (enum isa)settings->vector : widest;
    settings->threads =
        (int64_t)parallel_threads(settings->threads ? (size_t)settings->threads : machine_cores());
}

static clonal_status set_value(clonal_model *model, size_t index, const char *value)
{
    const struct setting *setting = &SETTINGS[index];
    if (isnan(parse(setting, value)))
        return error_raise(CLONAL_ERROR_SETTING, "setting '%s' takes %s %s, not '%s'",
                           setting->name,
                           setting->type == SETTING_CHOICE    ? "one of"
                           : setting->type == SETTING_INTEGER ? "a whole number from"
                                                              : "a number from",
                           setting->range, value);
    char *copy = memory_copy_text(value);
    if (!copy)
        return CLONAL_ERROR_MEMORY;
    free(model->given[index]);
    model->given[index] = copy;
    clonal_table_finalize(model->tables[index]);
    model->tables[index] = NULL;
    store(model, index);
    fit_to_machine(&model->settings);
    return CLONAL_OK;
}

clonal_status clonal_model_init(clonal_model **model)
{
    if (is_null(model))
        return CLONAL_ERROR_ARGUMENT;
    if (!(*model = memory_zeroed(1, sizeof **model)))
        return CLONAL_ERROR_MEMORY;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        store(*model, i);
    fit_to_machine(&(*model)->settings);
    return CLONAL_OK;
}

void clonal_model_finalize(clonal_model *model)
{
    for (size_t i = 0; model && i < SETTING_COUNT; i++) {
        free(model->given[i]);
        clonal_table_finalize(model->tables[i]);
    }
    free(model);
}

clonal_status clonal_model_set(clonal_model *model, const char *name, const char *value)
{
    if (is_null(model) || is_null(name) || is_null(value))
        return CLONAL_ERROR_ARGUMENT;
    const size_t index = find_setting(name);
    return index < SETTING_COUNT ? set_value(model, index, value) : CLONAL_ERROR_SETTING;
}

clonal_status clonal_model_set_number(clonal_model *model, const char *name, double value)
{
    char text[TEXT_NUMBER_SIZE];
    double again = NAN;
    for (int digits = 15; digits <= 17 && again != value; digits++) /* The shortest exact form. */
        text_to_real(text, (size_t)text_format(text, sizeof text, "%.*g", digits, value), &again);
    if (!isfinite(value) && name)
        return error_raise(CLONAL_ERROR_SETTING, "setting '%s' cannot be %s", name, text);
    return clonal_model_set(model, name, text);
}

static clonal_status copy_column(const clonal_table *from, const char *name, clonal_table *to)
{
    const clonal_type type = clonal_table_column_type(from, name);
    if (type == CLONAL_TYPE_INTEGER)
        return clonal_table_add_integers(to, name, clonal_table_integers(from, name));
    if (type == CLONAL_TYPE_REAL)
        return clonal_table_add_reals(to, name, clonal_table_reals(from, name));
    size_t size;
    const char *levels = clonal_table_levels(from, name, &size);
    return clonal_table_add_codes(to, name, clonal_table_codes(from, name), levels, size);
}

static clonal_status set_table(clonal_model *model, size_t index, const clonal_table *table)
{
    clonal_table *copy = NULL;
    clonal_status status = clonal_table_init(&copy, clonal_table_row_count(table));
    for (size_t i = 0; status == CLONAL_OK && i < clonal_table_column_count(table); i++)
        status = copy_column(table, clonal_table_column_name(table, i), copy);
    if (status == CLONAL_OK)
        status = set_value(model, index, GIVEN_TABLE);
    if (status == CLONAL_OK)
        model->tables[index] = copy;
    else
        clonal_table_finalize(copy);
    return status;
}

clonal_status clonal_model_set_table(clonal_model *model, const char *name,
                                     const clonal_table *table)
{
    if (is_null(model) || is_null(name) || is_null(table))
        return CLONAL_ERROR_ARGUMENT;
    const size_t index = find_setting(name);
    if (index == SETTING_COUNT)
        return CLONAL_ERROR_SETTING;
    if (find_choice("clusters|tree|exclude|drivers", SETTINGS[index].name) < 0)
        return error_raise(CLONAL_ERROR_SETTING, "setting '%s' does not take a table", name);
    return set_table(model, index, table);
}

const clonal_table *model_table(const clonal_model *model, const char *name)
{
    const size_t index = find_setting(name);
    return index < SETTING_COUNT ? model->tables[index] : NULL;
}

const char *clonal_model_get(const clonal_model *model, const char *name)
{
    if (is_null(model) || is_null(name))
        return NULL;
    const size_t index = find_setting(name);
    return index < SETTING_COUNT ? value_of(model, index) : NULL;
}

bool model_has_value(const clonal_model *model, size_t index, const char *value)
{
    const struct setting *setting = &SETTINGS[index];
    const char *own = value_of(model, index);
    return setting->type == SETTING_TEXT ? strcmp(own, value) == 0
                                         : parse(setting, own) == parse(setting, value);
}

bool model_is_default(const clonal_model *model, size_t index)
{
    return model_has_value(model, index, SETTINGS[index].initial);
}

const char *model_given(const clonal_model *model, size_t index)
{
    return model->given[index];
}

const char *clonal_model_dump(const clonal_model *model)
{
    if (is_null(model))
        return NULL;
    const char *dump = dump_begin();
    dump_printf("clonal_model: method %s", clonal_model_get(model, "method"));
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (!model_is_default(model, i) && SETTINGS[i].offset != offsetof(struct settings, method))
            dump_printf(", %s %s", SETTINGS[i].name, value_of(model, i));
    dump_printf("; other settings at their defaults\n");
    return dump;
}

size_t clonal_setting_count(void)
{
    return SETTING_COUNT;
}

const char *clonal_setting_describe(size_t index, const char *field)
{
    static const char *const TYPES[] = {"integer", "real", "choice", "text"};
    if (is_null(field))
        return NULL;
    const int position = find_choice("name|type|default|range|scope|help", field);
    if (index >= SETTING_COUNT || position < 0) {
        error_record(CLONAL_ERROR_ARGUMENT, "there is no field '%s' of setting %zu", field, index);
        return NULL;
    }
    const struct setting *s = &SETTINGS[index];
    return (const char *[]){
        s->name, TYPES[s->type], s->initial, s->range, s->scope, s->help}[position];
}

const struct settings *model_settings(const clonal_model *model)
{
    return &model->settings;
}

clonal_status model_copy_setting(clonal_model *to, const clonal_model *from, size_t index)
{
    if (from->tables[index])
        return set_table(to, index, from->tables[index]);
    return from->given[index] ? set_value(to, index, from->given[index]) : CLONAL_OK;
}

clonal_status model_copy(const clonal_model *model, clonal_model **copy)
{
    clonal_status status = clonal_model_init(copy);
    for (size_t i = 0; model && status == CLONAL_OK && i < SETTING_COUNT; i++)
        status = model_copy_setting(*copy, model, i);
    if (status != CLONAL_OK) {
        clonal_model_finalize(*copy);
        *copy = NULL;
    }
    return status;
}

int setting_applies(size_t index, const char *scope)
{
    const char *own = SETTINGS[index].scope;
    return !strcmp(own, scope) || !strcmp(own, "common") ||
           (!strcmp(own, "input") && strcmp(scope, "simulate") != 0);
}

bool setting_shapes_results(size_t index, const char *scope)
{
    const struct setting *setting = &SETTINGS[index];
    return (!strcmp(setting->scope, scope) && setting->type != SETTING_TEXT) ||
           setting->offset == offsetof(struct settings, method) ||
           setting->offset == offsetof(struct settings, seed) ||
           setting->offset == offsetof(struct settings, purity);
}
