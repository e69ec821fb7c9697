/* Two inputs in perspective: the fit as a surface among the data, coloured by the band's width. */
#ifndef LISSOM_CLI_PLOT_SURFACE_H
#define LISSOM_CLI_PLOT_SURFACE_H

#include "plot/format.h"
#include "plot/scene.h"

/* The scene must hold a grid. */
lissom_status surface_write(FILE *script, const plot_format *format, const scene *shown,
                            lissom_error *error);

#endif
