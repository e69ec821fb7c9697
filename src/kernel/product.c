/* Choosing the products, and evaluating them. */
#include "kernel/product.h"

#include "base/vector.h"

#include <stdlib.h>

enum { LANES = 16, MOST = LSM_MOST_PRODUCT_NODES };

static const lsm_job alone = {.threads = 1};

/*
 * A draw from the prior has a Chebyshev coefficient k of variance about exp(-z) I_k(z), with z the
 * square of half the range in bandwidths. Chernoff's bound on that gives the first negligible one.
 */
static size_t nodes_needed(double bandwidth, double tolerance)
{
    const double z = lsm_square(0.5 / bandwidth);
    size_t count = 2;
    while (count <= MOST && hypot(z, (double)count) - z - (double)count * asinh((double)count / z) >
                                log(tolerance)) {
        count++;
    }
    return count;
}

static lissom_status build_axis(const lsm_job *job, lsm_pool *pool, size_t count, double tolerance,
                                lsm_product_axis *self)
{
    lissom_status status = LISSOM_OK;

    self->nodes = lsm_matrix_new(pool, count, 1);
    self->map = lsm_matrix_new(pool, count, count);
    self->share = LSM_NEW(pool, double, count);
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t i = 0; i < count; i++) {
        self->nodes.values[i] = (1 + lsm_chebyshev_root(count, i)) / 2;
    }
    lsm_kernel_matrix(job, &lsm_gauss, self->bandwidth, self->nodes, self->nodes, LSM_NO_SLOPE,
                      self->map);
    LSM_TRY(lsm_eigen(job, self->map, self->share));
    for (self->size = 0; self->size < count; self->size++) {
        const double value = self->share[self->size];
        if (!(value > tolerance * (double)count)) {
            break;
        }
        lsm_scale(count, 1 / sqrt(value), lsm_column(self->map, self->size));
        self->share[self->size] = value / (double)count;
    }

out:
    return status;
}

/* Gives the number of terms, and lists them unless `terms` is NULL. */
static size_t list_terms(const lsm_product_axis *axes, double tolerance, lsm_product_term *terms)
{
    size_t count = 0;
    for (size_t c = 0; c < axes[2].size; c++) {
        for (size_t b = 0; b < axes[1].size; b++) {
            for (size_t a = 0; a < axes[0].size; a++) {
                const double share = axes[0].share[a] * axes[1].share[b] * axes[2].share[c];
                if (share <= tolerance) {
                    break;
                }
                if (terms != NULL) {
                    terms[count] = (lsm_product_term){{a, b, c}, share};
                }
                count++;
            }
        }
    }
    return count;
}

static int compare_terms(const void *first, const void *second)
{
    const lsm_product_term *a = first, *b = second;
    for (size_t j = 0; a->share == b->share && j < LSM_CELL_INPUTS; j++) {
        if (a->along[j] != b->along[j]) {
            return a->along[j] < b->along[j] ? -1 : 1;
        }
    }
    return (a->share < b->share) - (a->share > b->share);
}

lissom_status lsm_product_plan(const lsm_job *job, lsm_pool *pool, size_t inputs,
                               const double *bandwidth, double tolerance, size_t most_nodes,
                               lsm_product **made)
{
    lissom_status status = LISSOM_OK;
    lsm_product *self = LSM_NEW(pool, lsm_product, 1);
    double *one = LSM_NEW(pool, double, 1);

    *made = NULL;
    LSM_TRY(lsm_pool_check(pool, job));
    *one = 1;
    self->inputs = inputs;
    self->tolerance = tolerance;
    for (size_t j = 0; j < LSM_CELL_INPUTS; j++) {
        self->axes[j] = (lsm_product_axis){.size = 1, .share = one};
    }
    for (size_t j = 0; j < inputs; j++) {
        const size_t count = nodes_needed(bandwidth[j], tolerance);
        if (count > lsm_min(MOST, most_nodes)) {
            goto out;
        }
        self->axes[j].bandwidth = bandwidth + j;
        LSM_TRY(build_axis(job, pool, count, tolerance, &self->axes[j]));
    }
    self->rank = list_terms(self->axes, tolerance, NULL);
    *made = self;
out:
    return status;
}

