#include "table/date_text.h"

#include <string.h>

static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};
static const char *const ordinals[] = {"st", "nd", "rd", "th", NULL};
static const char *const mornings[] = {"am", "a.m.", NULL};
static const char *const afternoons[] = {"pm", "p.m.", NULL};
static const char *const utc_names[] = {"utc", "gmt", "z", NULL};
static const char *const spaces[] = {" ", "\u00a0", "\u202f", NULL};

/* Each function that takes something leaves the text as it was if that is not there. */

typedef struct number {
    int value, digits;
} number;

static number take_number(span *text, int most_digits)
{
    number found = {0, 0};
    for (; text->start < text->end && is_digit(*text->start) && found.digits < most_digits;
         found.digits++) {
        found.value = 10 * found.value + (*text->start++ - '0');
    }
    return found;
}

static char next(span text)
{
    return (char)(text.start < text.end ? *text.start : 0);
}

static bool take(span *text, char wanted)
{
    const bool taken = next(*text) == wanted;
    text->start += taken;
    return taken;
}

static void take_spaces(span *text)
{
    while ((next(*text) == ' ' || (next(*text) & 0x80)) && span_take_prefix(text, spaces)) {
    }
}

static bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* A word of the list in any case, with no letter after it. */
static bool take_word(span *text, const char *const *words)
{
    for (; is_letter(next(*text)) && *words != NULL; words++) {
        const size_t size = strlen(*words);
        if (size <= span_size(*text) &&
            span_matches((span){text->start, text->start + size}, *words) &&
            !is_letter(next((span){text->start + size, text->end}))) {
            text->start += size;
            return true;
        }
    }
    return false;
}

/* A name of the list, or three or more of its first letters. Gives its place from 1, or 0. */
static int take_name(span *text, const char *const *names)
{
    size_t size = 0;
    while (size < span_size(*text) && is_letter(text->start[size])) {
        size++;
    }
    for (int i = 0; size >= 3 && names[i] != NULL; i++) {
        size_t same = 0;
        while (same < size && (text->start[same] | 0x20) == names[i][same]) {
            same++;
        }
        if (same == size) {
            text->start += size;
            return i + 1;
        }
    }
    return 0;
}

/* What stands between the words and numbers of a date: ", ", "-", ". " or nothing. */
static void take_gap(span *text)
{
    (void)take(text, '.');
    (void)(take(text, ',') || take(text, '-') || take(text, '/'));
    take_spaces(text);
}

static bool is_day_or_month(number field)
{
    return field.digits == 1 || field.digits == 2;
}

/* The 10 of "5 March 10:00" is no year. */
static bool is_hour(number field, span after)
{
    return field.digits <= 2 && next(after) == ':';
}

static bool set_date(date_text *found, number year, int month, int day)
{
    found->form = FORM_KNOWN;
    found->has_short_year = year.digits == 2;
    found->field[0] = year.value;
    found->field[1] = month;
    found->field[2] = day;
    return year.digits == 2 || year.digits == 4;
}

/* After "March": "5, 2021", "2021", or a spreadsheet's "-21". */
static bool take_after_month(span *text, int month, date_text *found)
{
    const bool dashed = next(*text) == '-';
    take_gap(text);
    const bool elided = take(text, '\'');
    const number first = take_number(text, 5);
    if (first.digits == 4 || ((dashed || elided) && first.digits == 2 && span_size(*text) == 0)) {
        return set_date(found, first, month, 1);
    }
    (void)take_word(text, ordinals);
    take_gap(text);
    const number year = take_number(text, 5);
    return is_day_or_month(first) && !is_hour(year, *text) &&
           set_date(found, year, month, first.value);
}

/* After "5 March" or "2021 March". */
static bool take_around_month(span *text, number first, int month, date_text *found)
{
    take_gap(text);
    const number last = take_number(text, 5);
    if (first.digits == 4) {
        return last.digits <= 2 && set_date(found, first, month, last.digits ? last.value : 1);
    }
    if (!is_day_or_month(first) || is_hour(last, *text) ||
        !set_date(found, last, month, first.value)) {
        return false;
    }
    if (last.digits == 2) {
        *found = (date_text){.form = FORM_NAMED_MONTH,
                             .field = {first.value, month, last.value},
                             .has_short_year = true};
    }
    return true;
}

