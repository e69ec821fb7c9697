/* The straight line as a local basis: one feature, and three of zeros to fill the width. */
#include "base/vector.h"
#include "kernel/local.h"

static size_t first_feature(const lsm_local_basis *self, double x)
{
    (void)self;
    (void)x;
    return 0;
}

static void features(const lsm_local_basis *self, size_t first, const lsm_quad *x, bool slope,
                     lsm_quad *values, lsm_quad *missed)
{
    (void)first;
    values[0] = (slope ? LSM_ALL(1.0) : *x - 0.5) / self->scale;
    values[1] = values[2] = values[3] = *missed = (lsm_quad){0};
}

lsm_local_basis lsm_line_basis(double spread)
{
    return (lsm_local_basis){
        .size = 4, .width = 4, .first = first_feature, .features = features, .scale = spread};
}
