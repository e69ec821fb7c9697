#include "table/date_column.h"

#include "base/instant.h"

#include <math.h>
#include <string.h>

enum { DMY, MDY, YMD };

typedef struct subject {
    store *rows;
    size_t count;
    const char *file;
    excerpt name;
    lissom_error *error;
} subject;

typedef struct reading {
    size_t slot;
    size_t sound; /* the rows before the first that is impossible */
    double span;  /* from the least of those to the greatest */
} reading;

static size_t stretch_at(const subject *self, size_t first)
{
    return self->count - first < STORE_STRETCH ? self->count - first : STORE_STRETCH;
}

static reading examine(const subject *self, size_t slot)
{
    double least = INFINITY, most = -INFINITY, room[STORE_STRETCH];
    size_t row = 0;
    for (size_t first = 0; first < self->count && row == first; first += STORE_STRETCH) {
        const size_t count = stretch_at(self, first);
        const double *values = store_view(self->rows, slot, first, count, room);
        for (size_t i = 0; i < count && !isinf(values[i]); i++, row++) {
            least = values[i] < least ? values[i] : least;
            most = values[i] > most ? values[i] : most;
        }
    }
    return (reading){slot, row, most - least};
}

static size_t line_of(const subject *self, size_t row)
{
    return store_line(self->rows, row);
}

static lissom_status contradicted(const subject *self, const reading *readings)
{
    static const char *const firsts[] = {"day", "month"};
    const size_t longest = readings[MDY].sound > readings[DMY].sound ? MDY : DMY;
    const size_t other = DMY + MDY - longest, row = readings[longest].sound;
    double room = 0;
    if (isinf(*store_view(self->rows, readings[other].slot, row, 1, &room))) {
        return TABLE_BAD_DATA(self->error, self->file, line_of(self, row),
                              "column '%s': this date is possible only with the year first; "
                              "correct it, or give --dates ymd",
                              self->name.text);
    }
    return TABLE_BAD_DATA(self->error, self->file, line_of(self, row),
                          "column '%s': this date cannot have the %s first, and that of line %zu "
                          "cannot have the %s first; correct one, and give --dates dmy, mdy or ymd "
                          "to find others like it",
                          self->name.text, firsts[longest], line_of(self, readings[other].sound),
                          firsts[other]);
}

static bool differ(const subject *self, const reading *one, const reading *other)
{
    double room[2][STORE_STRETCH];
    bool same = true;
    for (size_t first = 0; first < self->count && same; first += STORE_STRETCH) {
        const size_t count = stretch_at(self, first);
        same = memcmp(store_view(self->rows, one->slot, first, count, room[0]),
                      store_view(self->rows, other->slot, first, count, room[1]),
                      count * sizeof(double)) == 0;
    }
    return !same;
}

/*
 * Most dates such as 25/03/21 could also have the year first. The year is taken to be last unless
 * that spreads the column over more time: 21/03/01, 21/03/02, ... would be a year apart. It is
 * never taken to be first, or one slip such as 30/02/21 would change every date.
 */
static lissom_status choose_order(const subject *self, size_t first_slot, size_t *order)
{
    reading readings[DATE_READINGS];
    bool holds[DATE_READINGS];
    for (size_t k = 0; k < DATE_READINGS; k++) {
        readings[k] = examine(self, first_slot + k);
        holds[k] = readings[k].sound == self->count;
    }
    *order = holds[DMY] ? DMY : MDY;
    if (!holds[*order]) {
        return contradicted(self, readings);
    }
    if (holds[DMY] && holds[MDY] && differ(self, &readings[DMY], &readings[MDY])) {
        return TABLE_BAD_DATA(self->error, self->file, 0,
                              "column '%s': no date shows whether the day or the month comes "
                              "first; give --dates dmy or --dates mdy%s",
                              self->name.text, holds[YMD] ? ", or --dates ymd for the year" : "");
    }
    if (holds[YMD] && readings[YMD].span < readings[*order].span) {
        return TABLE_BAD_DATA(self->error, self->file, 0,
                              "column '%s': no date shows whether the year comes first or last; "
                              "give --dates ymd or --dates %s",
                              self->name.text, *order == DMY ? "dmy" : "mdy");
    }
    return LISSOM_OK;
}

lissom_status date_column_settle(store *rows, const selection *chosen, size_t column,
                                 const char *file, lissom_error *error)
{
    const column_facts *about = &chosen->layout->columns[column];
    const subject self = {rows, store_rows(rows), file, span_excerpt(span_of(about->name)), error};
    const size_t slot = chosen->slots[column];
    stored_column *slots = &rows->columns[slot];
    size_t order = 0;
    const lissom_status status =
        about->dates.is_open ? choose_order(&self, slot, &order) : LISSOM_OK;
    if (status != LISSOM_OK) {
        return status;
    }
    const stored_column settled = slots[order];
    slots[order] = slots[0];
    slots[0] = settled;

    /* A series that runs through 68 and 69 has been cut in two, a century apart. */
    if (about->dates.has_short_years && examine(&self, slot).span > 90.0 * LSM_YEAR) {
        return TABLE_BAD_DATA(error, file, 0,
                              "column '%s': years of two digits are read as 1969 to 2068, and "
                              "these reach both ends; write the years in full",
                              self.name.text);
    }
    if (about->dates.takes_clock) {
        store_add(rows, chosen->slots[column + 1], slot);
    }
    return LISSOM_OK;
}
