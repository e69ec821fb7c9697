#include "sample/summary.h"

#include "base/vector.h"
#include "sample/axes_summary.h"
#include "sample/cell_factor.h"

#include <pthread.h>
#include <string.h>

enum { STRETCH = 4096 };

static void place_nodes(const lsm_summary *self)
{
    const lsm_tally *tally = self->tally;
    double places[LSM_ORDER];

    for (size_t node = 0; node < LSM_ORDER; node++) {
        places[node] = (1 + lsm_chebyshev_node(node)) / 2;
    }
    for (size_t j = 0, stride = 1; j < tally->inputs && tally->cells.count > 0;
         j++, stride *= LSM_ORDER) {
        const double width = ldexp(1, -tally->grain.level[j]);
        double *x = &LSM_AT(self->nodes, self->points, j);
        for (size_t i = 0; i < tally->cells.count; i++) {
            const lsm_cell *cell = lsm_list_at(&tally->cells, i);
            for (size_t node = 0; node < self->cell_size; node++) {
                *x++ = width * (cell->key[j] + places[node / stride % LSM_ORDER]);
            }
        }
    }
}

/* In mean spacings of a series. */
static const double WIDE_GAP = 30;

/* z_i becomes (z_i - c_i z_(i-1)) / sqrt(1 - c_i^2), or the transpose of that. */
static void take_out_carry(const double *carry, lsm_side side, lsm_matrix f)
{
    for (size_t j = 0; j < f.columns; j++) {
        double *z = lsm_column(f, j);
        for (size_t i = f.rows; side == LSM_AS_IS && i-- > 1;) {
            z[i] = (z[i] - carry[i] * z[i - 1]) / sqrt(1 - carry[i] * carry[i]);
        }
        for (size_t i = 1; side == LSM_TRANSPOSED && i < f.rows; i++) {
            z[i] /= sqrt(1 - carry[i] * carry[i]);
            z[i - 1] -= carry[i] * z[i];
        }
    }
}

/* Neighbours are uncorrelated across a wide gap, and when tied in the first input, having no order.
 */
static lissom_status correlate(const lsm_job *job, lsm_summary *self)
{
    lissom_status status = LISSOM_OK;
    const size_t count = self->points;
    const double *x = self->nodes.values, wide = WIDE_GAP / (double)count;

    self->carry = LSM_NEW(&self->pool, double, count);
    self->roots = LSM_NEW(&self->pool, double, count);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    memcpy(self->roots, self->one, count * sizeof(double));
    for (size_t i = 1; i < count; i++) {
        const bool linked = x[i] > x[i - 1] && x[i] - x[i - 1] < wide && i % STRETCH != 0;
        self->carry[i] = linked ? self->tally->grain.rho : 0;
        self->log_det += linked;
    }
    self->log_det *= log1p(-lsm_square(self->tally->grain.rho));
    take_out_carry(self->carry, LSM_AS_IS, lsm_matrix_over(self->one, count, 1));
    take_out_carry(self->carry, LSM_AS_IS, lsm_matrix_over(self->response, count, 1));
out:
    return status;
}

struct lsm_deferral {
    lsm_summary *summary;
    pthread_mutex_t lock;
    bool done;
};

lissom_status lsm_summary_outline(const lsm_job *job, const lsm_tally *tally, lsm_summary *self)
{
    lissom_status status = LISSOM_OK;
    const size_t points = tally->points.count, cells = tally->cells.count;
    const size_t size = cells > 0 ? lsm_power(LSM_ORDER, tally->inputs) : 1;
    const size_t nodes = points + cells * size;

    if (tally->grain.form == LSM_AXES) {
        return lsm_axes_summarise(job, tally, self);
    }
    const lsm_totals totals = lsm_tally_totals(tally);
    *self = (lsm_summary){.tally = tally,
                          .points = points,
                          .cell_size = size,
                          .rank = points,
                          .rows = totals.rows,
                          .weight = totals.weight};
    self->nodes = lsm_matrix_new(&self->pool, nodes, tally->inputs);
    self->roots = self->one = LSM_NEW(&self->pool, double, nodes);
    self->response = LSM_NEW(&self->pool, double, nodes);
    self->scatter = LSM_NEW(&self->pool, double, points + cells);
    self->deferral =
        cells > 0 && tally->inputs > 1 ? LSM_NEW(&self->pool, struct lsm_deferral, 1) : NULL;
    LSM_TRY(lsm_pool_check(&self->pool, job));

    for (size_t i = 0; i < points; i++) {
        const lsm_point *point = lsm_list_at(&tally->points, i);
        for (size_t j = 0; j < tally->inputs; j++) {
            LSM_AT(self->nodes, i, j) = point->x[j];
        }
        self->one[i] = sqrt(point->weight);
        self->response[i] = self->one[i] * point->mean;
        self->leftover += self->scatter[i] = point->scatter;
    }
    place_nodes(self);
    if (self->deferral != NULL) {
        *self->deferral = (struct lsm_deferral){self, PTHREAD_MUTEX_INITIALIZER, false};
    } else if (cells > 0) {
        LSM_TRY(lsm_cells_factor(job, self));
    } else if (tally->grain.form == LSM_SERIES) {
        LSM_TRY(correlate(job, self));
        self->weight = lsm_dot(nodes, self->one, self->one);
    }
out:
    return status;
}

