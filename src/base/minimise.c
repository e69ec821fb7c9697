#include "base/minimise.h"

#include "base/pool.h"
#include "base/vector.h"

#include <string.h>

/* The longest step that BFGS takes before it has seen any curvature. */
static const double FIRST_STEP = 0.3;

lissom_status lsm_minimise_bracket(const lsm_job *job, lsm_line_function function, void *context,
                                   const lsm_trial bracket[3], double gain, lsm_trial *best)
{
    lissom_status status = LISSOM_OK;
    const bool rising = bracket[0].at < bracket[2].at;
    lsm_trial left = bracket[rising ? 0 : 2], middle = bracket[1], right = bracket[rising ? 2 : 0];

    for (int round = 0; round < 16; round++) {
        const double before = middle.at - left.at, after = right.at - middle.at;
        const double fall = (middle.value - left.value) / before;
        const double curvature = ((right.value - middle.value) / after - fall) / (before + after);
        double step = -(fall / curvature + before) / 2;
        const bool promising = curvature * step * step >= gain;
        const bool lopsided = fmax(before, after) > 8 * fmin(before, after);

        if (!isfinite(step) || (lopsided && promising && round % 2 == 1) ||
            (!promising && round == 0)) {
            step = after > before ? 0.382 * after : -0.382 * before;
        } else if (!promising) {
            break;
        }
        lsm_trial trial = {.at = middle.at + step};
        LSM_TRY(function(job, context, trial.at, &trial.value));
        if (trial.value < middle.value) {
            *(step > 0 ? &left : &right) = middle;
            middle = trial;
        } else {
            *(step > 0 ? &right : &left) = trial;
        }
    }
    *best = middle;
out:
    return status;
}

static bool is_pinned(const lsm_surface *surface, const double *at, const double *gradient,
                      size_t i)
{
    return (at[i] <= surface->lower[i] && gradient[i] > 0) ||
           (at[i] >= surface->upper[i] && gradient[i] < 0);
}

/* The quasi-Newton step over the free coordinates. Gives its slope. */
static double propose(const lsm_surface *surface, const double *inverse, const double *at,
                      const double *gradient, double *step)
{
    const size_t size = surface->size;
    double longest = 1;
    for (size_t i = 0; i < size; i++) {
        step[i] = 0;
        for (size_t j = 0; j < size && !is_pinned(surface, at, gradient, i); j++) {
            step[i] -=
                is_pinned(surface, at, gradient, j) ? 0 : inverse[i * size + j] * gradient[j];
        }
        longest = fmax(longest, fabs(step[i]));
    }
    lsm_scale(size, 1 / longest, step);
    return lsm_dot(size, step, gradient);
}

static void set_identity(size_t size, double scale, double *inverse)
{
    for (size_t i = 0; i < size * size; i++) {
        inverse[i] = i % (size + 1) == 0 ? scale : 0;
    }
}

/* The BFGS update of the inverse Hessian for a `step` that changed the gradient by `change`. */
static void learn(size_t size, const double *step, const double *change, double *inverse,
                  double *image)
{
    const double along = lsm_dot(size, step, change);
    if (!(along > 0)) {
        lsm_scale(size * size, 2, inverse);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        image[i] = lsm_dot(size, inverse + i * size, change);
    }
    const double own = (1 + lsm_dot(size, change, image) / along) / along;
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++) {
            inverse[i * size + j] +=
                own * step[i] * step[j] - (step[i] * image[j] + image[i] * step[j]) / along;
        }
    }
}

/* Back off along `step` until the value falls. `next_value` is `value` if it never does. */
static lissom_status descend(const lsm_job *job, const lsm_surface *surface, const double *at,
                             double value, const double *step, double slope, double gain,
                             double *next, double *next_value)
{
    lissom_status status = LISSOM_OK;
    double share = 1;
    for (int round = 0; round < 8 && -slope * share > gain / 4; round++) {
        for (size_t i = 0; i < surface->size; i++) {
            next[i] = lsm_clamp(at[i] + share * step[i], surface->lower[i], surface->upper[i]);
        }
        LSM_TRY(surface->value(job, surface->context, next, next_value));
        if (*next_value < value) {
            goto out;
        }
        const double vertex = -slope * share / (2 * (*next_value - value - slope * share));
        share *= isfinite(vertex) ? lsm_clamp(vertex, 0.1, 0.5) : 0.3;
    }
    *next_value = value;
out:
    return status;
}

lissom_status lsm_minimise_surface(const lsm_job *job, const lsm_surface *surface, double gain,
                                   double *at, double *value)
{
    lissom_status status = LISSOM_OK;
    const size_t size = surface->size;
    lsm_pool pool = {0};
    double *inverse = LSM_NEW(&pool, double, size *size);
    double *gradient = LSM_NEW(&pool, double, size), *change = LSM_NEW(&pool, double, size);
    double *step = LSM_NEW(&pool, double, size), *next = LSM_NEW(&pool, double, size);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(surface->value(job, surface->context, at, value));
    if (!isfinite(*value)) {
        goto out;
    }
    LSM_TRY(surface->gradient(job, surface->context, at, *value, gradient));
    double steepest = 0;
    for (size_t i = 0; i < size; i++) {
        steepest =
            is_pinned(surface, at, gradient, i) ? steepest : fmax(steepest, fabs(gradient[i]));
    }
    set_identity(size, FIRST_STEP / fmax(steepest, 10 * FIRST_STEP), inverse);
    for (size_t round = 0, idle = 0; round < 40 + 10 * size; round++) {
        const double slope = propose(surface, inverse, at, gradient, step);
        double next_value;
        LSM_TRY(descend(job, surface, at, *value, step, slope, gain, next, &next_value));
        if (next_value >= *value) {
            break;
        }
        idle = *value - next_value < gain ? idle + 1 : 0;
        for (size_t i = 0; i < size; i++) {
            step[i] = next[i] - at[i];
            change[i] = -gradient[i];
        }
        memcpy(at, next, size * sizeof *at);
        *value = next_value;
        if (idle == 2) {
            break;
        }
        LSM_TRY(surface->gradient(job, surface->context, at, *value, gradient));
        lsm_add_scaled(size, 1, gradient, change);
        learn(size, step, change, inverse, next);
    }
out:
    lsm_pool_free(&pool);
    return status;
}
