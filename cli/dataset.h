/* A table's chosen columns, read and attached to a view for the library. */
#ifndef LISSOM_CLI_DATASET_H
#define LISSOM_CLI_DATASET_H

#include "columns.h"

typedef struct dataset {
    const char *file; /* as messages name it */
    table *table;
    bool has_date_order; /* --dates was given */
    columns columns;
    const lissom_model *model;                          /* that the rows are matched to, or NULL */
    size_t wanted[LISSOM_MAX_INPUTS + 4], wanted_count; /* the chosen columns, each once */

    /* The rows in hand: all, or of a spooled table none, until a part of it loads some. */
    size_t first_row, rows;
    lissom_data *view;
    double *loaded; /* `room` values for each wanted column */
    size_t room;
} dataset;

/* "standard input" for "-", and otherwise the path. */
const char *input_name(const char *path);

/* Open the table. The caller then sets `columns` and calls dataset_read. */
lissom_status dataset_open(dataset *self, const char *path, const table_settings *settings,
                           lissom_error *error);
lissom_status dataset_read(dataset *self, lissom_error *error);
void dataset_free(dataset *self);

/* Make the view of the rows in hand. Before reading, it has the columns' names and no rows. */
lissom_status dataset_attach(dataset *self, lissom_error *error);

/* A window on a spooled dataset, whose table it borrows. */
dataset dataset_part(const dataset *whole);
void dataset_free_part(dataset *part);

/* Put some rows in hand: a stretch of them, or at most `most` from all over the table. */
lissom_status dataset_load(dataset *part, size_t first, size_t count, lissom_error *error);
lissom_status dataset_load_thinned(dataset *part, size_t most, lissom_error *error);

/* A chosen column's values in hand; NULL for NO_COLUMN. */
const double *dataset_values(const dataset *self, size_t column);

/* Pass on the status of a library call that was given `view`, naming the file and line at fault. */
lissom_status dataset_blame(const dataset *self, lissom_status status, lissom_error *error);

#endif
