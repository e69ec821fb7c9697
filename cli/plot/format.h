/* The kinds of picture, and what makes gnuplot's terminals draw alike. */
#ifndef LISSOM_CLI_PLOT_FORMAT_H
#define LISSOM_CLI_PLOT_FORMAT_H

#include "plot/gnuplot.h"

typedef struct plot_format {
    const char *extension; /* NULL for the terminal */
    const char *terminal;  /* what follows "set terminal" */
    double scale;          /* the terminal's units of size in one unit of the page */
    double dot_scale;      /* the point size that gives a dot one point (1/72 inch) across */
    bool is_text;          /* The page is measured in characters, not in points. */
    bool is_xml;           /* gnuplot copies "&#x" as the start of a character's code. */
    bool smooths_images;   /* An enlarged image is sure to have its pixels blended. */
    gnuplot_reader read;
    const struct plot_format *otherwise; /* for when that reader gives up; may be NULL */
} plot_format;

/* The format that the extension names, in either case; "-" is the terminal. */
lissom_status plot_format_find(const char *path, const plot_format **format, lissom_error *error);

#endif
