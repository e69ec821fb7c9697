/* What only a whole column of dates can settle, once every row has been read. */
#ifndef LISSOM_CLI_TABLE_DATE_COLUMN_H
#define LISSOM_CLI_TABLE_DATE_COLUMN_H

#include "table/store.h"

/* Leave the instants of a chosen column of dates in its first slot. One pass for each reading. */
lissom_status date_column_settle(store *rows, const selection *chosen, size_t column,
                                 const char *file, lissom_error *error);

#endif
