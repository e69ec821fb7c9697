/*
 * The projection is done here, and gnuplot draws flat shapes from the back to the front: the box,
 * the dots below the surface, its facets, and the dots above. gnuplot's own surfaces cannot fade.
 */
#include "plot/surface.h"

#include "failure.h"
#include "plot/field.h"
#include "plot/scale.h"
#include "plot/scatter.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_DOTS = 1500, MOST_TEXT_DOTS = 40, MOST_STEMS = 200, TEXT_FACETS = 120 };

static const layer_style aside_dot_style = {MARK_DOT, ASIDE_COLOUR, 'o'};
static const layer_style data_style = {MARK_DOT, 0x30343a, 'o'};

/* In the box, a runs from the nearest corner to the right, b to the left, and z up; all 0 to 1. */
typedef struct spot {
    double a, b, z;
} spot;

typedef struct view {
    const page *sheet;
    const scene *shown;
    const field *grid;
    const double *tints; /* the values that colour the surface */
    scale colours;
    axis floor[2];   /* of each input */
    bool flipped[2]; /* whether it falls away from the nearest corner */
    size_t right;    /* the input along a */
} view;

static place project(spot at)
{
    return (place){0.46 + 0.48 * at.a - 0.37 * at.b,
                   0.04 + 0.17 * at.a + 0.23 * at.b + 0.56 * at.z};
}

/* Look from the lowest corner, so that the surface hides the least of itself. */
static void choose_corner(view *self)
{
    const size_t steps = self->grid->steps;
    for (size_t input = 0; input < 2; input++) {
        const size_t along = input == 0 ? 1 : steps, across = input == 0 ? steps : 1;
        double rise = 0;
        for (size_t line = 0; line < steps; line++) {
            for (size_t k = 0; k + 1 < steps; k++) {
                const size_t node = line * across + k * along;
                if (self->grid->presence[node] > 0 && self->grid->presence[node + along] > 0) {
                    rise += self->grid->fit[node + along] - self->grid->fit[node];
                }
            }
        }
        self->flipped[input] = rise < 0;
    }
    self->right = self->flipped[0] != self->flipped[1]; /* a turn, never a mirror image */
}

static double along_floor(const view *self, size_t input, double value)
{
    const double position = axis_position(&self->floor[input], value);
    return self->flipped[input] ? 1 - position : position;
}

static spot in_box(const view *self, place at, double value)
{
    const range *box = self->shown->extent;
    const double along[] = {along_floor(self, 0, box[0].low + at.u * (box[0].high - box[0].low)),
                            along_floor(self, 1, box[1].low + at.v * (box[1].high - box[1].low))};
    return (spot){along[self->right], along[1 - self->right],
                  fmin(fmax(axis_position(&self->sheet->y, value), 0), 1)};
}

static void write_path(const view *self, size_t count, const spot *path)
{
    for (size_t k = 0; k < count; k++) {
        fprintf(self->sheet->script, "%.4f %.4f\n", project(path[k]).u, project(path[k]).v);
    }
    fputc('\n', self->sheet->script);
}

/* Text at a spot, moved by some letters and lines. */
static void write_text(const view *self, const char *text, spot at, place shift, const char *style)
{
    const page *sheet = self->sheet;
    page_label(
        sheet, text, sheet->left + project(at).u * sheet->panel_width + shift.u * sheet->letter,
        sheet->top - (1 - project(at).v) * sheet->panel_height + shift.v * sheet->line, style);
}

/* A spot on the edge of the floor that is at the right (0) or the left (1), or behind that edge. */
static spot on_side(size_t side, double along, double back, double z)
{
    return side == 0 ? (spot){along, back, z} : (spot){back, along, z};
}

/* Beyond the ticks and along the edge; text, which cannot be turned, runs away from the edge. */
static void write_floor_name(const view *self, size_t side, const char *name, size_t widest_tick)
{
    const page *sheet = self->sheet;
    const double way = side == 0 ? 1 : -1;
    const place near = project(on_side(side, 0, 0, 0)), far = project(on_side(side, 1, 0, 0));
    const double slope =
        (far.v - near.v) * sheet->panel_height / ((far.u - near.u) * sheet->panel_width);
    char turned[80];
    snprintf(turned, sizeof turned, "center rotate by %.0f " PAGE_INK, atan(slope) * 180 / M_PI);
    write_text(self, name, on_side(side, 0.5, 0, 0),
               (place){way * ((double)widest_tick + 1), sheet->format->is_text ? -3 : -2.1},
               !sheet->format->is_text ? turned
               : side == 0             ? "left"
                                       : "right");
}

