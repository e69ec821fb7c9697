/* One pass over the rows: pieces are parsed on several threads and handed over in order. */
#ifndef LISSOM_CLI_TABLE_SCAN_H
#define LISSOM_CLI_TABLE_SCAN_H

#include "table/piece.h"

/* Takes one piece at a time; `first_line` is the piece's line 0. False when memory runs out. */
typedef bool (*piece_sink)(void *context, const piece *parsed, size_t first_line);

/* Read the rest of the source. The error is the first in the file, whatever the threads. */
lissom_status scan_rows(source *input, const selection *chosen, size_t threads, piece_sink sink,
                        void *context, lissom_error *error);

#endif
