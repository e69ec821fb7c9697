#include "plot/axis.h"

#include "plot/time_axis.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

range range_empty(void)
{
    return (range){.low = HUGE_VAL, .high = -HUGE_VAL};
}

void range_include(range *self, double value)
{
    if (isfinite(value)) {
        self->low = value < self->low ? value : self->low;
        self->high = value > self->high ? value : self->high;
    }
}

/* Add a margin. Values that differ by rounding alone are a constant, shown in the middle. */
static range with_margin(range values)
{
    if (values.low > values.high) {
        return (range){.high = 1};
    }
    const double size = fmax(fabs(values.low), fabs(values.high));
    double margin = 0.03 * (values.high - values.low);
    if (margin <= 1e-15 * size && !values.time) {
        margin = size > 0 ? 0.1 * size : 1;
    }
    return (range){values.low - margin, values.high + margin, values.time};
}

/* The least step of 1, 2 or 5 times 10^`power` that leaves no more than `most_ticks` in range. */
static double round_step(range limits, size_t most_ticks, int *power)
{
    const double multiples[] = {1, 2, 5};
    const double least = (limits.high - limits.low) / (double)(most_ticks + 1);
    for (*power = (int)floor(log10(fmin(fmax(least, 1e-300), 1e308)));; ++*power) {
        for (size_t i = 0; i < sizeof multiples / sizeof *multiples; i++) {
            const double step = multiples[i] * pow(10, *power);
            if (!(floor(limits.high / step) - ceil(limits.low / step) >= (double)most_ticks)) {
                return step;
            }
        }
    }
}

/* Labels share their last digit, 10^`power`. Long runs of zeros give way to a shared exponent. */
static void write_labels(axis *self, int power)
{
    const double largest = fmax(fabs(self->value[0]), fabs(self->value[self->ticks - 1]));
    const int exponent = largest > 0 ? (int)floor(log10(largest) + 1e-12) : 0;
    const bool plain = exponent >= -4 && (exponent <= 5 || (power <= 2 && exponent <= 15));
    const int decimals = plain ? -power : exponent - power;
    for (size_t i = 0; i < self->ticks; i++) {
        const double value = self->value[i];
        char *label = self->label[i];
        if (value == 0) {
            snprintf(label, AXIS_LABEL_SIZE, "0");
        } else if (plain) {
            snprintf(label, AXIS_LABEL_SIZE, "%.*f", decimals > 0 ? decimals : 0, value);
        } else {
            snprintf(label, AXIS_LABEL_SIZE, "%.*fe%d", decimals > 0 ? decimals : 0,
                     value / pow(10, exponent), exponent);
        }
    }
}

static void mark_numbers(axis *self, size_t most_ticks)
{
    int power = 0;
    const double step = round_step(self->limits, most_ticks, &power);
    const double first = ceil(self->limits.low / step);
    while (self->ticks < AXIS_MOST_TICKS &&
           (first + (double)self->ticks) * step <= self->limits.high) {
        self->value[self->ticks] = (first + (double)self->ticks) * step;
        self->ticks++;
    }
    if (self->ticks > 0) {
        write_labels(self, power);
    }
}

axis axis_create(range values, size_t most_ticks)
{
    axis self = {.limits = with_margin(values)};
    (values.time ? time_axis_mark : mark_numbers)(&self, most_ticks);
    for (size_t i = 0; i < self.ticks; i++) {
        if (strlen(self.label[i]) > self.widest_label) {
            self.widest_label = strlen(self.label[i]);
        }
    }
    return self;
}

axis axis_create_across(range values, double characters)
{
    size_t most_ticks = 9;
    axis self = axis_create(values, most_ticks);
    while (self.ticks > 2 && characters * axis_position(&self, self.value[1]) -
                                     characters * axis_position(&self, self.value[0]) <
                                 (double)self.widest_label + 2) {
        self = axis_create(values, --most_ticks);
    }
    return self;
}

void axis_write_ticks(const axis *self, char letter, FILE *script)
{
    fprintf(script, "set %ctics (", letter);
    for (size_t i = 0; i < self->ticks; i++) {
        fprintf(script, "%s'%s' %.6f", i > 0 ? ", " : "", self->label[i],
                axis_position(self, self->value[i]));
    }
    fputs(")\n", script);
}

const char *axis_title(const axis *self, const char *name, char room[AXIS_TITLE_SIZE])
{
    return self->note[0] != '\0' &&
                   snprintf(room, AXIS_TITLE_SIZE, "%s (%s)", name, self->note) < AXIS_TITLE_SIZE
               ? room
               : name;
}
