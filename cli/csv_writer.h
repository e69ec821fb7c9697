/* Writing named columns of numbers as CSV. */
#ifndef LISSOM_CLI_CSV_WRITER_H
#define LISSOM_CLI_CSV_WRITER_H

#include <lissom/groups.h>
#include <stdio.h>

typedef struct named_column {
    const char *name;
    const double *values;
    lissom_time time; /* times are written in ISO 8601 */
    const lissom_model
        *groups; /* if not NULL, the values number its groups, whose labels are written */
} named_column;

/*
 * Numbers read back exactly, and NaN is NA. `threads` is 0 for every core.
 * A failed write stops the work and is left in the stream's error flag.
 */
lissom_status write_csv(FILE *stream, const named_column *columns, size_t count, size_t rows,
                        size_t threads, lissom_error *error);

#endif
