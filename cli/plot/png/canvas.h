/* Painting on pixels by cairo and Pango. Places are in 1/96 inch, from the top left. */
#ifndef LISSOM_CLI_PLOT_PNG_CANVAS_H
#define LISSOM_CLI_PLOT_PNG_CANVAS_H

#include "plot/png/encode.h"

typedef struct canvas canvas;

typedef struct ink {
    unsigned colour; /* 0xRRGGBB */
    double opacity;
} ink;

/* Its ends and corners are round. */
typedef struct pen {
    double width;
    double dash[2]; /* the lengths on and off; zeros for an unbroken line */
} pen;

typedef enum symbol { SYMBOL_DISC, SYMBOL_CROSS, SYMBOL_UP, SYMBOL_DOWN } symbol;

typedef struct lettering {
    double size;
    double anchor; /* the share of its width that comes before its place */
    double degrees;
} lettering;

/* Opens the libraries and loads the font, which takes 15 ms. NULL if it cannot. */
canvas *canvas_create(void);
void canvas_free(canvas *self);

/* Begin with a white page. This comes once, before any painting. */
bool canvas_begin(canvas *self, double width, double height);

/* Add a point to the path, joined to the last or as the start of a run. */
void canvas_trace(canvas *self, double x, double y, bool joined);
void canvas_close(canvas *self);

/* Each paints the path and empties it. */
void canvas_fill(canvas *self, ink with);
void canvas_stroke(canvas *self, ink with, const pen *nib);

/* It is filled, and outlined by a line of `line_width`. */
void canvas_symbol(canvas *self, symbol kind, double x, double y, double radius, double line_width,
                   ink with);

/* One line of UTF-8, whose baseline runs through the place. It has no markup. */
void canvas_text(canvas *self, const char *text, double x, double y, const lettering *how,
                 ink with);

/* Stretch an image, which is a PNG in base64, over a rectangle. */
void canvas_image(canvas *self, const char *base64, double x, double y, double width,
                  double height);

/* What has been painted; NULL if anything failed. */
const raster *canvas_result(canvas *self);

#endif
