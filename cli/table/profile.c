#include "table/profile.h"

#include <math.h>
#include <stdlib.h>

enum { ENOUGH_ROWS = 128 };

typedef struct tally {
    size_t kinds[CELL_KINDS];
    size_t points;     /* numbers that can only have a decimal point, such as 1.5 or 1,234.5 */
    size_t commas;     /* or only a decimal comma */
    size_t two_valued; /* such as 1,234 */
    size_t percents;
    size_t zeros; /* without a percent sign, which they do not need */
    date_tally dates;
} tally;

static void tally_add(tally *self, cell found)
{
    self->kinds[found.kind]++;
    if (found.kind != CELL_NUMBER) {
        return;
    }
    self->percents += found.is_percent;
    self->zeros += !found.is_percent && found.with_point == 0;
    if (isnan(found.with_comma)) {
        self->points++;
    } else if (isnan(found.with_point)) {
        self->commas++;
    } else {
        self->two_valued += found.with_point != found.with_comma;
    }
}

/* The commonest kind of cell, so that a stray word leaves a column of numbers what it is. */
static cell_kind tally_kind(const tally *self)
{
    cell_kind kind = CELL_MISSING;
    size_t most = 0;
    for (cell_kind other = CELL_NUMBER; other < CELL_KINDS; other++) {
        if (self->kinds[other] > most) {
            most = self->kinds[other];
            kind = other;
        }
    }
    return kind;
}

static bool needs_more_rows(const tally *self, const column_facts *about)
{
    return tally_kind(self) == CELL_MISSING
               ? about->name != NULL
               : self->two_valued > 0 && self->points + self->commas == 0;
}

static bool tally_rows(const layout *self, span rows, tally *tallies, cells *scratch)
{
    bool undecided = true;
    for (size_t seen = 0; rows.start < rows.end && (seen < ENOUGH_ROWS || undecided);) {
        record row = record_first(rows, self->separator);
        rows.start = row.next;
        if (record_is_comment(row.text)) {
            continue;
        }
        if (!cells_split(scratch, row.text, self->separator)) {
            return false;
        }
        if (scratch->filled == 0) {
            continue;
        }
        seen++;
        undecided = false;
        for (size_t j = 0; j < self->count; j++) {
            const cell found = cell_read(cells_at(scratch, j), &self->missing);
            tally_add(&tallies[j], found);
            if (found.kind == CELL_DATE ||
                (found.kind != CELL_MISSING && self->separator == BLANKS)) {
                date_tally_add(&tallies[j].dates, cells_at(scratch, j));
            }
            undecided |= needs_more_rows(&tallies[j], &self->columns[j]);
        }
    }
    return true;
}

/* The mark for a column whose own numbers do not show one. */
static decimal_mark mark_of_file(const layout *self, const tally *tallies)
{
    bool points = false;
    bool commas = false;
    for (size_t j = 0; j < self->count; j++) {
        if (tally_kind(&tallies[j]) == CELL_NUMBER) {
            points |= tallies[j].points > 0;
            commas |= tallies[j].commas > 0;
        }
    }
    if (points && !commas) {
        return MARK_POINT;
    }
    /* Between commas, one quoted "1,2" is too little to turn another column's 1.234 into 1234. */
    if (commas && !points) {
        return self->separator == ',' ? MARK_UNKNOWN : MARK_COMMA;
    }
    /* Semicolons are the custom where 1.234 is a whole number. */
    return self->separator == ';' ? MARK_UNKNOWN : MARK_LIKELY_POINT;
}

static bool is_most_of(size_t count, const tally *seen)
{
    return 2 * count > seen->kinds[CELL_NUMBER] + seen->kinds[CELL_DATE] + seen->kinds[CELL_WORD];
}

static bool holds_years(const layout *self, const tally *tallies, size_t column)
{
    return column < self->count && is_most_of(tallies[column].dates.years, &tallies[column]);
}

/* "5 March 2021" and "March 2021", or "March 5 2021". */
static void tear_around_month(layout *self, const tally *tallies, size_t month)
{
    if (holds_years(self, tallies, month + 1)) {
        self->columns[month + 1].dates.is_torn = true;
        if (month > 0 && tallies[month - 1].points == 0) {
            self->columns[month - 1].dates.is_torn = true;
        }
    } else if (holds_years(self, tallies, month + 2)) {
        self->columns[month + 1].dates.is_torn = self->columns[month + 2].dates.is_torn = true;
    }
}

/* Blanks cut up "2020-01-31 10:00", which is put together again, and "10:00 PM" and "Jan 2020". */
static void find_cut_dates(layout *self, const tally *tallies)
{
    for (size_t j = self->count - 1; j-- > 0;) {
        column_facts *left = &self->columns[j], *right = left + 1;
        if (left->dates.kind == LISSOM_TIME_CIVIL && tallies[j].dates.with_clock == 0 &&
            right->dates.kind == LISSOM_TIME_OF_DAY) {
            left->dates.takes_clock = true;
            left->dates.is_torn |= right->dates.is_torn;
        }
        if (tallies[j].dates.with_clock > 0 &&
            is_most_of(tallies[j + 1].dates.clock_ends, &tallies[j + 1])) {
            left->dates.is_torn = right->dates.is_torn = true;
        }
        /* A column of months that has its own name was meant as one. */
        if (left->name == NULL && is_most_of(tallies[j].dates.months, &tallies[j])) {
            tear_around_month(self, tallies, j);
        }
    }
}

bool profile_columns(layout *self, span rows, const table_settings *settings, cells *scratch)
{
    const char decimal = settings->decimal;
    tally *tallies = calloc(self->count, sizeof *tallies);
    if (tallies == NULL || !tally_rows(self, rows, tallies, scratch)) {
        free(tallies);
        return false;
    }
    decimal_mark otherwise = mark_of_file(self, tallies);
    for (size_t j = 0; j < self->count; j++) {
        const tally *seen = &tallies[j];
        column_facts *about = &self->columns[j];
        about->kind = tally_kind(seen);
        if (about->kind == CELL_DATE) {
            about->dates = date_tally_style(&seen->dates, settings->dates);
        }
        about->style.is_percent = 2 * seen->percents > seen->kinds[CELL_NUMBER] - seen->zeros;
        if (decimal != 0) {
            about->style.mark = decimal == ',' ? MARK_COMMA : MARK_POINT;
        } else if (seen->points + seen->commas > 0) {
            about->style.mark = seen->commas > seen->points ? MARK_COMMA : MARK_POINT;
        } else {
            about->style.mark = otherwise;
        }
    }
    if (self->separator == BLANKS) {
        find_cut_dates(self, tallies);
    }
    free(tallies);
    return true;
}
