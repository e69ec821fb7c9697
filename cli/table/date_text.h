/* The fields of a date or time as people write one, before any is judged. */
#ifndef LISSOM_CLI_TABLE_DATE_TEXT_H
#define LISSOM_CLI_TABLE_DATE_TEXT_H

#include "base/instant.h"
#include "table/text.h"

typedef enum date_form {
    FORM_NO_DATE,
    FORM_KNOWN,       /* the fields are the year, the month and the day */
    FORM_NAMED_MONTH, /* 05-Mar-21: the middle one is the month */
    FORM_ANY_ORDER    /* 05/03/2021, 05/03/21 */
} date_form;

typedef struct date_text {
    date_form form;
    int field[3];
    bool has_short_year; /* of two digits */
    bool has_clock, has_zone;
    bool has_bad_clock; /* such as 13:00 PM or 10:61 */
    int seconds;        /* after midnight, less the zone's offset */
    int nanoseconds;
} date_text;

/* Take a date, a time or both from the start of the text. False if there is neither. */
bool date_text_take(span *text, date_text *found);

/* The same for 2020-01-31, alone or with 10:00:00 after T or `gap`, at fixed places. */
bool date_text_take_iso(span *text, char gap, date_text *found);

/* Whether the text is the name of a month; and whether it is a year from 1000 to 2999. */
bool date_text_is_month(span text);
bool date_text_is_year(span text);

/* Whether the text is what may follow a clock: AM, PM or a zone, known or not. */
bool date_text_ends_clock(span text);

#endif
