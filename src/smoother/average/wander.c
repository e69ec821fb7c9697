#include "smoother/average/wander.h"

#include "base/vector.h"

#include <string.h>

/* The filter has forgotten a feature once its trace has shrunk to this. */
static const double FORGOTTEN = 1e-3;

/* At one point: innovation = scale (z - load state), and then state = rho (state + gain
 * innovation).
 */
typedef struct step {
    double load, scale, gain;
} step;

typedef struct filter {
    size_t count;
    step *steps;
    double rho, log_det;
    double decay; /* of the state's memory, from one point to the next */
} filter;

static lissom_status build(const lsm_job *job, lsm_pool *pool, lsm_wander wander,
                           const lsm_summary *summary, filter *self)
{
    lissom_status status = LISSOM_OK;
    const double slow = 1 - wander.white, kept = wander.rho * wander.rho;
    double doubt = slow, product = 1;

    *self = (filter){summary->points, LSM_NEW(pool, step, summary->points), wander.rho, 0, 0};
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t i = 0; i < self->count; i++) {
        const double rows = ((const lsm_point *)lsm_list_at(&summary->tally->points, i))->count;
        const double variance = rows * doubt + wander.white;
        step *own = &self->steps[i];

        own->load = sqrt(rows);
        own->scale = 1 / sqrt(variance);
        own->gain = doubt * own->load * own->scale;
        doubt = kept * doubt * wander.white / variance + slow * (1 - kept);
        self->decay = fmax(self->decay, fabs(wander.rho) * wander.white / variance);
        product *= variance;
        if (product > 1e100 || product < 1e-100) {
            self->log_det += log(product);
            product = 1;
        }
    }
    self->log_det += log(product);
out:
    return status;
}

static void run_forwards(const filter *self, const double *roots, double *z)
{
    double state = 0;
    for (size_t i = 0; i < self->count; i++) {
        const step *own = &self->steps[i];
        z[i] = own->scale * (roots[i] * z[i] - own->load * state);
        state = self->rho * (state + own->gain * z[i]);
    }
}

/* The transpose of run_forwards. */
static void run_backwards(const filter *self, const double *roots, double *z)
{
    double state = 0;
    for (size_t i = self->count; i-- > 0;) {
        const step *own = &self->steps[i];
        const double pull = own->scale * (z[i] + self->rho * own->gain * state);
        state = self->rho * state - own->load * pull;
        z[i] = roots[i] * pull;
    }
}

lissom_status lsm_wander_whiten(const lsm_job *job, lsm_wander self, const lsm_summary *summary,
                                lsm_side side, lsm_matrix f)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    filter own;

    if (self.rho == 0) {
        return lsm_summary_whiten(job, summary, side, 0, f);
    }
    LSM_TRY(build(job, &pool, self, summary, &own));
    for (size_t j = 0; j < f.columns; j++) {
        (side == LSM_AS_IS ? run_forwards : run_backwards)(&own, summary->roots, lsm_column(f, j));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static void copy_means(const lsm_summary *summary, double *means)
{
    for (size_t i = 0; i < summary->points; i++) {
        means[i] = ((const lsm_point *)lsm_list_at(&summary->tally->points, i))->mean;
    }
}

lissom_status lsm_wander_response(const lsm_job *job, lsm_wander self, const lsm_summary *summary,
                                  double *response)
{
    if (self.rho == 0) {
        memcpy(response, summary->response, summary->nodes.rows * sizeof *response);
        return LISSOM_OK;
    }
    copy_means(summary, response);
    return lsm_wander_whiten(job, self, summary, LSM_AS_IS,
                             lsm_matrix_over(response, summary->points, 1));
}

typedef struct gathering {
    const filter *filter;
    const lsm_local_design *design;
    const double *roots, *one, *response;
    size_t memory; /* in points */
    double *state; /* of each feature */
} gathering;

/* The features from the oldest that the filter remembers at a point to the last that touches it. */
static size_t features_alive(const gathering *self, size_t point)
{
    const size_t *first = self->design->first;
    return lsm_min(LSM_WIDEST_BAND, first[point] - first[point - lsm_min(point, self->memory)] +
                                        self->design->values.rows);
}

LSM_VECTORISED static void gather(const gathering *self, lsm_banded *system)
{
    const size_t own = self->design->values.rows;
    const double rho = self->filter->rho;
    double white[LSM_WIDEST_BAND + 4];

    for (size_t point = 0; point < self->filter->count; point++) {
        const step at = self->filter->steps[point];
        const size_t alive = features_alive(self, point);
        const size_t first = self->design->first[point] + own - alive;
        const double *values = lsm_column(self->design->values, point);
        double *state = self->state + first;

        for (size_t k = 0; k < alive; k++) {
            white[k] = -at.scale * at.load * state[k];
        }
        for (size_t k = 0; k < own; k++) {
            white[alive - own + k] += at.scale * self->roots[point] * values[k];
        }
        *(lsm_quad *)(white + alive) = (lsm_quad){0};
        for (size_t k = 0; k < alive; k++) {
            double *column = system->gram + (first + k) * system->width;
            state[k] = rho * (state[k] + at.gain * white[k]);
            system->sums[first + k] += white[k] * self->one[point];
            system->target[first + k] += white[k] * self->response[point];
            for (size_t below = 0; below < alive - k; below += 4) {
                *(lsm_quad *)(column + below) += white[k] * *(const lsm_quad *)(white + k + below);
            }
        }
    }
}

lissom_status lsm_wander_gather(const lsm_job *job, lsm_pool *pool, lsm_wander self,
                                const lsm_local_basis *basis, const lsm_summary *summary,
                                const lsm_local_design *design, lsm_banded *system, double *log_det)
{
    lissom_status status = LISSOM_OK;
    const size_t count = summary->points;
    const double tied = summary->rows - (double)count;
    lsm_pool passing = {0};
    double *one = LSM_NEW(&passing, double, count), *response = LSM_NEW(&passing, double, count);
    filter own;
    gathering work = {
        &own, design, summary->roots, one, response, 0, LSM_NEW(&passing, double, basis->size)};
    size_t width = 0;

    LSM_TRY(build(job, &passing, self, summary, &own));
    work.memory = 1 + (size_t)fmin(log(FORGOTTEN) / log(own.decay), (double)count);
    for (size_t point = 0; point < count; point++) {
        width = lsm_max(width, features_alive(&work, point));
    }
    *system = lsm_banded_new(pool, basis->size, 4 * lsm_pieces(width, 4));
    LSM_TRY(lsm_pool_check(pool, job));
    lsm_fill(count, 1, one);
    copy_means(summary, response);
    run_forwards(&own, summary->roots, one);
    run_forwards(&own, summary->roots, response);
    gather(&work, system);
    system->weight = lsm_dot(count, one, one);
    system->total = lsm_dot(count, one, response);
    system->squares =
        lsm_dot(count, response, response) + (tied > 0 ? summary->leftover / self.white : 0);
    /* A banded system leaves the log of its weight out of its determinant. */
    *log_det = own.log_det + (tied > 0 ? tied * log(self.white) : 0) - summary->log_det +
               log(system->weight / summary->weight);
out:
    lsm_pool_free(&passing);
    return status;
}
