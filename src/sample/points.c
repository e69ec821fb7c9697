/* The points of a tally: rows that are kept as they are, with ties merged. */
#include "base/index.h"
#include "base/vector.h"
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

static bool is_sorted(lsm_tally *self)
{
    const lsm_list *points = &self->points;
    size_t i = 1;
    while (i < points->count &&
           compare_points(lsm_list_at(points, i - 1), lsm_list_at(points, i), &self->inputs) <= 0) {
        i++;
    }
    return i >= points->count;
}

/* By the first input. That mostly leaves qsort nothing to do; without memory, all. */
static void sort_roughly(lsm_list *points)
{
    double *order = malloc(points->count * (sizeof(double) + points->size));

    if (order == NULL) {
        return;
    }
    const char *before = memcpy(order + points->count, points->items, points->count * points->size);
    for (size_t i = 0; i < points->count; i++) {
        order[i] = ((const lsm_point *)lsm_list_at(points, i))->x[0];
    }
    lsm_rough_order(points->count, order);
    for (size_t i = 0; i < points->count; i++) {
        memcpy(lsm_list_at(points, i), before + (size_t)order[i] * points->size, points->size);
    }
    free(order);
}

void lsm_tally_sort_points(lsm_tally *self)
{
    lsm_list *points = &self->points;
    size_t kept = 0;
    if (!is_sorted(self)) {
        sort_roughly(points);
    }
    if (!is_sorted(self)) {
        qsort_r(points->items, points->count, points->size, compare_points, &self->inputs);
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

static bool start(const void *limit, size_t inputs, lsm_answer *self)
{
    (void)limit;
    return lsm_answer_start_keys(self, inputs, sizeof(lsm_point) + inputs * sizeof(double));
}

static bool add_point(const lsm_point *sums, const double *x, lsm_answer *self)
{
    lsm_point *point = lsm_answer_record(self, self->index.width, x);
    if (point != NULL && point->count > 0) {
        lsm_point_merge(point, sums);
    } else if (point != NULL) {
        *point = *sums;
        memcpy(point->x, x, self->index.keys.size);
    }
    return point != NULL;
}

static lissom_status add(const lsm_job *job, const void *limit, const lsm_rows_block *block,
                         lsm_answer *self)
{
    for (size_t i = 0; i < block->x.rows; i++) {
        double x[LISSOM_MAX_INPUTS];
        for (size_t j = 0; j < block->x.columns; j++) {
            x[j] = LSM_AT(block->x, i, j);
        }
        if (!add_point(&(lsm_point){.count = 1, .weight = block->w[i], .mean = block->y[i]}, x,
                       self)) {
            return lsm_fail_memory(job->error);
        }
    }
    self->full = self->records.count > *(const size_t *)limit;
    return LISSOM_OK;
}

static bool merge(const void *limit, const lsm_answer *more, lsm_answer *self)
{
    bool added = true;
    for (size_t i = 0; added && i < more->records.count; i++) {
        const lsm_point *point = lsm_list_at(&more->records, i);
        added = add_point(point, point->x, self);
    }
    self->full = self->records.count > *(const size_t *)limit;
    return added;
}

const lsm_question lsm_ask_distinct = {lsm_archive_limit, start, add, .merge = merge};

enum { SKETCH_BITS = 16 };

/* The hashes that have been seen. There are at least as many distinct x. */
typedef struct sketch {
    size_t count, limit;
    uint64_t seen[(1 << SKETCH_BITS) / 64];
} sketch;

static lissom_status sketch_block(const lsm_job *job, void *context, size_t part,
                                  const lsm_rows_block *block, bool *enough)
{
    sketch *self = context;
    size_t count = self->count;
    (void)job;
    (void)part;
    for (size_t i = 0; i < block->x.rows; i++) {
        const uint64_t hash =
            lsm_hash(block->x.columns, block->x.values + i, block->x.stride) >> (64 - SKETCH_BITS);
        count += ~self->seen[hash / 64] >> hash % 64 & 1;
        self->seen[hash / 64] |= (uint64_t)1 << hash % 64;
    }
    self->count = count;
    *enough = count > self->limit;
    return LISSOM_OK;
}

/* Mostly the first rows in memory show that there are too many, at a tenth of a tally's cost. */
static lissom_status is_plainly_over(const lsm_job *job, lsm_sample sample, size_t limit,
                                     bool *over)
{
    lissom_status status = LISSOM_OK;
    lissom_data head = *sample.data;
    sketch found = {.limit = limit};

    head.rows = lsm_min(head.rows, 2 * lsm_min(limit, (size_t)1 << SKETCH_BITS));
    sample.data = &head;
    if (head.stream == NULL && head.rows > limit && limit < (1 << SKETCH_BITS) / 2 &&
        lsm_sample_parts(&head) == 1) {
        status = lsm_sample_visit(job, &sample, sketch_block, &found);
    }
    *over = found.count > limit;
    return status;
}

lissom_status lsm_tally_distinct(const lsm_job *job, const lsm_sample *sample, size_t limit,
                                 lsm_tally *self)
{
    lissom_status status = LISSOM_OK;
    lsm_stream *stream = sample->data->stream;
    lsm_answer answer = {0};

    if (stream != NULL && limit == SIZE_MAX) {
        return lsm_fail_streamed(job, "a fit to each distinct point", "choose other options");
    }
    /* Adjustments might leave out enough rows to come under the limit, but that is not worth a
     * round. */
    if (stream != NULL && stream->distinct > limit) {
        return LISSOM_OK;
    }
    LSM_TRY(is_plainly_over(job, *sample, limit, &answer.full));
    if (!answer.full) {
        LSM_TRY(lsm_sample_ask(job, sample, &lsm_ask_distinct, &limit, &answer));
    }
    if (!answer.full) {
        self->points = answer.records;
        answer.records.items = NULL;
        lsm_tally_sort_points(self);
    } else if (stream != NULL) {
        stream->distinct = limit + 1;
    }
out:
    lsm_answer_free(&answer);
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
