/* No system call renames several files at once, so for a moment each name is a symbolic link
 * through STAGE/current, which is then turned from STAGE/old to STAGE/new by one rename. */
#include "base/folder.h"

#include "base/memory.h"
#include "base/names.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MANIFEST_LIMIT = 1 << 16, SHORT_NAME = 64, STAGE_DEPTH = 2 };

struct folder {
    char *path;
    int directory;             /* Locked against other runs while it is open. */
    char manifest[SHORT_NAME]; /* Lists the files that the job's last run wrote. */
    char stage[SHORT_NAME];
    bool stage_is_ours; /* To remove: it exists, and no name in the folder leads into it. */
    struct names files; /* The new run's; then, when publishing, the earlier run's too. */
    struct names reserved;
};

struct path {
    char text[PATH_MAX];
};

static struct path staged(const struct folder *folder, const char *side, const char *name)
{
    struct path path;
    text_format(path.text, sizeof path.text, "%s/%s%s", folder->stage, side, name);
    return path;
}

static bool exists(const struct folder *folder, const char *name)
{
    struct stat info;
    return fstatat(folder->directory, name, &info, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool leads_into(int directory, const char *name, const char *prefix)
{
    char target[2 * SHORT_NAME] = "";
    const bool is_link = readlinkat(directory, name, target, sizeof target - 1) > 0;
    return strncmp(is_link ? target : name, prefix, strlen(prefix)) == 0;
}

/* Removes the entries whose name, or whose link's target, starts with `prefix`. Follows no link. */
static void remove_entries(int parent, const char *name, const char *prefix, int depth)
{
    const int directory = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = directory < 0 ? NULL : fdopendir(directory);
    if (!listing) {
        if (directory >= 0)
            close(directory);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *child = entry->d_name;
        if (!strcmp(child, ".") || !strcmp(child, "..") || !leads_into(directory, child, prefix) ||
            unlinkat(directory, child, 0) == 0)
            continue;
        if (depth > 0)
            remove_entries(directory, child, "", depth - 1);
        unlinkat(directory, child, AT_REMOVEDIR);
    }
    closedir(listing);
}

static clonal_status make_directories(char *path)
{
    for (char *at = path + (*path == '/');; at++) {
        const char kept = *at;
        if (kept != '/' && kept != '\0')
            continue;
        *at = '\0';
        const bool made = mkdir(path, 0777) == 0 || errno == EEXIST;
        *at = kept;
        if (!made)
            return error_file("make the folder", path);
        if (!kept)
            return CLONAL_OK;
    }
}

static clonal_status make_stage(struct folder *folder)
{
    const int directory = folder->directory;
    for (unsigned attempt = 0; !folder->stage_is_ours; attempt++) {
        text_format(folder->stage, SHORT_NAME, "%s-stage-%u", folder->manifest, attempt);
        folder->stage_is_ours = mkdirat(directory, folder->stage, 0777) == 0;
        if (!folder->stage_is_ours && errno != EEXIST)
            return error_file("write in the folder", folder->path);
    }
    if (mkdirat(directory, staged(folder, "new", "").text, 0777) != 0 ||
        mkdirat(directory, staged(folder, "old", "").text, 0777) != 0)
        return error_file("write in the folder", folder->path);
    return CLONAL_OK;
}

clonal_status folder_open(struct folder **out, const char *path, const char *job)
{
    struct folder *folder = *out = memory_zeroed(1, sizeof *folder);
    if (!folder)
        return CLONAL_ERROR_MEMORY;
    folder->directory = -1;
    if (!(folder->path = memory_copy_text(path)))
        return CLONAL_ERROR_MEMORY;
    const clonal_status status = make_directories(folder->path);
    if (status != CLONAL_OK)
        return status;
    folder->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->directory < 0)
        return error_file("open the folder", path);
    flock(folder->directory, LOCK_EX); /* Some cluster file systems have no locks. */
    text_format(folder->manifest, SHORT_NAME, ".clonal-%s", job);
    return make_stage(folder);
}

clonal_status folder_stage(struct folder *folder, const char *name, file_filler *fill,
                           const void *source)
{
    if (names_intern(&folder->files, name, strlen(name)) < 0)
        return CLONAL_ERROR_MEMORY;
    char shown[PATH_MAX];
    text_format(shown, sizeof shown, "%s/%s", folder->path, name);
    const int descriptor = openat(folder->directory, staged(folder, "new/", name).text,
                                  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return sink_fill_and_close((struct sink){descriptor, shown}, fill, source);
}

clonal_status folder_reserve(struct folder *folder, const char *name)
{
    return names_intern(&folder->reserved, name, strlen(name)) < 0 ? CLONAL_ERROR_MEMORY
                                                                   : CLONAL_OK;
}

static clonal_status stage_manifest(struct folder *folder)
{
    struct buffer list = {0};
    for (int32_t i = 0; (size_t)i < folder->files.count; i++)
        buffer_printf(&list, "%s\n", names_text(&folder->files, i));
    clonal_status status = buffer_status(&list);
    if (status == CLONAL_OK)
        status = folder_stage(folder, folder->manifest, fill_with_bytes,
                              &(struct bytes){list.bytes, list.size});
    buffer_release(&list);
    return status;
}

static clonal_status read_manifest(const struct folder *folder, struct names *earlier)
{
    char path[PATH_MAX], *rest = NULL;
    text_format(path, sizeof path, "%s/%s", folder->path, folder->manifest);
    if (access(path, F_OK) != 0)
        return CLONAL_OK;
    struct buffer list = {0};
    clonal_status status = file_read(path, MANIFEST_LIMIT, &list);
    for (char *at = list.bytes, *name; status == CLONAL_OK && (name = strtok_r(at, "\n", &rest));
         at = NULL)
        if (*name != '.' && !strchr(name, '/') && names_intern(earlier, name, strlen(name)) < 0)
            status = CLONAL_ERROR_MEMORY;
    buffer_release(&list);
    return status;
}

static clonal_status keep_aside(const struct folder *folder, const char *name)
{
    char backup[NAME_MAX];
    unsigned number = 1;
    do
        text_format(backup, sizeof backup, "%s.~%u~", name, number++);
    while (exists(folder, backup));
    if (renameat(folder->directory, name, folder->directory, backup) != 0)
        return error_file("write in the folder", folder->path);
    return CLONAL_OK;
}

/* Moves away the files with these names that the earlier run did not write. */
static clonal_status move_strangers(const struct folder *folder, const struct names *names,
                                    const struct names *earlier)
{
    clonal_status status = CLONAL_OK;
    for (int32_t i = 0; status == CLONAL_OK && (size_t)i < names->count; i++) {
        const char *name = names_text(names, i);
        if (*name != '.' && names_find(earlier, name, strlen(name)) < 0 &&
            faccessat(folder->directory, name, F_OK, 0) == 0)
            status = keep_aside(folder, name);
    }
    return status;
}

/* Clears the way, and adds the earlier run's files to those that will change. */
static clonal_status list_changes(struct folder *folder)
{
    struct names earlier = {0};
    clonal_status status = read_manifest(folder, &earlier);
    if (status == CLONAL_OK)
        status = move_strangers(folder, &folder->reserved, &earlier);
    if (status == CLONAL_OK)
        status = move_strangers(folder, &folder->files, &earlier);
    for (int32_t i = 0; status == CLONAL_OK && (size_t)i < earlier.count; i++)
        if (names_intern(&folder->files, names_text(&earlier, i), names_length(&earlier, i)) < 0)
            status = CLONAL_ERROR_MEMORY;
    names_release(&earlier);
    return status;
}

static bool point(const struct folder *folder, const char *name, const char *target)
{
    const struct path link = staged(folder, "link", "");
    return symlinkat(target, folder->directory, link.text) == 0 &&
           renameat(folder->directory, link.text, folder->directory, name) == 0;
}

static bool is_unsupported(int error)
{
    return error == EPERM || error == EOPNOTSUPP || error == ENOSYS || error == EXDEV;
}

/* Where a hard link cannot cross folders, the file moves, and is missing until its name is pointed
 * at it. */
static bool hold_earlier(const struct folder *folder, const char *name)
{
    const struct path held = staged(folder, "old/", name);
    return linkat(folder->directory, name, folder->directory, held.text, AT_SYMLINK_FOLLOW) == 0 ||
           (is_unsupported(errno) &&
            renameat(folder->directory, name, folder->directory, held.text) == 0) ||
           errno == ENOENT;
}

/* False on a file system without symbolic links, or on one that is full. */
static bool turn_links(const struct folder *folder)
{
    const struct path current = staged(folder, "current", "");
    bool turned = point(folder, current.text, "old");
    for (int32_t i = 0; turned && (size_t)i < folder->files.count; i++) {
        const char *name = names_text(&folder->files, i);
        turned = hold_earlier(folder, name) &&
                 point(folder, name, staged(folder, "current/", name).text);
    }
    return turned && point(folder, current.text, "new");
}

/* Puts each new file in its place, and removes the earlier run's that have no successor. */
static bool settle(const struct folder *folder)
{
    const int directory = folder->directory;
    for (int32_t i = 0; (size_t)i < folder->files.count; i++) {
        const char *name = names_text(&folder->files, i);
        if (renameat(directory, staged(folder, "new/", name).text, directory, name) != 0 &&
            (errno != ENOENT || (unlinkat(directory, name, 0) != 0 && errno != ENOENT)))
            return false;
    }
    return true;
}

clonal_status folder_publish(struct folder *folder)
{
    clonal_status status = stage_manifest(folder);
    if (status == CLONAL_OK)
        status = list_changes(folder);
    if (status != CLONAL_OK)
        return status;
    folder->stage_is_ours = false;
    /* Where there are no links, the renames in settle are the best there is. */
    if (!turn_links(folder) && !is_unsupported(errno))
        return error_file("write in the folder", folder->path);
    if (!settle(folder))
        return error_file("write in the folder", folder->path);
    char stages[2 * SHORT_NAME]; /* Ours, and any that a killed run left. */
    text_format(stages, sizeof stages, "%s-stage-", folder->manifest);
    remove_entries(folder->directory, ".", stages, STAGE_DEPTH);
    return CLONAL_OK;
}

void folder_close(struct folder *folder)
{
    if (!folder)
        return;
    if (folder->stage_is_ours) {
        remove_entries(folder->directory, folder->stage, "", STAGE_DEPTH - 1);
        unlinkat(folder->directory, folder->stage, AT_REMOVEDIR);
    }
    if (folder->directory >= 0) {
        flock(folder->directory, LOCK_UN); /* A forked child may hold the descriptor too. */
        close(folder->directory);
    }
    names_release(&folder->files);
    names_release(&folder->reserved);
    free(folder->path);
    free(folder);
}
