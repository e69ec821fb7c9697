/*
 * Two signs speak for names: the line's numbers form a series, and each is unlike the column below
 * it. Both together settle it. One alone is left to the user, since either guess could be wrong
 * without a trace.
 */
#include "table/first_row.h"

#include <math.h>
#include <stdlib.h>

enum { FEW_ROWS = 3, MANY_ROWS = 8, FIRST_YEAR = 1800, LAST_YEAR = 2200 };

typedef struct column {
    cell_kind kind; /* of the first cell */
    double first;
    double low, high; /* of the numbers below it */
    size_t numbers, wholes;
} column;

/* What holds for every number of the first line. */
typedef struct signs {
    size_t count;
    bool ordered, even, years, large, far, unlike;
} signs;

static double number_of(cell read)
{
    return isnan(read.with_point) ? read.with_comma : read.with_point;
}

static bool is_year(double value)
{
    return value == floor(value) && value >= FIRST_YEAR && value <= LAST_YEAR;
}

static void tally(column *self, cell read)
{
    if (read.kind == CELL_NUMBER) {
        const double value = number_of(read);
        self->low = fmin(self->low, value);
        self->high = fmax(self->high, value);
        self->numbers++;
        self->wholes += value == floor(value);
    }
}

static signs read_signs(const column *columns, size_t count)
{
    signs all = {0, true, true, true, true, true, true};
    double previous = 0;
    double step = 0;
    for (const column *at = columns; at < columns + count; at++) {
        if (at->kind != CELL_NUMBER || at->numbers == 0) {
            continue;
        }
        const double rise = at->first - previous;
        step = all.count == 1 ? rise : step;
        if (all.count++ > 0) {
            all.ordered &= rise * step > 0;
            all.even &= rise * step > 0 && fabs(rise - step) <= 1e-9 * fabs(step);
        }
        previous = at->first;
        const double gap = fmax(at->low - at->first, at->first - at->high);
        const bool far = at->numbers >= FEW_ROWS && gap > 2 * (at->high - at->low);
        const bool alone_whole =
            at->numbers >= MANY_ROWS && at->wholes == 0 && at->first == floor(at->first);
        const bool over_years = at->wholes == at->numbers && is_year(at->low) && is_year(at->high);
        all.years &= is_year(at->first) && !over_years;
        all.large &= at->first >= 100;
        all.far &= far;
        all.unlike &= far || alone_whole;
    }
    return all;
}

static first_row weigh(signs all)
{
    const bool years = all.years && all.ordered;
    /* Small rows such as 1,2,3 are even by chance. */
    const bool series = (years && all.count >= 2) || (all.even && all.count >= (all.large ? 3 : 4));
    if (series && all.far) {
        return FIRST_IS_NAMES;
    }
    const bool unlike = all.unlike && all.ordered && all.count >= (years ? 1 : 2);
    return series || unlike ? FIRST_IS_DOUBTFUL : FIRST_IS_ROW;
}

static first_row judge(const column *columns, size_t count)
{
    size_t dates_over_numbers = 0;
    for (size_t j = 0; j < count; j++) {
        dates_over_numbers += columns[j].kind == CELL_DATE && columns[j].numbers >= FEW_ROWS;
    }
    if (dates_over_numbers >= 2) {
        return FIRST_IS_NAMES;
    }
    const first_row verdict = weigh(read_signs(columns, count));
    /* The corner of a matrix may hold a filler, as in 0,400,410,420. */
    const bool has_corner =
        count > 3 && weigh(read_signs(columns + 1, count - 1)) == FIRST_IS_NAMES;
    return has_corner ? FIRST_IS_NAMES : verdict;
}

bool first_row_judge(const sample *records, size_t index, const missing_mark *missing,
                     cells *scratch, first_row *verdict)
{
    column *columns = calloc(records->width, sizeof *columns);
    bool done = columns != NULL;
    for (size_t i = index; done && i < records->count; i++) {
        done = cells_split(scratch, records->records[i].place.text, records->separator);
        for (size_t j = 0; done && j < records->width; j++) {
            const cell read = cell_read(cells_at(scratch, j), missing);
            if (i == index) {
                columns[j] = (column){read.kind, number_of(read), INFINITY, -INFINITY, 0, 0};
            } else {
                tally(&columns[j], read);
            }
        }
    }
    *verdict = done ? judge(columns, records->width) : FIRST_IS_ROW;
    free(columns);
    return done;
}
