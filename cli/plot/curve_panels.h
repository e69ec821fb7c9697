/* One panel for each input: the data, the curve along that input, its band, and the truth. */
#ifndef LISSOM_CLI_PLOT_CURVE_PANELS_H
#define LISSOM_CLI_PLOT_CURVE_PANELS_H

#include "plot/format.h"
#include "plot/scene.h"

lissom_status curve_panels_write(FILE *script, const plot_format *format, const scene *shown,
                                 lissom_error *error);

#endif
