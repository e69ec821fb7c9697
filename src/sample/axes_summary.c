#include "sample/axes_summary.h"

#include "base/index.h"
#include "base/vector.h"

/* A sum of polynomials whose mean square in their segments is below this is rounding. */
static const double RANK_FLOOR = 1e-13;

static double segment_weight(const lsm_axes *axes, size_t segment)
{
    return *(const double *)lsm_list_at(&axes->pairs, lsm_pair_index(segment, segment));
}

/* The anchor is a middle node of each input's heaviest segment. */
static void place_nodes(const lsm_axes *axes, lsm_matrix nodes)
{
    for (size_t j = 0; j < nodes.columns; j++) {
        const lsm_cut *cut = lsm_axes_cut(axes, j);
        const size_t first = (size_t)cut->first, end = first + (size_t)cut->count;
        double *x = lsm_column(nodes, j);
        size_t heaviest = first;
        for (size_t a = first; a < end; a++) {
            const lsm_segment *segment = lsm_list_at(&axes->segments, a);
            for (size_t k = 0; k < LSM_ORDER; k++) {
                x[a * LSM_ORDER + k] =
                    ldexp(segment->key + (1 + lsm_chebyshev_node(k)) / 2, -(int)cut->level);
            }
            heaviest = segment_weight(axes, a) > segment_weight(axes, heaviest) ? a : heaviest;
        }
        const double anchor = x[heaviest * LSM_ORDER + LSM_ORDER / 2];
        lsm_fill(first * LSM_ORDER, anchor, x);
        lsm_fill(nodes.rows - end * LSM_ORDER, anchor, x + end * LSM_ORDER);
    }
}

/* The lower triangle of the polynomials' products, each over the root of its segment's weight. */
static void fill_products(const lsm_axes *axes, double *roots, lsm_matrix products)
{
    for (size_t a = 0; a < axes->segments.count; a++) {
        roots[a] = segment_weight(axes, a) > 0 ? sqrt(segment_weight(axes, a)) : 1;
        for (size_t b = 0; b <= a; b++) {
            const double *pair = lsm_list_at(&axes->pairs, lsm_pair_index(a, b));
            for (size_t k = 0; k < LSM_ORDER; k++) {
                lsm_add_scaled(LSM_ORDER, 1 / (roots[a] * roots[b]), pair + k * LSM_ORDER,
                               &LSM_AT(products, a * LSM_ORDER, b * LSM_ORDER + k));
            }
        }
    }
}

/* From R on the polynomials to R on the nodes. Every input's axis counts the anchor's value. */
static void move_to_nodes(const lsm_job *job, const lsm_axes *axes, lsm_matrix room,
                          lsm_summary *self)
{
    const lsm_matrix r = lsm_rows(self->blocks, 0, room.rows);
    double transform[LSM_PAIR_SIZE];

    lsm_chebyshev_transform(transform);
    for (size_t a = 0; a < axes->segments.count; a++) {
        const lsm_matrix own = lsm_columns(r, a * LSM_ORDER, LSM_ORDER);
        if ((double)a < lsm_axes_cut(axes, 0)->count) {
            lsm_add_scaled(r.rows, 1, own.values, self->one);
        }
        lsm_copy(own, room);
        lsm_multiply(job, 1, room, LSM_AS_IS, lsm_matrix_over(transform, LSM_ORDER, LSM_ORDER),
                     LSM_AS_IS, 0, own);
    }
    double *anchor = lsm_column(r, r.columns - 1);
    lsm_add_scaled(r.rows, 1, self->one, anchor);
    for (size_t node = 0; node + 1 < r.columns; node++) {
        lsm_add_scaled(r.rows, -1, lsm_column(r, node), anchor);
    }
}

