#include "smoother/local/axis.h"

#include "base/index.h"
#include "base/parallel.h"
#include "base/vector.h"

#include <stdlib.h>

enum { LINES = 4, BATCH_LINES = 32, THREADED_NODES = 100000 };

/* Number the cells that hold nodes, and count the nodes of each. */
static lissom_status count_nodes(const lsm_job *job, const double *x, size_t nodes, double cells,
                                 lsm_index *seen, lsm_list *counts)
{
    double latest = -1, place;
    for (size_t i = 0, number = LSM_ABSENT; i < nodes; i++) {
        const double key = lsm_cell_locate(cells, x[i], &place);
        number = key == latest ? number : lsm_index_find(seen, 1, &key);
        if (number == LSM_ABSENT) {
            number = lsm_index_add(seen, &key);
            if (number == LSM_ABSENT || lsm_list_extend(counts, 1) == NULL) {
                return lsm_fail_memory(job->error);
            }
        }
        ++*(double *)lsm_list_at(counts, number);
        latest = key;
    }
    return LISSOM_OK;
}

lissom_status lsm_field_axis_choose(const lsm_job *job, lsm_pool *pool, const lsm_summary *summary,
                                    size_t j, double least_share, lsm_field_axis *self)
{
    lissom_status status = LISSOM_OK;
    lsm_index seen = lsm_index_start(1);
    lsm_list counts = {.size = sizeof(double)};
    double fullest = 0, latest = -INFINITY;

    LSM_TRY(count_nodes(job, lsm_column(summary->nodes, j), summary->nodes.rows, self->cells, &seen,
                        &counts));
    const size_t held = counts.count;
    const double *nodes = counts.items, span = (double)self->span;
    double *keys = self->keys = LSM_NEW(pool, double, held);
    self->served = LSM_NEW(pool, bool, held);
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t k = 0; k < held; k++) {
        keys[k] = *(const double *)lsm_list_at(&seen.keys, k);
        fullest = fmax(fullest, nodes[k]);
    }
    lsm_sort(held, keys);
    for (size_t k = 0; k < held; k++) {
        self->served[k] = nodes[lsm_index_find(&seen, 1, &keys[k])] >= least_share * fullest;
    }
    self->count = 0;
    for (size_t k = 0, next = 0; k < held; k++) {
        while (next < held && (next < k || !self->served[next])) {
            next++;
        }
        latest = next == k ? keys[k] : latest;
        if (keys[k] <= latest + span || (next < held && keys[next] <= keys[k] + span)) {
            self->served[self->count] = self->served[k];
            keys[self->count++] = keys[k];
        }
    }
out:
    free(counts.items);
    lsm_index_free(&seen);
    return status;
}

/* One cell's sums over the cells from `first` up to `end`, for `lines` rows of `from` at once. */
LSM_INLINE void sum_lines(const lsm_axis_pass *self, size_t cell, size_t first, size_t end,
                          size_t row, size_t lines)
{
    const lsm_field_axis *along = self->along;
    lsm_quad low[LINES] = {0}, high[LINES] = {0};
    for (size_t other = first; other < end; other++) {
        const size_t offset =
            (size_t)(along->keys[other] - along->keys[cell] + (double)along->span);
        for (size_t k = 0; k < LSM_ORDER; k++) {
            const lsm_quad *window =
                (const lsm_quad *)lsm_column(self->table, offset * LSM_ORDER + k);
            const double *values = &LSM_AT(self->from, row, other * LSM_ORDER + k);
#pragma GCC unroll 4
            for (size_t line = 0; line < lines; line++) {
                low[line] += window[0] * values[line];
                high[line] += window[1] * values[line];
            }
        }
    }
    for (size_t line = 0; line < lines; line++) {
        lsm_quad *out = (lsm_quad *)&LSM_AT(self->to, cell * LSM_ORDER, row + line);
        out[0] = low[line];
        out[1] = high[line];
    }
}

/* The blocks are too small for BLAS to pay. There is one line, or a multiple of LINES. */
LSM_VECTORISED static void sum_along(void *context, size_t batch)
{
    const lsm_axis_pass *self = context;
    const double *keys = self->along->keys, span = (double)self->along->span;
    const size_t last_row = lsm_min(self->from.rows, (batch + 1) * BATCH_LINES);

    for (size_t cell = 0, first = 0, end = 0; cell < self->along->count; cell++) {
        while (keys[first] < keys[cell] - span) {
            first++;
        }
        while (end < self->along->count && keys[end] <= keys[cell] + span) {
            end++;
        }
        if (self->from.rows == 1) {
            sum_lines(self, cell, first, end, 0, 1);
        }
        for (size_t row = batch * BATCH_LINES; row + LINES <= last_row; row += LINES) {
            sum_lines(self, cell, first, end, row, LINES);
        }
    }
}

void lsm_field_axis_sum(const lsm_job *job, lsm_axis_pass pass)
{
    lsm_parallel_for(pass.from.rows * pass.from.columns > THREADED_NODES ? job->threads : 1,
                     lsm_pieces(pass.from.rows, BATCH_LINES), sum_along, &pass);
}
