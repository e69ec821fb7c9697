#include "plot/contour.h"

#include "failure.h"
#include "plot/field.h"
#include "plot/isolines.h"
#include "plot/polyline.h"
#include "plot/scale.h"
#include "plot/scatter.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* Along each side of a map's image. Where they are blended, few more than the grid's are enough. */
enum { PIXELS = 200, SMOOTHED_PIXELS = 100 };

enum { MOST_DOTS = 1000, MOST_TEXT_DOTS = 40 };

/* What is left of a colour far from the data. */
static const double FAINTEST = 0.15;

/* Lines stop at their last place that is this far from a label, by `apart`. */
static const double LABEL_GAP = 0.92;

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

static size_t count_pixels(const map *self)
{
    return self->sheet->format->smooths_images ? SMOOTHED_PIXELS : PIXELS;
}

static place pixel_place(const map *self, size_t i, size_t j)
{
    const double pixels = (double)count_pixels(self);
    return (place){((double)i + 0.5) / pixels, ((double)j + 0.5) / pixels};
}

/* The image's part of a plot command. */
static void write_image(const map *self)
{
    const place first = on_panel(self, pixel_place(self, 0, 0));
    const place next = on_panel(self, pixel_place(self, 1, 1));
    fprintf(self->sheet->script,
            "'-' binary array=(%zu, %zu) format='%%uint32' origin=(%.9f, %.9f) dx=%.9f dy=%.9f "
            "using 1 with rgbimage",
            count_pixels(self), count_pixels(self), first.u, first.v, next.u - first.u,
            next.v - first.v);
}

/* They follow the line of that command. */
static void write_pixels(const map *self)
{
    const size_t pixels = count_pixels(self);
    for (size_t j = 0; j < pixels; j++) {
        uint32_t row[PIXELS];
        for (size_t i = 0; i < pixels; i++) {
            const place at = pixel_place(self, i, j);
            const double value = field_at(self->grid, self->values, at);
            const double presence = field_at(self->grid, self->grid->presence, at);
            const double strength = isfinite(value) ? FAINTEST + (1 - FAINTEST) * presence : 0;
            row[i] = scale_colour(&self->colours, value, strength);
        }
        fwrite(row, sizeof *row, pixels, self->sheet->script);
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

/* How far apart two places are, where 1 is from the middle of a label to its edge. */
static double apart(const map *self, place a, place b)
{
    const page *sheet = self->sheet;
    const double half_width = 0.4 * sheet->letter * (double)self->colours.axis.widest_label + 2;
    const double across = fabs(a.u - b.u) * sheet->panel_width / half_width;
    const double down = fabs(a.v - b.v) * sheet->panel_height / (0.42 * sheet->line);
    return across > down ? across : down;
}

/*
 * The room for a label here: from the frame, from earlier labels and, less dearly, from dots. It
 * is exact only if above `rival`.
 */
static double room_at(const map *self, size_t level, place at, double rival)
{
    double room = fmin(apart(self, at, (place){round(at.u), at.v}),
                       apart(self, at, (place){at.u, round(at.v)}));
    for (size_t k = 0; k < level; k++) {
        room = isnan(self->label[k].u) ? room : fmin(room, apart(self, at, self->label[k]) / 2);
    }
    for (size_t k = 0; k < self->grid->dots && room > rival; k++) {
        const double left = 1 + apart(self, at, field_place(self->shown, self->grid->dot_rows[k]));
        room = left < room ? left : room;
    }
    return room;
}

static void write_label(map *self, size_t level, const isolines *lines)
{
    double most = 1;
    self->label[level] = (place){NAN, NAN};
    for (const place *at = lines->places; at < lines->places + lines->count; at++) {
        const double room = isnan(at->u) ? 0 : room_at(self, level, *at, most);
        if (room > most) {
            most = room;
            self->label[level] = *at;
        }
    }
    if (most > 1) {
        const place at = on_panel(self, self->label[level]);
        fprintf(self->sheet->script,
                "set label '%s' at %.4f, %.4f center front font ',7' textcolor rgb '#111111'\n",
                self->colours.axis.label[level], at.u, at.v);
    }
}

/* They break at the labels. */
static void write_lines(const map *self, const isolines *lines)
{
    polyline line = {.sheet = self->sheet};
    for (const place *at = lines->places; at < lines->places + lines->count; at++) {
        bool drawn = !isnan(at->u);
        for (size_t k = 0; drawn && k < self->colours.axis.ticks; k++) {
            drawn = isnan(self->label[k].u) || apart(self, *at, self->label[k]) > LABEL_GAP;
        }
        if (drawn) {
            const place moved = on_panel(self, *at);
            polyline_add(&line, moved.u, moved.v);
        } else {
            polyline_end(&line);
        }
    }
}

/* At each tick of the colour bar and, if those are few, half a step to either side of each. */
static lissom_status write_contours(map *self, lissom_error *error)
{
    const axis *levels = &self->colours.axis;
    const size_t ticks = levels->ticks, count = ticks > 1 && ticks < 5 ? 2 * ticks + 1 : ticks;
    const double step = levels->value[1] - levels->value[0];
    isolines lines[2 * AXIS_MOST_TICKS + 1] = {{0}};
    lissom_status status = LISSOM_OK;
    for (size_t k = 0; k < count && !status; k++) {
        const double level =
            k < ticks ? levels->value[k] : levels->value[0] + ((double)(k - ticks) - 0.5) * step;
        status = isolines_find(self->grid, self->values, level, &lines[k], error);
        if (!status && k < ticks) {
            write_label(self, k, &lines[k]);
        }
    }
    fputs("$lines << END\n", self->sheet->script);
    for (size_t k = 0; k < count; k++) {
        if (!status) {
            write_lines(self, &lines[k]);
        }
        free(lines[k].places);
    }
    fputs("END\n", self->sheet->script);
    return status;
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

static lissom_status write_map(map *self, lissom_error *error)
{
    const page *sheet = self->sheet;
    FILE *script = sheet->script;
    const bool of_fit = self->colours.palette == PALETTE_FIT;

    fputs("$data << END\n", script);
    write_dots(self, false);
    fputs("END\n$aside << END\n", script);
    write_dots(self, true);
    fputs("END\n", script);
    if (sheet->format->is_text) {
        fputs("$map << END\n", script);
        write_letters(self);
        fprintf(script, "END\nplot $map with labels%s\n",
                of_fit ? ", $data using 1:2:('o') with labels, $aside using 1:2:('x') with labels"
                       : "");
        return LISSOM_OK;
    }
    const lissom_status status = write_contours(self, error);

    const double width = fmin(scatter_dot_width(self->grid->dots, sheet) * 1.2, 4);
    fputs("unset grid\nplot ", script);
    write_image(self);
    fputs(", $lines with lines linewidth 0.5 linecolor rgb '#2a2f38', $data", script);
    page_layer(sheet, &data_style, of_fit ? width : 0.45 * width);
    if (of_fit) {
        fputs(", $data using 1:2:4", script);
        page_dots(sheet, width - 0.8);
        fputs(", $aside", script);
        page_layer(sheet, &aside_style, 1.3 * width);
    }
    fputc('\n', script);
    write_pixels(self);
    return status;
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
        status = write_map(&drawn, error);
    }
    if (!status) {
        page_end(&sheet);
    }
    field_free(&grid);
    return status;
}
