/* How a table is laid out, as judged from its head. */
#ifndef LISSOM_CLI_TABLE_LAYOUT_H
#define LISSOM_CLI_TABLE_LAYOUT_H

#include "table/date.h"
#include "table/record.h"
#include "table/source.h"
#include "table/table.h"

typedef struct column_facts {
    char *name;
    char *alias; /* from a second row of names, or NULL */
    bool is_row_names;
    cell_kind kind; /* CELL_MISSING when the head shows no value */
    number_style style;
    date_style dates;
} column_facts;

typedef struct layout {
    char separator;
    missing_mark missing;
    size_t first_line; /* the number of the line at the start of the source's text */
    size_t count;
    column_facts *columns;
} layout;

/* Judge the layout, and leave the source at the first row. Call layout_free even on failure. */
lissom_status layout_read(layout *self, source *input, const table_settings *settings,
                          lissom_error *error);
void layout_free(layout *self);

#endif
