/* Values as colours, or in text as characters, and the bar that explains them. */
#ifndef LISSOM_CLI_PLOT_SCALE_H
#define LISSOM_CLI_PLOT_SCALE_H

#include "plot/page.h"

/* Each darkens steadily, so that it also reads in grey. */
typedef enum palette { PALETTE_FIT, PALETTE_BAND } palette;

typedef struct scale {
    palette palette;
    axis axis; /* its ticks are the levels of contours */
} scale;

scale scale_create(const page *sheet, palette colours, range values);

/* 0xRRGGBB, mixed with white as `strength` falls from 1 to 0. Values beyond an end get its colour.
 */
unsigned scale_colour(const scale *self, double value, double strength);
char scale_letter(const scale *self, double value);

/* Above the panel that was framed last. */
void scale_write_bar(const scale *self, const page *sheet, size_t panel, const char *name);

#endif
