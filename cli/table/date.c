#include "table/date.h"

#include "table/date_text.h"
#include "table/record.h"

#include <math.h>

enum { FIRST_SHORT_YEAR = 69 }; /* as in POSIX: 69 is 1969, and 68 is 2068 */

bool date_starts(span text)
{
    date_text found;
    return date_text_take(&text, &found);
}

bool date_fills(span text)
{
    date_text found;
    return date_text_take(&text, &found) && span_size(text) == 0;
}

static lissom_time kind_of(const date_text *found)
{
    return found->form == FORM_NO_DATE ? LISSOM_TIME_OF_DAY
           : found->has_zone           ? LISSOM_TIME_UTC
                                       : LISSOM_TIME_CIVIL;
}

void date_tally_add(date_tally *self, span text)
{
    date_text found;
    self->months += date_text_is_month(text);
    self->years += date_text_is_year(text);
    self->clock_ends += date_text_ends_clock(text);
    if (date_text_take(&text, &found)) {
        self->kinds[kind_of(&found)]++;
        self->open += found.form == FORM_ANY_ORDER;
        self->short_years += found.has_short_year;
        self->with_clock += found.has_clock;
    }
}

date_style date_tally_style(const date_tally *self, date_order order)
{
    lissom_time kind = LISSOM_TIME_CIVIL;
    for (lissom_time other = LISSOM_TIME_UTC; other <= LISSOM_TIME_OF_DAY; other++) {
        kind = self->kinds[other] > self->kinds[kind] ? other : kind;
    }
    return (date_style){.kind = kind,
                        .order = order,
                        .is_open = self->open > 0 && order == DATES_UNSTATED,
                        .has_short_years = self->short_years > 0};
}

static bool exists(lsm_date date)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (date.month < 1 || date.month > 12 || date.day < 1) {
        return false;
    }
    return date.day <= lengths[date.month - 1] ||
           (date.month == 2 && date.day == 29 && date.year % 4 == 0 &&
            (date.year % 100 != 0 || date.year % 400 == 0));
}

static lsm_date arrange(const date_text *found, date_order order)
{
    const int *field = found->field;
    if (found->form == FORM_KNOWN || order == DATES_YMD) {
        /* A year of four digits, last, then makes an impossible day. */
        const bool fits = found->form == FORM_KNOWN || found->has_short_year;
        return (lsm_date){field[0], field[1], fits ? field[2] : 0};
    }
    return found->form == FORM_ANY_ORDER && order == DATES_MDY
               ? (lsm_date){field[2], field[0], field[1]}
               : (lsm_date){field[2], field[1], field[0]};
}

/* Infinite if there is no such day. */
static double instant_of(const date_text *found, date_order order)
{
    if (found->form == FORM_NO_DATE) {
        return lsm_instant_join(found->seconds, found->nanoseconds);
    }
    lsm_date date = arrange(found, order);
    if (found->has_short_year) {
        date.year += date.year >= FIRST_SHORT_YEAR ? 1900 : 2000;
    }
    return exists(date)
               ? lsm_instant_join(lsm_date_start(date) + found->seconds, found->nanoseconds)
               : INFINITY;
}

static const char *why_unlike(const date_text *found, const date_style *style)
{
    const lissom_time kind = kind_of(found);
    if (kind == LISSOM_TIME_OF_DAY && found->has_zone) {
        return "has a time zone but no date";
    }
    if (kind == style->kind) {
        return found->form == FORM_ANY_ORDER && style->order == DATES_UNSTATED && !style->is_open
                   ? "is not written like the dates above it; give --dates dmy or --dates mdy"
                   : NULL;
    }
    if (kind == LISSOM_TIME_OF_DAY || style->kind == LISSOM_TIME_OF_DAY) {
        return kind == LISSOM_TIME_OF_DAY ? "has no date, unlike the rest of the column"
                                          : "has a date, unlike the rest of the column";
    }
    return found->has_zone ? "has a time zone, unlike the rest of the column"
                           : "has no time zone, unlike the rest of the column";
}

static const char *read_values(span text, const date_style *style, double *values)
{
    date_text found;
    if (!date_text_take(&text, &found) || (span_size(text) > 0 && !found.has_clock)) {
        return "is not a date or time; if it marks a missing value, name it with --na";
    }
    if (span_size(text) > 0) {
        return "has more after its time; a time zone is Z, UTC or an offset such as +02:00";
    }
    if (found.has_bad_clock) {
        return "is not a possible time";
    }
    const char *unlike = why_unlike(&found, style);
    bool is_possible = false;
    for (size_t k = 0; k < date_width(style); k++) {
        const bool varies = style->is_open && found.form == FORM_ANY_ORDER;
        values[k] = instant_of(&found, varies ? (date_order)(DATES_DMY + k) : style->order);
        is_possible |= !isinf(values[k]);
    }
    if (unlike != NULL || is_possible) {
        return unlike;
    }
    return found.form != FORM_KNOWN && style->order != DATES_UNSTATED
               ? "is not a possible date in the order of --dates"
               : "is not a possible date";
}

const char *date_value(span text, const date_style *style, const missing_mark *missing,
                       double *values)
{
    const bool is_marked = missing->text != NULL && span_matches(text, missing->text);
    const char *cause = is_marked ? NULL : read_values(text, style, values);
    if (is_marked || (cause != NULL && cell_read(text, missing).kind == CELL_MISSING)) {
        for (size_t k = 0; k < date_width(style); k++) {
            values[k] = NAN;
        }
        return NULL;
    }
    return cause;
}

const char *date_value_quickly(span text, char separator, const date_style *style, double *value)
{
    date_text found;
    if (style->is_open || !date_text_take_iso(&text, separator == BLANKS ? 'T' : ' ', &found) ||
        (span_size(text) > 0 && *text.start != separator && !is_line_end(*text.start)) ||
        found.has_bad_clock || kind_of(&found) != style->kind) {
        return NULL;
    }
    *value = instant_of(&found, DATES_YMD);
    return isinf(*value) ? NULL : text.start;
}
