#include "plot/curve_panels.h"

#include "failure.h"
#include "plot/median.h"
#include "plot/partial.h"
#include "plot/scatter.h"

#include <math.h>
#include <stdlib.h>

enum { TRUTH_BINS = 1000, MOST_KEY_ENTRIES = 6 };

static const layer_style data_style = {MARK_DOT, 0x7a828c, 'o'};
static const layer_style band_style = {MARK_SHADE, 0x2b83d6, '.'};
static const layer_style fit_style = {MARK_LINE, 0x0b4a8f, '*'};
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

/* The heights of a panel's dots. For a term they are partial values, in `room`. */
static const double *heights(const scene *shown, size_t input, const double *values, double *room)
{
    if (!values || !shown->residuals) {
        return values;
    }
    partial_values(shown, input, values, room);
    return room;
}

static void include_dots(const scene *shown, const double *values, const bool *chosen, double *room,
                         range *core)
{
    for (size_t input = 0; values && input < (shown->residuals ? shown->inputs : 1); input++) {
        const double *y = heights(shown, input, values, room);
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

/*
 * The vertical range holds the rows that were kept, or without data the curve and the usual width
 * of its band. Curve, band and rows set aside may stretch that by a third each way, and no further.
 */
static lissom_status find_y_values(const scene *shown, double *room, range *values,
                                   lissom_error *error)
{
    slice all = slice_along(shown, 0);
    all.points = lissom_result_rows(shown->curve);
    range core = range_empty();
    include_dots(shown, shown->response, shown->kept, room, &core);
    include_dots(shown, shown->truth, shown->used, room, &core);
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
    include_dots(shown, shown->response, shown->aside, room, values);
    const double stretch = (core.high - core.low) / 3;
    values->low = fmax(values->low, core.low - stretch);
    values->high = fmin(values->high, core.high + stretch);
    return LISSOM_OK;
}

/* A value that is NaN ends the run. Others are kept within `overhang` heights of the panel. */
static void write_point(const page *sheet, const axis *x, double across, double up, double overhang)
{
    if (isnan(up)) {
        fputc('\n', sheet->script);
        return;
    }
    fprintf(sheet->script, "%.5f %.5f\n", axis_position(x, across),
            fmin(fmax(axis_position(&sheet->y, up), -overhang), 1 + overhang));
}

/* One outline for each run of points that have a band: along the top, and back along the bottom. */
static void write_band(const page *sheet, const axis *x, const slice *along)
{
    const double overhang = sheet->format->is_text ? 1 : 0; /* Text shows edges, so no false one. */
    for (size_t first = 0, end = 0; first < along->points; first = ++end) {
        for (; end < along->points && !isnan(along->lower[end]) && !isnan(along->upper[end]);
             end++) {
            write_point(sheet, x, along->x[end], along->upper[end], overhang);
        }
        for (size_t k = end; k > first; k--) {
            write_point(sheet, x, along->x[k - 1], along->lower[k - 1], overhang);
        }
        fputc('\n', sheet->script);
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
    for (size_t bin = 0, last = 0; bin < TRUTH_BINS; bin++) {
        if (bins[bin].count > 0) {
            if (bin - last > TRUTH_BINS / 10 && (bin - last) * filled > 10 * (size_t)TRUTH_BINS) {
                fputc('\n', sheet->script);
            }
            write_point(sheet, x, bins[bin].x, bins[bin].y, 1);
            last = bin;
        }
    }
}

/* With several inputs, the true values at the rows lie on no one curve. */
static const layer_style *truth_style(const scene *shown)
{
    return shown->inputs == 1 ? &true_curve_style : &true_dot_style;
}

static lissom_status write_aside(const page *sheet, const axis *x, const scene *shown, size_t input,
                                 double *room, lissom_error *error)
{
    static const char *const blocks[] = {"$below", "$aside", "$above"};
    lissom_status status = LISSOM_OK;
    const double *y = heights(shown, input, shown->response, room);
    for (int beyond = -1; beyond <= 1 && !status; beyond++) {
        const scatter marks = {
            shown->input[input], y,     shown->aside, shown->rows, shown->rows_aside,
            aside_style.colour,  beyond};
        fprintf(sheet->script, "%s << END\n", blocks[beyond + 1]);
        status = shown->rows_aside > 0 ? scatter_write(&marks, sheet, x, error) : LISSOM_OK;
        fputs("END\n", sheet->script);
    }
    return status;
}

static lissom_status write_blocks(const page *sheet, const axis *x, const scene *shown,
                                  size_t input, double *room, lissom_error *error)
{
    FILE *script = sheet->script;
    scatter dots = {shown->input[input],
                    heights(shown, input, shown->response, room),
                    shown->kept,
                    shown->rows,
                    shown->rows_used,
                    data_style.colour,
                    0};
    fputs("$data << END\n", script);
    lissom_status status = shown->response ? scatter_write(&dots, sheet, x, error) : LISSOM_OK;
    fputs("END\n$truth << END\n", script);
    if (shown->truth && truth_style(shown)->mark == MARK_DASHES) {
        write_true_curve(sheet, x, shown);
    } else if (shown->truth && !status) {
        dots.y = heights(shown, input, shown->truth, room);
        dots.used = shown->used;
        dots.colour = true_dot_style.colour;
        status = scatter_write(&dots, sheet, x, error);
    }
    const slice along = slice_along(shown, input);
    fputs("END\n$band << END\n", script);
    write_band(sheet, x, &along);
    fputs("END\n$fit << END\n", script);
    for (size_t k = 0; k < along.points; k++) {
        write_point(sheet, x, along.x[k], along.fit[k], 10);
    }
    fputs("END\n$zero << END\n", script);
    for (size_t k = 0; shown->is_slope && k < along.points; k++) {
        write_point(sheet, x, along.x[k], 0, 1);
    }
    fputs("END\n", script);
    return status ? status : write_aside(sheet, x, shown, input, room, error);
}

static void swap_with_next(layer *first)
{
    const layer kept = first[0];
    first[0] = first[1];
    first[1] = kept;
}

/* gnuplot passes over a layer whose block is empty. */
static void write_plot_command(const page *sheet, const scene *shown)
{
    const double dot_width = scatter_dot_width(shown->rows_used, sheet);
    layer from_below[] = {shown->is_slope ? (layer){"$zero", &zero_style, 0}
                                          : (layer){"$data", &data_style, dot_width},
                          {"$band", &band_style, 0},
                          {"$truth", truth_style(shown), 0.6 * dot_width},
                          {"$fit", &fit_style, 0},
                          {"$aside", &aside_style, 1.1 * dot_width},
                          {"$above", &above_style, 1.3 * dot_width},
                          {"$below", &below_style, 1.3 * dot_width}};
    if (sheet->format->is_text) {
        swap_with_next(&from_below[0]); /* Without transparency, the band would hide the data. */
    } else if (truth_style(shown)->mark == MARK_DASHES) {
        swap_with_next(&from_below[2]); /* A good fit would hide the dashes. */
    }
    for (size_t i = 0; i < sizeof from_below / sizeof *from_below; i++) {
        fprintf(sheet->script, "%s %s", i == 0 ? "plot" : ",", from_below[i].block);
        page_layer(sheet, from_below[i].style, from_below[i].dot_width);
    }
    fputc('\n', sheet->script);
}

/* The mark of the rows that lie off the scale; NULL if there are none. */
static const layer_style *off_scale_style(const scene *shown, range values, double *room)
{
    const range limits = axis_create(values, AXIS_MOST_TICKS).limits;
    range aside = range_empty();
    include_dots(shown, shown->response, shown->aside, room, &aside);
    return aside.high >= limits.high ? &above_style : aside.low < limits.low ? &below_style : NULL;
}

static size_t list_key(const scene *shown, range values, double *room,
                       key_entry key[MOST_KEY_ENTRIES])
{
    size_t count = 0;
    if (shown->response) {
        key[count++] = (key_entry){&data_style, shown->residuals ? "partial residuals" : "data"};
    }
    key[count++] = (key_entry){&fit_style, shown->is_slope ? "slope" : "fit"};
    if (shown->band[0] != '\0') {
        key[count++] = (key_entry){&band_style, shown->band};
    }
    if (shown->truth) {
        key[count++] =
            (key_entry){truth_style(shown), shown->inputs == 1 ? "true curve" : "true values"};
    }
    if (shown->rows_aside > 0) {
        key[count++] = (key_entry){&aside_style, "set aside"};
    }
    const layer_style *off_scale = off_scale_style(shown, values, room);
    if (off_scale) {
        key[count++] = (key_entry){off_scale, "set aside, off the scale"};
    }
    return count;
}

lissom_status curve_panels_write(FILE *script, const plot_format *format, const scene *shown,
                                 lissom_error *error)
{
    const char *x_names[LISSOM_MAX_INPUTS];
    for (size_t input = 0; input < shown->inputs; input++) {
        x_names[input] = lissom_model_input_name(shown->model, input);
    }
    const char *held = shown->rows > 0 && !lissom_model_is_additive(shown->model)
                           ? "\nEach slice holds the other inputs at their medians"
                           : "\nEach slice holds the other inputs at their means";
    char *subtitle = NULL;
    if (asprintf(&subtitle, "%s%s%s", shown->caption, shown->inputs > 1 ? held : "",
                 shown->lower && shown->band[0] ? "; its band is that of its own term" : "") < 0) {
        return FAIL_MEMORY(error);
    }
    key_entry key[MOST_KEY_ENTRIES];
    page_plan plan = {.panels = shown->inputs,
                      .x_names = x_names,
                      .y_name = shown->quantity,
                      .subtitle = subtitle,
                      .key = key};
    page sheet;
    double *room = calloc(shown->residuals ? shown->rows + 1 : 1, sizeof *room);
    lissom_status status =
        room ? find_y_values(shown, room, &plan.y_values, error) : FAIL_MEMORY(error);
    if (!status) {
        plan.key_entries = list_key(shown, plan.y_values, room, key);
        status = page_begin(&sheet, script, format, &plan, error);
    }
    for (size_t input = 0; input < shown->inputs && !status; input++) {
        const axis x = page_panel(&sheet, input, shown->extent[input]);
        status = write_blocks(&sheet, &x, shown, input, room, error);
        write_plot_command(&sheet, shown);
    }
    if (!status) {
        page_end(&sheet);
    }
    free(room);
    free(subtitle);
    return status;
}
