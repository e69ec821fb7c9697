/* Two inputs from above: a map of the fit with the data, beside one of the band's width. */
#ifndef LISSOM_CLI_PLOT_CONTOUR_H
#define LISSOM_CLI_PLOT_CONTOUR_H

#include "plot/format.h"
#include "plot/scene.h"

/* The scene must hold a grid. */
lissom_status contour_write(FILE *script, const plot_format *format, const scene *shown,
                            lissom_error *error);

#endif