lissom_status lsm_product_list(const lsm_job *job, lsm_pool *pool, size_t max_rank,
                               lsm_product *self)
{
    lissom_status status = LISSOM_OK;

    while (self->rank > max_rank) {
        self->tolerance *= 1.1;
        self->rank = list_terms(self->axes, self->tolerance, NULL);
    }
    self->terms = LSM_NEW(pool, lsm_product_term, self->rank);
    LSM_TRY(lsm_pool_check(pool, job));
    list_terms(self->axes, self->tolerance, self->terms);
    for (size_t j = 0; j < self->inputs; j++) {
        lsm_product_axis *axis = &self->axes[j];
        axis->size = 1;
        for (size_t k = 0; k < self->rank; k++) {
            axis->size = lsm_max(axis->size, self->terms[k].along[j] + 1);
        }
        axis->map.columns = axis->size;
    }
    /* Reflections lose less to rounding in a matrix whose large entries come first. */
    qsort(self->terms, self->rank, sizeof *self->terms, compare_terms);
out:
    return status;
}

void lsm_product_along(const lsm_product_axis *axis, lsm_matrix x, bool slope, lsm_matrix features)
{
    double room[LANES * MOST];
    for (size_t first = 0; first < x.rows; first += LANES) {
        const size_t count = lsm_min(LANES, x.rows - first);
        const lsm_matrix kernel = lsm_matrix_over(room, count, axis->nodes.rows);
        /* The kernel's slope at the node is minus that at x. */
        lsm_kernel_matrix(&alone, &lsm_gauss, axis->bandwidth, lsm_rows(x, first, count),
                          axis->nodes, slope ? 0 : LSM_NO_SLOPE, kernel);
        lsm_multiply(&alone, slope ? -1 : 1, kernel, LSM_AS_IS, axis->map, LSM_AS_IS, 0,
                     lsm_rows(features, first, count));
    }
}

typedef struct factors {
    double along[LSM_CELL_INPUTS][MOST][LANES];
} factors;

LSM_VECTORISED static void multiply_out(const lsm_product *self, const factors *own, size_t count,
                                        size_t point_stride, size_t term_stride, double *features)
{
    for (size_t k = 0; k < self->rank; k++, features += term_stride) {
        const size_t *along = self->terms[k].along;
        double product[LANES];
        for (size_t i = 0; i < LANES; i++) {
            product[i] = own->along[0][along[0]][i] * own->along[1][along[1]][i] *
                         own->along[2][along[2]][i];
        }
        for (size_t i = 0; i < count; i++) {
            features[i * point_stride] = product[i];
        }
    }
}

void lsm_product_features(const lsm_product *self, lsm_matrix points, int slope, lsm_side side,
                          lsm_matrix features)
{
    const size_t point_stride = side == LSM_AS_IS ? 1 : features.stride;
    factors own;

    for (size_t j = 0; j < LSM_CELL_INPUTS; j++) {
        lsm_fill(self->axes[j].size * LANES, 1, (double *)own.along[j]);
    }
    for (size_t first = 0; first < points.rows; first += LANES) {
        const size_t count = lsm_min(LANES, points.rows - first);
        for (size_t j = 0; j < self->inputs; j++) {
            lsm_product_along(&self->axes[j], lsm_block(points, first, j, count, 1),
                              slope == (int)j,
                              (lsm_matrix){count, self->axes[j].size, LANES, *own.along[j]});
        }
        multiply_out(self, &own, count, point_stride, side == LSM_AS_IS ? features.stride : 1,
                     features.values + first * point_stride);
    }
}

lissom_status lsm_product_change(const lsm_job *job, const lsm_product *self, size_t input,
                                 lsm_matrix change)
{
    lissom_status status = LISSOM_OK;
    const lsm_product_axis *axis = &self->axes[input];
    const size_t second = (input + 1) % LSM_CELL_INPUTS, third = (input + 2) % LSM_CELL_INPUTS;
    lsm_pool pool = {0};
    const lsm_matrix widening = lsm_matrix_new(&pool, axis->nodes.rows, axis->nodes.rows);
    const lsm_matrix half = lsm_matrix_new(&pool, axis->nodes.rows, axis->size);
    const lsm_matrix own = lsm_matrix_new(&pool, axis->size, axis->size);

    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_kernel_widening(job, &lsm_gauss, axis->bandwidth, axis->nodes, 0, widening);
    lsm_multiply(job, 1, widening, LSM_AS_IS, axis->map, LSM_AS_IS, 0, half);
    lsm_multiply(job, 1, axis->map, LSM_TRANSPOSED, half, LSM_AS_IS, 0, own);
    for (size_t k = 0; k < self->rank; k++) {
        const size_t *right = self->terms[k].along;
        for (size_t i = 0; i < self->rank; i++) {
            const size_t *left = self->terms[i].along;
            LSM_AT(change, i, k) = left[second] == right[second] && left[third] == right[third]
                                       ? LSM_AT(own, left[input], right[input])
                                       : 0;
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}