/* After the first number and the mark that divides them. */
static bool take_numbers(span *text, number first, char mark, date_text *found)
{
    const number second = take_number(text, 5);
    if (!take(text, mark)) {
        return mark != '.' && (first.digits == 4 ? is_day_or_month(second) &&
                                                       set_date(found, first, second.value, 1)
                                                 : is_day_or_month(first) && second.digits == 4 &&
                                                       set_date(found, second, first.value, 1));
    }
    const number third = take_number(text, 5);
    if (first.digits == 4) {
        return is_day_or_month(second) && is_day_or_month(third) &&
               set_date(found, first, second.value, third.value);
    }
    *found = (date_text){.form = FORM_ANY_ORDER,
                         .field = {first.value, second.value, third.value},
                         .has_short_year = third.digits == 2};
    return is_day_or_month(first) && is_day_or_month(second) &&
           (third.digits == 2 || third.digits == 4);
}

/* "Q3" gives 7, its first month; anything else gives 0. */
static int take_quarter(span *text)
{
    if (span_size(*text) < 2 || (*text->start | 0x20) != 'q' || text->start[1] < '1' ||
        text->start[1] > '9') {
        return 0;
    }
    text->start += 2;
    return 3 * (text->start[-1] - '1') + 1;
}

static bool take_date_from_word(span *text, date_text *found)
{
    const int quarter = take_quarter(text);
    if (quarter > 0) {
        take_gap(text);
        return set_date(found, take_number(text, 5), quarter, 1) && !found->has_short_year;
    }
    const int month = take_name(text, months);
    return month > 0 && take_after_month(text, month, found);
}

/* This one may take a part of the text and then fail. */
static bool take_date(span *text, date_text *found)
{
    if (take_name(text, weekdays) > 0) {
        take_gap(text);
    }
    const number first = take_number(text, 9);
    const char mark = next(*text);
    if (first.digits == 0) {
        return take_date_from_word(text, found);
    }
    if (first.digits == 8 && mark == 'T') {
        return set_date(found, (number){first.value / 10000, 4}, first.value / 100 % 100,
                        first.value % 100);
    }
    if ((mark == '-' || mark == '/' || mark == '.' || (mark == 'M' && first.digits == 4)) &&
        is_digit(next((span){text->start + 1, text->end}))) {
        text->start++;
        return take_numbers(text, first, mark, found);
    }
    (void)take_word(text, ordinals);
    take_gap(text);
    const int quarter = first.digits == 4 ? take_quarter(text) : 0;
    if (quarter > 0) {
        return set_date(found, first, quarter, 1);
    }
    const int month = take_name(text, months);
    return month > 0 && take_around_month(text, first, month, found);
}

/* Digits beyond the ninth are below what a double resolves, but for times of day. */
static void take_fraction(span *text, char mark, date_text *found)
{
    static const int scale[] = {0, 100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1};
    if (span_size(*text) >= 2 && *text->start == mark && is_digit(text->start[1])) {
        text->start++;
        const number fraction = take_number(text, 9);
        found->nanoseconds = fraction.value * scale[fraction.digits];
        while (take_number(text, 9).digits > 0) {
        }
    }
}

/* +02:00, +0200 or +02 */
static bool take_offset(span *text, date_text *found)
{
    span rest = *text;
    const int sign = take(&rest, '+') ? 1 : take(&rest, '-') ? -1 : 0;
    if (sign == 0) {
        return false;
    }
    const number hours = take_number(&rest, 2);
    const bool divided = take(&rest, ':');
    const number minutes = take_number(&rest, 2);
    if (hours.digits == 0 || minutes.digits == 1 || (divided && minutes.digits == 0)) {
        return false;
    }
    found->has_bad_clock |= hours.value > 18 || minutes.value > 59;
    found->seconds -= sign * (hours.value * LSM_HOUR + minutes.value * LSM_MINUTE);
    *text = rest;
    return true;
}

static void take_zone(span *text, date_text *found)
{
    span rest = *text;
    take_spaces(&rest);
    const bool named = take_word(&rest, utc_names);
    found->has_zone = take_offset(&rest, found) || named;
    *text = found->has_zone ? rest : *text;
}

/* 24:00 ends a day. A leap second is the second that follows it. */
static void set_clock(date_text *found, int hour, int minute, int second)
{
    found->has_clock = true;
    found->seconds = hour * LSM_HOUR + minute * LSM_MINUTE + second;
    found->has_bad_clock |=
        minute > 59 || second > 60 || (hour > 23 && found->seconds + found->nanoseconds > LSM_DAY);
}

