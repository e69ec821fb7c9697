/*
 * Twice-integrated white noise is Markov in its value and slope. Given both at two knots, it is the
 * cubic Hermite curve between them plus an independent bridge. Lengths are in cells throughout.
 */
#include "base/vector.h"
#include "kernel/local.h"

static size_t first_feature(const lsm_local_basis *self, double x)
{
    /* Where no cell is empty, the place needs no search. */
    const size_t last = self->size / 2 - 2;
    const double place = x / self->scale;
    return 2 * (self->knots[last] - self->knots[0] == (double)last && place >= self->knots[0] &&
                        place < self->knots[last]
                    ? (size_t)(ptrdiff_t)(place - self->knots[0])
                    : lsm_knots_below(self->knots + 1, last, place));
}

static double roughness_at(const lsm_local_basis *self, size_t interval)
{
    return self->roughness != NULL ? self->roughness[interval] : 1;
}

LSM_VECTORISED static void features(const lsm_local_basis *self, size_t first, const lsm_quad *x,
                                    bool slope, lsm_quad *values, lsm_quad *missed)
{
    const double left = self->knots[first / 2], length = self->knots[first / 2 + 1] - left;
    const double roughness = roughness_at(self, first / 2), per_scale = 1 / self->scale;
    const lsm_quad place = (*x * per_scale - left) / length;
    const lsm_quad t = LSM_CHOOSE(place > 1, LSM_ALL(1.0), LSM_POSITIVE(place)), s = 1 - t;
    const lsm_quad left_slope = s * (1 - 3 * t), right_slope = t * (1 - 3 * s);
    const lsm_quad beyond = LSM_CHOOSE(place > 1, place - t, t - place), middle = t * s;

    if (slope) {
        values[2] = middle * (6 * per_scale / length);
        values[0] = -values[2];
        values[1] = left_slope * per_scale;
        values[3] = right_slope * per_scale;
        *missed = roughness * length * lsm_square(per_scale) * (beyond + middle * (1 - 3 * middle));
    } else {
        /* Past the last knot the mean goes on straight. */
        const lsm_quad reach = length * (beyond + middle);
        values[0] = s * s * (1 + 2 * t);
        values[2] = t * t * (1 + 2 * s);
        values[1] = length * (middle * s + (place - t) * left_slope);
        values[3] = length * (-middle * t + (place - t) * right_slope);
        *missed = roughness * (1.0 / 3) * reach * reach * reach;
    }
}

lissom_status lsm_hermite_knots(const lsm_job *job, lsm_pool *pool, const lsm_summary *summary,
                                double spacing, lsm_local_basis *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_grain *grain = &summary->tally->grain;
    const double cells = grain->form == LSM_CELLS ? ldexp(1, grain->level[0]) : ceil(1 / spacing);
    double *knots = LSM_NEW(pool, double, 2 * (summary->points + summary->tally->cells.count));
    size_t known = 0;

    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t point = 0, cell = 0, count;;) {
        const size_t node = lsm_next_group(summary, &point, &cell, &count);
        double place;
        if (count == 0) {
            break;
        }
        const double key = lsm_cell_locate(cells, summary->nodes.values[node], &place);
        for (int side = 0; side < 2; side++) {
            if (known == 0 || knots[known - 1] < key + side) {
                knots[known++] = key + side;
            }
        }
    }
    *self = (lsm_local_basis){.size = 2 * known,
                              .width = 4,
                              .first = first_feature,
                              .features = features,
                              .knots = knots,
                              .scale = 1 / cells};
out:
    return status;
}

LSM_VECTORISED static void roughen(const lsm_local_basis *self, const lsm_warp *warp,
                                   double *roughness)
{
    const size_t intervals = self->size / 2 - 1;
    for (size_t k = 0; k < intervals; k++) {
        roughness[k] = self->scale * (self->knots[k] + self->knots[k + 1]) / 2;
    }
    lsm_warp_rates(warp, intervals, roughness, roughness);
    for (size_t k = 0; k < intervals; k++) {
        roughness[k] *= roughness[k] * roughness[k];
    }
}

void lsm_hermite_roughen(lsm_local_basis *self, const lsm_warp *warp, double *room)
{
    roughen(self, warp, room);
    self->roughness = room;
}

/* Gives the log of its determinant. Each interval leaves a corner for the next knot's columns. */
LSM_VECTORISED static double fill_prior(const lsm_local_basis *self, double slope_precision,
                                        size_t width, double *band)
{
    /* The intercept absorbs any prior on the first value. */
    double value = 1 / roughness_at(self, 0), mixed = 0, slope = slope_precision;
    double product = value, log_det = 0;

    for (size_t k = 0; k + 1 < self->size / 2; k++, band += 2 * width) {
        const double per_length = 1 / (self->knots[k + 1] - self->knots[k]);
        const double a = 2 * per_length / roughness_at(self, k), b = 3 * a * per_length,
                     c = 2 * b * per_length;
        *(lsm_quad *)band = (lsm_quad){value + c, mixed + b, -c, b};
        *(lsm_quad *)(band + width) = (lsm_quad){slope + 2 * a, -b, a, 0};
        value = c;
        mixed = -b;
        slope = 2 * a;
        product *= a * c / 2;
        if (product < 1e-150 || product > 1e150) {
            log_det += log(product);
            product = 1;
        }
    }
    band[0] = value;
    band[1] = mixed;
    band[width] = slope;
    return log_det + log(product);
}

void lsm_hermite_prior(const lsm_local_basis *self, double slope_precision, lsm_banded *system)
{
    system->prior_log_det = fill_prior(self, slope_precision, system->width, system->prior);
}
