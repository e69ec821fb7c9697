/* A local fit without some of its points: each window is summed afresh, with their masses at 0. */
#include "base/vector.h"
#include "smoother/local/fit.h"

#include <string.h>

enum { BATCH = 128 };

typedef struct omission {
    const lsm_local_fit *fit;
    const lsm_stretch *left_out;
    double *values;
} omission;

static void restore(const lsm_sources *whole, lsm_stretch part, const lsm_sources *own)
{
    const size_t bytes = (part.end - part.first) * sizeof(double);
    memcpy(own->mass + part.first, whole->mass + part.first, bytes);
    memcpy(own->response + part.first, whole->response + part.first, bytes);
}

static lissom_status fit_batch(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const omission *self = context;
    const lsm_matrix points = self->fit->fit.summary->nodes;
    lsm_sources own = self->fit->sources;
    lsm_pool pool = {0};
    const lsm_sums_room room = lsm_sums_room_new(&pool, &own);
    lsm_moments moments = lsm_moments_new(&pool, &own.basis);
    lsm_local_system system = lsm_local_system_new(&pool, &own.basis);

    own.mass = LSM_NEW(&pool, double, points.rows);
    own.response = LSM_NEW(&pool, double, points.rows);
    LSM_TRY(lsm_pool_check(&pool, job));
    restore(&self->fit->sources, (lsm_stretch){0, points.rows}, &own);
    for (size_t i = index * BATCH; i < lsm_min(points.rows, (index + 1) * BATCH); i++) {
        const lsm_stretch gap = self->left_out[i];
        double x[LISSOM_MAX_INPUTS];
        for (size_t j = 0; j < points.columns; j++) {
            x[j] = LSM_AT(points, i, j);
        }
        lsm_fill(gap.end - gap.first, 0, own.mass + gap.first);
        lsm_fill(gap.end - gap.first, 0, own.response + gap.first);
        lsm_sum_directly(&own, x, LSM_NO_SLOPE, &room, &moments);
        restore(&self->fit->sources, gap, &own);
        lsm_local_solve(&own.basis, &moments, &system);
        self->values[i] =
            system.estimable && moments.design[0] > 0
                ? lsm_dot(own.basis.terms, system.weights, moments.response) - self->fit->offset
                : NAN;
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_local_without(const lsm_job *job, const lsm_fit *fit, const lsm_stretch *left_out,
                                double *values)
{
    omission work = {(const lsm_local_fit *)fit, left_out, values};
    return lsm_job_for(job, lsm_pieces(fit->summary->points, BATCH), fit_batch, &work);
}
