#include "plot/contour.h"

#include "failure.h"
#include "plot/field.h"
#include "plot/scale.h"
#include "plot/scatter.h"

#include <math.h>
#include <stdlib.h>

enum { PIXELS = 200, MOST_DOTS = 1000, MOST_TEXT_DOTS = 40 };

/* What is left of a colour far from the data. */
static const double FAINTEST = 0.15;

static const layer_style data_style = {MARK_DOT, 0x30343a, 'o'};

/* One panel. */
typedef struct map {
    const page *sheet;
    const scene *shown;
    const field *grid;
    const double *values;
    scale colours;
    axis x;
    place label[AXIS_MOST_TICKS]; /* of each level; NaN for none */
} map;

/* From the bounding box to the panel, which has a margin around it. */
static place on_panel(const map *self, place at)
{
    const range *box = self->shown->extent;
    return (place){axis_position(&self->x, box[0].low + at.u * (box[0].high - box[0].low)),
                   axis_position(&self->sheet->y, box[1].low + at.v * (box[1].high - box[1].low))};
}

static void write_place(const map *self, place at)
{
    const place moved = on_panel(self, at);
    fprintf(self->sheet->script, "%.4f %.4f", moved.u, moved.v);
}

/* The first row and column give the places: gnuplot is slow to work them out by a formula. */
static void write_pixels(const map *self)
{
    fprintf(self->sheet->script, "%d", PIXELS);
    for (size_t i = 0; i < PIXELS; i++) {
        fprintf(self->sheet->script, " %.9f",
                on_panel(self, (place){((double)i + 0.5) / PIXELS, 0}).u);
    }
    fputc('\n', self->sheet->script);
    for (size_t j = 0; j < PIXELS; j++) {
        fprintf(self->sheet->script, "%.9f ",
                on_panel(self, (place){0, ((double)j + 0.5) / PIXELS}).v);
        for (size_t i = 0; i < PIXELS; i++) {
            const place at = {((double)i + 0.5) / PIXELS, ((double)j + 0.5) / PIXELS};
            const double value = field_at(self->grid, self->values, at);
            const double presence = field_at(self->grid, self->grid->presence, at);
            const double strength = isfinite(value) ? FAINTEST + (1 - FAINTEST) * presence : 0;
            fprintf(self->sheet->script, "%u ", scale_colour(&self->colours, value, strength));
        }
        fputc('\n', self->sheet->script);
    }
}

/* Twice as fine as the characters, so that none is missed. */
static void write_letters(const map *self)
{
    const size_t across = 2 * (size_t)self->sheet->panel_width;
    const size_t down = 2 * (size_t)self->sheet->panel_height;
    for (size_t j = 0; j <= down; j++) {
        for (size_t i = 0; i <= across; i++) {
            const place at = {(double)i / (double)across, (double)j / (double)down};
            const double value = field_at(self->grid, self->values, at);
            if (isfinite(value) && field_at(self->grid, self->grid->presence, at) >= 0.5) {
                write_place(self, at);
                fprintf(self->sheet->script, " \"%c\"\n", scale_letter(&self->colours, value));
            }
        }
    }
}

/* Where a level crosses one of the two triangles of each cell, if it does and the data are near. */
static bool find_crossing(const map *self, size_t triangle, double level, place ends[2])
{
    const size_t steps = self->grid->steps, cell = triangle / 2;
    const size_t first = cell / (steps - 1) * steps + cell % (steps - 1);
    const size_t corner[] = {first, first + (triangle % 2 ? 1 : steps), first + steps + 1};
    size_t count = 0;
    for (size_t k = 0; k < 3; k++) {
        const size_t a = corner[k], b = corner[(k + 1) % 3], a_row = a / steps, b_row = b / steps;
        if (!isfinite(self->values[a]) || self->grid->presence[a] < 0.5) {
            return false;
        }
        if ((self->values[a] < level) != (self->values[b] < level)) {
            const double t = (level - self->values[a]) / (self->values[b] - self->values[a]);
            ends[count++] = (place){
                ((1 - t) * (double)(a % steps) + t * (double)(b % steps)) / (double)(steps - 1),
                ((1 - t) * (double)a_row + t * (double)b_row) / (double)(steps - 1)};
        }
    }
    return count == 2;
}

static size_t count_triangles(const map *self)
{
    return 2 * (self->grid->steps - 1) * (self->grid->steps - 1);
}

/* How far apart two places are, where 1 is from the middle of a label to its edge. */
static double apart(const map *self, place a, place b)
{
    const page *sheet = self->sheet;
    const double half_width = 0.4 * sheet->letter * (double)self->colours.axis.widest_label + 2;
    return fmax(fabs(a.u - b.u) * sheet->panel_width / half_width,
                fabs(a.v - b.v) * sheet->panel_height / (0.42 * sheet->line));
}

/* The room for a label here: from the frame, from earlier labels and, less dearly, from dots. */
static double room_at(const map *self, size_t level, place at)
{
    double room = fmin(apart(self, at, (place){round(at.u), at.v}),
                       apart(self, at, (place){at.u, round(at.v)}));
    for (size_t k = 0; k < level; k++) {
        room = isnan(self->label[k].u) ? room : fmin(room, apart(self, at, self->label[k]) / 2);
    }
    for (size_t k = 0; k < self->grid->dots && room > 1; k++) {
        const place dot = field_place(self->shown, self->grid->dot_rows[k]);
        room = fmin(room, 1 + apart(self, at, dot));
    }
    return room;
}

