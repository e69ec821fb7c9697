/* For the gateways of R and Octave: replacing a file whole or not at all. It needs _GNU_SOURCE. */
#ifndef LISSOM_WHOLE_FILE_H
#define LISSOM_WHOLE_FILE_H

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each of these gives 0 or an errno. */
static int write_and_close(FILE *stream, const void *bytes, size_t size)
{
    if (stream == NULL) {
        return errno;
    }
    const int cause = fwrite(bytes, 1, size, stream) == size ? 0 : errno;
    return fclose(stream) != 0 && cause == 0 ? errno : cause;
}

static int write_draft(int descriptor, const struct stat *old, const void *bytes, size_t size)
{
    const bool kept = fchown(descriptor, old->st_uid, old->st_gid) == 0 &&
                      fchmod(descriptor, old->st_mode & ACCESSPERMS) == 0;
    FILE *stream = kept ? fdopen(descriptor, "w") : NULL;
    if (stream == NULL) {
        const int cause = errno;
        close(descriptor);
        return cause;
    }
    return write_and_close(stream, bytes, size);
}

/* An exchange of names does not wait for the disk, as a rename over a file does on ext4. */
static int replace_file(const char *path, const struct stat *old, const void *bytes, size_t size)
{
    char target[PATH_MAX], draft[PATH_MAX + sizeof "/.lissom-XXXXXX"];
    if (realpath(path, target) == NULL || access(target, W_OK) != 0) {
        return errno;
    }
    snprintf(draft, sizeof draft, "%.*s/.lissom-XXXXXX", (int)(strrchr(target, '/') - target),
             target);
    const int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    int cause = write_draft(descriptor, old, bytes, size);
    if (cause == 0 && renameat2(AT_FDCWD, draft, AT_FDCWD, target, RENAME_EXCHANGE) != 0 &&
        rename(draft, target) != 0) {
        cause = errno;
    }
    unlink(draft);
    return cause;
}

static bool names_a_descriptor(const char *path)
{
    return strstr(path, "/dev/std") == path || strstr(path, "/dev/fd/") == path ||
           strstr(path, "/proc/") == path;
}

/* What cannot be replaced is written in place: a pipe, another user's file, a mounted one. */
static int write_whole_file(const char *path, const void *bytes, size_t size)
{
    struct stat old;
    if (stat(path, &old) == 0 && S_ISREG(old.st_mode) && !names_a_descriptor(path)) {
        const int cause = replace_file(path, &old, bytes, size);
        if (cause != EACCES && cause != EPERM && cause != EROFS && cause != EBUSY) {
            return cause;
        }
    }
    const bool is_new = lstat(path, &old) != 0 && errno == ENOENT;
    const int cause = write_and_close(fopen(path, "we"), bytes, size);
    if (cause != 0 && is_new) {
        unlink(path);
    }
    return cause;
}

#endif
