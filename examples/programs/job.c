#include "job.h"

#include <htslib/hts_log.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, KEY_WIDTH = 20, MOST_LINES_PER_KEY = 8, EXIT_SIGNALLED = 128 };
static const double REDRAW_SECONDS = 0.1;

static volatile sig_atomic_t stop_signal;

static void ask_to_stop(int signal_number)
{
    stop_signal = signal_number;
}

/* Schedulers send SIGTERM before they kill. A second signal ends the program at once. */
static void on_interruption(void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void draw_progress(double progress, const char *stage)
{
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < progress * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r[%s] %3.0f%% %s\033[K", bar, 100 * progress, stage);
}

/* CLONAL_CONTINUE means that a signal stopped the run. */
static clonal_status run_steps(const struct job *job, void *handle, bool shows_progress)
{
    clonal_status status = CLONAL_CONTINUE;
    for (double drawn = 0; status == CLONAL_CONTINUE && !stop_signal;) {
        double progress;
        const char *stage;
        status = job->calls->step(handle, &progress, &stage);
        if (shows_progress && seconds() > drawn + REDRAW_SECONDS) {
            draw_progress(progress, stage);
            drawn = seconds();
        }
    }
    if (shows_progress)
        fputs("\r\033[K", stderr);
    return status;
}

static clonal_status start(const struct job *job, const struct options *options,
                           const char *checkpoint, void **handle)
{
    clonal_dataset *dataset = NULL;
    clonal_status status = clonal_dataset_init(&dataset, options->model);
    for (size_t i = 0; status == CLONAL_OK && i < options->argument_count; i++)
        status = clonal_dataset_read(dataset, options->arguments[i]);
    on_interruption(ask_to_stop);
    if (status == CLONAL_OK)
        status = job->calls->start(handle, options->model, dataset, checkpoint);
    clonal_dataset_finalize(dataset);
    return status;
}

static bool is_same_file(const struct stat *file, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && file->st_dev == other.st_dev && file->st_ino == other.st_ino;
}

/* The input that is this file, whether an argument or a setting names it; or NULL. */
static const char *find_input(const struct options *options, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return NULL;
    for (size_t i = 0; i < options->argument_count; i++)
        if (is_same_file(&file, options->arguments[i]))
            return options->arguments[i];
    for (size_t i = 0; i < clonal_setting_count(); i++) {
        const char *value = clonal_model_get(options->model, clonal_setting_describe(i, "name"));
        if (is_same_file(&file, value))
            return value;
    }
    return NULL;
}

/* mutations.tsv and segments.tsv are common names for inputs too. */
static bool would_replace_input(const struct job *job, const struct options *options, void *handle)
{
    const char *name, *input = NULL;
    for (size_t table = 0; !input && (name = job->calls->table_name(handle, table)); table++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s.tsv", options->output, name);
        input = find_input(options, path);
    }
    if (input)
        fprintf(stderr, "%s: a result would replace the input '%s'; name another folder\n",
                job->program.name, input);
    return input != NULL;
}

void print_plainly(const char *text, int width)
{
    char line[1024];
    snprintf(line, sizeof line, "%*s", width, text);
    for (const char *c = line; *c; c++)
        putchar((unsigned char)*c < ' ' ? ' ' : *c);
}

static void print_line(const char *key, const char *value)
{
    print_plainly(key, -KEY_WIDTH);
    putchar(' ');
    print_plainly(value, 0);
    putchar('\n');
}

static void print_headline(const clonal_table *summary, const char *start)
{
    size_t matches = 0;
    for (size_t row = 0; row < clonal_table_row_count(summary); row++) {
        const char *key = clonal_table_text(summary, "key", row);
        const size_t length = strlen(start);
        if (!strncmp(key, start, length) && (!key[length] || key[length] == '.') &&
            matches++ < MOST_LINES_PER_KEY)
            print_line(key, clonal_table_text(summary, "value", row));
    }
    if (matches > MOST_LINES_PER_KEY)
        print_line(start, "... the rest are in summary.tsv");
}

static clonal_status print_summary(const struct job *job, void *handle, const char *folder)
{
    clonal_table *summary;
    clonal_status status = job->calls->table(handle, "summary", &summary);
    if (status != CLONAL_OK)
        return status;
    for (const char *const *start = job->headlines; *start; start++)
        print_headline(summary, *start);
    if (job->print_more)
        status = job->print_more(handle);
    print_headline(summary, "warning");
    print_line("results", folder);
    clonal_table_finalize(summary);
    return status;
}

static int stop(const struct job *job, void *handle, const char *checkpoint)
{
    const clonal_status status = job->calls->save(handle, checkpoint);
    if (status != CLONAL_OK)
        return exit_status(job->program.name, status);
    fprintf(stderr, "%s: stopped; run again with --resume to take up %s\n", job->program.name,
            checkpoint);
    return EXIT_SIGNALLED + stop_signal;
}

static int run(const struct job *job, const struct options *options, void **handle)
{
    char checkpoint[PATH_MAX];
    snprintf(checkpoint, sizeof checkpoint, "%s/%s", options->output, job->checkpoint);
    const bool resuming = options->resume && access(checkpoint, F_OK) == 0;
    clonal_status status = clonal_folder_prepare(options->output);
    if (status == CLONAL_OK)
        status = start(job, options, resuming ? checkpoint : NULL, handle);
    if (status == CLONAL_OK && would_replace_input(job, options, *handle))
        return EXIT_BAD_USAGE;
    if (status == CLONAL_OK)
        status = run_steps(job, *handle, !options->quiet && isatty(STDERR_FILENO));
    if (status == CLONAL_CONTINUE)
        return stop(job, *handle, checkpoint);
    if (status == CLONAL_OK)
        status = job->calls->write(*handle, options->output);
    if (status == CLONAL_OK && resuming)
        unlink(checkpoint);
    if (status == CLONAL_OK && !options->quiet)
        status = print_summary(job, *handle, options->output);
    return exit_status(job->program.name, status);
}

int job_run(const struct job *job, int argc, char **argv)
{
    const struct options options = options_parse(&job->program, argc, argv);
    if (options.argument_count == 0 && !*clonal_model_get(options.model, "prior"))
        options_refuse(&job->program, "name at least one input file");
    hts_set_log_level(HTS_LOG_OFF); /* The library reports whatever matters. */
    signal(SIGXFSZ, SIG_IGN);       /* So that passing a quota is an error with a message. */
    void *handle = NULL;
    const int status = run(job, &options, &handle);
    job->calls->finalize(handle);
    clonal_model_finalize(options.model);
    return status;
}
