/* What a panel shows of a scene along one input: its rows, its curve and its band. */
#ifndef LISSOM_CLI_PLOT_LAYERS_H
#define LISSOM_CLI_PLOT_LAYERS_H

#include "plot/page.h"
#include "plot/scene.h"

typedef struct palette {
    layer_style data, band, fit;
} palette;

extern const palette usual_palette;

enum { LAYERS_KEY_ENTRIES = 6 };

/*
 * The vertical range holds the rows that were kept, or without data the curve and the usual width
 * of its band. Curve, band and rows set aside may stretch that by a third each way, and no further.
 */
lissom_status layers_find_range(const scene *shown, range *values, lissom_error *error);

/* Fill the current panel with several scenes, each in its own palette. */
lissom_status layers_draw(const page *sheet, const axis *x, size_t input, const scene *scenes,
                          const palette *palettes, size_t count, lissom_error *error);

/* The curve alone, as rows of a data block. */
void layers_write_curve(const page *sheet, const axis *x, const scene *shown, size_t input);

/* One entry for each kind of layer that these scenes have. Gives their number. */
size_t layers_list_key(const scene *scenes, size_t count, const palette *colours, range values,
                       key_entry key[LAYERS_KEY_ENTRIES]);

/* The caption, and how the slices were taken. The caller frees it. */
lissom_status layers_subtitle(const scene *shown, const char *caption, char **subtitle,
                              lissom_error *error);

#endif
