/* The different texts of a column of groups, each with a number. */
#ifndef LISSOM_CLI_TABLE_LABELS_H
#define LISSOM_CLI_TABLE_LABELS_H

#include "table/cell.h"

/* Starts as all zeros. */
typedef struct label_set {
    void *tree;
    buffer entries; /* pointers to them, by number */
    size_t count;
    const char **texts; /* once they are sorted */
    size_t last;        /* the number given last, which the next row usually wants too */
} label_set;

/* Whether a cell of such a column is missing. With --na, only that text and empty cells are. */
bool label_is_missing(span text, const missing_mark *missing);

/*
 * Number a text, in the order of arrival. Gives LISSOM_ERROR_DATA, and the cause, for a text that
 * is not UTF-8 or is one too many.
 */
lissom_status label_set_add(label_set *self, const char *text, double *number, const char **cause);

/*
 * Put the labels in order, by value if all are numbers and else as words with "a9" before "a10",
 * and renumber the rows to match. After that the set only gives its texts. False without memory.
 */
bool label_set_sort(label_set *self, size_t rows, double *numbers);

void label_set_free(label_set *self);

#endif
