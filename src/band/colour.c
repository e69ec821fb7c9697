#include "band/colour.h"

#include "base/vector.h"

bool lsm_colour_is_white(const lsm_colour *self)
{
    return self->variance == NULL;
}

lissom_status lsm_colour_apply(const lsm_job *job, const lsm_colour *self,
                               const lsm_summary *summary, size_t first, lsm_matrix white)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const lsm_matrix deviation = lsm_matrix_new(&pool, white.rows, 1);

    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_fill(white.rows, 1, deviation.values);
    if (self->variance != NULL) {
        const size_t size = summary->cell_size;
        lsm_variance_at(self->variance, lsm_rows(summary->nodes, first, white.rows), 1,
                        deviation.values);
        LSM_TRY(lsm_summary_whiten(job, summary, LSM_AS_IS, first, deviation));
        for (size_t i = 0, count; i < white.rows; i += count) {
            const double *one = summary->one + first + i;
            count = first + i < summary->points ? 1 : size;
            const double mean =
                lsm_dot(count, one, deviation.values + i) / lsm_dot(count, one, one);
            lsm_fill(count, sqrt(fmax(mean, 0)), deviation.values + i);
        }
    }
    lsm_scale(white.rows, self->sigma, deviation.values);
    lsm_scale_rows(deviation.values, white, white);
out:
    lsm_pool_free(&pool);
    return status;
}

void lsm_colour_doubt(const lsm_colour *self, lsm_matrix points, double *doubt)
{
    for (size_t i = 0; doubt != NULL && i < points.rows; i++) {
        double variance = 1;
        if (self->variance != NULL) {
            lsm_variance_at(self->variance, lsm_rows(points, i, 1), 1, &variance);
        }
        doubt[i] *= variance * lsm_square(self->sigma);
    }
}
