/* Text that grows in memory. open_memstream would lose a piece in silence when memory runs out. */
#ifndef LISSOM_BASE_SINK_H
#define LISSOM_BASE_SINK_H

#include "base/pool.h"

#include <stdio.h>

/* Starts as {0}. A failure is remembered, since writers such as jansson overlook some. */
typedef struct lsm_sink {
    lsm_list bytes;
    bool failed;
} lsm_sink;

bool lsm_sink_append(lsm_sink *self, const char *bytes, size_t count);

/* A stream that appends, or NULL. Close it before taking the text. */
FILE *lsm_sink_stream(lsm_sink *self);

/* Hand over the whole text, to be released with free; after any failure it is NULL. */
lissom_status lsm_sink_take(const lsm_job *job, lsm_sink *self, char **text);

#endif