lissom_status lsm_axes_summarise(const lsm_job *job, const lsm_tally *tally, lsm_summary *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_axes *axes = &tally->axes;
    const lsm_segment *segments = axes->segments.items;
    const size_t size = axes->segments.count * LSM_ORDER, nodes = size + 1;
    lsm_pool pool = {0};
    const lsm_matrix factor = lsm_matrix_new(&pool, size, size);
    const lsm_matrix room = lsm_matrix_new(&pool, size, LSM_ORDER);
    double *roots = LSM_NEW(&pool, double, axes->segments.count);
    size_t *order = LSM_NEW(&pool, size_t, size);

    *self = (lsm_summary){.tally = tally, .cell_size = nodes, .rows = axes->count};
    self->nodes = lsm_matrix_new(&self->pool, nodes, tally->inputs);
    self->blocks = lsm_matrix_new(&self->pool, nodes, nodes);
    self->one = self->roots = LSM_NEW(&self->pool, double, nodes);
    self->scatter = LSM_NEW(&self->pool, double, 1);
    double *u = self->response = LSM_NEW(&self->pool, double, nodes);
    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_pool_check(&self->pool, job));

    place_nodes(axes, self->nodes);
    fill_products(axes, roots, factor);
    LSM_TRY(lsm_cholesky_pivoted(job, factor, RANK_FLOOR, order, &self->rank));
    for (size_t i = 0; i < size; i++) {
        const size_t a = order[i] / LSM_ORDER;
        u[i] = i < self->rank ? segments[a].responses[order[i] % LSM_ORDER] / roots[a] : 0;
        for (size_t k = 0; k < lsm_min(i + 1, self->rank); k++) {
            LSM_AT(self->blocks, k, order[i]) = LSM_AT(factor, i, k) * roots[a];
        }
    }
    lsm_solve_left(job, lsm_block(factor, 0, 0, self->rank, self->rank), LSM_AS_IS,
                   lsm_matrix_over(u, self->rank, 1));
    move_to_nodes(job, axes, lsm_rows(room, 0, self->rank), self);
    self->leftover = *self->scatter = fmax(0, axes->squares - lsm_dot(size, u, u));
    self->weight = lsm_dot(nodes, self->one, self->one);
out:
    lsm_pool_free(&pool);
    return status;
}

void lsm_axes_transform(lsm_matrix values)
{
    double transform[LSM_PAIR_SIZE];
    lsm_chebyshev_transform(transform);
    for (size_t function = 0; function < values.columns; function++) {
        double *f = lsm_column(values, function);
        for (size_t first = 0; first + 1 < values.rows; first += LSM_ORDER) {
            lsm_tensor_map(LSM_ORDER, 1, 0, transform, f + first);
            f[first] -= f[values.rows - 1];
        }
    }
}

LSM_VECTORISED static void add_input(size_t count, const size_t *segment, const double *place,
                                     lsm_matrix coefficients, lsm_matrix values)
{
    for (size_t i = 0; i < count; i++) {
        double t[LSM_ORDER2];
        lsm_chebyshev_values(place[i], t);
        for (size_t function = 0; function < values.columns; function++) {
            if (segment[i] == LSM_ABSENT) {
                LSM_AT(values, i, function) = NAN;
                continue;
            }
            const lsm_quad *own =
                (const lsm_quad *)&LSM_AT(coefficients, segment[i] * LSM_ORDER, function);
            const lsm_quad sums = own[0] * ((lsm_quad *)t)[0] + own[1] * ((lsm_quad *)t)[1];
            LSM_AT(values, i, function) += (sums[0] + sums[2]) + (sums[1] + sums[3]);
        }
    }
}

void lsm_axes_interpolate(const lsm_axes *self, lsm_matrix coefficients, lsm_matrix x,
                          lsm_matrix values)
{
    for (size_t function = 0; function < values.columns; function++) {
        lsm_fill(x.rows, LSM_AT(coefficients, coefficients.rows - 1, function),
                 lsm_column(values, function));
    }
    for (size_t first = 0; first < x.rows; first += LSM_BLOCK_ROWS) {
        const size_t count = lsm_min(LSM_BLOCK_ROWS, x.rows - first);
        for (size_t j = 0; j < x.columns; j++) {
            size_t segment[LSM_BLOCK_ROWS];
            double place[LSM_BLOCK_ROWS];
            lsm_axes_locate(self, j, count, &LSM_AT(x, first, j), segment, place);
            add_input(count, segment, place, coefficients, lsm_rows(values, first, count));
        }
    }
}
