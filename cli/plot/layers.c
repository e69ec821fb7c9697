#include "plot/layers.h"

#include "failure.h"
#include "plot/median.h"
#include "plot/partial.h"
#include "plot/polyline.h"
#include "plot/scatter.h"

#include <math.h>
#include <stdlib.h>

enum { TRUTH_BINS = 1000 };

const palette usual_palette = {
    {MARK_DOT, 0x7a828c, 'o'}, {MARK_SHADE, 0x2b83d6, '.'}, {MARK_LINE, 0x0b4a8f, '*'}};

static const layer_style true_curve_style = {MARK_DASHES, 0xd55e00, '+'};
static const layer_style true_dot_style = {MARK_DOT, 0xd55e00, '+'};
static const layer_style zero_style = {MARK_DASHES, 0x555555, '-'};

typedef struct layer {
    const char *block;
    const layer_style *style;
    double dot_width;
} layer;

/* The part of the scene's slices that runs along one input. */
typedef struct slice {
    size_t points;
    const double *x, *fit, *lower, *upper;
} slice;

static slice slice_along(const scene *shown, size_t input)
{
    const size_t first = input * shown->steps;
    return (slice){
        shown->steps, lissom_result_values(shown->curve, input) + first,
        lissom_result_find(shown->curve, "fit") + first,
        (shown->lower ? shown->lower : lissom_result_find(shown->curve, "lower")) + first,
        (shown->upper ? shown->upper : lissom_result_find(shown->curve, "upper")) + first};
}

/* The heights of a panel's dots. For a term they are partial values, good until the next call. */
static const double *heights(const scene *shown, size_t input, const double *values)
{
    if (!values || !shown->residuals) {
        return values;
    }
    partial_values(shown, input, values, shown->partial);
    return shown->partial;
}

static void include_dots(const scene *shown, const double *values, const bool *chosen, range *core)
{
    for (size_t input = 0; values && input < (shown->residuals ? shown->inputs : 1); input++) {
        const double *y = heights(shown, input, values);
        for (size_t row = 0; row < shown->rows; row++) {
            if (chosen[row]) {
                range_include(core, y[row]);
            }
        }
    }
}

/* The band's median half-width over all slices; 0 if it has none. */
static lissom_status find_usual_reach(const slice *all, double *reach, lissom_error *error)
{
    double *reaches = calloc(all->points, sizeof *reaches);
    if (!reaches) {
        return FAIL_MEMORY(error);
    }
    size_t count = 0;
    for (size_t k = 0; k < all->points; k++) {
        reaches[count] = (all->upper[k] - all->lower[k]) / 2;
        count += isfinite(reaches[count]) != 0;
    }
    *reach = count > 0 ? median_in_place(reaches, count) : 0;
    free(reaches);
    return LISSOM_OK;
}

lissom_status layers_find_range(const scene *shown, range *values, lissom_error *error)
{
    slice all = slice_along(shown, 0);
    all.points = lissom_result_rows(shown->curve);
    range core = range_empty();
    include_dots(shown, shown->response, shown->kept, &core);
    include_dots(shown, shown->truth, shown->used, &core);
    if (core.low >= core.high) {
        double reach = 0;
        const lissom_status status = find_usual_reach(&all, &reach, error);
        if (status) {
            return status;
        }
        for (size_t k = 0; k < all.points; k++) {
            range_include(&core, all.fit[k] - reach);
            range_include(&core, all.fit[k] + reach);
        }
    }
    if (shown->is_slope) {
        range_include(&core, 0);
    }
    *values = core;
    for (size_t k = 0; k < all.points; k++) {
        range_include(values, all.fit[k]);
        range_include(values, all.lower[k]);
        range_include(values, all.upper[k]);
    }
    include_dots(shown, shown->response, shown->aside, values);
    const double stretch = (core.high - core.low) / 3;
    values->low = fmax(values->low, core.low - stretch);
    values->high = fmin(values->high, core.high + stretch);
    return LISSOM_OK;
}

/* A value that is NaN ends the run. Others are kept within `overhang` heights of the panel. */
static void write_point(polyline *line, const axis *x, double across, double up, double overhang)
{
    if (isnan(up)) {
        polyline_end(line);
        return;
    }
    polyline_add(line, axis_position(x, across),
                 fmin(fmax(axis_position(&line->sheet->y, up), -overhang), 1 + overhang));
}

