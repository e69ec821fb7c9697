#include "plot/plot.h"

#include "plot/curve_panels.h"

lissom_status plot_draw(const plot_format *format, const lissom_model *model, const dataset *data,
                        const lissom_options *options, picture *drawn, lissom_error *error)
{
    FILE *script = NULL;
    scene shown;
    lissom_status status = scene_create(&shown, model, data, options, error);
    if (!status) {
        status = gnuplot_begin(&script, error);
    }
    if (!status) {
        status = curve_panels_write(script, format, &shown, error);
    }
    if (!status) {
        status = gnuplot_run(script, drawn, error);
    }
    if (script) {
        fclose(script);
    }
    scene_free(&shown);
    return status;
}
