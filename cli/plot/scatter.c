/*
 * Many rows are gathered in cells smaller than a dot. Each cell that holds any gets one dot, at
 * their centre and darker the more they are. A lone row so keeps its own place, and the cost of
 * drawing depends on the panel's area, not on the rows.
 */
#include "plot/scatter.h"

#include "failure.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SINGLE_DOTS = 5000 };
static const double CELL_WIDTH = 1.2; /* in points */

static const double EDGE = 0.012; /* in heights of the panel */

typedef struct cell {
    double x, y, count;
} cell;

double scatter_dot_width(size_t rows, const page *sheet)
{
    const double width = 9 * pow((double)rows, -0.18) * (sheet->across > 1 ? 0.75 : 1);
    return fmin(fmax(width, 1.5 * CELL_WIDTH), 4.5);
}

static double lone_opacity(size_t rows)
{
    return fmin(fmax(1.25 - 0.25 * log10((double)rows), 0.45), 0.8);
}

/* gnuplot takes transparency in the top byte of the colour. */
static void write_dot(FILE *script, double x, double y, unsigned colour, double opacity)
{
    fprintf(script, "%.4f %.4f %u\n", x, y, (unsigned)(255 * (1 - opacity)) << 24U | colour);
}

static bool place(const scatter *self, size_t row, const axis *x, const page *sheet, cell *dot)
{
    /* In text the lowest line is the axis. */
    const double bottom = sheet->format->is_text ? 1.2 / sheet->panel_height : EDGE;
    *dot = (cell){axis_position(x, self->x[row]), axis_position(&sheet->y, self->y[row]), 1};
    if (self->beyond > 0) {
        dot->y = dot->y >= 1 ? 1 - EDGE : NAN;
    } else if (self->beyond < 0) {
        dot->y = dot->y < 0 ? bottom : NAN;
    }
    return self->used[row] && dot->x >= 0 && dot->x < 1 && dot->y >= 0 && dot->y < 1;
}

static lissom_status write_thinned(const scatter *self, const page *sheet, const axis *x,
                                   lissom_error *error)
{
    const double cell_width = sheet->format->is_text ? 0.5 : CELL_WIDTH;
    const size_t across = (size_t)(sheet->panel_width / cell_width) + 1;
    const size_t down = (size_t)(sheet->panel_height / cell_width) + 1;
    cell *cells = calloc(across * down, sizeof *cells);
    if (!cells) {
        return FAIL_MEMORY(error);
    }
    double most = 1;
    for (size_t row = 0; row < self->rows; row++) {
        cell dot;
        if (place(self, row, x, sheet, &dot)) {
            cell *sum =
                &cells[(size_t)(dot.y * (double)down) * across + (size_t)(dot.x * (double)across)];
            *sum = (cell){sum->x + dot.x, sum->y + dot.y, sum->count + 1};
            most = sum->count > most ? sum->count : most;
        }
    }
    /* Opacity follows the logarithm of the count, so that a dense cloud still shows its core. */
    const double lone = lone_opacity(self->rows_used);
    const double densest = fmin(1 - pow(1 - lone, most), 0.9);
    for (const cell *sum = cells; sum < cells + across * down; sum++) {
        if (sum->count > 0) {
            const double crowding = sum->count > 1 ? log(sum->count) / log(most) : 0;
            write_dot(sheet->script, sum->x / sum->count, sum->y / sum->count, self->colour,
                      lone + crowding * (densest - lone));
        }
    }
    free(cells);
    return LISSOM_OK;
}

lissom_status scatter_write(const scatter *self, const page *sheet, const axis *x,
                            lissom_error *error)
{
    if (self->rows_used > MOST_SINGLE_DOTS) {
        return write_thinned(self, sheet, x, error);
    }
    for (size_t row = 0; row < self->rows; row++) {
        cell dot;
        if (place(self, row, x, sheet, &dot)) {
            write_dot(sheet->script, dot.x, dot.y, self->colour, lone_opacity(self->rows_used));
        }
    }
    return LISSOM_OK;
}
