/* What each column holds and how its numbers are written, as judged from the first rows. */
#ifndef LISSOM_CLI_TABLE_PROFILE_H
#define LISSOM_CLI_TABLE_PROFILE_H

#include "table/layout.h"

/* Set each column's kind and style. False without memory. */
bool profile_columns(layout *self, span rows, const table_settings *settings, cells *scratch);

#endif
