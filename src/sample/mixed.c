#include "sample/mixed.h"

#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

/* Past a summary of this rank no finer one is drawn on, which bounds the time and the saved model.
 */
enum { MOST_RANK = 12000 };

/* Points of one summary, or one of its cells. */
typedef struct piece {
    const lsm_summary *summary;
    size_t first, count; /* nodes */
    size_t scatter;      /* where their leftovers start */
} piece;

typedef struct mixing {
    lsm_store *store;
    lsm_fineness fineness;
    const void *context;
    const lsm_summary *levels[LSM_MAX_LEVEL + 1];
    size_t next_point[LSM_MAX_LEVEL + 1], next_cell[LSM_MAX_LEVEL + 1];
    lsm_list pieces;
    size_t points, cells;
} mixing;

static lissom_status level_of(const lsm_job *job, mixing *self, int level)
{
    return self->levels[level] != NULL
               ? LISSOM_OK
               : lsm_store_summary(job, self->store, (double[]){ldexp(1, -level)},
                                   &self->levels[level]);
}

static double key_of(const lsm_summary *summary, size_t cell)
{
    return ((const lsm_cell *)lsm_list_at(&summary->tally->cells, cell))->key[0];
}

/* Cells are visited from left to right, so each level's cursors only move on. */
static lissom_status descend(const lsm_job *job, mixing *self, int level, double key)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = self->levels[level];
    const double width = ldexp(1, -level), from = key * width, to = from + width;
    size_t *cell = &self->next_cell[level], *point = &self->next_point[level];
    piece found = {.summary = summary};

    while (*cell < summary->tally->cells.count && key_of(summary, *cell) < key) {
        ++*cell;
    }
    if (*cell < summary->tally->cells.count && key_of(summary, *cell) == key) {
        if (level < LSM_MAX_LEVEL && summary->rank < MOST_RANK &&
            width > self->fineness(self->context, from, to)) {
            LSM_TRY(level_of(job, self, level + 1));
            if (self->levels[level + 1]->tally->grain.level[0] > level) {
                LSM_TRY(descend(job, self, level + 1, 2 * key));
                return descend(job, self, level + 1, 2 * key + 1);
            }
        }
        found = (piece){summary, summary->points + *cell * LSM_ORDER, LSM_ORDER,
                        summary->points + *cell};
        self->cells++;
    } else {
        while (*point < summary->points && summary->nodes.values[*point] < from) {
            ++*point;
        }
        found.first = found.scatter = *point;
        while (*point < summary->points && (summary->nodes.values[*point] < to || to == 1)) {
            ++*point;
        }
        found.count = *point - found.first;
        self->points += found.count;
    }
    piece *room = lsm_list_extend(&self->pieces, 1);
    if (room == NULL) {
        return lsm_fail_memory(job->error);
    }
    *room = found;
out:
    return status;
}

static void copy_pieces(const mixing *work, lsm_summary *self)
{
    size_t next_point = 0, next_cell = work->points;
    for (size_t i = 0; i < work->pieces.count; i++) {
        const piece *own = lsm_list_at(&work->pieces, i);
        const lsm_summary *from = own->summary;
        const bool is_cell = own->count > 0 && own->first >= from->points;
        size_t *next = is_cell ? &next_cell : &next_point;
        const size_t bytes = own->count * sizeof(double);

        memcpy(self->nodes.values + *next, from->nodes.values + own->first, bytes);
        memcpy(self->one + *next, from->one + own->first, bytes);
        memcpy(self->response + *next, from->response + own->first, bytes);
        if (is_cell) {
            memcpy(lsm_column(self->blocks, *next - work->points),
                   lsm_column(from->blocks, own->first - from->points), bytes * LSM_ORDER);
        }
        for (size_t k = 0; k < (is_cell ? 1 : own->count); k++) {
            self->leftover += from->scatter[own->scatter + k];
        }
        *next += own->count;
    }
}

lissom_status lsm_summary_mix(const lsm_job *job, lsm_pool *pool, lsm_store *store,
                              lsm_fineness fineness, const void *context, const lsm_summary **mixed)
{
    lissom_status status = LISSOM_OK;
    mixing work = {.store = store,
                   .fineness = fineness,
                   .context = context,
                   .pieces = {.size = sizeof(piece)}};

    LSM_TRY(level_of(job, &work, 0));
    const lsm_summary *whole = *mixed = work.levels[0];
    if (whole->tally->grain.form != LSM_CELLS || whole->tally->grain.level[0] > 0) {
        goto out;
    }
    LSM_TRY(descend(job, &work, 0, 0));

    const size_t nodes = work.points + work.cells * LSM_ORDER;
    lsm_summary *self = LSM_NEW(pool, lsm_summary, 1);
    const lsm_matrix room = lsm_matrix_new(pool, nodes, 3);
    const lsm_matrix blocks = lsm_matrix_new(pool, LSM_ORDER, work.cells * LSM_ORDER);
    LSM_TRY(lsm_pool_check(pool, job));
    *self = (lsm_summary){.points = work.points,
                          .cell_size = LSM_ORDER,
                          .nodes = lsm_columns(room, 0, 1),
                          .blocks = blocks,
                          .one = lsm_column(room, 1),
                          .roots = lsm_column(room, 1),
                          .response = lsm_column(room, 2),
                          .rows = whole->rows,
                          .weight = whole->weight};
    copy_pieces(&work, self);
    *mixed = self;
out:
    free(work.pieces.items);
    return status;
}

lissom_status lsm_summary_finest(const lsm_job *job, lsm_store *store, double width,
                                 const lsm_summary **summary)
{
    lissom_status status = LISSOM_OK;
    int level = (int)lsm_clamp(ceil(-log2(width)), 0, 8);
    do {
        LSM_TRY(lsm_store_summary(job, store, (double[]){ldexp(1, -level)}, summary));
    } while (ldexp(1, -level) > width && (*summary)->rank < MOST_RANK && ++level <= LSM_MAX_LEVEL);
out:
    return status;
}
