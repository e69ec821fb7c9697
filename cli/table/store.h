/*
 * The chosen columns. In memory each is one array that grows without being copied. Past a limit
 * each goes to a temporary file instead, and so does the map of lines.
 */
#ifndef LISSOM_CLI_TABLE_STORE_H
#define LISSOM_CLI_TABLE_STORE_H

#include "table/piece.h"
#include "table/spool.h"

/* The rows that the walks over a column take at a time. */
enum { STORE_STRETCH = 4096 };

typedef struct stored_column {
    double *values;
    size_t bytes; /* mapped; only the part that has been written takes memory */
    spool file;
} stored_column;

typedef struct store {
    size_t count;
    stored_column *columns;
    size_t file_size;
    size_t rows;
    size_t empty_rows_at_end;
    line_map row_lines;

    size_t limit; /* of the bytes in memory; 0 for none */
    bool may_spool;
    size_t spooled; /* the rows that are in the files */
    spool lines;
    _Atomic int failure; /* the errno of a file's failure, or 0 */
} store;

/* `file_size` is a hint, or 0. False when memory runs out. */
bool store_init(store *self, size_t count, size_t file_size);
void store_free(store *self);

/* A piece_sink. It also fails past the limit, unless it may spool, and when a file does. */
bool store_append(void *context, const piece *parsed, size_t first_line);

/* After the last piece. The rows are then all in memory or all in the files. */
void store_finish(store *self);

size_t store_rows(const store *self);
size_t store_line(store *self, size_t row);

/* Rows of a column, in place or else read into `room`. After a failure they are missing. */
const double *store_view(store *self, size_t column, size_t first, size_t count, double *room);

/* Add one column to another. */
void store_add(store *self, size_t from, size_t to);

#endif
