/*
 * A stroke goes on for as long as one direction from its start passes near every point since. A
 * smooth curve of 1,000 points keeps about 150, and is written, read and painted that much sooner.
 */
#include "plot/polyline.h"

#include <math.h>

static const double NEAR = 0.02; /* in points: a fourteenth of a PNG's pixel */

static void write_held(polyline *self)
{
    fprintf(self->sheet->script, "%.5f %.5f\n", self->held[0], self->held[1]);
    self->written[0] = self->held[0];
    self->written[1] = self->held[1];
    self->length = 0;
}

/* Whether the stroke can run on to this place. If so, it does. */
static bool extend(polyline *self, double x, double y)
{
    const double across = (x - self->written[0]) * self->sheet->panel_width;
    const double up = (y - self->written[1]) * self->sheet->panel_height;
    const double length = sqrt(across * across + up * up), direction = atan2(up, across);
    if (self->length == 0) {
        self->aim = direction;
        self->least = -M_PI;
        self->most = M_PI;
    }
    const double turn = remainder(direction - self->aim, 2 * M_PI);
    if (length < self->length || turn < self->least || turn > self->most) {
        return false;
    }
    self->least = fmax(self->least, turn - NEAR / length);
    self->most = fmin(self->most, turn + NEAR / length);
    self->length = length;
    return true;
}

void polyline_add(polyline *self, double x, double y)
{
    /* Text has a letter at each point, and no strokes. */
    const bool at_once = self->points++ == 0 || self->sheet->format->is_text;
    if (!at_once && !extend(self, x, y)) {
        write_held(self);
        extend(self, x, y);
    }
    self->held[0] = x;
    self->held[1] = y;
    if (at_once) {
        write_held(self);
    }
}

void polyline_end(polyline *self)
{
    if (self->length > 0) {
        write_held(self);
    }
    if (self->points > 0) {
        fputc('\n', self->sheet->script);
    }
    self->points = 0;
}
