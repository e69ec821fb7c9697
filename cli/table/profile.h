/* What each column holds and how its numbers are written, as judged from the first rows. */
#ifndef LISSOM_CLI_TABLE_PROFILE_H
#define LISSOM_CLI_TABLE_PROFILE_H

#include "table/layout.h"

/* Set each column's kind and style. `decimal` is the user's mark, or 0. False without memory. */
bool profile_columns(layout *self, span rows, char decimal, cells *scratch);

#endif
