/* The line of each row, kept as runs of evenly spaced rows, so that it takes almost no memory. */
#ifndef LISSOM_CLI_TABLE_LINES_H
#define LISSOM_CLI_TABLE_LINES_H

#include "table/text.h"

typedef struct line_run {
    size_t row;
    size_t line;
    size_t step; /* lines from one row to the next */
} line_run;

/* Starts as all zeros. */
typedef struct line_map {
    buffer runs;
    size_t next_line; /* where the next row starts if it continues the last run */
    size_t step;      /* of the last run */
} line_map;

/* The part of line_map_add for a row that does not continue the last run. */
bool line_map_turn(line_map *self, size_t row, size_t line);

/* Note the line of the next row. False when memory runs out. */
static inline bool line_map_add(line_map *self, size_t row, size_t line)
{
    if (row == 0 || line != self->next_line) {
        return line_map_turn(self, row, line);
    }
    self->next_line += self->step;
    return true;
}

/* Append a map that counts from `first_row` and `first_line`. False when memory runs out. */
bool line_map_append(line_map *self, const line_map *other, size_t first_row, size_t first_line);

/* The map holds at least one row. O(log runs). */
size_t line_map_find(const line_map *self, size_t row);

/* The same among `count` runs that are kept elsewhere. */
size_t line_runs_find(line_run (*run_at)(void *context, size_t index), void *context, size_t count,
                      size_t row);

#endif
