#include "base/sink.h"

#include <stdlib.h>

bool lsm_sink_append(lsm_sink *self, const char *bytes, size_t count)
{
    self->bytes.size = 1;
    self->failed = self->failed || !lsm_list_append(&self->bytes, bytes, count);
    return !self->failed;
}

static ssize_t write_bytes(void *self, const char *bytes, size_t count)
{
    return lsm_sink_append(self, bytes, count) ? (ssize_t)count : 0;
}

FILE *lsm_sink_stream(lsm_sink *self)
{
    return fopencookie(self, "w", (cookie_io_functions_t){.write = write_bytes});
}

lissom_status lsm_sink_take(const lsm_job *job, lsm_sink *self, char **text)
{
    const bool whole = lsm_sink_append(self, "", 1);
    *text = whole ? self->bytes.items : NULL;
    if (!whole) {
        free(self->bytes.items);
    }
    *self = (lsm_sink){0};
    return whole ? LISSOM_OK : lsm_fail_memory(job->error);
}
