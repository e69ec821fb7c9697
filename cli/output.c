#include "output.h"

#include "failure.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static lissom_status cannot_write(const output *self, int cause, lissom_error *error)
{
    return FAIL(error, LISSOM_ERROR_DATA, "%s: cannot write: %s", self->name, strerror(cause));
}

static bool same_node(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

bool same_file(const char *path, const char *other)
{
    struct stat first;
    struct stat second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && same_node(&first, &second);
}

/* A device such as /dev/null, which any number of outputs can share. */
static bool is_sink(const struct stat *found, int descriptor)
{
    return S_ISCHR(found->st_mode) && !isatty(descriptor);
}

static bool leads_to(const struct stat *found, FILE *stream)
{
    struct stat opened;
    return fstat(fileno(stream), &opened) == 0 && same_node(found, &opened) &&
           !is_sink(found, fileno(stream));
}

/* `path` with its folder made absolute; the file need not exist. NULL, with errno, on failure. */
static char *with_real_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char *folder = slash ? strndup(path, (size_t)(name - path)) : strdup(".");
    char real[PATH_MAX];
    char *whole = NULL;
    if (folder && realpath(folder, real) && asprintf(&whole, "%s/%s", real, name) < 0) {
        whole = NULL;
    }
    free(folder);
    return whole;
}

/* As realpath, but a link may dangle: the file is then made where it points. */
static char *follow_links(const char *path)
{
    char *current = with_real_folder(path);
    for (int links = 0; current && links < MOST_LINKS; links++) {
        char link[PATH_MAX] = {0};
        if (readlink(current, link, sizeof link - 1) < 0) {
            break;
        }
        const int kept = link[0] == '/' ? 0 : (int)(strrchr(current, '/') + 1 - current);
        char next[2 * PATH_MAX];
        snprintf(next, sizeof next, "%.*s%s", kept, current, link);
        free(current);
        current = with_real_folder(next);
    }
    return current;
}

static bool names_a_descriptor(const char *path)
{
    return strstr(path, "/dev/fd/") == path || strstr(path, "/proc/self/fd/") == path;
}

output output_standard(FILE *stream)
{
    output self = {.name = stream == stdout ? "standard output" : "standard error",
                   .standard = stream};
    self.exists = fstat(fileno(stream), &self.found) == 0;
    return self;
}

lissom_status output_prepare(output *self, const char *path, lissom_error *error)
{
    if (strcmp(path, "-") == 0) {
        *self = output_standard(stdout);
        return LISSOM_OK;
    }
    *self = (output){.name = path};
    self->exists = stat(path, &self->found) == 0;
    if (!self->exists && errno != ENOENT) {
        return cannot_write(self, errno, error);
    }
    if (self->exists) {
        if (leads_to(&self->found, stdout) || leads_to(&self->found, stderr)) {
            self->standard = leads_to(&self->found, stdout) ? stdout : stderr;
            return LISSOM_OK;
        }
        if (S_ISDIR(self->found.st_mode)) {
            return cannot_write(self, EISDIR, error);
        }
        if (access(path, W_OK) != 0) {
            return cannot_write(self, errno, error);
        }
        if (!S_ISREG(self->found.st_mode) || names_a_descriptor(path)) {
            return LISSOM_OK;
        }
    }
    /* Try the folder now, but leave nothing in it during the fit, which may yet be killed. */
    int descriptor = -1;
    self->target = follow_links(path);
    temporary *trial = self->target ? temporary_create(self->target, &descriptor) : NULL;
    if (!trial) {
        return cannot_write(self, errno, error);
    }
    close(descriptor);
    temporary_remove(trial);
    return LISSOM_OK;
}

bool output_overwrites(const output *self, const char *input)
{
    struct stat source;
    const int failed =
        strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &source) : stat(input, &source);
    return self->exists && !failed && S_ISREG(source.st_mode) && same_node(&self->found, &source);
}

bool output_collides(const output *self, const output *other)
{
    if (self->standard && other->standard) {
        return self->standard == other->standard;
    }
    if (self->exists && other->exists) {
        return same_node(&self->found, &other->found) && !S_ISCHR(self->found.st_mode);
    }
    return self->target && other->target && strcmp(self->target, other->target) == 0;
}

/*
 * Give the draft the owner and mode of the file it replaces, or those of a new file. A user may
 * not be allowed to, and some file systems have neither; the output is good all the same.
 */
static void take_permissions(const output *self, int descriptor)
{
    const mode_t mask = umask(0);
    umask(mask);
    mode_t mode = self->exists ? self->found.st_mode & ACCESSPERMS : DEFFILEMODE & ~mask;
    if (self->exists && fchown(descriptor, self->found.st_uid, self->found.st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, self->found.st_gid) != 0) {
        mode &= ~(mask & S_IRWXG); /* Another group gets no more than a new file would give it. */
    }
    fchmod(descriptor, mode);
}

lissom_status output_open(output *self, FILE **stream, lissom_error *error)
{
    if (!self->target) {
        *stream = self->standard ? self->standard : fopen(self->name, "ae");
        return *stream ? LISSOM_OK : cannot_write(self, errno, error);
    }
    int descriptor = -1;
    self->draft = temporary_create(self->target, &descriptor);
    if (!self->draft) {
        return cannot_write(self, errno, error);
    }
    take_permissions(self, descriptor);
    *stream = fdopen(descriptor, "w");
    if (!*stream) {
        close(descriptor);
        return FAIL_MEMORY(error);
    }
    return LISSOM_OK;
}

lissom_status output_close(output *self, FILE *stream, lissom_error *error)
{
    bool failed = ferror(stream) || fflush(stream) != 0;
    int cause = errno;
    if (!self->standard && fclose(stream) != 0 && !failed) {
        failed = true;
        cause = errno;
    }
    self->abandoned = failed && cause == EPIPE;
    return failed && !self->abandoned ? cannot_write(self, cause, error) : LISSOM_OK;
}

lissom_status output_commit(output *self, bool precious, lissom_error *error)
{
    if (self->draft && !(precious ? temporary_rename : temporary_swap)(self->draft, self->target)) {
        return cannot_write(self, errno, error);
    }
    self->draft = NULL;
    return LISSOM_OK;
}

void output_free(output *self)
{
    temporary_remove(self->draft);
    free(self->target);
}
