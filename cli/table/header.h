/* Telling titles, column names and rows apart. */
#ifndef LISSOM_CLI_TABLE_HEADER_H
#define LISSOM_CLI_TABLE_HEADER_H

#include "table/sample.h"
#include "table/table.h"

typedef struct header {
    span names;       /* the record of column names; empty when there is none */
    span aliases;     /* one just above it, in case `names` are units; may be empty */
    bool omits_first; /* the row names have no cell in it, as in R's write.table */
    const char *rows; /* where the rows start */
    size_t lines;     /* above them */
    bool is_doubtful; /* the first row may as well be names */
} header;

/* The sample has at least one record. False when memory runs out. */
bool header_find(header *self, const sample *records, header_choice choice,
                 const missing_mark *missing, cells *scratch);

#endif
