#include "table/cell.h"

#include "table/date.h"
#include "table/decimal.h"

#include <math.h>
#include <string.h>

enum { MAX_NUMBER_BYTES = 1100 }; /* any double, written out in full */

static const char *const missing_words[] = {"",     "NA", "N/A", "NaN",  "-NaN", "null",
                                            "#N/A", ".",  "***", "<NA>", NULL};
static const char *const infinities[] = {"inf", "infinity", "\u221e", NULL};
static const char *const minus_signs[] = {"-", "\u2212", "\u2013", NULL};
static const char *const plus_signs[] = {"+", NULL};
static const char *const percent_signs[] = {"%", NULL};
static const char *const currencies[] = {"US$",    "R$",     "$",      "\u20ac", "\u00a3", "\u00a5",
                                         "\u20b9", "\u20a9", "\u20bd", "\uffe5", NULL};
static const char *const group_gaps[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019", NULL};
static const char *const exponent_letters[] = {"e", "E", "d", "D", NULL};

static bool take_before(span *text, const char *const *signs)
{
    bool taken = span_take_prefix(text, signs);
    *text = taken ? span_trim(*text) : *text;
    return taken;
}

static bool take_after(span *text, const char *const *signs)
{
    bool taken = span_take_suffix(text, signs);
    *text = taken ? span_trim(*text) : *text;
    return taken;
}

static span take_digits(span *text)
{
    const char *start = text->start;
    while (text->start < text->end && is_digit(*text->start)) {
        text->start++;
    }
    return (span){start, text->start};
}

static bool take_one_of(span *text, const char *characters)
{
    bool taken =
        text->start < text->end && *text->start != '\0' && strchr(characters, *text->start) != NULL;
    text->start += taken;
    return taken;
}

/* Remove the sign and a currency, in any usual order: -$5, $-5, ($5), 5-. Gives 1 or -1. */
static double take_sign_and_currency(span *text)
{
    bool currency = take_before(text, currencies);
    bool negative = span_size(*text) > 2 && text->start[0] == '(' && text->end[-1] == ')';
    if (negative) {
        *text = span_trim((span){text->start + 1, text->end - 1});
    } else if (!span_take_prefix(text, plus_signs)) {
        negative = span_take_prefix(text, minus_signs) || span_take_suffix(text, minus_signs);
    }
    if (!currency && !take_before(text, currencies)) {
        take_after(text, currencies);
    }
    return negative ? -1.0 : 1.0;
}

static char *put(char *to, span text)
{
    memcpy(to, text.start, span_size(text));
    return to + span_size(text);
}

/* A number without a sign whose decimal mark is `mark`, the other being for thousands; or NaN. */
static double read_magnitude(span text, const char *mark, const char *thousands)
{
    char plain[MAX_NUMBER_BYTES];
    if (span_size(text) > sizeof plain) {
        return NAN;
    }
    span first = take_digits(&text);
    char *end = put(plain, first);
    bool may_group = span_size(first) >= 1 && span_size(first) <= 3 && *first.start != '0';
    while (may_group && (take_one_of(&text, thousands) || span_take_prefix(&text, group_gaps))) {
        span group = take_digits(&text);
        if (span_size(group) != 3) {
            return NAN;
        }
        end = put(end, group);
    }
    if (take_one_of(&text, mark)) {
        *end++ = '.';
        end = put(end, take_digits(&text));
    }
    if (span_take_prefix(&text, exponent_letters)) {
        *end++ = 'e';
        if (!span_take_prefix(&text, plus_signs) && span_take_prefix(&text, minus_signs)) {
            *end++ = '-';
        }
        end = put(end, take_digits(&text));
    }
    double value = NAN;
    return span_size(text) == 0 && decimal_parse(plain, end, '.', &value) == end ? value : NAN;
}

/* Most cells are like -12.5, and need no search for signs. 1.234 may have thousands, and is left.
 */
static bool read_plainly(span text, cell *found)
{
    span rest = text;
    take_one_of(&rest, "-");
    const size_t whole = span_size(take_digits(&rest));
    const bool has_point = take_one_of(&rest, ".");
    double value = NAN;
    if (whole == 0 || span_size(take_digits(&rest)) == 3 || span_size(rest) > 0 ||
        span_size(text) > MAX_NUMBER_BYTES) {
        return false;
    }
    decimal_parse(text.start, text.end, '.', &value);
    *found = (cell){CELL_NUMBER, value, has_point ? NAN : value, false};
    return true;
}

cell cell_read(span text, const missing_mark *missing)
{
    cell found = {CELL_MISSING, NAN, NAN, false};
    if ((missing->text != NULL && span_matches(text, missing->text)) ||
        read_plainly(text, &found) || span_matches_any(text, missing_words)) {
        return found;
    }
    span number = text;
    found.is_percent = take_after(&number, percent_signs);
    double sign = take_sign_and_currency(&number);
    if (span_matches_any(number, infinities)) {
        found.with_point = found.with_comma = sign * INFINITY;
    } else {
        found.with_point = sign * read_magnitude(number, ".", ",");
        found.with_comma = sign * read_magnitude(number, ",", ".");
    }
    if (!isnan(found.with_point) || !isnan(found.with_comma)) {
        found.kind = CELL_NUMBER;
    } else {
        found.kind = date_starts(text) ? CELL_DATE : CELL_WORD;
    }
    return found;
}

bool missing_mark_set(missing_mark *self, const char *text)
{
    *self = (missing_mark){NULL, NAN};
    if (text == NULL) {
        return true;
    }
    span trimmed = span_trim(span_of(text));
    cell found = cell_read(trimmed, self);
    self->value = isnan(found.with_point) ? found.with_comma : found.with_point;
    self->text = strndup(trimmed.start, span_size(trimmed));
    return self->text != NULL;
}

const char *cell_value(span text, number_style style, const missing_mark *missing, double *value)
{
    cell found = cell_read(text, missing);
    *value = NAN;
    if (found.kind == CELL_MISSING) {
        return NULL;
    }
    if (found.kind == CELL_DATE) {
        return "is a date or time, but the column does not start with those";
    }
    if (found.kind != CELL_NUMBER) {
        return "is not a number; if it marks a missing value, name it with --na";
    }
    bool has_two_values = !isnan(found.with_point) && !isnan(found.with_comma) &&
                          found.with_point != found.with_comma;
    bool has_comma = memchr(text.start, ',', span_size(text)) != NULL;
    if (has_two_values &&
        (style.mark == MARK_UNKNOWN || (style.mark == MARK_LIKELY_POINT && has_comma))) {
        return "may have a decimal mark or a thousands separator; give --decimal point or "
               "--decimal comma";
    }
    bool by_comma =
        style.mark == MARK_COMMA || (style.mark == MARK_UNKNOWN && isnan(found.with_point));
    double number = by_comma ? found.with_comma : found.with_point;
    if (isnan(number)) {
        return by_comma
                   ? "has a decimal point, but the column is read with a comma (see --decimal)"
                   : "has a decimal comma, but the column is read with a point (see --decimal)";
    }
    if (number == missing->value) {
        return NULL;
    }
    /* Beside 12%, a bare 0.5 could be half a percent or fifty. */
    if (found.is_percent != style.is_percent && number != 0) {
        return found.is_percent ? "has a percent sign, unlike the rest of the column"
                                : "has no percent sign, unlike the rest of the column";
    }
    *value = number;
    return NULL;
}
