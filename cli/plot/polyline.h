/* The rows of a data block for a line, without the points that make no difference to it. */
#ifndef LISSOM_CLI_PLOT_POLYLINE_H
#define LISSOM_CLI_PLOT_POLYLINE_H

#include "plot/page.h"

/* Start from {sheet}. Places run from 0 to 1 over a panel. */
typedef struct polyline {
    const page *sheet;
    size_t points;           /* in this run */
    double written[2];       /* the last place that was written */
    double held[2], length;  /* the latest place, and its distance from that, in points */
    double aim, least, most; /* the directions, around `aim`, that pass near all since */
} polyline;

void polyline_add(polyline *self, double x, double y);

/* End the run, if there is one. Another may follow. */
void polyline_end(polyline *self);

#endif
