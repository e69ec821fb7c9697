#include "sample/cell_factor.h"

#include "base/vector.h"

enum { MOST_TERMS = LSM_ORDER * LSM_ORDER * LSM_ORDER };

/* A polynomial whose mean square in a cell is below this cannot be told from rounding. */
static const double RANK_FLOOR = 2e-14;

/* Least squares in each cell, on the Chebyshev products up to some total degree. */
typedef struct factoring {
    const lsm_tally *tally;
    size_t terms, batch; /* the latter in cells a task */
    int degree[LSM_CELL_INPUTS][MOST_TERMS];
    size_t *ranks;
    double *scatter;
    lsm_summary *summary; /* takes the factors, unless it is NULL */
    double to_nodes[LSM_ORDER * LSM_ORDER];
} factoring;

/* The sums of w T_a T_b, from T_a T_b = (T_(a+b) + T_|a-b|) / 2 in each input. */
LSM_INLINE void sum_products(const factoring *self, size_t inputs, const double *moments,
                             lsm_matrix products)
{
    const size_t corners = (size_t)1 << inputs;
    for (size_t b = 0; b < self->terms; b++) {
        for (size_t a = b; a < self->terms; a++) {
            int places[1 << LSM_CELL_INPUTS] = {0};
#pragma GCC unroll 3
            for (size_t j = 0; j < inputs; j++) {
                const int i = self->degree[j][a], k = self->degree[j][b];
                const int stride = (int)lsm_power(LSM_ORDER2, j);
                const size_t known = (size_t)1 << j;
#pragma GCC unroll 4
                for (size_t term = 0; term < known; term++) {
                    places[known + term] = places[term] + (i + k) * stride;
                    places[term] += (i > k ? i - k : k - i) * stride;
                }
            }
            double sum = 0;
#pragma GCC unroll 8
            for (size_t term = 0; term < corners; term++) {
                sum += moments[places[term]];
            }
            LSM_AT(products, a, b) = sum / (double)corners;
        }
    }
}

/* A row of R is a column of the factor, taken from coefficients to values at the nodes. */
static void keep_factor(const factoring *self, size_t index, lsm_matrix factor, const size_t *order,
                        const double *u)
{
    const lsm_summary *summary = self->summary;
    const size_t size = self->terms, first = summary->points + index * size;
    const lsm_matrix block = lsm_columns(summary->blocks, index * size, size);
    double line[MOST_TERMS] = {0};

    for (size_t k = 0; k < self->ranks[index]; k++) {
        for (size_t a = 0; a < size; a++) {
            line[order[a]] = LSM_AT(factor, a, k);
        }
        summary->one[first + k] = line[0];
        summary->response[first + k] = u[k];
        for (size_t j = 0; j < self->tally->inputs; j++) {
            lsm_tensor_map(LSM_ORDER, self->tally->inputs, j, self->to_nodes, line);
        }
        lsm_copy(lsm_matrix_over(line, size, 1), lsm_columns(factor, k, 1));
    }
    lsm_transpose(lsm_columns(factor, 0, self->ranks[index]), block);
}

static lissom_status factor_cells(const lsm_job *job, void *context, size_t task)
{
    lissom_status status = LISSOM_OK;
    const factoring *self = context;
    const lsm_tally *tally = self->tally;
    const size_t size = self->terms, end = lsm_min(tally->cells.count, (task + 1) * self->batch);
    lsm_pool pool = {0};
    const lsm_matrix factor = lsm_matrix_new(&pool, size, size);
    size_t order[MOST_TERMS];
    double u[MOST_TERMS] = {0};

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t index = task * self->batch; index < end; index++) {
        const lsm_cell *cell = lsm_list_at(&tally->cells, index);
        const double *responses = cell->moments + lsm_power(LSM_ORDER2, tally->inputs);
        size_t *rank = &self->ranks[index];

        LSM_BY_INPUTS(sum_products, self, tally->inputs, cell->moments, factor);
        LSM_TRY(lsm_cholesky_pivoted(job, factor, RANK_FLOOR * cell->moments[0], order, rank));
        for (size_t a = 0; a < size; a++) {
            const size_t term = order[a];
            u[a] =
                responses[self->degree[0][term] +
                          LSM_ORDER * (self->degree[1][term] + LSM_ORDER * self->degree[2][term])];
        }
        for (size_t k = 0; k < *rank; k++) {
            u[k] /= LSM_AT(factor, k, k);
            lsm_add_scaled(size - k - 1, -u[k], &LSM_AT(factor, k + 1, k), u + k + 1);
        }
        lsm_fill(size - *rank, 0, u + *rank);
        self->scatter[index] = fmax(0, cell->squares - lsm_dot(size, u, u));
        if (self->summary != NULL) {
            keep_factor(self, index, factor, order, u);
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status fit_cells(const lsm_job *job, int top_degree, factoring *self,
                               lsm_saturated *found)
{
    lissom_status status = LISSOM_OK;
    const lsm_tally *tally = self->tally;
    lsm_pool pool = {0};

    self->ranks = LSM_NEW(&pool, size_t, tally->cells.count);
    self->scatter = self->summary != NULL ? self->summary->scatter + tally->points.count
                                          : LSM_NEW(&pool, double, tally->cells.count);
    LSM_TRY(lsm_pool_check(&pool, job));
    for (int term = 0; term < (int)lsm_power(LSM_ORDER, tally->inputs); term++) {
        int total = 0;
        for (int j = 0, rest = term; j < LSM_CELL_INPUTS; j++, rest /= LSM_ORDER) {
            total += self->degree[j][self->terms] = rest % LSM_ORDER;
        }
        self->terms += total <= top_degree;
    }
    self->batch = 1 + 16383 / (self->terms * self->terms + (self->terms == 0));
    LSM_TRY(lsm_job_for(job, lsm_pieces(tally->cells.count, self->batch), factor_cells, self));
    *found = (lsm_saturated){0, tally->points.count};
    for (size_t i = 0; i < tally->points.count; i++) {
        found->rss += ((const lsm_point *)lsm_list_at(&tally->points, i))->scatter;
    }
    for (size_t i = 0; i < tally->cells.count; i++) {
        found->rss += self->scatter[i];
        found->df += self->ranks[i];
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_cells_factor(const lsm_job *job, lsm_summary *self)
{
    lissom_status status = LISSOM_OK;
    factoring work = {.tally = self->tally, .summary = self};
    double transform[LSM_ORDER * LSM_ORDER];
    lsm_saturated found;

    self->blocks = lsm_matrix_new(&self->pool, self->cell_size, self->nodes.rows - self->points);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    lsm_chebyshev_transform(transform);
    lsm_transpose(lsm_matrix_over(transform, LSM_ORDER, LSM_ORDER),
                  lsm_matrix_over(work.to_nodes, LSM_ORDER, LSM_ORDER));
    LSM_TRY(fit_cells(job, LSM_CELL_INPUTS * LSM_ORDER, &work, &found));
    self->leftover = found.rss;
    self->rank = found.df;
out:
    return status;
}

lissom_status lsm_cells_saturate(const lsm_job *job, const lsm_summary *summary,
                                 lsm_saturated *found)
{
    const lsm_tally *tally = summary->tally;
    if (tally->inputs == 1 || tally->cells.count == 0) {
        *found = (lsm_saturated){summary->leftover, summary->rank};
        return LISSOM_OK;
    }
    return fit_cells(job, LSM_ORDER - 1, &(factoring){.tally = tally}, found);
}
