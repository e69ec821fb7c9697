#include "table/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *spool_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder != NULL && folder[0] != '\0' ? folder : "/tmp";
}

static int create(spool *self)
{
    char path[PATH_MAX];
    if ((size_t)snprintf(path, sizeof path, "%s/lissom-XXXXXX", spool_folder()) >= sizeof path) {
        return ENAMETOOLONG;
    }
    self->descriptor = mkostemp(path, O_CLOEXEC);
    self->is_open = self->descriptor >= 0;
    return self->is_open && unlink(path) == 0 ? 0 : errno;
}

/* What a read or write of this result leaves to report; it moves `done` on. */
static int account(ssize_t result, size_t *done)
{
    *done += result > 0 ? (size_t)result : 0;
    return result == 0 ? EIO : result < 0 && errno != EINTR ? errno : 0;
}

int spool_write(spool *self, size_t at, const void *bytes, size_t size)
{
    int cause = self->is_open ? 0 : create(self);
    for (size_t done = 0; cause == 0 && done < size;) {
        cause = account(
            pwrite(self->descriptor, (const char *)bytes + done, size - done, (off_t)(at + done)),
            &done);
    }
    self->size = at + size > self->size ? at + size : self->size;
    return cause;
}

/* Pages that were mapped instead would count as the command's memory. */
int spool_read(const spool *self, size_t at, void *bytes, size_t size)
{
    int cause = 0;
    for (size_t done = 0; cause == 0 && done < size;) {
        cause = account(
            pread(self->descriptor, (char *)bytes + done, size - done, (off_t)(at + done)), &done);
    }
    return cause;
}

void spool_close(spool *self)
{
    if (self->is_open) {
        close(self->descriptor);
    }
}
