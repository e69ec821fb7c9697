/* T = factor / |factor|: a process over its own standard error, as a point on a sphere. */
#ifndef LISSOM_BAND_DIRECTION_H
#define LISSOM_BAND_DIRECTION_H

#include "band/process.h"

/* T at each row of `points`, a column a point; NaN where the process has no value or variance. */
lissom_status lsm_directions(const lsm_job *job, const lsm_process *process, lsm_matrix points,
                             int slope, lsm_matrix unit);

/* How many points cost about `work` multiplications, at size^2 each. */
static inline double lsm_affordable_points(const lsm_process *process, double work)
{
    return work / ((double)(process->size + 100) * (double)(process->size + 100));
}

#endif