static void write_labels(map *self)
{
    const axis *levels = &self->colours.axis;
    for (size_t level = 0; level < levels->ticks; level++) {
        double most = 1;
        self->label[level] = (place){NAN, NAN};
        for (size_t triangle = 0; triangle < count_triangles(self); triangle++) {
            place ends[2] = {{0}};
            const double room = find_crossing(self, triangle, levels->value[level], ends)
                                    ? room_at(self, level, ends[0])
                                    : 0;
            if (room > most) {
                most = room;
                self->label[level] = ends[0];
            }
        }
        if (most > 1) {
            const place at = on_panel(self, self->label[level]);
            fprintf(self->sheet->script,
                    "set label '%s' at %.4f, %.4f center front font ',7' textcolor rgb '#111111'\n",
                    levels->label[level], at.u, at.v);
        }
    }
}

/* At each tick of the colour bar and, if those are few, half a step to either side of each. */
static void write_lines(const map *self)
{
    const axis *levels = &self->colours.axis;
    const bool halved = levels->ticks > 1 && levels->ticks < 5;
    const double half = (levels->value[1] - levels->value[0]) / 2;
    for (size_t line = 0; line < (halved ? 2 * levels->ticks + 1 : levels->ticks); line++) {
        const double level =
            halved ? levels->value[0] + ((double)line - 1) * half : levels->value[line];
        for (size_t triangle = 0; triangle < count_triangles(self); triangle++) {
            place ends[2] = {{0}};
            bool drawn = find_crossing(self, triangle, level, ends);
            for (size_t k = 0; drawn && k < levels->ticks; k++) {
                drawn = isnan(self->label[k].u) || apart(self, ends[0], self->label[k]) > 1;
            }
            for (size_t end = 0; drawn && end < 2; end++) {
                write_place(self, ends[end]);
                fputs(end == 0 ? "\n" : "\n\n", self->sheet->script);
            }
        }
    }
}

/* On the map of the fit a dot has the colour of its response, so that a residual stands out. */
static void write_dots(const map *self, bool aside)
{
    for (size_t k = 0; k < self->grid->dots; k++) {
        const size_t row = self->grid->dot_rows[k];
        if (self->shown->aside[row] == aside) {
            write_place(self, field_place(self->shown, row));
            fprintf(self->sheet->script, " %u %u\n", aside ? aside_style.colour : data_style.colour,
                    scale_colour(&self->colours, self->shown->response[row], 1));
        }
    }
}

static void write_map(map *self)
{
    const page *sheet = self->sheet;
    FILE *script = sheet->script;
    const bool of_fit = self->colours.palette == PALETTE_FIT;

    fputs("$data << END\n", script);
    write_dots(self, false);
    fputs("END\n$aside << END\n", script);
    write_dots(self, true);
    fputs("END\n$map << END\n", script);
    if (sheet->format->is_text) {
        write_letters(self);
        fprintf(script, "END\nplot $map with labels%s\n",
                of_fit ? ", $data using 1:2:('o') with labels, $aside using 1:2:('x') with labels"
                       : "");
        return;
    }
    write_pixels(self);
    fputs("END\n", script);
    write_labels(self);
    fputs("$lines << END\n", script);
    write_lines(self);

    const double width = fmin(scatter_dot_width(self->grid->dots, sheet) * 1.2, 4);
    fputs("END\nunset grid\nplot $map nonuniform matrix using 1:2:3 with rgbimage, "
          "$lines with lines linewidth 0.5 linecolor rgb '#2a2f38', $data",
          script);
    page_layer(sheet, &data_style, of_fit ? width : 0.45 * width);
    if (of_fit) {
        fputs(", $data using 1:2:4", script);
        page_dots(sheet, width - 0.8);
        fputs(", $aside", script);
        page_layer(sheet, &aside_style, 1.3 * width);
    }
    fputc('\n', script);
}

lissom_status contour_write(FILE *script, const plot_format *format, const scene *shown,
                            lissom_error *error)
{
    const char *x_name = lissom_model_input_name(shown->model, 0);
    field grid;
    page sheet;
    lissom_status status =
        field_create(&grid, shown, format->is_text ? MOST_TEXT_DOTS : MOST_DOTS, error);
    const page_plan plan = {
        .panels = grid.reach ? 2 : 1,
        .x_names = (const char *[]){x_name, x_name},
        .y_name = lissom_model_input_name(shown->model, 1),
        .y_values = shown->extent[1],
        .subtitle = grid.subtitle,
        .key = (key_entry[]){{&data_style, grid.dots_name}, {&aside_style, "set aside"}},
        .key_entries = shown->rows_aside > 0 ? 2 : grid.dots > 0,
        .has_scales = true};
    if (!status) {
        status = page_begin(&sheet, script, format, &plan, error);
    }
    for (size_t panel = 0; panel < plan.panels && !status; panel++) {
        map drawn = {&sheet, shown, &grid, panel == 0 ? grid.fit : grid.reach,
                     .x = page_panel(&sheet, panel, shown->extent[0])};
        drawn.colours = scale_create(&sheet, panel == 0 ? PALETTE_FIT : PALETTE_BAND,
                                     field_range(&grid, drawn.values));
        scale_write_bar(&drawn.colours, &sheet, panel,
                        panel == 0 ? shown->quantity : grid.reach_name);
        write_map(&drawn);
    }
    if (!status) {
        page_end(&sheet);
    }
    field_free(&grid);
    return status;
}
