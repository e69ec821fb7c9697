/* Writing named columns of numbers as CSV. */
#ifndef LISSOM_CLI_CSV_WRITER_H
#define LISSOM_CLI_CSV_WRITER_H

#include "base/instant.h"

#include <lissom/groups.h>
#include <lissom/progress.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct named_column {
    const char *name;
    const double *values;
    lissom_time time;  /* times are written in ISO 8601 */
    lsm_detail detail; /* of times: the least to write */
    const lissom_model
        *groups; /* if not NULL, the values number its groups, whose labels are written */
} named_column;

/*
 * Numbers read back exactly, and NaN is NA. `threads` is 0 for every core.
 * A failed write stops the work and is left in the stream's error flag.
 */
lissom_status write_csv(FILE *stream, const named_column *columns, size_t count, size_t rows,
                        bool with_header, size_t threads, lissom_error *error);

/* For a table that is written in parts: the detail that a column needs, and one bar for them all.
 */
lsm_detail csv_detail(const named_column *column, size_t rows);
lissom_progress *csv_begin_writing(FILE *stream, size_t rows);

#endif
