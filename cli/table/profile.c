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
            tally_add(&tallies[j], cell_read(cells_at(scratch, j), &self->missing));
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

bool profile_columns(layout *self, span rows, char decimal, cells *scratch)
{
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
        about->style.is_percent = 2 * seen->percents > seen->kinds[CELL_NUMBER] - seen->zeros;
        if (decimal != 0) {
            about->style.mark = decimal == ',' ? MARK_COMMA : MARK_POINT;
        } else if (seen->points + seen->commas > 0) {
            about->style.mark = seen->commas > seen->points ? MARK_COMMA : MARK_POINT;
        } else {
            about->style.mark = otherwise;
        }
    }
    free(tallies);
    return true;
}
