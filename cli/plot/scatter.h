/* The rows as dots, thinned when there are too many to tell apart. */
#ifndef LISSOM_CLI_PLOT_SCATTER_H
#define LISSOM_CLI_PLOT_SCATTER_H

#include "plot/page.h"

typedef struct scatter {
    const double *x, *y;
    const bool *used;
    size_t rows, rows_used;
    unsigned colour; /* 0xRRGGBB */
    int beyond;      /* 1 or -1: only the rows above or below the panel, at its edge */
} scatter;

/* Write the rows of a data block, each "x y colour", for a panel with horizontal axis `x`. */
lissom_status scatter_write(const scatter *self, const page *sheet, const axis *x,
                            lissom_error *error);

/* The width of a dot in points, which falls as rows are added. */
double scatter_dot_width(size_t rows, const page *sheet);

#endif
