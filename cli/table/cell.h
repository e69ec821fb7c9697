/* What a cell holds: a missing value, a number as people write one, a date, or a word. */
#ifndef LISSOM_CLI_TABLE_CELL_H
#define LISSOM_CLI_TABLE_CELL_H

#include "table/text.h"

typedef enum cell_kind { CELL_MISSING, CELL_NUMBER, CELL_DATE, CELL_WORD, CELL_KINDS } cell_kind;

/* The user's own spelling of a missing value. */
typedef struct missing_mark {
    char *text;   /* or NULL */
    double value; /* NaN unless the text is a number; then -99.990 is as missing as -99.99 */
} missing_mark;

/* A cell under both conventions. 1,234 has two values, 1,5 has one, and the other is NaN. */
typedef struct cell {
    cell_kind kind;
    double with_point;
    double with_comma;
    bool is_percent;
} cell;

/* What is known of a column's decimal mark. */
typedef enum decimal_mark {
    MARK_POINT,
    MARK_COMMA,
    MARK_LIKELY_POINT, /* 1.234 is a fraction, but 1,234 is refused */
    MARK_UNKNOWN       /* both are refused */
} decimal_mark;

typedef struct number_style {
    decimal_mark mark;
    bool is_percent;
} number_style;

/* False when memory runs out. The caller frees `text`. */
bool missing_mark_set(missing_mark *self, const char *text);

cell cell_read(span text, const missing_mark *missing);

/* The value of a cell in a column of numbers, NaN if missing. Gives NULL, or why it has none. */
const char *cell_value(span text, number_style style, const missing_mark *missing, double *value);

#endif