/* 9:30, 09:30:15.25, 9:30 PM or 9pm; and where it `follows_t`, also 09, 0930 and 093015. */
static bool take_clock(span *text, bool follows_t, date_text *found)
{
    span rest = *text;
    number part[3] = {take_number(&rest, 2), {0, 0}, {0, 0}};
    size_t parts = 1;
    const bool compact = follows_t && is_digit(next(rest));
    for (; parts < 3 && (compact ? is_digit(next(rest)) : take(&rest, ':')); parts++) {
        part[parts] = take_number(&rest, 2);
        if (part[parts].digits != 2) {
            return false;
        }
    }
    if (parts == 3) {
        take_fraction(&rest, next(rest) == ',' ? ',' : '.', found);
    }
    span half = rest;
    take_spaces(&half);
    const bool is_late = take_word(&half, afternoons);
    const bool has_half = is_late || take_word(&half, mornings);
    if (part[0].digits == 0 || (parts == 1 && !has_half && !follows_t)) {
        return false;
    }
    const int hour = part[0].value;
    found->has_bad_clock = has_half && (hour > 12 || (hour == 0 && is_late));
    set_clock(found, has_half ? hour % 12 + 12 * is_late : hour, part[1].value, part[2].value);
    *text = has_half ? half : rest;
    take_zone(text, found);
    return true;
}

bool date_text_take(span *text, date_text *found)
{
    span rest = *text;
    *found = (date_text){0};
    if (!take_date(&rest, found)) {
        *found = (date_text){0};
        return take_clock(text, false, found);
    }
    *text = rest;
    const bool follows_t = take(&rest, 'T') || take(&rest, 't');
    if (!follows_t) {
        (void)(take(&rest, ',') || take(&rest, '_') || take(&rest, ':'));
        take_spaces(&rest);
    }
    if (take_clock(&rest, follows_t, found)) {
        *text = rest;
    }
    return true;
}

/* Two digits as a number; 100 or more for anything else. */
static int pair(const char *at)
{
    const unsigned tens = (unsigned char)(at[0] - '0'), ones = (unsigned char)(at[1] - '0');
    return ones > 9 ? 100 : (int)(10 * tens + ones);
}

bool date_text_take_iso(span *text, char gap, date_text *found)
{
    enum { DATE = 10, DATE_AND_CLOCK = 19 };
    const char *at = text->start;
    if (span_size(*text) < DATE || at[4] != '-' || at[7] != '-' || pair(at) > 99 ||
        pair(at + 2) > 99) {
        return false;
    }
    *found = (date_text){.form = FORM_KNOWN,
                         .field = {100 * pair(at) + pair(at + 2), pair(at + 5), pair(at + 8)}};
    text->start += DATE;
    if (span_size(*text) >= DATE_AND_CLOCK - DATE && (at[10] == 'T' || at[10] == gap) &&
        at[13] == ':' && at[16] == ':') {
        text->start = at + DATE_AND_CLOCK;
        take_fraction(text, '.', found);
        set_clock(found, pair(at + 11), pair(at + 14), pair(at + 17));
        found->has_zone = take(text, 'Z') || take_offset(text, found);
    }
    return true;
}

bool date_text_is_month(span text)
{
    return take_name(&text, months) > 0 && span_size(text) == 0;
}

bool date_text_is_year(span text)
{
    const int year = take_number(&text, 4).value;
    return span_size(text) == 0 && year >= 1000 && year < 3000;
}

bool date_text_ends_clock(span text)
{
    static const char *const zones[] = {"CET", "CEST", "EET", "EEST", "BST", "EST", "EDT", "CST",
                                        "CDT", "MST",  "MDT", "PST",  "PDT", "IST", "JST", NULL};
    date_text zone = {0};
    if (span_matches_any(text, mornings) || span_matches_any(text, afternoons) ||
        span_matches_any(text, zones)) {
        return true;
    }
    /* -05 and +1234 are likelier the next column's numbers. */
    const bool may_be_zone = is_letter(next(text)) || span_size(text) >= strlen("+0200");
    take_zone(&text, &zone);
    return may_be_zone && zone.has_zone && !zone.has_bad_clock && span_size(text) == 0 &&
           zone.seconds % (15 * LSM_MINUTE) == 0;
}
