#include "plot/curve_panels.h"

#include "plot/layers.h"

#include <stdlib.h>

lissom_status curve_panels_write(FILE *script, const plot_format *format, const scene *shown,
                                 lissom_error *error)
{
    const char *x_names[LISSOM_MAX_INPUTS];
    for (size_t input = 0; input < shown->inputs; input++) {
        x_names[input] = lissom_model_input_name(shown->model, input);
    }
    key_entry key[LAYERS_KEY_ENTRIES];
    page_plan plan = {
        .panels = shown->inputs, .x_names = x_names, .y_name = shown->quantity, .key = key};
    page sheet;
    char *subtitle = NULL;
    lissom_status status = layers_subtitle(shown, shown->caption, &subtitle, error);
    if (!status) {
        plan.subtitle = subtitle;
        status = layers_find_range(shown, &plan.y_values, error);
    }
    if (!status) {
        plan.key_entries = layers_list_key(shown, 1, &usual_palette, plan.y_values, key);
        status = page_begin(&sheet, script, format, &plan, error);
    }
    for (size_t input = 0; input < shown->inputs && !status; input++) {
        const axis x = page_panel(&sheet, input, shown->extent[input]);
        status = layers_draw(&sheet, &x, input, shown, &usual_palette, 1, error);
    }
    if (!status) {
        page_end(&sheet);
    }
    free(subtitle);
    return status;
}
