/* The first records of a file, and the separator under which they look most like a table. */
#ifndef LISSOM_CLI_TABLE_SAMPLE_H
#define LISSOM_CLI_TABLE_SAMPLE_H

#include "table/cell.h"
#include "table/record.h"

enum { SAMPLE_RECORDS = 128 };

typedef struct sample_record {
    record place;
    size_t line; /* counted from 0 at the start of the head */
    size_t count;
    size_t filled;
    size_t values; /* cells that are numbers or dates */
    size_t words;
    size_t glued; /* values that start as a date and go on with something else */
} sample_record;

/* Comments and empty rows are left out. */
typedef struct sample {
    span head;
    char separator;
    size_t width; /* the usual number of cells in a row */
    size_t count;
    sample_record records[SAMPLE_RECORDS];
} sample;

/* Sample with the given separator, or with the best one if it is 0. False when memory runs out. */
bool sample_take(sample *self, span head, char separator, const missing_mark *missing,
                 cells *scratch);

#endif
