/* An additive model's panels: each term at the other inputs' means, among its partial residuals. */
#ifndef LISSOM_CLI_PLOT_PARTIAL_H
#define LISSOM_CLI_PLOT_PARTIAL_H

#include "plot/scene.h"

/* For each row, `values` less what the fit owes to the other inputs' leaving their means. */
void partial_values(const scene *shown, size_t input, const double *values, double *partial);

#endif
