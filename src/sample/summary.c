#include "sample/summary.h"

#include "base/vector.h"
#include "sample/axes_summary.h"

#include <string.h>

enum { STRETCH = 4096 };

/* A polynomial whose mean square in a cell is below this cannot be told from rounding. */
static const double RANK_FLOOR = 2e-14;

/* The sums of w T_a T_b, from T_a T_b = (T_(a+b) + T_|a-b|) / 2 in each input. */
static void fill_products(size_t inputs, const double *moments, lsm_matrix products)
{
    const size_t terms = (size_t)1 << inputs;
    for (size_t b = 0; b < products.columns; b++) {
        for (size_t a = b; a < products.rows; a++) {
            size_t places[1 << LSM_CELL_INPUTS] = {0};
            for (size_t j = 0, known = 1, stride = 1, i = a, k = b; j < inputs; j++) {
                const size_t high = lsm_max(i % LSM_ORDER, k % LSM_ORDER);
                const size_t low = lsm_min(i % LSM_ORDER, k % LSM_ORDER);
                for (size_t term = 0; term < known; term++) {
                    places[known + term] = places[term] + (high + low) * stride;
                    places[term] += (high - low) * stride;
                }
                known *= 2;
                stride *= LSM_ORDER2;
                i /= LSM_ORDER;
                k /= LSM_ORDER;
            }
            double sum = 0;
            for (size_t term = 0; term < terms; term++) {
                sum += moments[places[term]];
            }
            LSM_AT(products, a, b) = sum / (double)terms;
        }
    }
}

typedef struct factoring {
    lsm_summary *summary;
    size_t batch; /* cells a task */
    size_t *ranks;
    double abscissa[LSM_ORDER], to_nodes[LSM_ORDER * LSM_ORDER];
} factoring;

static void place_nodes(const factoring *work, const lsm_cell *cell, lsm_matrix nodes)
{
    for (size_t j = 0, stride = 1; j < nodes.columns; j++, stride *= LSM_ORDER) {
        const double width = ldexp(1, -work->summary->tally->grain.level[j]);
        for (size_t node = 0; node < nodes.rows; node++) {
            LSM_AT(nodes, node, j) =
                width * (cell->key[j] + (1 + work->abscissa[node / stride % LSM_ORDER]) / 2);
        }
    }
}

static lissom_status factor_cell(const lsm_job *job, const factoring *work, size_t index,
                                 lsm_matrix factor, size_t *order, double *line)
{
    lissom_status status = LISSOM_OK;
    lsm_summary *self = work->summary;
    const size_t size = self->cell_size, first = self->points + index * size;
    const size_t inputs = self->tally->inputs;
    const lsm_cell *cell = lsm_list_at(&self->tally->cells, index);
    const double *responses = cell->moments + lsm_power(LSM_ORDER2, inputs);
    const lsm_matrix block = lsm_columns(self->blocks, index * size, size);
    double *u = self->response + first;

    place_nodes(work, cell, lsm_rows(self->nodes, first, size));
    fill_products(inputs, cell->moments, factor);
    LSM_TRY(lsm_cholesky_pivoted(job, factor, RANK_FLOOR * cell->moments[0], order,
                                 &work->ranks[index]));
    for (size_t a = 0; a < size; a++) {
        u[a] = responses[order[a]];
    }
    for (size_t k = 0; k < work->ranks[index]; k++) {
        u[k] /= LSM_AT(factor, k, k);
        lsm_add_scaled(size - k - 1, -u[k], &LSM_AT(factor, k + 1, k), u + k + 1);
        for (size_t a = 0; a < size; a++) {
            line[order[a]] = LSM_AT(factor, a, k);
        }
        self->one[first + k] = line[0];
        for (size_t j = 0; j < inputs; j++) {
            lsm_tensor_map(LSM_ORDER, inputs, j, work->to_nodes, line);
        }
        for (size_t node = 0; node < size; node++) {
            LSM_AT(block, k, node) = line[node];
        }
    }
    lsm_fill(size - work->ranks[index], 0, u + work->ranks[index]);
    self->scatter[self->points + index] = fmax(0, cell->squares - lsm_dot(size, u, u));
out:
    return status;
}

