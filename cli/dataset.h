/* A table's chosen columns, read and attached to a view for the library. */
#ifndef LISSOM_CLI_DATASET_H
#define LISSOM_CLI_DATASET_H

#include "columns.h"

typedef struct dataset {
    const char *file; /* as messages name it */
    table *table;
    bool has_date_order; /* --dates was given */
    columns columns;
    lissom_data *view;
} dataset;

/* "standard input" for "-", and otherwise the path. */
const char *input_name(const char *path);

/* Open the table. The caller then sets `columns` and calls dataset_read. */
lissom_status dataset_open(dataset *self, const char *path, const table_settings *settings,
                           lissom_error *error);
lissom_status dataset_read(dataset *self, lissom_error *error);
void dataset_free(dataset *self);

/* A chosen column's values; NULL for NO_COLUMN. */
const double *dataset_values(const dataset *self, size_t column);

/* Pass on the status of a library call that was given `view`, naming the file and line at fault. */
lissom_status dataset_blame(const dataset *self, lissom_status status, lissom_error *error);

#endif
