/* The cells of a column of dates or times, as seconds since 1970. */
#ifndef LISSOM_CLI_TABLE_DATE_H
#define LISSOM_CLI_TABLE_DATE_H

#include "table/cell.h"
#include "table/table.h"

#include <lissom/data.h>

/* The readings of 01/02/03: one for each date_order from DATES_DMY on. */
enum { DATE_READINGS = 3 };

typedef struct date_style {
    lissom_time kind; /* LISSOM_TIME_NONE unless the column holds dates or times */
    date_order order; /* the user's */
    bool is_open;     /* the order matters and is not given, so each reading is kept */
    bool has_short_years;

    /* Where blanks divide cells: */
    bool takes_clock; /* the next column holds the time of each date */
    bool is_torn;     /* the column is a piece of a date or time that cannot be put together */
} date_style;

/* What the head shows of a column. Starts as all zeros. */
typedef struct date_tally {
    size_t kinds[LISSOM_TIME_OF_DAY + 1];
    size_t open, short_years, with_clock;
    size_t months, years, clock_ends; /* cells such as "Jan", "2020", and "PM" or "+02:00" */
} date_tally;

/* Whether the text starts as a date or time does, possible or not; and whether it is all of one. */
bool date_starts(span text);
bool date_fills(span text);

void date_tally_add(date_tally *self, span text);
date_style date_tally_style(const date_tally *self, date_order order);

/* How many values a cell gives. */
static inline size_t date_width(const date_style *style)
{
    return style->is_open ? DATE_READINGS : 1;
}

/* A cell's values: NaN if missing, and infinite for a reading that is impossible. Gives NULL, or
 * why there are none. */
const char *date_value(span text, const date_style *style, const missing_mark *missing,
                       double *values);

/* A sound ISO 8601 date that is all of the first cell of the text: gives its end, or else NULL. */
const char *date_value_quickly(span text, char separator, const date_style *style, double *value);

#endif
