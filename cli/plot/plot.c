#include "plot/plot.h"

#include "failure.h"
#include "plot/contour.h"
#include "plot/curve_panels.h"
#include "plot/group_panels.h"
#include "plot/surface.h"

#include <strings.h>

struct plot_style {
    const char *name;
    size_t grid_steps; /* 0 for slices; a grid needs two inputs */
    lissom_status (*write)(FILE *script, const plot_format *format, const scene *shown,
                           lissom_error *error);
};

enum { SLICES, CONTOUR, SURFACE, STYLE_COUNT };

static const plot_style styles[STYLE_COUNT] = {[SLICES] = {"slices", 0, curve_panels_write},
                                               [CONTOUR] = {"contour", 81, contour_write},
                                               [SURFACE] = {"surface", 41, surface_write}};

static const plot_style *find_style(const char *name)
{
    for (size_t i = 0; i < STYLE_COUNT; i++) {
        if (strcasecmp(name, styles[i].name) == 0) {
            return &styles[i];
        }
    }
    return NULL;
}

lissom_status plot_style_check(const arguments *call, lissom_error *error)
{
    const char *name = call->value[ARGUMENT_STYLE];
    const plot_style *style = name ? find_style(name) : &styles[SLICES];
    if (!style) {
        return FAIL(error, LISSOM_ERROR_USAGE, "--style is contour, surface or slices, not '%s'",
                    name);
    }
    if (style->grid_steps > 0 && call->value[ARGUMENT_TRUTH]) {
        return FAIL(error, LISSOM_ERROR_USAGE, "--truth is drawn on slices, not with --style %s",
                    name);
    }
    return LISSOM_OK;
}

lissom_status plot_style_choose(const arguments *call, size_t inputs, bool additive, bool grouped,
                                const plot_style **style, lissom_error *error)
{
    const char *name = call->value[ARGUMENT_STYLE];
    *style =
        name ? find_style(name)
             : &styles[inputs == 2 && !additive && !call->value[ARGUMENT_TRUTH] ? CONTOUR : SLICES];
    if (name && grouped && *style != &styles[SLICES]) {
        return FAIL(error, LISSOM_ERROR_USAGE, "groups are drawn as slices, not with --style %s",
                    name);
    }
    if (name && (inputs == 1 || (inputs > 2 && *style != &styles[SLICES]))) {
        return FAIL(error, LISSOM_ERROR_USAGE,
                    "--style %s needs two inputs%s, and the model has %zu", name,
                    *style == &styles[SLICES] ? " or more" : "", inputs);
    }
    return LISSOM_OK;
}

static lissom_status write_scene(FILE *script, const plot_format *format, const plot_style *style,
                                 const lissom_model *model, const dataset *data,
                                 const lissom_options *options, lissom_error *error)
{
    scene shown;
    lissom_status status =
        scene_create(&shown, model, &(scene_request){.data = data, .grid_steps = style->grid_steps},
                     options, error);
    if (!status) {
        status = style->write(script, format, &shown, error);
    }
    scene_free(&shown);
    return status;
}

void plot_start(plotter *self, const plot_format *format, size_t threads)
{
    self->format = format;
    gnuplot_start(&self->running, format->read, threads);
}

void plot_stop(plotter *self)
{
    gnuplot_stop(&self->running);
}

static lissom_status attempt(plotter *self, const lissom_model *model, const dataset *data,
                             const lissom_options *options, picture *drawn, lissom_error *error)
{
    FILE *script = self->running.script;
    lissom_status status = gnuplot_check(&self->running, error);
    if (!status) {
        status = lissom_model_groups(model) > 0
                     ? group_panels_write(script, self->format, model, data, options, error)
                     : write_scene(script, self->format, self->style, model, data, options, error);
    }
    return status ? status : gnuplot_finish(&self->running, drawn, error);
}

static bool needs_another_way(const plotter *self)
{
    return self->running.unreadable && self->format->otherwise;
}

lissom_status plot_draw(plotter *self, const lissom_model *model, const dataset *data,
                        const lissom_options *options, picture *drawn, lissom_error *error)
{
    lissom_status status =
        needs_another_way(self) ? LISSOM_OK : attempt(self, model, data, options, drawn, error);
    if (needs_another_way(self)) {
        const size_t threads = self->running.threads;
        plot_stop(self);
        plot_start(self, self->format->otherwise, threads);
        status = attempt(self, model, data, options, drawn, error);
    }
    plot_stop(self);
    return status;
}
