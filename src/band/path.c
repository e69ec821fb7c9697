#include "band/path.h"

#include "band/direction.h"
#include "base/vector.h"

enum { MOST_STEPS = 32, MAX_DEPTH = 14 };

/* The angle over which a chord stands for the path; the error is under a thousandth. */
static const double LONGEST_ARC = 0.2;

/* Of a path with far more degrees of freedom than this, only a sample of stretches is measured. */
static const double MEASURED_DF = 100;

/* With fewer than this, half the steps give a critical value that is as good. */
static const double LITTLE_DF = 16;

typedef struct path {
    const lsm_process *process;
    int slope;
    const double *x;
    double *lengths; /* from each x to the next */
} path;

/* The length of T between the points x, whose steps are cut finer until each is a short arc. */
static lissom_status add_length(const lsm_job *job, const path *self, double *x, size_t count,
                                int depth, double *length)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const lsm_matrix unit = lsm_matrix_new(&pool, self->process->size, count);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_directions(job, self->process, lsm_matrix_over(x, count, 1), self->slope, unit));
    for (size_t i = 1; i < count; i++) {
        const double cosine = lsm_dot(unit.rows, lsm_column(unit, i - 1), lsm_column(unit, i));
        const double angle = acos(lsm_clamp(cosine, -1, 1));
        if (!(angle > LONGEST_ARC) || depth == MAX_DEPTH) {
            /* Where the process has no variance or no value, it has no length either. */
            *length += isnan(angle) ? 0 : angle;
            continue;
        }
        const size_t steps = (size_t)ceil(1.5 * angle / LONGEST_ARC);
        double finer[32];
        for (size_t k = 0; k <= steps; k++) {
            finer[k] = x[i - 1] + (x[i] - x[i - 1]) * (double)k / (double)steps;
        }
        LSM_TRY(add_length(job, self, finer, steps + 1, depth + 1, length));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/*
 * The same length from the speed of T, which local moments give, at the middles of `steps` steps. A
 * task takes four stretches.
 */
static void local_length(void *context, size_t task)
{
    const path *self = context;
    const size_t steps = 1 + (size_t)fmin(self->process->df / 25, 30), first = task * LSM_LANES;
    const double *x = self->x + first, nudge = 1e-3;
    double *lengths = self->lengths + first;
    lsm_query query = {.slope = self->slope != LSM_NO_SLOPE, .extent = LSM_WITH_CHANGE};
    lsm_posterior at;

    lsm_fill(LSM_LANES, 0, lengths);
    for (size_t k = 0; k < LSM_LANES * steps; k += LSM_LANES) {
        for (size_t i = 0; i < LSM_LANES; i++) {
            const double *from = x + (k + i) / steps, step = (from[1] - from[0]) / (double)steps;
            query.x[i] = *from + ((double)((k + i) % steps) + 0.5) * step;
            query.step[i] = nudge * step;
        }
        self->process->posterior(self->process, &query, &at);
        for (size_t i = 0; i < LSM_LANES; i++) {
            const double turn = at.change_variance[i] / at.variance[i] -
                                lsm_square(at.covariance[i] / at.variance[i]);
            lengths[(k + i) / steps] += turn > 0 ? sqrt(turn) / nudge : 0;
        }
    }
}

lissom_status lsm_path_length(const lsm_job *job, const lsm_process *process, int slope,
                              double *kappa0)
{
    lissom_status status = LISSOM_OK;
    const lsm_matrix nodes = process->summary->nodes;
    const bool local = process->posterior != NULL;
    const size_t each = local && process->df < LITTLE_DF ? MOST_STEPS / 2 : MOST_STEPS,
                 count = 2 * each + 1;
    double x[2 * MOST_STEPS + 1], lengths[2 * MOST_STEPS];
    path self = {process, slope, x, lengths};

    /* Even steps alone could stride over a cluster of the data. */
    for (size_t k = 0; k <= each; k++) {
        x[k] = (double)k / (double)each;
    }
    for (size_t k = 0; k < each; k++) {
        x[each + 1 + k] = nodes.values[(2 * k + 1) * nodes.rows / (2 * each)];
    }
    lsm_sort(count, x);
    *kappa0 = 0;
    const double share = MEASURED_DF / process->df;
    const bool sampled = !local && share <= 0.5;
    if (local) {
        const lsm_job alone = {.threads = 1, .progress = job->progress};
        lsm_job_spread(process->dear ? job : &alone, (count - 1) / LSM_LANES, local_length, &self);
    }
    for (size_t k = 0; local && k + 1 < count; k++) {
        *kappa0 += lengths[k];
    }
    if (!local && !sampled) {
        LSM_TRY(add_length(job, &self, x, count, 0, kappa0));
    }
    for (size_t k = 1; sampled && k < count; k++) {
        const double middle = (x[k - 1] + x[k]) / 2, half = share * (x[k] - x[k - 1]) / 2;
        double length = 0;
        LSM_TRY(add_length(job, &self, (double[]){middle - half, middle + half}, 2, 0, &length));
        *kappa0 += length / share;
    }
out:
    return status;
}
