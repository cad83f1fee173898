#include "base/folder.h"
#include "support/support.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static bool links_cross_folders = true;

/* Takes the place of the C library's, to stand in for a file system such as AFS. */
int linkat(int fromfd, const char *from, int tofd, const char *to, int flags)
{
    errno = EXDEV;
    return links_cross_folders ? (int)syscall(SYS_linkat, fromfd, from, tofd, to, flags) : -1;
}

/* Publishes a file for each letter of `names`, all with the same contents. Any job may write r. */
static clonal_status publish(const char *path, const char *job, const char *names,
                             const char *contents)
{
    struct folder *folder;
    clonal_status status = folder_open(&folder, path, job);
    if (status == CLONAL_OK)
        status = folder_reserve(folder, "r");
    for (; status == CLONAL_OK && *names; names++)
        status = folder_stage(folder, (char[]){*names, '\0'}, fill_with_bytes,
                              &(struct bytes){contents, strlen(contents)});
    if (status == CLONAL_OK)
        status = folder_publish(folder);
    folder_close(folder);
    return status;
}

/* The first byte of out/a, out/b and out/c, or - for a file that is not there. */
static const char *state(void)
{
    static char seen[4];
    for (int i = 0; i < 3; i++) {
        const char *path = scratch_path((char[]){'o', 'u', 't', '/', (char)('a' + i), '\0'});
        seen[i] = access(path, F_OK) == 0 ? *file_contents(path) : '-';
    }
    return seen;
}

static size_t count_matches(const char *pattern)
{
    glob_t found = {0};
    glob(scratch_path(pattern), 0, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

START_TEST(a_run_replaces_the_last_of_its_job_and_nothing_else)
{
    const char *out = scratch_path("out");
    ASSERT_OK(publish(out, "one", "ab", "1"));
    ASSERT_OK(publish(out, "one", "bc", "2"));
    ck_assert_str_eq(state(), "-22");
    ASSERT_OK(publish(out, "two", "a", "3"));
    ck_assert_str_eq(state(), "322");
    struct stat info;
    ck_assert(lstat(scratch_path("out/b"), &info) == 0 && S_ISREG(info.st_mode));
    ck_assert_uint_eq(count_matches("out/.clonal-*"), 2);
}
END_TEST

START_TEST(a_table_copied_from_another_run_does_not_stay)
{
    ASSERT_OK(clonal_folder_prepare(scratch_path("out")));
    scratch_file("out/r", "old");
    scratch_file("out/c", "notes");
    ASSERT_OK(publish(scratch_path("out"), "one", "a", "1"));
    ck_assert_str_eq(state(), "1-n");
    ck_assert_uint_eq(count_matches("out/r"), 0);
    ck_assert_str_eq(file_contents(scratch_path("out/r.~1~")), "old");
}
END_TEST

START_TEST(a_second_run_needs_no_hard_links)
{
    links_cross_folders = false;
    ASSERT_OK(publish(scratch_path("out"), "one", "ab", "1"));
    ASSERT_OK(publish(scratch_path("out"), "one", "bc", "2"));
    links_cross_folders = true;
    ck_assert_str_eq(state(), "-22");
    ck_assert_uint_eq(count_matches("out/.clonal-*"), 1);
}
END_TEST

START_TEST(a_users_file_in_the_way_is_kept)
{
    ASSERT_OK(clonal_folder_prepare(scratch_path("out")));
    scratch_file("out/a", "mine");
    ASSERT_OK(publish(scratch_path("out"), "one", "a", "1"));
    ck_assert_str_eq(file_contents(scratch_path("out/a.~1~")), "mine");
}
END_TEST

START_TEST(parents_are_made_and_an_impossible_folder_is_refused)
{
    ASSERT_OK(clonal_folder_prepare(scratch_path("x/y/z/")));
    ck_assert_uint_eq(count_matches("x/y/z"), 1);
    ck_assert_uint_eq(count_matches("x/y/z/.clonal*"), 0);
    ASSERT_FAILS(clonal_folder_prepare(scratch_file("file", "")), CLONAL_ERROR_FILE, "file'");
    ASSERT_FAILS(clonal_folder_prepare(scratch_path("file/out")), CLONAL_ERROR_FILE, "file/out");
}
END_TEST

/* A limit on the size of files stands in for a full disk. */
START_TEST(a_failed_write_leaves_the_earlier_files)
{
    const char *out = scratch_path("out"), *single = scratch_file("single", "1");
    ASSERT_OK(publish(out, "one", "ab", "1"));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){8, before.rlim_max});
    const clonal_status folder = publish(out, "one", "bc", "2 is too long");
    const clonal_status file = file_write(single, "2 is too long", 13);
    setrlimit(RLIMIT_FSIZE, &before);
    ck_assert(folder == CLONAL_ERROR_FILE && file == CLONAL_ERROR_FILE);
    ck_assert_str_eq(state(), "11-");
    ck_assert_str_eq(file_contents(single), "1");
    ck_assert_uint_eq(count_matches("out/.clonal-*") + count_matches("single*"), 2);
}
END_TEST

/* Kills a child that is publishing as it enters its n-th system call. False if it ended first. */
static bool kill_while_publishing(const char *out, int calls)
{
    const pid_t child = fork();
    if (child == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        raise(SIGSTOP);
        _exit(publish(out, "one", "bc", "2"));
    }
    int status = 0;
    waitpid(child, &status, WUNTRACED);
    for (int stops = 0; stops < 2 * calls && WIFSTOPPED(status); stops++) {
        ck_assert_int_eq(ptrace(PTRACE_SYSCALL, child, NULL, NULL), 0);
        waitpid(child, &status, 0);
    }
    if (!WIFSTOPPED(status))
        return false;
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    return true;
}

START_TEST(a_kill_at_any_moment_leaves_one_whole_run)
{
    const char *out = scratch_path("out");
    ASSERT_OK(publish(out, "one", "ab", "1"));
    int calls = 0;
    for (; kill_while_publishing(out, calls); calls++) {
        ck_assert_msg(!strcmp(state(), "11-") || !strcmp(state(), "-22"), "%s", state());
        ASSERT_OK(publish(out, "one", "ab", "1"));
        ck_assert_str_eq(state(), "11-");
        ck_assert_uint_eq(count_matches("out/*") + count_matches("out/.clonal-*"), 3);
    }
    ck_assert_int_gt(calls, 20);
    ck_assert_str_eq(state(), "-22");
}
END_TEST

SUITE("base/folder", a_run_replaces_the_last_of_its_job_and_nothing_else,
      a_table_copied_from_another_run_does_not_stay, a_second_run_needs_no_hard_links,
      a_users_file_in_the_way_is_kept, parents_are_made_and_an_impossible_folder_is_refused,
      a_failed_write_leaves_the_earlier_files, a_kill_at_any_moment_leaves_one_whole_run)