/* One outline for each run of points that have a band: along the top, and back along the bottom. */
static void write_band(const page *sheet, const axis *x, const slice *along)
{
    const double overhang = sheet->format->is_text ? 1 : 0; /* Text shows edges, so no false one. */
    polyline line = {.sheet = sheet};
    for (size_t first = 0, end = 0; first < along->points; first = ++end) {
        for (; end < along->points && !isnan(along->lower[end]) && !isnan(along->upper[end]);
             end++) {
            write_point(&line, x, along->x[end], along->upper[end], overhang);
        }
        for (size_t k = end; k > first; k--) {
            write_point(&line, x, along->x[k - 1], along->lower[k - 1], overhang);
        }
        polyline_end(&line);
    }
}

/*
 * The truth is known only at the rows, which come in any order; narrow bins put them in order.
 * The line stops at a gap that is both wide and far beyond the usual spacing.
 */
static void write_true_curve(const page *sheet, const axis *x, const scene *shown)
{
    struct {
        double x, y, count;
    } bins[TRUTH_BINS] = {{0}};
    size_t filled = 0;
    for (size_t row = 0; row < shown->rows; row++) {
        const double position = axis_position(x, shown->input[0][row]);
        if (shown->used[row] && isfinite(shown->truth[row]) && position >= 0 && position < 1) {
            const size_t bin = (size_t)(position * TRUTH_BINS);
            filled += bins[bin].count == 0;
            bins[bin].count++;
            bins[bin].x += (shown->input[0][row] - bins[bin].x) / bins[bin].count;
            bins[bin].y += (shown->truth[row] - bins[bin].y) / bins[bin].count;
        }
    }
    polyline line = {.sheet = sheet};
    for (size_t bin = 0, last = 0; bin < TRUTH_BINS; bin++) {
        if (bins[bin].count > 0) {
            if (bin - last > TRUTH_BINS / 10 && (bin - last) * filled > 10 * (size_t)TRUTH_BINS) {
                polyline_end(&line);
            }
            write_point(&line, x, bins[bin].x, bins[bin].y, 1);
            last = bin;
        }
    }
    polyline_end(&line);
}

/* With several inputs, the true values at the rows lie on no one curve. */
static const layer_style *truth_style(const scene *shown)
{
    return shown->inputs == 1 ? &true_curve_style : &true_dot_style;
}

static lissom_status write_aside(const page *sheet, const axis *x, const scene *shown, size_t input,
                                 size_t number, lissom_error *error)
{
    static const char *const blocks[] = {"$below", "$aside", "$above"};
    lissom_status status = LISSOM_OK;
    const double *y = heights(shown, input, shown->response);
    for (int beyond = -1; beyond <= 1 && !status; beyond++) {
        const scatter marks = {
            shown->input[input], y,     shown->aside, shown->rows, shown->rows_aside,
            aside_style.colour,  beyond};
        fprintf(sheet->script, "%s%zu << END\n", blocks[beyond + 1], number);
        status = shown->rows_aside > 0 ? scatter_write(&marks, sheet, x, error) : LISSOM_OK;
        fputs("END\n", sheet->script);
    }
    return status;
}

static lissom_status write_blocks(const page *sheet, const axis *x, const scene *shown,
                                  size_t input, const palette *colours, size_t number,
                                  lissom_error *error)
{
    FILE *script = sheet->script;
    scatter dots = {shown->input[input],
                    heights(shown, input, shown->response),
                    shown->kept,
                    shown->rows,
                    shown->rows_used,
                    colours->data.colour,
                    0};
    fprintf(script, "$data%zu << END\n", number);
    lissom_status status = shown->response ? scatter_write(&dots, sheet, x, error) : LISSOM_OK;
    fprintf(script, "END\n$truth%zu << END\n", number);
    if (shown->truth && truth_style(shown)->mark == MARK_DASHES) {
        write_true_curve(sheet, x, shown);
    } else if (shown->truth && !status) {
        dots.y = heights(shown, input, shown->truth);
        dots.used = shown->used;
        dots.colour = true_dot_style.colour;
        status = scatter_write(&dots, sheet, x, error);
    }
    const slice along = slice_along(shown, input);
    fprintf(script, "END\n$band%zu << END\n", number);
    write_band(sheet, x, &along);
    fprintf(script, "END\n$fit%zu << END\n", number);
    layers_write_curve(sheet, x, shown, input);
    fprintf(script, "END\n$zero%zu << END\n", number);
    polyline line = {.sheet = sheet};
    for (size_t k = 0; shown->is_slope && k < along.points; k++) {
        write_point(&line, x, along.x[k], 0, 1);
    }
    polyline_end(&line);
    fputs("END\n", script);
    return status ? status : write_aside(sheet, x, shown, input, number, error);
}

static void swap_with_next(layer *first)
{
    const layer kept = first[0];
    first[0] = first[1];
    first[1] = kept;
}

enum { DEPTHS = 7 };