static lissom_status factor_cells(const lsm_job *job, void *context, size_t task)
{
    lissom_status status = LISSOM_OK;
    const factoring *work = context;
    const size_t size = work->summary->cell_size;
    const size_t end = lsm_min(work->summary->tally->cells.count, (task + 1) * work->batch);
    lsm_pool pool = {0};
    const lsm_matrix factor = lsm_matrix_new(&pool, size, size);
    size_t *order = LSM_NEW(&pool, size_t, size);
    double *line = LSM_NEW(&pool, double, size);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t index = task * work->batch; index < end; index++) {
        LSM_TRY(factor_cell(job, work, index, factor, order, line));
    }
out:
    lsm_pool_free(&pool);
    return status;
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

lissom_status lsm_summary_build(const lsm_job *job, const lsm_tally *tally, lsm_summary *self)
{
    lissom_status status = LISSOM_OK;
    const size_t points = tally->points.count, cells = tally->cells.count;
    const size_t size = cells > 0 ? lsm_power(LSM_ORDER, tally->inputs) : 1;
    const size_t nodes = points + cells * size;
    factoring work = {.summary = self, .batch = lsm_max(1, 2048 / (size * size))};
    double transform[LSM_ORDER * LSM_ORDER];

    if (tally->grain.form == LSM_AXES) {
        return lsm_axes_summarise(job, tally, self);
    }
    *self = (lsm_summary){.tally = tally, .points = points, .cell_size = size, .rank = points};
    self->nodes = lsm_matrix_new(&self->pool, nodes, tally->inputs);
    self->blocks = lsm_matrix_new(&self->pool, size, cells * size);
    self->one = LSM_NEW(&self->pool, double, nodes);
    self->response = LSM_NEW(&self->pool, double, nodes);
    self->scatter = LSM_NEW(&self->pool, double, points + cells);
    work.ranks = LSM_NEW(&self->pool, size_t, cells);
    LSM_TRY(lsm_pool_check(&self->pool, job));

    for (size_t i = 0; i < points; i++) {
        const lsm_point *point = lsm_list_at(&tally->points, i);
        for (size_t j = 0; j < tally->inputs; j++) {
            LSM_AT(self->nodes, i, j) = point->x[j];
        }
        self->one[i] = sqrt(point->weight);
        self->response[i] = self->one[i] * point->mean;
        self->scatter[i] = point->scatter;
        self->rows += point->count;
    }
    lsm_chebyshev_transform(transform);
    lsm_transpose(lsm_matrix_over(transform, LSM_ORDER, LSM_ORDER),
                  lsm_matrix_over(work.to_nodes, LSM_ORDER, LSM_ORDER));
    for (size_t node = 0; node < LSM_ORDER; node++) {
        work.abscissa[node] = lsm_chebyshev_node(node);
    }
    LSM_TRY(lsm_job_for(job, lsm_pieces(cells, work.batch), factor_cells, &work));
    for (size_t i = 0; i < cells; i++) {
        self->rows += ((const lsm_cell *)lsm_list_at(&tally->cells, i))->count;
        self->rank += work.ranks[i];
    }
    for (size_t i = 0; i < points + cells; i++) {
        self->leftover += self->scatter[i];
    }
    self->roots = self->one;
    if (tally->grain.form == LSM_SERIES) {
        LSM_TRY(correlate(job, self));
    }
    self->weight = lsm_dot(nodes, self->one, self->one);
out:
    return status;
}

void lsm_summary_free(lsm_summary *self)
{
    lsm_pool_free(&self->pool);
}

LSM_VECTORISED static void whiten_points(const double *roots, lsm_matrix f)
{
    for (size_t j = 0; j < f.columns; j++) {
        double *column = lsm_column(f, j);
        for (size_t i = 0; i < f.rows; i++) {
            column[i] *= roots[i];
        }
    }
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

    if (self->carry != NULL && side == LSM_TRANSPOSED) {
        take_out_carry(self->carry + first, side, f);
    }
    whiten_points(self->roots + first, lsm_rows(f, 0, points));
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

lissom_status lsm_tally_thin(const lsm_job *job, const lsm_tally *tally, size_t limit,
                             lsm_tally *thinned)
{
    const lsm_list *points = &tally->points;
    const size_t count = lsm_min(limit, points->count);
    *thinned = lsm_tally_start(tally->inputs, tally->grain);
    if (lsm_list_extend(&thinned->points, count) == NULL) {
        return lsm_fail_memory(job->error);
    }
    for (size_t i = 0; i < count; i++) {
        memcpy(lsm_list_at(&thinned->points, i),
               lsm_list_at(points, (2 * i + 1) * points->count / (2 * count)), points->size);
    }
    return LISSOM_OK;
}
