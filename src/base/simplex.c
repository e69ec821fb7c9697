#include "base/simplex.h"

#include "base/pool.h"
#include "base/vector.h"

#include <gsl/gsl_multimin.h>

/* GSL takes only finite values. */
static const double UNDEFINED = 1e300;

/* A search that has yet to beat its mark goes on only while it gains this much. */
static const double ROUGH_GAIN = 0.1;

typedef struct search {
    const lsm_job *job;
    const lsm_surface *surface;
    double *inside;
    lissom_status status;
} search;

/* Gives the squared distance from the bounds. */
static double move_inside(const lsm_surface *surface, const gsl_vector *at, double *inside)
{
    double beyond = 0;
    for (size_t i = 0; i < surface->size; i++) {
        inside[i] = lsm_clamp(gsl_vector_get(at, i), surface->lower[i], surface->upper[i]);
        beyond += lsm_square(inside[i] - gsl_vector_get(at, i));
    }
    return beyond;
}

/* Outside the bounds the surface slopes back towards them. */
static double value_at(const gsl_vector *at, void *context)
{
    search *self = context;
    const double beyond = move_inside(self->surface, at, self->inside);
    double value = UNDEFINED;
    if (self->status == LISSOM_OK) {
        self->status =
            self->surface->value(self->job, self->surface->context, self->inside, &value);
    }
    return fmin(value + beyond, UNDEFINED);
}

lissom_status lsm_minimise_simplex(const lsm_job *job, const lsm_surface *surface, double step,
                                   double gain, double to_beat, double *at)
{
    lissom_status status = LISSOM_OK;
    const size_t size = surface->size;
    lsm_pool pool = {0};
    search self = {job, surface, LSM_NEW(&pool, double, size), LISSOM_OK};
    double *steps = LSM_NEW(&pool, double, size), mark = INFINITY;
    gsl_multimin_function function = {value_at, size, &self};
    gsl_multimin_fminimizer *simplex =
        gsl_multimin_fminimizer_alloc(gsl_multimin_fminimizer_nmsimplex2, size);

    if (simplex == NULL) {
        LSM_TRY(lsm_fail_memory(job->error));
    }
    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t i = 0; i < size; i++) {
        steps[i] = at[i] + step > surface->upper[i] ? -step : step;
    }
    const gsl_vector_view start = gsl_vector_view_array(at, size);
    const gsl_vector_view sides = gsl_vector_view_array(steps, size);
    bool going = gsl_multimin_fminimizer_set(simplex, &function, &start.vector, &sides.vector) == 0;
    for (size_t round = 0, idle = 0; going && round < 100 * size; round++) {
        going = gsl_multimin_fminimizer_iterate(simplex) == 0 && self.status == LISSOM_OK;
        const bool behind = simplex->fval > to_beat - gain;
        idle = simplex->fval < mark - (behind ? ROUGH_GAIN : gain) ? 0 : idle + 1;
        mark = idle == 0 ? simplex->fval : mark;
        going = going && idle < 2 + (behind ? 1 : 3) * size && simplex->size > 1e-3;
    }
    LSM_TRY(self.status);
    move_inside(surface, simplex->x, at);
out:
    if (simplex != NULL) {
        gsl_multimin_fminimizer_free(simplex);
    }
    lsm_pool_free(&pool);
    return status;
}
