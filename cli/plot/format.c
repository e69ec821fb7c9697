#include "plot/format.h"

#include "failure.h"
#include "plot/png/svg.h"

#include <string.h>
#include <strings.h>

#define SVG "svg font 'sans-serif,9' fontscale 1.333 linewidth 1.333 dashlength 1.5 rounded"

/* The same picture as the first below, in about three times as long. */
static const plot_format png_by_gnuplot = {
    .terminal = "pngcairo font 'sans-serif,9' fontscale 2.625 linewidth 3.5 dashlength 3.5 rounded",
    .scale = 3.5,
    .dot_scale = 0.55,
    .read = gnuplot_copy};

/* An SVG has 96 units an inch, a PNG is painted from one, and a PDF is sized in inches. */
static const plot_format files[] = {
    {.extension = ".png",
     .terminal = SVG,
     .scale = 96.0 / 72,
     .dot_scale = 0.197,
     .is_xml = true,
     .smooths_images = true,
     .read = svg_to_png,
     .otherwise = &png_by_gnuplot},
    {.extension = ".svg",
     .terminal = SVG " background 'white'",
     .scale = 96.0 / 72,
     .dot_scale = 0.148,
     .is_xml = true,
     .read = gnuplot_copy},
    {.extension = ".pdf",
     .terminal = "pdfcairo font 'sans-serif,9' fontscale 0.75 linewidth 2 dashlength 2 rounded",
     .scale = 1.0 / 72,
     .dot_scale = 0.16,
     .read = gnuplot_copy},
};

static const plot_format text = {
    .terminal = "dumb nofeed", .scale = 1, .dot_scale = 1, .is_text = true, .read = gnuplot_copy};

lissom_status plot_format_find(const char *path, const plot_format **format, lissom_error *error)
{
    if (strcmp(path, "-") == 0) {
        *format = &text;
        return LISSOM_OK;
    }
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof files / sizeof *files; i++) {
        if (strcasecmp(extension, files[i].extension) == 0) {
            *format = &files[i];
            return LISSOM_OK;
        }
    }
    return FAIL(error, LISSOM_ERROR_USAGE,
                "--plot %s: the name must end in .png, .svg or .pdf, or be - for the terminal",
                path);
}
