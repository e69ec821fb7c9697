/* The points of a tally: rows that are kept as they are, with ties merged. */
#include "base/index.h"
#include "sample/tally.h"

#include <stdlib.h>

void lsm_point_merge(lsm_point *self, const lsm_point *more)
{
    const double weight = self->weight + more->weight, gap = more->mean - self->mean;
    const double share = weight > 0 ? more->weight / weight : 0;
    self->scatter += more->scatter + self->weight * share * gap * gap;
    self->mean += share * gap;
    self->weight = weight;
    self->count += more->count;
}

static int compare_points(const void *first, const void *second, void *inputs)
{
    const lsm_point *a = first, *b = second;
    for (size_t j = 0; j < *(const size_t *)inputs; j++) {
        if (a->x[j] != b->x[j]) {
            return a->x[j] < b->x[j] ? -1 : 1;
        }
    }
    return 0;
}

void lsm_tally_sort_points(lsm_tally *self)
{
    lsm_list *points = &self->points;
    size_t kept = 0;
    for (size_t i = 1; i < points->count; i++) {
        if (compare_points(lsm_list_at(points, i - 1), lsm_list_at(points, i), &self->inputs) > 0) {
            qsort_r(points->items, points->count, points->size, compare_points, &self->inputs);
            break;
        }
    }
    for (size_t i = 0; i < points->count; i++) {
        const lsm_point *point = lsm_list_at(points, i);
        if (kept > 0 && compare_points(lsm_list_at(points, kept - 1), point, &self->inputs) == 0) {
            lsm_point_merge(lsm_list_at(points, kept - 1), point);
        } else {
            memmove(lsm_list_at(points, kept++), point, points->size);
        }
    }
    points->count = kept;
}

typedef struct census {
    size_t limit;
    lsm_index index[LSM_MAX_PARTS];
    lsm_tally part[LSM_MAX_PARTS];
} census;

static lissom_status count_block(const lsm_job *job, void *context, size_t part,
                                 const lsm_rows_block *block, bool *enough)
{
    census *self = context;
    lsm_list *points = &self->part[part].points;
    const size_t inputs = block->x.columns;

    for (size_t i = 0; i < block->x.rows; i++) {
        double x[LISSOM_MAX_INPUTS];
        for (size_t j = 0; j < inputs; j++) {
            x[j] = LSM_AT(block->x, i, j);
        }
        const lsm_point row = {.count = 1, .weight = block->w[i], .mean = block->y[i]};
        const size_t number = lsm_index_find(&self->index[part], inputs, x);
        if (number != LSM_ABSENT) {
            lsm_point_merge(lsm_list_at(points, number), &row);
            continue;
        }
        lsm_point *point = lsm_list_extend(points, 1);
        if (point == NULL || lsm_index_add(&self->index[part], x) == LSM_ABSENT) {
            return lsm_fail_memory(job->error);
        }
        *point = row;
        memcpy(point->x, x, inputs * sizeof *x);
    }
    *enough = points->count > self->limit;
    return LISSOM_OK;
}

lissom_status lsm_tally_distinct(const lsm_job *job, const lsm_sample *sample, size_t limit,
                                 lsm_tally *self)
{
    lissom_status status = LISSOM_OK;
    const size_t parts = lsm_sample_parts(sample->data);
    census work = {.limit = limit};
    bool within = true;

    for (size_t part = 0; part < parts; part++) {
        work.index[part] = lsm_index_start(self->inputs);
        work.part[part] = *self;
    }
    LSM_TRY(lsm_sample_visit(job, sample, count_block, &work));
    for (size_t part = 0; part < parts; part++) {
        within = within && work.part[part].points.count <= limit;
    }
    for (size_t part = 0; part < parts && within; part++) {
        const lsm_list *found = &work.part[part].points;
        void *room = lsm_list_extend(&self->points, found->count);
        if (room == NULL) {
            LSM_TRY(lsm_fail_memory(job->error));
        }
        if (found->count > 0) {
            memcpy(room, found->items, found->count * found->size);
        }
    }
    lsm_tally_sort_points(self);
    if (self->points.count > limit) {
        lsm_tally_free(self);
    }
out:
    for (size_t part = 0; part < parts; part++) {
        lsm_index_free(&work.index[part]);
        lsm_tally_free(&work.part[part]);
    }
    return status;
}
