/* Parsing a run of whole records into numbers. A piece knows nothing of the others. */
#ifndef LISSOM_CLI_TABLE_PIECE_H
#define LISSOM_CLI_TABLE_PIECE_H

#include "table/labels.h"
#include "table/layout.h"
#include "table/lines.h"

#define NOT_CHOSEN ((size_t)-1)

/* The columns to read. */
typedef struct selection {
    const layout *layout;
    size_t *slots; /* for each column: its place in a parsed row, or NOT_CHOSEN */
    size_t count;
    size_t label_column; /* the one whose texts are numbered, or NOT_CHOSEN */
    label_set *labels;
} selection;

/* Starts as all zeros and is used again and again. Rows and lines count from 0 within it. */
typedef struct piece {
    buffer text;
    buffer values; /* doubles, row by row */
    buffer labels; /* each with its terminator, for the rows where that column is not NaN */
    span label;    /* of the row in hand */
    size_t rows;
    size_t lines; /* after a failure, those above the fault */
    line_map row_lines;
    size_t empty_rows_at_end; /* empty lines of a one-column table, unless a value follows */
    bool ends_in_total;       /* the last row is labelled as a total */
    char fault[320];          /* the cause, after LISSOM_ERROR_DATA */
    cells scratch;
} piece;

lissom_status piece_parse(piece *self, const selection *chosen);

/* Then, one piece at a time and in their order, give the labels their numbers. */
lissom_status piece_number_labels(piece *self, const selection *chosen);

static inline const double *piece_values(const piece *self)
{
    return (const double *)(const void *)self->values.bytes;
}

void piece_free(piece *self);

#endif
