#include "plot/field.h"

#include "base/golden.h"
#include "failure.h"
#include "plot/median.h"

#include <math.h>
#include <stdlib.h>

/* Fading starts at some limit, and is complete at this multiple of it. */
static const double FADED = 2;

/* Without the rows, the limit is this multiple of the lower quartile of the band's width. */
static const double WIDE_BAND = 2.5;

static double fade(double amount, double limit)
{
    const double left = fmin(fmax((FADED - amount / limit) / (FADED - 1), 0), 1);
    return left * left * (3 - 2 * left);
}

place field_place(const scene *shown, size_t row)
{
    const range *box = shown->extent;
    return (place){(shown->input[0][row] - box[0].low) / (box[0].high - box[0].low),
                   (shown->input[1][row] - box[1].low) / (box[1].high - box[1].low)};
}

/* One pass of the squared distance transform, along lines whose nodes are `stride` apart. */
static void spread(size_t steps, size_t stride, const double *from, double *to)
{
    const size_t across = stride == 1 ? steps : 1;
    for (size_t line = 0; line < steps; line++) {
        for (size_t own = 0; own < steps; own++) {
            double nearest = HUGE_VAL;
            for (size_t k = 0; k < steps; k++) {
                const double gap = (double)k - (double)own;
                const double square = from[line * across + k * stride] + gap * gap;
                nearest = square < nearest ? square : nearest;
            }
            to[line * across + own * stride] = nearest;
        }
    }
}

/* Among evenly scattered rows, one place in twenty is farther than 1 / sqrt(rows) from all. */
static void fade_by_distance(const field *self, const scene *shown, double *room)
{
    const double last = (double)(self->steps - 1);
    const double limit = fmax(0.03, 1 / sqrt((double)shown->rows_used));
    double *squares = self->presence;
    for (size_t node = 0; node < self->steps * self->steps; node++) {
        squares[node] = HUGE_VAL;
    }
    for (size_t row = 0; row < shown->rows; row++) {
        if (shown->used[row]) {
            const place at = field_place(shown, row);
            squares[(size_t)(at.v * last + 0.5) * self->steps + (size_t)(at.u * last + 0.5)] = 0;
        }
    }
    spread(self->steps, 1, squares, room);
    spread(self->steps, self->steps, room, squares);
    for (size_t node = 0; node < self->steps * self->steps; node++) {
        self->presence[node] = fade(sqrt(squares[node]) / last, limit);
    }
}

/* The median of the band's half-widths up to `most`; infinite if there are none. */
static double median_reach(const field *self, double most, double *room)
{
    size_t count = 0;
    for (size_t node = 0; self->reach && node < self->steps * self->steps; node++) {
        room[count] = self->reach[node];
        count += room[count] > 0 && room[count] <= most;
    }
    return count > 0 ? median_in_place(room, count) : HUGE_VAL;
}

static void fade_by_band(const field *self, double *room)
{
    const double limit = WIDE_BAND * median_reach(self, median_reach(self, HUGE_VAL, room), room);
    for (size_t node = 0; node < self->steps * self->steps; node++) {
        self->presence[node] = self->reach ? fade(self->reach[node], limit) : 1;
    }
}

/* Steps of the golden ratio take an even share of the rows, in step with no pattern of theirs. */
static void choose_dots(field *self, const scene *shown, size_t most)
{
    const double share = (double)most / (double)shown->rows_used;
    size_t seen = 0;
    for (size_t row = 0; row < shown->rows && self->dots < most; row++) {
        if (shown->used[row]) {
            self->dot_rows[self->dots] = row;
            self->dots += lsm_golden_fraction((double)seen++) < share;
        }
    }
    snprintf(self->dots_name, sizeof self->dots_name,
             shown->is_thinned               ? "data (%zu of the rows)"
             : self->dots < shown->rows_used ? "data (%zu of %zu rows)"
                                             : "data",
             self->dots, shown->rows_used);
}

lissom_status field_create(field *self, const scene *shown, size_t most_dots, lissom_error *error)
{
    const size_t nodes = shown->steps * shown->steps;
    const bool banded = shown->band[0] != '\0';
    const double *lower = lissom_result_find(shown->curve, "lower");
    const double *upper = lissom_result_find(shown->curve, "upper");
    double *room = calloc(nodes, sizeof *room);
    const char *note = "";

    *self = (field){.steps = shown->steps,
                    .fit = lissom_result_find(shown->curve, "fit"),
                    .reach = banded ? calloc(nodes, sizeof(double)) : NULL,
                    .presence = calloc(nodes, sizeof(double)),
                    .dot_rows = calloc(most_dots, sizeof(size_t))};
    if (!room || (banded && !self->reach) || !self->presence || !self->dot_rows) {
        free(room);
        return FAIL_MEMORY(error);
    }
    snprintf(self->reach_name, sizeof self->reach_name, "half-width of %s", shown->band);
    for (size_t node = 0; banded && node < nodes; node++) {
        self->reach[node] = (upper[node] - lower[node]) / 2;
    }
    if (shown->rows_used > 0) {
        fade_by_distance(self, shown, room);
    } else {
        fade_by_band(self, room);
    }
    for (size_t node = 0; node < nodes; node++) {
        if (!isfinite(self->fit[node])) {
            self->presence[node] = 0;
        } else if (self->presence[node] < 0.9) {
            note = shown->rows_used > 0 ? "\nFaded where there are no data"
                                        : "\nFaded where the band is unusually wide";
        }
    }
    if (shown->response) {
        choose_dots(self, shown, most_dots);
    }
    free(room);
    if (asprintf(&self->subtitle, "%s%s", shown->caption, note) < 0) {
        self->subtitle = NULL;
        return FAIL_MEMORY(error);
    }
    return LISSOM_OK;
}

void field_free(field *self)
{
    free(self->subtitle);
    free(self->reach);
    free(self->presence);
    free(self->dot_rows);
}

double field_at(const field *self, const double *values, place where)
{
    const double last = (double)(self->steps - 1);
    const double i = fmin(floor(where.u * last), last - 1), s = where.u * last - i;
    const double j = fmin(floor(where.v * last), last - 1), t = where.v * last - j;
    const double *below = values + (size_t)j * self->steps + (size_t)i;
    const double *above = below + self->steps;
    return (1 - t) * ((1 - s) * below[0] + s * below[1]) + t * ((1 - s) * above[0] + s * above[1]);
}

range field_range(const field *self, const double *values)
{
    range found = range_empty();
    for (size_t node = 0; node < self->steps * self->steps; node++) {
        if (self->presence[node] >= 0.5) {
            range_include(&found, values[node]);
        }
    }
    return found;
}
