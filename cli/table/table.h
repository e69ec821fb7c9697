/* Reading a table: first its column names and kinds, then the chosen columns as numbers. */
#ifndef LISSOM_CLI_TABLE_H
#define LISSOM_CLI_TABLE_H

#include <lissom/data.h>
#include <lissom/progress.h>
#include <stdbool.h>

typedef struct table table;

/* The order of the day, month and year in a date such as 01/02/03. */
typedef enum date_order { DATES_UNSTATED, DATES_DMY, DATES_MDY, DATES_YMD } date_order;

/* Whether the table has a line of names. */
typedef enum header_choice { HEADER_UNSTATED, HEADER_YES, HEADER_NO } header_choice;

typedef struct table_settings {
    size_t threads;       /* 0 for every core */
    bool has_skip;        /* whether --skip was given */
    size_t skip;          /* lines above the table */
    const char *missing;  /* one more spelling of a missing value, or NULL */
    const char *encoding; /* an iconv name, or NULL */
    char decimal;         /* the decimal mark, '.' or ','; 0 to let the numbers tell */
    date_order dates;
    header_choice header;
    lissom_progress *progress; /* may be NULL */
} table_settings;

/* Open `path` ("-" is standard input) and read its head. Every message names the file. */
lissom_status table_open(const char *path, const table_settings *settings, table **self,
                         lissom_error *error);
void table_free(table *self);

size_t table_columns(const table *self);
const char *table_name(const table *self, size_t column);

/* Whether a column may be chosen unasked: it holds numbers or dates, and is not the row names. */
bool table_usable(const table *self, size_t column);

/* What kind of time a column holds, if any. Its values are then seconds. */
lissom_time table_time(const table *self, size_t column);

/* The column that a user means by a name or a 1-based number; the error lists the columns. */
lissom_status table_find(const table *self, const char *wanted, size_t *column,
                         lissom_error *error);

/* Whether any column has this name. */
bool table_has(const table *self, const char *name);

/*
 * Before reading: hold at most so many bytes of values in memory. Past that they go to temporary
 * files if they may (a column of labels may not), and otherwise reading fails for want of memory.
 */
void table_limit_memory(table *self, size_t bytes, bool may_spool);
bool table_is_spooled(const table *self);

/* Read the given columns, once. A missing value becomes NaN. */
lissom_status table_read(table *self, const size_t *columns, size_t count, lissom_error *error);

/* Before reading: let one of those columns hold any text. Its values then number the labels. */
void table_take_labels(table *self, size_t column);
const char *const *table_labels(const table *self, size_t *count);

size_t table_rows(const table *self);

/* The values of a column that was read and not spooled; they live as long as the table. */
const double *table_values(const table *self, size_t column);

/* Copy some values of a column that was spooled. Threads may do so at once. */
lissom_status table_fetch(table *self, size_t column, size_t first, size_t count, double *values,
                          lissom_error *error);

/* The line on which a row starts, counted as an editor does. */
size_t table_line(table *self, size_t row);

#endif
