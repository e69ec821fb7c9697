/* The straight line as a local basis: one feature, and three of zeros to fill the width. */
#include "base/vector.h"
#include "kernel/local.h"

static size_t first_feature(const lsm_local_basis *self, double x)
{
    (void)self;
    (void)x;
    return 0;
}

static void features(const lsm_local_basis *self, size_t first, size_t count, const double *x,
                     bool slope, double *values)
{
    (void)first;
    lsm_fill(count * self->width, 0, values);
    for (size_t i = 0; i < count; i++) {
        values[i * self->width] = (slope ? 1 : x[i] - 0.5) / self->scale;
    }
}

static double missed(const lsm_local_basis *self, size_t first, double x, bool slope,
                     const double *values)
{
    (void)self;
    (void)first;
    (void)x;
    (void)slope;
    (void)values;
    return 0;
}

lsm_local_basis lsm_line_basis(double spread)
{
    return (lsm_local_basis){.size = 4,
                             .width = 4,
                             .first = first_feature,
                             .values = features,
                             .missed = missed,
                             .scale = spread};
}
