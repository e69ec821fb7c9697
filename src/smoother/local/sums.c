/* Direct sums, a block of nodes at a time. Cost: the nodes in reach times the products. */
#include "smoother/local/sums.h"

#include "base/vector.h"

#include <float.h>
#include <string.h>

enum { BLOCK = 128, STEP = 8, SAMPLED_NODES = 16 };

lsm_sums_room lsm_sums_room_new(lsm_pool *pool, const lsm_sources *sources)
{
    lsm_sums_room self = {.node = LSM_NEW(pool, size_t, BLOCK)};
    self.squares = LSM_NEW(pool, double, BLOCK);
    self.window = LSM_NEW(pool, double, BLOCK);
    self.offsets = lsm_matrix_new(pool, BLOCK + STEP, sources->basis.inputs);
    self.columns = lsm_matrix_new(pool, BLOCK + STEP, sources->basis.products);
    return self;
}

/* The points, and then the cells, that are in reach along the first input. */
typedef struct walk {
    size_t next[2], end[2];
    size_t count; /* nodes in the block */
} walk;

/* The first node of the first cell whose own node `corner` is not below `limit`. */
static size_t find_cell(const lsm_summary *summary, size_t corner, double limit)
{
    const double *x = summary->nodes.values + summary->points;
    size_t low = 0, high = summary->tally->cells.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (x[middle * summary->cell_size + corner] < limit) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return summary->points + low * summary->cell_size;
}

static walk start_walk(const lsm_sources *self, double x)
{
    const lsm_summary *summary = self->summary;
    const double reach = self->reach * self->bandwidth[0];
    const double low = x - reach, high = x + reach + DBL_EPSILON * fabs(x + reach) + DBL_MIN;
    return (walk){.next = {lsm_count_below(summary->points, summary->nodes.values, low),
                           find_cell(summary, LSM_ORDER - 1, low)},
                  .end = {lsm_count_below(summary->points, summary->nodes.values, high),
                          find_cell(summary, 0, high)}};
}

double lsm_direct_cost(const lsm_sources *self)
{
    const lsm_matrix nodes = self->summary->nodes;
    size_t total = 0;
    for (size_t k = 0; k < SAMPLED_NODES; k++) {
        const walk at =
            start_walk(self, nodes.values[(2 * k + 1) * nodes.rows / SAMPLED_NODES / 2]);
        total += at.end[0] - at.next[0] + at.end[1] - at.next[1];
    }
    return (double)(nodes.rows * total) / SAMPLED_NODES * (1 + (double)self->basis.products / 4);
}

/* Choose the next block's nodes; false when none is left. */
LSM_INLINE bool choose_nodes(const lsm_sources *self, const double *x, const lsm_sums_room *room,
                             walk *at)
{
    const lsm_matrix nodes = self->summary->nodes;
    const double limit = lsm_square(self->reach);
    size_t *restrict node = room->node, count = 0;

    for (size_t part = 0; part < 2; part++) {
        while (count < BLOCK / 2 && at->next[part] < at->end[part]) {
            const size_t first = at->next[part];
            const size_t size = lsm_min(BLOCK - count, at->end[part] - first);
            at->next[part] += size;
            if (nodes.columns == 1) {
                for (size_t i = 0; i < size; i++) {
                    node[count + i] = first + i;
                }
                at->count = size;
                return true;
            }
            lsm_squared_distances(lsm_rows(nodes, first, size),
                                  lsm_matrix_over((double *)x, 1, nodes.columns), 0,
                                  self->bandwidth, room->squares);
            for (size_t i = 0; i < size; i++) {
                node[count] = first + i;
                count += room->squares[i] < limit;
            }
        }
    }
    at->count = count;
    return count > 0;
}

/* The values at the block's nodes: in place if those are consecutive, or else copied to `spare`. */
LSM_INLINE const double *pick(const lsm_sums_room *room, size_t count, const double *values,
                              double *restrict spare)
{
    if (room->node[count - 1] - room->node[0] == count - 1) {
        return values + room->node[0];
    }
    for (size_t i = 0; i < count; i++) {
        spare[i] = values[room->node[i]];
    }
    return spare;
}