lissom_status lsm_summary_complete(const lsm_job *job, const lsm_summary *self)
{
    lissom_status status = LISSOM_OK;
    struct lsm_deferral *deferral = self->deferral;

    if (deferral != NULL) {
        pthread_mutex_lock(&deferral->lock);
        if (!deferral->done) {
            /* A call that ran out of memory must not fail those after it. */
            deferral->summary->pool.failed = false;
            status = lsm_cells_factor(job, deferral->summary);
            deferral->done = status == LISSOM_OK;
        }
        pthread_mutex_unlock(&deferral->lock);
    }
    return status;
}

void lsm_summary_free(lsm_summary *self)
{
    lsm_pool_free(&self->pool);
}

lsm_summary lsm_summary_of_points(const lsm_summary *self)
{
    lsm_summary view = {.points = self->points,
                        .cell_size = 1,
                        .nodes = lsm_rows(self->nodes, 0, self->points),
                        .one = self->one,
                        .roots = self->roots,
                        .response = self->response};
    for (size_t i = 0; i < self->points; i++) {
        view.leftover += self->scatter[i];
    }
    return view;
}

/* One input's blocks are too small for BLAS to pay. */
LSM_VECTORISED static void whiten_small_cells(const double *blocks, lsm_matrix f)
{
    for (size_t j = 0; j < f.columns; j++) {
        for (size_t first = 0; first < f.rows; first += LSM_ORDER) {
            const double *block = blocks + first * LSM_ORDER;
            double *values = lsm_column(f, j) + first, image[LSM_ORDER] = {0};
#pragma GCC unroll 8
            for (size_t node = 0; node < LSM_ORDER; node++) {
#pragma omp simd
                for (size_t k = 0; k < LSM_ORDER; k++) {
                    image[k] += block[node * LSM_ORDER + k] * values[node];
                }
            }
            memcpy(values, image, sizeof image);
        }
    }
}

lissom_status lsm_summary_whiten(const lsm_job *job, const lsm_summary *self, lsm_side side,
                                 size_t first, lsm_matrix f)
{
    lissom_status status = LISSOM_OK;
    const size_t size = self->cell_size;
    const size_t points = first < self->points ? lsm_min(f.rows, self->points - first) : 0;
    lsm_pool pool = {0};

    LSM_TRY(lsm_summary_complete(job, self));
    if (self->carry != NULL && side == LSM_TRANSPOSED) {
        take_out_carry(self->carry + first, side, f);
    }
    lsm_scale_rows(self->roots + first, lsm_rows(f, 0, points), f);
    if (self->carry != NULL && side == LSM_AS_IS) {
        take_out_carry(self->carry + first, side, f);
    }
    if (points == f.rows) {
        return LISSOM_OK;
    }
    if (size == LSM_ORDER && side == LSM_AS_IS) {
        whiten_small_cells(lsm_column(self->blocks, first + points - self->points),
                           lsm_rows(f, points, f.rows - points));
        return LISSOM_OK;
    }
    const lsm_matrix before = lsm_matrix_new(&pool, size, f.columns);
    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t row = points; row < f.rows; row += size) {
        lsm_copy(lsm_rows(f, row, size), before);
        lsm_multiply(job, 1, lsm_columns(self->blocks, first + row - self->points, size), side,
                     before, LSM_AS_IS, 0, lsm_rows(f, row, size));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_summary_total(const lsm_job *job, const lsm_summary *self, const double *f,
                                double *total)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const lsm_matrix white = lsm_matrix_new(&pool, self->nodes.rows, 1);

    LSM_TRY(lsm_pool_check(&pool, job));
    memcpy(white.values, f, white.rows * sizeof *f);
    LSM_TRY(lsm_summary_whiten(job, self, LSM_AS_IS, 0, white));
    *total = lsm_dot(white.rows, self->one, white.values);
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_summary_gram(const lsm_job *job, const lsm_summary *self, lsm_stage functions,
                               lsm_stage then, lsm_matrix gram)
{
    lissom_status status = LISSOM_OK;
    const size_t nodes = self->nodes.rows, size = gram.rows - 2;
    lsm_pool pool = {0};
    const lsm_matrix room = lsm_matrix_new(&pool, lsm_min(nodes, STRETCH), gram.rows);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t first = 0, end; first < nodes; first = end) {
        end = lsm_min(nodes, first + STRETCH);
        end -= end > self->points ? (end - self->points) % self->cell_size : 0;
        const lsm_matrix design = lsm_rows(room, 0, end - first);
        LSM_TRY(lsm_job_report(job, "fitting"));
        LSM_TRY(functions.run(job, functions.context, first, lsm_columns(design, 0, size)));
        LSM_TRY(lsm_summary_whiten(job, self, LSM_AS_IS, first, lsm_columns(design, 0, size)));
        if (then.run != NULL) {
            LSM_TRY(then.run(job, then.context, first, lsm_columns(design, 0, size)));
        }
        memcpy(lsm_column(design, size), self->one + first, design.rows * sizeof(double));
        memcpy(lsm_column(design, size + 1), self->response + first, design.rows * sizeof(double));
        lsm_add_square(job, 1, design, LSM_TRANSPOSED, gram);
    }
out:
    lsm_pool_free(&pool);
    return status;
}
