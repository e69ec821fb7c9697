#include "plot/group_panels.h"

#include "failure.h"
#include "plot/layers.h"

#include <stdlib.h>

enum { MOST_COLOURS = 6, MOST_PANELS = 64, MOST_CURVES = 200 };

/* Okabe and Ito's colours, which stay apart for readers who are colour-blind. */
#define PALETTE(colour, row, curve)                                                                \
    {                                                                                              \
        {MARK_DOT, colour, row}, {MARK_SHADE, colour, '.'},                                        \
        {                                                                                          \
            MARK_LINE, colour, curve                                                               \
        }                                                                                          \
    }
static const palette group_palettes[MOST_COLOURS] = {
    PALETTE(0x0072b2, 'a', 'A'), PALETTE(0xd55e00, 'b', 'B'), PALETTE(0x009e73, 'c', 'C'),
    PALETTE(0xcc79a7, 'd', 'D'), PALETTE(0xe69f00, 'e', 'E'), PALETTE(0x56b4e9, 'f', 'F')};

/* How the key shows what every colour has. */
static const palette grey_palette = PALETTE(0x7a828c, 'a', 'A');

typedef enum arrangement { IN_COLOURS, IN_PANELS, AS_CURVES } arrangement;

typedef struct gallery {
    arrangement how;
    size_t inputs, fitted, count;
    lissom_model *models[MOST_CURVES];
    const char *labels[MOST_CURVES];
    scene scenes[MOST_CURVES];
    range extent[LISSOM_MAX_INPUTS], y_values; /* of them all */
} gallery;

static void widen(range *whole, range part)
{
    range_include(whole, part.low);
    range_include(whole, part.high);
}

static lissom_status add_scene(gallery *self, const lissom_model *model, size_t group,
                               const dataset *data, const lissom_options *options,
                               lissom_error *error)
{
    const size_t k = self->count++;
    scene *shown = &self->scenes[k];
    range y_values = range_empty();
    self->labels[k] = lissom_model_group_label(model, group);
    lissom_status status = lissom_model_group(model, group, options, &self->models[k], error);
    if (!status) {
        const scene_request asked = {.data = self->how == AS_CURVES ? NULL : data,
                                     .group = group,
                                     .is_small = self->how != IN_COLOURS};
        status = scene_create(shown, self->models[k], &asked, options, error);
    }
    if (!status) {
        status = layers_find_range(shown, &y_values, error);
    }
    widen(&self->y_values, y_values);
    for (size_t input = 0; input < self->inputs && !status; input++) {
        self->extent[input] = k == 0 ? shown->extent[input] : self->extent[input];
        widen(&self->extent[input], shown->extent[input]);
    }
    return status;
}

/* Of too many groups, those at even steps are drawn. */
static lissom_status gather(gallery *self, const lissom_model *model, const dataset *data,
                            const lissom_options *options, lissom_error *error)
{
    const size_t groups = lissom_model_groups(model);
    self->inputs = lissom_model_inputs(model);
    self->y_values = range_empty();
    for (size_t g = 0; g < groups; g++) {
        self->fitted += lissom_model_group_status(model, g, NULL) == LISSOM_OK;
    }
    self->how = self->fitted <= MOST_COLOURS                 ? IN_COLOURS
                : self->fitted * self->inputs <= MOST_PANELS ? IN_PANELS
                                                             : AS_CURVES;
    lissom_status status = LISSOM_OK;
    for (size_t g = 0, seen = 0; g < groups && !status; g++) {
        if (lissom_model_group_status(model, g, NULL) == LISSOM_OK &&
            seen++ * MOST_CURVES >= self->count * self->fitted && self->count < MOST_CURVES) {
            status = add_scene(self, model, g, data, options, error);
        }
    }
    return status;
}

/* Each is a layer of its own: within one layer of an SVG, lines that cross do not darken. */
static void draw_curves(const gallery *self, const page *sheet, const axis *x, size_t input)
{
    for (size_t k = 0; k < self->count; k++) {
        fprintf(sheet->script, "$curve%zu << END\n", k);
        layers_write_curve(sheet, x, &self->scenes[k], input);
        fputs("END\n", sheet->script);
    }
    fprintf(sheet->script, "plot for [k = 0:%zu] '$curve'.k", self->count - 1);
    page_layer(sheet, &faint_style, 0);
    fputc('\n', sheet->script);
}

