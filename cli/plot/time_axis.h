/* Ticks that fall on the calendar and the clock. */
#ifndef LISSOM_CLI_PLOT_TIME_AXIS_H
#define LISSOM_CLI_PLOT_TIME_AXIS_H

#include "plot/axis.h"

/* Give an axis of times, whose limits are set, at most `most_ticks` ticks, labels and a note. */
void time_axis_mark(axis *self, size_t most_ticks);

#endif
