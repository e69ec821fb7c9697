/* Records and their cells. A record is a line, or several lines where quotes hold line breaks. */
#ifndef LISSOM_CLI_TABLE_RECORD_H
#define LISSOM_CLI_TABLE_RECORD_H

#include "table/text.h"

#include <csv.h>

enum { MAX_RECORD_BYTES = 1024 * 1024, MAX_COLUMNS = 20000 };

/* The separator that stands for any run of spaces and tabs. */
#define BLANKS ' '

typedef enum record_fault {
    RECORD_SOUND,
    RECORD_BAD_QUOTE, /* a quote is never closed, or text follows the closing quote */
    RECORD_TOO_LONG
} record_fault;

typedef struct record {
    span text;        /* without its line end; only the first line of a faulty record */
    const char *next; /* where the next record starts */
    size_t lines;
    record_fault fault;
} record;

/* The cells of the record that was split last, unquoted and trimmed. Starts as all zeros. */
typedef struct cells {
    size_t count;
    size_t filled; /* up to the last cell that is not empty */
    buffer text;
    buffer ends; /* of each cell in `text`, as size_t */
    bool has_parser;
    bool drops_gaps;
    bool out_of_memory;
    struct csv_parser parser;
} cells;

/* Step over the LF, CRLF or CR at `at`, if there is one. */
static inline const char *skip_line_end(const char *at, const char *end)
{
    if (at == end) {
        return at;
    }
    return at + (at[0] == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1);
}

/* The first line of the text, whatever quotes it holds. */
record record_first_line(span text);

record record_first(span text, char separator);

/* Where the last whole line or record ends, in text that more will follow; else its start. */
const char *record_last_line_end(span text);
const char *record_last_boundary(span text, char separator);

/* Whether the text starts with "#" and a blank, with a lone "#", or with a code fence. */
bool record_is_comment(span text);

/* What is wrong with a faulty record, for a message. */
const char *record_fault_text(record_fault fault);

/* Split a record; false when memory runs out. */
bool cells_split(cells *self, span text, char separator);

/* A cell; it is empty beyond `count`. */
span cells_at(const cells *self, size_t index);

void cells_free(cells *self);

#endif