/* The block's offsets and window. */
LSM_INLINE void weigh(const lsm_sources *self, const double *x, int weighting,
                      const lsm_sums_room *room, size_t count)
{
    const size_t inputs = self->basis.inputs;
    double *restrict window = room->window;

    for (size_t j = 0; j < inputs; j++) {
        const double *z = pick(room, count, lsm_column(self->summary->nodes, j), room->squares);
        const double centre = x[j], scale = 1 / self->unit[j];
        const double stretch = self->unit[j] / self->bandwidth[j];
        double *restrict t = lsm_column(room->offsets, j);
        for (size_t i = 0; i < count; i++) {
            t[i] = (z[i] - centre) * scale;
            window[i] = (j > 0 ? window[i] : 0) + lsm_square(t[i] * stretch);
        }
    }
    (weighting < 0 ? lsm_window_profile : lsm_window_derivative)(self->window, inputs, count,
                                                                 window);
    if (weighting == LSM_SQUARED) {
        for (size_t i = 0; i < count; i++) {
            window[i] *= window[i];
        }
    } else if (weighting >= 0) {
        const double *t = lsm_column(room->offsets, (size_t)weighting);
        const double scale = -2 * self->unit[weighting] / lsm_square(self->bandwidth[weighting]);
        for (size_t i = 0; i < count; i++) {
            window[i] *= scale * t[i];
        }
    }
}

/* Column 0 becomes the window times `factor`. It and the offsets are padded with 0 to whole steps.
 */
LSM_INLINE void start_columns(const lsm_sums_room *room, size_t count, const double *factor)
{
    double *column = room->columns.values;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        column[i] = room->window[i] * factor[i];
    }
    memset(column + count, 0, STEP * sizeof *column);
    for (size_t j = 0; j < room->offsets.columns; j++) {
        memset(lsm_column(room->offsets, j) + count, 0, STEP * sizeof *column);
    }
}

/* Column k, if it is not the first, becomes its parent times its input. Gives its sum. */
LSM_INLINE double raise_column(const lsm_monomials *basis, const lsm_sums_room *room, size_t count,
                               size_t k)
{
    const lsm_quad *parent = (const lsm_quad *)lsm_column(room->columns, basis->parent[k]);
    const lsm_quad *offset = (const lsm_quad *)lsm_column(room->offsets, basis->input[k]);
    lsm_quad *column = (lsm_quad *)lsm_column(room->columns, k), even = {0}, odd = {0};

    for (size_t i = 0; 4 * i < count; i += STEP / 4) {
        if (k > 0) {
            column[i] = parent[i] * offset[i];
            column[i + 1] = parent[i + 1] * offset[i + 1];
        }
        even += column[i];
        odd += column[i + 1];
    }
    even += odd;
    return (even[0] + even[2]) + (even[1] + even[3]);
}

LSM_VECTORISED static void sum_blocks(const lsm_sources *self, const double *x, int weighting,
                                      const lsm_sums_room *room, lsm_moments *out)
{
    const lsm_monomials *basis = &self->basis;
    for (walk at = start_walk(self, x[0]); choose_nodes(self, x, room, &at);) {
        weigh(self, x, weighting, room, at.count);
        start_columns(room, at.count, pick(room, at.count, self->mass, room->squares));
        for (size_t k = 0; k < basis->products; k++) {
            out->design[k] += raise_column(basis, room, at.count, k);
        }
        for (size_t i = at.count; i-- > 0 && room->node[i] >= self->summary->points;) {
            out->noise += fabs(room->columns.values[i]);
        }
        start_columns(room, at.count, pick(room, at.count, self->response, room->squares));
        for (size_t k = 0; k < basis->terms && weighting != LSM_SQUARED; k++) {
            out->response[k] += raise_column(basis, room, at.count, k);
        }
    }
}

void lsm_sum_directly(const lsm_sources *self, const double *x, int weighting,
                      const lsm_sums_room *room, lsm_moments *out)
{
    lsm_fill(self->basis.products, 0, out->design);
    lsm_fill(self->basis.terms, 0, out->response);
    out->noise = 0;
    out->radius = 1;
    sum_blocks(self, x, weighting, room, out);
    out->noise *= self->cell_error;
}

LSM_VECTORISED static void add_blocks(const lsm_sources *self, const double *x, int weighting,
                                      const double *a, const lsm_sums_room *room, double *row)
{
    double *sum = room->squares;
    for (walk at = start_walk(self, x[0]); choose_nodes(self, x, room, &at);) {
        weigh(self, x, weighting, room, at.count);
        lsm_fill(at.count, 1, sum);
        start_columns(room, at.count, sum);
        for (size_t k = 0; k < self->basis.terms; k++) {
            const double *column = lsm_column(room->columns, k);
            (void)raise_column(&self->basis, room, at.count, k);
            for (size_t i = 0; i < at.count; i++) {
                sum[i] = (k > 0 ? sum[i] : 0) + a[k] * column[i];
            }
        }
        for (size_t i = 0; i < at.count; i++) {
            row[room->node[i]] += sum[i];
        }
    }
}

void lsm_add_row(const lsm_sources *self, const double *x, int weighting, const double *a,
                 const lsm_sums_room *room, double *row)
{
    add_blocks(self, x, weighting, a, room, row);
}
