/* The attributes of an element of gnuplot's SVG. */
#ifndef LISSOM_CLI_PLOT_PNG_STYLE_H
#define LISSOM_CLI_PLOT_PNG_STYLE_H

#include "plot/png/canvas.h"

/* What a colour can be besides 0xRRGGBB. */
enum { NO_COLOUR = 1 << 24, CURRENT_COLOUR };

/* An element has its parent's, but for those that it sets. */
typedef struct style {
    unsigned colour, fill, stroke;
    double opacity, fill_opacity;
    pen nib;
    lettering letters;
    double x, y, width, height, scale;
    const char *points, *link; /* These last only while the element opens. */
} style;

extern const style initial_style;

/* Apply expat's list of names and values. False for any that is not understood. */
bool style_read(style *self, const char **attributes);

/* The ink for `fill` or `stroke`, which is clear for NO_COLOUR. */
ink style_ink(const style *self, unsigned colour, double opacity);

/* Read a number, and pass the spaces and commas after it. Gives the rest, or NULL as it was given.
 */
const char *style_number(const char *text, double *number);

#endif
