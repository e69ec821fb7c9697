#include "band/direction.h"

#include "base/vector.h"

typedef struct directing {
    const lsm_process *process;
    lsm_matrix points, unit;
    int slope;
    size_t batch;
} directing;

static lissom_status direct_batch(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const directing *self = context;
    const size_t first = index * self->batch;
    const size_t count = lsm_min(self->batch, self->points.rows - first);
    const lsm_matrix unit = lsm_columns(self->unit, first, count);

    LSM_TRY(lsm_job_report(job, "calibrating the band"));
    LSM_TRY(self->process->evaluate(job, self->process, lsm_rows(self->points, first, count),
                                    self->slope, &(lsm_errors){.factor = unit}));
    for (size_t i = 0; i < count; i++) {
        double *column = lsm_column(unit, i);
        lsm_scale(unit.rows, 1 / sqrt(lsm_dot(unit.rows, column, column)), column);
    }
out:
    return status;
}

lissom_status lsm_directions(const lsm_job *job, const lsm_process *process, lsm_matrix points,
                             int slope, lsm_matrix unit)
{
    directing work = {process, points, unit, slope, lsm_batch_points(process->size)};
    return lsm_job_for(job, lsm_pieces(points.rows, work.batch), direct_batch, &work);
}
