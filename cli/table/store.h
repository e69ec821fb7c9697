/* The chosen columns in memory, each one array that grows without being copied. */
#ifndef LISSOM_CLI_TABLE_STORE_H
#define LISSOM_CLI_TABLE_STORE_H

#include "table/piece.h"

typedef struct stored_column {
    double *values;
    size_t bytes; /* mapped; only the part that has been written takes memory */
} stored_column;

typedef struct store {
    size_t count;
    stored_column *columns;
    size_t file_size;
    size_t rows;
    size_t empty_rows_at_end;
    line_map row_lines;
} store;

/* `file_size` is a hint, or 0. False when memory runs out. */
bool store_init(store *self, size_t count, size_t file_size);
void store_free(store *self);

/* A piece_sink. */
bool store_append(void *context, const piece *parsed, size_t first_line);

size_t store_rows(const store *self);

#endif
