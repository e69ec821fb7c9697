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

LSM_INLINE double stretch_rate(const lsm_focus *self, double x)
{
    return self->height * self->width /
           sqrt(lsm_square(self->width) + lsm_square(x - self->centre));
}

double lsm_warp_rate(const lsm_warp *self, double from, double to)
{
    double sum = 0;
    for (const lsm_focus *own = self->stretch; own < self->stretch + self->count; own++) {
        sum += stretch_rate(own, lsm_clamp(own->centre, from, to));
    }
    return 1 + sum;
}

LSM_VECTORISED static void find_rates(const lsm_warp *self, size_t count, const double *x,
                                      double *rates)
{
    enum { BLOCK = 64 };
    for (size_t first = 0; first < count; first += BLOCK) {
        const size_t length = count - first < BLOCK ? count - first : BLOCK;
        double sums[BLOCK] = {0};
        for (const lsm_focus *own = self->stretch; own < self->stretch + self->count; own++) {
            for (size_t i = 0; i < length; i++) {
                sums[i] += stretch_rate(own, x[first + i]);
            }
        }
        for (size_t i = 0; i < length; i++) {
            rates[first + i] = 1 + sums[i];
        }
    }
}

void lsm_warp_rates(const lsm_warp *self, size_t count, const double *x, double *rates)
{
    find_rates(self, count, x, rates);
}
