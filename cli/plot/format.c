#include "plot/format.h"

#include "failure.h"

#include <string.h>
#include <strings.h>

/* A PNG has 252 dots an inch, an SVG 96 units an inch, and a PDF is sized in inches. */
static const plot_format files[] = {
    {".png", "pngcairo font 'sans-serif,9' fontscale 2.625 linewidth 3.5 dashlength 3.5 rounded",
     3.5, 0.55, false},
    {".svg",
     "svg font 'sans-serif,9' fontscale 1.333 linewidth 1.333 dashlength 1.5 rounded background "
     "'white'",
     96.0 / 72, 0.148, false},
    {".pdf", "pdfcairo font 'sans-serif,9' fontscale 0.75 linewidth 2 dashlength 2 rounded",
     1.0 / 72, 0.16, false},
};

static const plot_format text = {NULL, "dumb nofeed", 1, 1, true};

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