static void write_names(const view *self)
{
    const page *sheet = self->sheet;
    for (size_t side = 0; side < 2; side++) {
        const size_t input = side == 0 ? self->right : 1 - self->right;
        const axis *ticks = &self->floor[input];
        const double way = side == 0 ? 1 : -1;
        for (size_t k = 0; k < ticks->ticks; k++) {
            write_text(self, ticks->label[k],
                       on_side(side, along_floor(self, input, ticks->value[k]), 0, 0),
                       (place){0.8 * way, -0.6},
                       side == 0 ? "left " PAGE_PALE_INK : "right " PAGE_PALE_INK);
        }
        char room[AXIS_TITLE_SIZE];
        write_floor_name(
            self, side, axis_title(ticks, lissom_model_input_name(self->shown->model, input), room),
            ticks->widest_label);
    }
    for (size_t k = 0; k < sheet->y.ticks; k++) {
        write_text(self, sheet->y.label[k],
                   (spot){0, 1, axis_position(&sheet->y, sheet->y.value[k])}, (place){-1, 0},
                   "right " PAGE_PALE_INK);
    }
    if (!sheet->format->is_text) {
        write_text(self, self->shown->quantity, (spot){0, 1, 0.5},
                   (place){-(double)sheet->y.widest_label - 3.5, 0},
                   "center rotate by 90 " PAGE_INK);
    }
}

/* The rules of the floor and of the two far walls, and the three axes. */
static void write_box(const view *self)
{
    const page *sheet = self->sheet;
    fputs("$rules << END\n", sheet->script);
    for (size_t side = 0; side < 2; side++) {
        const size_t input = side == 0 ? self->right : 1 - self->right;
        for (size_t k = 0; k < self->floor[input].ticks; k++) {
            const double at = along_floor(self, input, self->floor[input].value[k]);
            write_path(self, 3,
                       (spot[]){on_side(side, at, 0, 0), on_side(side, at, 1, 0),
                                on_side(side, at, 1, 1)});
        }
    }
    for (size_t k = 0; k <= sheet->y.ticks; k++) {
        const double z = k < sheet->y.ticks ? axis_position(&sheet->y, sheet->y.value[k]) : 0;
        write_path(self, 3, (spot[]){{0, 1, z}, {1, 1, z}, {1, 0, z}});
    }
    fputs("END\n$axes << END\n", sheet->script);
    write_path(self, 4, (spot[]){{0, 1, 1}, {0, 1, 0}, {0, 0, 0}, {1, 0, 0}});
    fputs("END\n", sheet->script);
}

/* The blocks $data and $stems, of the rows on one side of the surface. */
static void write_rows(const view *self, bool below)
{
    FILE *script = self->sheet->script;
    const field *grid = self->grid;
    const unsigned transparency = grid->dots > MOST_STEMS ? 0x70000000 : 0;
    for (int stems = 0; stems < 2; stems++) {
        fputs(stems ? "$stems << END\n" : "$data << END\n", script);
        for (size_t k = 0; k < grid->dots; k++) {
            const place at = field_place(self->shown, grid->dot_rows[k]);
            const range heights = self->sheet->y.limits;
            const double y =
                fmin(fmax(self->shown->response[grid->dot_rows[k]], heights.low), heights.high);
            const bool aside = self->shown->aside[grid->dot_rows[k]];
            const double fit = field_at(grid, grid->fit, at);
            const spot ends[] = {in_box(self, at, y), in_box(self, at, fit)};
            if ((y < fit) == below && !stems) {
                fprintf(script, "%.4f %.4f %u\n", project(ends[0]).u, project(ends[0]).v,
                        aside ? aside_dot_style.colour : transparency | data_style.colour);
            } else if ((y < fit) == below && grid->dots <= MOST_STEMS && isfinite(fit) && !aside) {
                write_path(self, 2, ends);
            }
        }
        fputs("END\n", script);
    }
}

