/* Where the values on a field's grid cross a level. */
#ifndef LISSOM_CLI_PLOT_ISOLINES_H
#define LISSOM_CLI_PLOT_ISOLINES_H

#include "plot/field.h"

/* The places of each line in order, and after each line one whose `u` is NaN. */
typedef struct isolines {
    size_t count;
    place *places;
} isolines;

/* Lines stop where the data are far or a value is missing. The caller frees `found->places`. */
lissom_status isolines_find(const field *grid, const double *values, double level, isolines *found,
                            lissom_error *error);

#endif