static size_t list_key(const gallery *self, key_entry *key)
{
    if (self->how == AS_CURVES) {
        key[0] =
            (key_entry){&faint_style, self->scenes->is_slope ? "a group's slope" : "a group's fit"};
        return 1;
    }
    const size_t coloured = self->how == IN_COLOURS ? self->count : 0;
    for (size_t k = 0; k < coloured; k++) {
        key[k] = (key_entry){&group_palettes[k].fit, self->labels[k]};
    }
    return coloured + layers_list_key(self->scenes, self->count,
                                      coloured ? &grey_palette : &usual_palette, self->y_values,
                                      key + coloured);
}

static lissom_status write_subtitle(const gallery *self, const lissom_model *model, char **subtitle,
                                    lissom_error *error)
{
    char *caption = NULL, *whole = NULL, note[64] = "";
    if (self->count < self->fitted) {
        snprintf(note, sizeof note, "; %zu of them are drawn", self->count);
    }
    lissom_status status =
        lissom_model_summary(model, NULL, LISSOM_FORMAT_CAPTION, NULL, &caption, error);
    if (!status && asprintf(&whole, "%s%s", caption, note) < 0) {
        whole = NULL;
        status = FAIL_MEMORY(error);
    }
    if (!status) {
        status = layers_subtitle(self->scenes, whole, subtitle, error);
    }
    free(whole);
    lissom_text_free(caption);
    return status;
}

static lissom_status draw(const gallery *self, FILE *script, const plot_format *format,
                          const char *subtitle, lissom_error *error)
{
    const char *x_names[LISSOM_MAX_INPUTS], *titles[LISSOM_MAX_INPUTS];
    key_entry key[MOST_COLOURS + LAYERS_KEY_ENTRIES];
    const bool apart = self->how == IN_PANELS;
    const size_t panels = self->inputs * (apart ? self->count : 1);
    const page_plan plan = {.panels = panels,
                            .x_names = x_names,
                            .titles = apart ? titles : NULL,
                            .y_name = self->scenes->quantity,
                            .y_values = self->y_values,
                            .subtitle = subtitle,
                            .key = key,
                            .key_entries = list_key(self, key)};
    for (size_t panel = 0; panel < panels; panel++) {
        x_names[panel] = lissom_model_input_name(self->models[0], panel % self->inputs);
        titles[panel] = self->labels[panel / self->inputs];
    }
    page sheet;
    lissom_status status = page_begin(&sheet, script, format, &plan, error);
    for (size_t panel = 0; panel < panels && !status; panel++) {
        const size_t input = panel % self->inputs;
        const axis x = page_panel(&sheet, panel, self->extent[input]);
        if (self->how == AS_CURVES) {
            draw_curves(self, &sheet, &x, input);
        } else {
            status = layers_draw(&sheet, &x, input, &self->scenes[panel / self->inputs],
                                 apart ? &usual_palette : group_palettes, apart ? 1 : self->count,
                                 error);
        }
    }
    if (!status) {
        page_end(&sheet);
    }
    return status;
}

lissom_status group_panels_write(FILE *script, const plot_format *format, const lissom_model *model,
                                 const dataset *data, const lissom_options *options,
                                 lissom_error *error)
{
    gallery *self = calloc(1, sizeof *self);
    if (!self) {
        return FAIL_MEMORY(error);
    }
    char *subtitle = NULL;
    lissom_status status = gather(self, model, data, options, error);
    if (!status) {
        status = write_subtitle(self, model, &subtitle, error);
    }
    if (!status) {
        status = draw(self, script, format, subtitle, error);
    }
    for (size_t k = 0; k < self->count; k++) {
        scene_free(&self->scenes[k]);
        lissom_model_free(self->models[k]);
    }
    free(subtitle);
    free(self);
    return status;
}