static void write_facet(const view *self, place middle, double half)
{
    FILE *script = self->sheet->script;
    const field *grid = self->grid;
    const double presence = field_at(grid, grid->presence, middle);
    const double fit = field_at(grid, grid->fit, middle),
                 tint = field_at(grid, self->tints, middle);
    if (!isfinite(fit + tint) || presence < (self->sheet->format->is_text ? 0.5 : 0.05)) {
        return;
    }
    if (self->sheet->format->is_text) {
        const place at = project(in_box(self, middle, fit));
        fprintf(script, "%.4f %.4f \"%c\"\n", at.u, at.v, scale_letter(&self->colours, tint));
        return;
    }
    fputs("set object polygon", script);
    for (size_t k = 0; k <= 4; k++) {
        /* Just inside the cell, where no neighbour without a fit has a say. */
        const double reach = half * (1 - 1e-6);
        const place corner = {middle.u + (k == 1 || k == 2 ? reach : -reach),
                              middle.v + (k == 2 || k == 3 ? reach : -reach)};
        const place at = project(in_box(self, corner, field_at(grid, grid->fit, corner)));
        fprintf(script, " %s %.4f, %.4f", k == 0 ? "from" : "to", at.u, at.v);
    }
    fprintf(script,
            " back fillcolor rgb '#%06x' fillstyle transparent solid %.2f border linecolor rgb "
            "'#%02x40343a' linewidth 0.25\n",
            scale_colour(&self->colours, tint, 1), 0.8 * presence, (unsigned)(255 - 90 * presence));
}

static void write_facets(const view *self)
{
    const size_t count = self->sheet->format->is_text ? TEXT_FACETS : self->grid->steps - 1;
    for (size_t j = count; j-- > 0;) {
        for (size_t i = count; i-- > 0;) {
            const double u = ((double)i + 0.5) / (double)count,
                         v = ((double)j + 0.5) / (double)count;
            write_facet(self, (place){self->flipped[0] ? 1 - u : u, self->flipped[1] ? 1 - v : v},
                        0.5 / (double)count);
        }
    }
}

static void write_layers(const view *self)
{
    const page *sheet = self->sheet;
    FILE *script = sheet->script;
    const bool text = sheet->format->is_text;

    write_box(self);
    fputs(text ? "plot $axes with lines linetype 0\n"
               : "plot $rules with lines linewidth 0.4 linecolor rgb '#dcdcdc', "
                 "$axes with lines linewidth 0.6 linecolor rgb '#555555'\n",
          script);
    fputs("unset label\nunset object\nunset arrow\n", script);
    for (int below = 1; below >= 0; below--) {
        write_rows(self, below);
        if (!below) {
            fputs(text ? "$facets << END\n" : "", script);
            write_facets(self);
            fputs(text ? "END\n" : "", script);
            write_names(self);
        }
        /* gnuplot needs a layer that is not empty: a line out of sight. */
        fprintf(script, "plot -1, %s$data",
                !text   ? "$stems with lines linewidth 0.4 linecolor rgb '#555555', "
                : below ? ""
                        : "$facets with labels, ");
        page_layer(sheet, &data_style, 0.85 * scatter_dot_width(self->grid->dots, sheet));
        fputc('\n', script);
    }
}

static range find_heights(const field *grid, const scene *shown)
{
    range heights = field_range(grid, grid->fit);
    for (size_t k = 0; k < grid->dots; k++) {
        const size_t row = grid->dot_rows[k];
        range_include(&heights, shown->kept[row] ? shown->response[row] : NAN);
    }
    return heights;
}

lissom_status surface_write(FILE *script, const plot_format *format, const scene *shown,
                            lissom_error *error)
{
    field grid;
    page sheet;
    lissom_status status =
        field_create(&grid, shown, format->is_text ? MOST_TEXT_DOTS : MOST_DOTS, error);
    const page_plan plan = {
        .panels = 1,
        .x_names = (const char *[]){""},
        .y_name = shown->quantity,
        .y_values = status ? range_empty() : find_heights(&grid, shown),
        .subtitle = grid.subtitle,
        .key = (key_entry[]){{&data_style, grid.dots_name}, {&aside_dot_style, "set aside"}},
        .key_entries = shown->rows_aside > 0 && !format->is_text ? 2 : grid.dots > 0,
        .has_scales = true};
    if (!status) {
        status = page_begin(&sheet, script, format, &plan, error);
    }
    if (!status) {
        view seen = {&sheet, shown, &grid, .tints = grid.reach ? grid.reach : grid.fit};
        seen.colours = scale_create(&sheet, grid.reach ? PALETTE_BAND : PALETTE_FIT,
                                    field_range(&grid, seen.tints));
        for (size_t input = 0; input < 2; input++) {
            seen.floor[input] = axis_create(shown->extent[input], format->is_text ? 4 : 6);
        }
        choose_corner(&seen);
        page_frame(&sheet, 0);
        fputs("unset border\nunset tics\nunset grid\n", script);
        scale_write_bar(&seen.colours, &sheet, 0, grid.reach ? grid.reach_name : shown->quantity);
        write_layers(&seen);
        page_end(&sheet);
    }
    field_free(&grid);
    return status;
}
