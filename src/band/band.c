#include "band/band.h"

#include "base/distribution.h"
#include "base/vector.h"

#include <string.h>

const char *const lsm_interval_names[] = {"simultaneous", "pointwise", "prediction", "none"};

lsm_interval lsm_interval_find(const char *name)
{
    lsm_interval interval = LSM_SIMULTANEOUS;
    while (interval < LSM_NO_INTERVAL && strcmp(name, lsm_interval_names[interval]) != 0) {
        interval++;
    }
    return interval;
}

lissom_status lsm_band_calibrate(const lsm_job *job, lsm_band *self)
{
    if (self->interval == LSM_SIMULTANEOUS) {
        return lsm_tube_measure(job, self->process, self->slope, self->level, self->seed,
                                &self->tube);
    }
    self->tube = (lsm_tube){.nu = self->process->nu,
                            .critical = lsm_t_critical(1 - self->level, self->process->nu)};
    return LISSOM_OK;
}

enum { DEAR_BATCH = 40, CHEAP_BATCH = 1024 };

typedef struct banding {
    const lsm_band *band;
    lsm_matrix points;
    double *centre, *se;
    size_t batch;
} banding;

static lissom_status evaluate_posteriors(const lsm_job *job, void *context, size_t index)
{
    const banding *self = context;
    const lsm_process *process = self->band->process;
    const size_t end = lsm_min(self->points.rows, (index + 1) * self->batch);
    lsm_query query = {.slope = self->band->slope != LSM_NO_SLOPE, .extent = LSM_WITH_VARIANCE};
    lsm_posterior found;

    for (size_t first = index * self->batch; first < end; first += LSM_LANES) {
        lsm_quad_load(end - first, self->points.values + first, &query.x);
        process->posterior(process, &query, &found);
        for (size_t i = 0; i < lsm_min(LSM_LANES, end - first); i++) {
            self->centre[first + i] = found.mean[i];
            self->se[first + i] = sqrt(found.variance[i] + found.missed[i]);
        }
    }
    return lsm_job_report(job, "drawing the band");
}

static lissom_status evaluate_batch(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const banding *self = context;
    const lsm_process *process = self->band->process;
    const size_t first = index * self->batch;
    const size_t count = lsm_min(self->batch, self->points.rows - first);
    lsm_pool pool = {0};
    const lsm_matrix points = lsm_rows(self->points, first, count);
    const size_t size = process->variance != NULL ? 0 : process->size;
    const lsm_errors errors = {self->centre + first, lsm_matrix_new(&pool, size, count),
                               self->se + first};

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_report(job, "drawing the band"));
    LSM_TRY(process->variance != NULL
                ? process->variance(job, process, points, self->band->slope, errors.centre,
                                    errors.doubt)
                : process->evaluate(job, process, points, self->band->slope, &errors));
    for (size_t i = 0; i < count; i++) {
        const double *factor = lsm_column(errors.factor, i);
        errors.doubt[i] = sqrt(errors.doubt[i] + lsm_dot(size, factor, factor));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_band_evaluate(const lsm_job *job, const lsm_band *self, lsm_matrix points,
                                double *centre, double *se)
{
    const bool local = self->process->posterior != NULL;
    banding work = {self, points, centre, se,
                    local
                        ? lsm_max(self->process->dear ? DEAR_BATCH : CHEAP_BATCH, points.rows / 256)
                        : lsm_batch_points(self->process->size)};
    return lsm_job_count(job, "drawing the band", lsm_pieces(points.rows, work.batch),
                         local ? evaluate_posteriors : evaluate_batch, &work);
}
