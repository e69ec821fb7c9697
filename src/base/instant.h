/*
 * Instants as seconds since 1970-01-01, in the Gregorian calendar and without leap seconds.
 * Neither the time zone of the process nor its locale has a say.
 */
#ifndef LISSOM_BASE_INSTANT_H
#define LISSOM_BASE_INSTANT_H

#include <lissom/data.h>
#include <stdbool.h>
#include <stdint.h>

enum { LSM_MINUTE = 60, LSM_HOUR = 3600, LSM_DAY = 86400, LSM_YEAR = 31557600 /* 365.25 days */ };

/* The length of "2020-01-31T10:00:00.123456789Z". */
enum { LSM_INSTANT_LENGTH = 30 };

typedef struct lsm_date {
    int year, month, day; /* the last two from 1 */
} lsm_date;

/* The start of a day of the years from 0 on. Years that start in March put the leap day last. */
static inline int64_t lsm_date_start(lsm_date date)
{
    const unsigned year = (unsigned)(date.year + 400 - (date.month <= 2));
    const unsigned month = (unsigned)(date.month + (date.month <= 2 ? 9 : -3));
    const unsigned days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5;
    return ((int64_t)days + date.day - 865566) * LSM_DAY;
}

/* Reading and writing share this sum, so that what is written reads back as the same double. */
static inline double lsm_instant_join(int64_t seconds, int nanoseconds)
{
    return (double)seconds + nanoseconds / 1e9;
}

/* Whether the instant lies in the years 0 to 9999. Those below take any other as the nearest. */
bool lsm_instant_is_valid(double seconds);

lsm_date lsm_date_of(double seconds);

/* The last part of an instant that matters. */
typedef enum lsm_detail {
    LSM_TO_DAY,
    LSM_TO_HOUR,
    LSM_TO_MINUTE,
    LSM_TO_SECOND,
    LSM_TO_MILLISECOND,
    LSM_TO_MICROSECOND,
    LSM_TO_NANOSECOND
} lsm_detail;

/* The least detail that tells apart instants this many seconds apart. */
lsm_detail lsm_detail_within(double seconds);

/* The least detail, from `least` on, that loses nothing of the instant. */
lsm_detail lsm_detail_of(double seconds, lsm_detail least);

double lsm_instant_round(double seconds, lsm_detail detail);

/* Write the rounded instant in ISO 8601, with no terminator, and return its end. */
char *lsm_instant_write(char *text, double seconds, lissom_time kind, lsm_detail detail);

typedef struct lsm_instant_text {
    char text[LSM_INSTANT_LENGTH + 1];
} lsm_instant_text;

lsm_instant_text lsm_instant_show(double seconds, lissom_time kind, lsm_detail detail);

/* A unit for bandwidths and slopes. */
typedef struct lsm_time_unit {
    const char *name;
    double seconds;
} lsm_time_unit;

/* NULL if there is none of that name. */
const lsm_time_unit *lsm_time_unit_find(const char *name);

enum { LSM_TIME_KINDS = LISSOM_TIME_OF_DAY + 1 };

/* For each lissom_time: its name in JSON, and what a column of that kind holds, for a message. */
typedef struct lsm_time_kind {
    const char *name, *contents;
} lsm_time_kind;

extern const lsm_time_kind lsm_time_kinds[LSM_TIME_KINDS];

#endif
