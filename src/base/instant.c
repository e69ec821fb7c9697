#include "base/instant.h"

#include <math.h>
#include <string.h>

static const double FIRST = -62167219200.0, END = 253402300800.0; /* of the years 0 to 9999 */

enum { BILLION = 1000000000 };

/* The step of each detail is `seconds` over `parts`. */
static const struct {
    int seconds, parts, decimals;
} details[] = {{LSM_DAY, 1, 0}, {LSM_HOUR, 1, 0}, {LSM_MINUTE, 1, 0}, {1, 1, 0},
               {1, 1000, 3},    {1, 1000000, 6},  {1, BILLION, 9}};

const lsm_time_kind lsm_time_kinds[LSM_TIME_KINDS] = {
    [LISSOM_TIME_NONE] = {"none", "numbers"},
    [LISSOM_TIME_CIVIL] = {"civil", "dates without a time zone"},
    [LISSOM_TIME_UTC] = {"utc", "dates with a time zone"},
    [LISSOM_TIME_OF_DAY] = {"of-day", "times of day"}};

bool lsm_instant_is_valid(double seconds)
{
    return seconds >= FIRST && seconds < END;
}

static double nearest_valid(double seconds)
{
    return seconds >= END ? END - 1 : seconds > FIRST ? seconds : FIRST;
}

/* The inverse of lsm_date_start, by cycles of 400 years. */
lsm_date lsm_date_of(double seconds)
{
    const int days = (int)((int64_t)(floor(nearest_valid(seconds)) - FIRST) / LSM_DAY) + 146037;
    const int of_cycle = days % 146097;
    const int year = (of_cycle - of_cycle / 1460 + of_cycle / 36524 - of_cycle / 146096) / 365;
    const int of_year = of_cycle - (365 * year + year / 4 - year / 100);
    const int month = (5 * of_year + 2) / 153;
    return (lsm_date){400 * (days / 146097 - 1) + year + (month >= 10),
                      month + (month >= 10 ? -9 : 3), of_year - (153 * month + 2) / 5 + 1};
}

typedef struct split {
    int64_t seconds;
    int nanoseconds;
} split;

static split split_rounded(double seconds, lsm_detail detail)
{
    const int step = details[detail].seconds, parts = details[detail].parts;
    const double valid = nearest_valid(seconds), whole = floor(valid / step) * step;
    const int part = (int)((valid - whole) * parts / step + 0.5);
    if (part < parts) {
        return (split){(int64_t)whole, part * (BILLION / parts)};
    }
    return (split){(int64_t)(whole + step < END ? whole + step : whole), 0};
}

double lsm_instant_round(double seconds, lsm_detail detail)
{
    const split rounded = split_rounded(seconds, detail);
    return lsm_instant_join(rounded.seconds, rounded.nanoseconds);
}

lsm_detail lsm_detail_within(double seconds)
{
    lsm_detail detail = LSM_TO_DAY;
    while (detail < LSM_TO_NANOSECOND &&
           details[detail].seconds > seconds * details[detail].parts) {
        detail++;
    }
    return detail;
}

lsm_detail lsm_detail_of(double seconds, lsm_detail least)
{
    while (least < LSM_TO_NANOSECOND && lsm_instant_round(seconds, least) != seconds) {
        least++;
    }
    return least;
}

static char *put_digits(char *text, int number, int digits)
{
    for (int at = digits; at-- > 0; number /= 10) {
        text[at] = (char)('0' + number % 10);
    }
    return text + digits;
}

static char *put_field(char *text, char before, int number)
{
    *text = before;
    return put_digits(text + 1, number, 2);
}

char *lsm_instant_write(char *text, double seconds, lissom_time kind, lsm_detail detail)
{
    const split rounded = split_rounded(seconds, detail);
    const lsm_date date = lsm_date_of((double)rounded.seconds);
    int of_day = (int)(rounded.seconds - lsm_date_start(date));

    if (kind != LISSOM_TIME_OF_DAY) {
        text = put_field(put_field(put_digits(text, date.year, 4), '-', date.month), '-', date.day);
        if (detail == LSM_TO_DAY && kind != LISSOM_TIME_UTC) {
            return text;
        }
        *text++ = 'T';
    } else if (rounded.seconds == LSM_DAY && rounded.nanoseconds == 0) {
        of_day = LSM_DAY;
    }
    text = put_field(put_digits(text, of_day / LSM_HOUR, 2), ':', of_day / LSM_MINUTE % 60);
    if (detail >= LSM_TO_SECOND) {
        text = put_field(text, ':', of_day % 60);
    }
    if (detail > LSM_TO_SECOND) {
        *text++ = '.';
        text = put_digits(text, rounded.nanoseconds / (BILLION / details[detail].parts),
                          details[detail].decimals);
    }
    if (kind == LISSOM_TIME_UTC) {
        *text++ = 'Z';
    }
    return text;
}

lsm_instant_text lsm_instant_show(double seconds, lissom_time kind, lsm_detail detail)
{
    lsm_instant_text shown;
    *lsm_instant_write(shown.text, seconds, kind, detail) = '\0';
    return shown;
}

const lsm_time_unit *lsm_time_unit_find(const char *name)
{
    static const lsm_time_unit units[] = {{"second", 1},         {"minute", LSM_MINUTE},
                                          {"hour", LSM_HOUR},    {"day", LSM_DAY},
                                          {"week", 7 * LSM_DAY}, {"year", LSM_YEAR}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strcmp(units[i].name, name) == 0) {
            return &units[i];
        }
    }
    return NULL;
}