/* The layer at a depth, counted from below. gnuplot passes over one whose block is empty. */
static layer layer_at(const page *sheet, const scene *shown, const palette *colours,
                      double dot_width, size_t depth)
{
    layer from_below[DEPTHS] = {shown->is_slope ? (layer){"$zero", &zero_style, 0}
                                                : (layer){"$data", &colours->data, dot_width},
                                {"$band", &colours->band, 0},
                                {"$truth", truth_style(shown), 0.6 * dot_width},
                                {"$fit", &colours->fit, 0},
                                {"$aside", &aside_style, 1.1 * dot_width},
                                {"$above", &above_style, 1.3 * dot_width},
                                {"$below", &below_style, 1.3 * dot_width}};
    if (sheet->format->is_text) {
        swap_with_next(&from_below[0]); /* Without transparency, the band would hide the data. */
    } else if (truth_style(shown)->mark == MARK_DASHES) {
        swap_with_next(&from_below[2]); /* A good fit would hide the dashes. */
    }
    return from_below[depth];
}

lissom_status layers_draw(const page *sheet, const axis *x, size_t input, const scene *scenes,
                          const palette *palettes, size_t count, lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    size_t rows = 0;
    for (size_t k = 0; k < count && !status; k++) {
        status = write_blocks(sheet, x, &scenes[k], input, &palettes[k], k, error);
        rows += scenes[k].rows_used;
    }
    for (size_t depth = 0; depth < DEPTHS; depth++) {
        for (size_t k = 0; k < count; k++) {
            const layer own =
                layer_at(sheet, &scenes[k], &palettes[k], scatter_dot_width(rows, sheet), depth);
            fprintf(sheet->script, "%s %s%zu", depth + k == 0 ? "plot" : ",\\\n", own.block, k);
            page_layer(sheet, own.style, own.dot_width);
        }
    }
    fputc('\n', sheet->script);
    return status;
}

void layers_write_curve(const page *sheet, const axis *x, const scene *shown, size_t input)
{
    const slice along = slice_along(shown, input);
    polyline line = {.sheet = sheet};
    for (size_t k = 0; k < along.points; k++) {
        write_point(&line, x, along.x[k], along.fit[k], 10);
    }
    polyline_end(&line);
}

/* The mark of the rows that lie off the scale; NULL if there are none. */
static const layer_style *off_scale_style(const scene *shown, range values)
{
    const range limits = axis_create(values, AXIS_MOST_TICKS).limits;
    range aside = range_empty();
    include_dots(shown, shown->response, shown->aside, &aside);
    return aside.high >= limits.high ? &above_style : aside.low < limits.low ? &below_style : NULL;
}

size_t layers_list_key(const scene *scenes, size_t count, const palette *colours, range values,
                       key_entry key[LAYERS_KEY_ENTRIES])
{
    const scene *shown = scenes;
    size_t listed = 0;
    if (shown->response) {
        static const char *const names[2][2] = {
            {"data", "data (a sample)"}, {"partial residuals", "partial residuals (a sample)"}};
        key[listed++] =
            (key_entry){&colours->data, names[shown->residuals != NULL][shown->is_thinned]};
    }
    key[listed++] = (key_entry){&colours->fit, shown->is_slope ? "slope" : "fit"};
    if (shown->band[0] != '\0') {
        key[listed++] = (key_entry){&colours->band, shown->band};
    }
    if (shown->truth) {
        key[listed++] =
            (key_entry){truth_style(shown), shown->inputs == 1 ? "true curve" : "true values"};
    }
    size_t rows_aside = 0;
    const layer_style *off_scale = NULL;
    for (; shown < scenes + count; shown++) {
        rows_aside += shown->rows_aside;
        off_scale = off_scale ? off_scale : off_scale_style(shown, values);
    }
    if (rows_aside > 0) {
        key[listed++] = (key_entry){&aside_style, "set aside"};
    }
    if (off_scale) {
        key[listed++] = (key_entry){off_scale, "set aside, off the scale"};
    }
    return listed;
}

lissom_status layers_subtitle(const scene *shown, const char *caption, char **subtitle,
                              lissom_error *error)
{
    const char *held = shown->rows > 0 && !lissom_model_is_additive(shown->model)
                           ? "\nEach slice holds the other inputs at their medians"
                           : "\nEach slice holds the other inputs at their means";
    if (asprintf(subtitle, "%s%s%s", caption, shown->inputs > 1 ? held : "",
                 shown->lower && shown->band[0] ? "; its band is that of its own term" : "") < 0) {
        *subtitle = NULL;
        return FAIL_MEMORY(error);
    }
    return LISSOM_OK;
}
