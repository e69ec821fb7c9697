#include "kernel/warp.h"

#include "base/vector.h"

#include <string.h>

LSM_VECTORISED static void add_stretch(lsm_focus stretch, size_t count, const double *x, double *u)
{
    const double per_width = 1 / stretch.width, scale = stretch.height * stretch.width;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double z = (x[i] - stretch.centre) * per_width;
        u[i] += copysign(scale * log(fabs(z) + sqrt(1 + z * z)), z);
    }
}

void lsm_warp_apply(const lsm_warp *self, size_t count, const double *x, double *u)
{
    memcpy(u, x, count * sizeof *u);
    for (size_t k = 0; k < self->count; k++) {
        add_stretch(self->stretch[k], count, x, u);
    }
}

double lsm_warp_rate(const lsm_warp *self, double from, double to)
{
    double rate = 1;
    for (const lsm_focus *own = self->stretch; own < self->stretch + self->count; own++) {
        const double z = (lsm_clamp(own->centre, from, to) - own->centre) / own->width;
        rate += own->height / sqrt(1 + z * z);
    }
    return rate;
}
