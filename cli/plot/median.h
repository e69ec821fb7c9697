/* The middle of a list, to place a slice or to size an axis. */
#ifndef LISSOM_CLI_PLOT_MEDIAN_H
#define LISSOM_CLI_PLOT_MEDIAN_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The median of one or more values, none NaN, which it reorders. Linear time. */
double median_in_place(double *values, size_t count);

#ifdef __cplusplus
}
#endif

#endif
