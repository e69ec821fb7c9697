/*
 * An axis with round ticks. gnuplot is given only positions from 0 to 1 and finished labels,
 * so that neither the size of the values nor their distance from zero troubles it.
 */
#ifndef LISSOM_CLI_PLOT_AXIS_H
#define LISSOM_CLI_PLOT_AXIS_H

#include <lissom/data.h>
#include <stdio.h>

enum { AXIS_MOST_TICKS = 12, AXIS_LABEL_SIZE = 48, AXIS_TITLE_SIZE = 512 };

typedef struct range {
    double low, high;
    lissom_time time; /* if they are times, in seconds */
} range;

typedef struct axis {
    range limits;
    size_t ticks;
    double value[AXIS_MOST_TICKS];
    char label[AXIS_MOST_TICKS][AXIS_LABEL_SIZE];
    size_t widest_label;        /* in characters */
    char note[AXIS_LABEL_SIZE]; /* what the labels of times share, such as their year */
} axis;

/* The range that holds nothing; and one widened to hold `value`, if that is finite. */
range range_empty(void);
void range_include(range *self, double value);

/* An axis a little longer than `values`, with at most `most_ticks` ticks. */
axis axis_create(range values, size_t most_ticks);

/* The same with as many ticks as have room, side by side, in this many characters. */
axis axis_create_across(range values, double characters);

static inline double axis_position(const axis *self, double value)
{
    return (value - self->limits.low) / (self->limits.high - self->limits.low);
}

/* The name with the axis's note, in `room` if there is one. */
const char *axis_title(const axis *self, const char *name, char room[AXIS_TITLE_SIZE]);

/* Set the ticks of gnuplot's axis `letter`. */
void axis_write_ticks(const axis *self, char letter, FILE *script);

#endif
