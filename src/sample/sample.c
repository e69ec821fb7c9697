#include "sample/sample.h"

#include "base/vector.h"

#include <float.h>
#include <string.h>

enum { PART_ROWS = 150000 };

size_t lsm_sample_parts(const lissom_data *data)
{
    const size_t parts = data->rows * data->inputs / PART_ROWS;
    return parts < 2 ? 1 : lsm_min(parts - parts % 2, LSM_MAX_PARTS);
}

typedef struct pass {
    const lsm_sample *sample; /* without a frame, the rows stay in their own units */
    lsm_visitor visitor;
    void *context;
} pass;

/* Copy a stretch of a column. Gives whether every value counts. */
LSM_VECTORISED static bool fetch(const lsm_data_column *column, size_t first, size_t count,
                                 double floor, double *out)
{
    if (column->stride == 1) {
        memcpy(out, column->values + first, count * sizeof *out);
    } else {
        for (size_t i = 0; i < count; i++) {
            out[i] = lsm_data_value(column, first + i);
        }
    }
    size_t good = 0;
    for (size_t i = 0; i < count; i++) {
        good += lsm_value_counts(out[i], floor);
    }
    return good == count;
}

lissom_status lsm_rows_sift(const lsm_job *job, const lissom_data *data, lsm_rows_block *block)
{
    const size_t columns = data->inputs + 2;
    size_t kept = 0;
    for (size_t i = 0; i < block->x.rows; i++) {
        bool counts = lsm_value_counts(block->w[i], 0);
        if (block->w[i] < 0) {
            return lsm_fail_row(job->error, block->row[i], "column '%s': the weight %g is negative",
                                data->weights.name, block->w[i]);
        }
        for (size_t j = 0; j < columns; j++) {
            const double value = LSM_AT(block->x, i, j);
            if (isinf(value)) {
                return lsm_fail_row(job->error, block->row[i], "column '%s': the value is infinite",
                                    lsm_data_column_at(data, j)->name);
            }
            counts = counts && lsm_value_counts(value, -INFINITY);
            LSM_AT(block->x, kept, j) = value;
        }
        block->row[kept] = block->row[i];
        kept += counts;
    }
    block->x.rows = kept;
    return LISSOM_OK;
}

LSM_VECTORISED static void rescale(const lsm_frame *frame, const lsm_rows_block *block)
{
    const size_t count = block->x.rows;
    for (size_t j = 0; j < frame->inputs; j++) {
        const lsm_axis axis = frame->input[j];
        double *x = lsm_column(block->x, j);
        const lsm_axis straight = {.min = lsm_axis_bend(&axis, axis.min),
                                   .max = lsm_axis_bend(&axis, axis.max)};
        for (size_t i = 0; axis.width > 0 && i < count; i++) {
            x[i] = lsm_axis_bend(&axis, x[i]);
        }
        for (size_t i = 0; i < count; i++) {
            x[i] = lsm_axis_scale(&straight, x[i]);
        }
    }
    const double origin = frame->origin, per_unit = 1 / frame->unit;
    const double per_weight = 1 / frame->weight_unit;
    for (size_t i = 0; i < count; i++) {
        block->y[i] = (block->y[i] - origin) * per_unit;
        block->w[i] *= per_weight;
    }
}

void lsm_rows_rescale(const lsm_frame *frame, const lsm_rows_block *block)
{
    rescale(frame, block);
}

static lissom_status adjust(const lsm_job *job, const lsm_sample *sample, lsm_rows_block *block)
{
    lissom_status status = LISSOM_OK;
    bool all_count = true;

    if (sample->parent != NULL) {
        LSM_TRY(adjust(job, sample->parent, block));
    }
    if (sample->adjust == NULL || block->x.rows == 0) {
        goto out;
    }
    LSM_TRY(sample->adjust(job, sample->context, block));
    for (size_t i = 0; i < block->x.rows; i++) {
        all_count &= block->w[i] > 0;
    }
    if (!all_count) {
        LSM_TRY(lsm_rows_sift(job, sample->data, block));
    }
out:
    return status;
}

static const char STEP[] = "reading the rows";

static lissom_status visit_part(const lsm_job *job, void *context, size_t part)
{
    lissom_status status = LISSOM_OK;
    const pass *self = context;
    const lissom_data *data = self->sample->data;
    const size_t share = lsm_pieces(data->rows, lsm_sample_parts(data)), inputs = data->inputs;
    const size_t end = lsm_min(data->rows, (part + 1) * share);
    lsm_pool pool = {0};
    const lsm_matrix room = lsm_matrix_new(&pool, LSM_BLOCK_ROWS, inputs + 2);
    size_t row[LSM_BLOCK_ROWS];
    bool enough = false;

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t first = part * share; first < end && !enough; first += LSM_BLOCK_ROWS) {
        const size_t count = lsm_min(LSM_BLOCK_ROWS, end - first);
        lsm_rows_block block = {lsm_block(room, 0, 0, count, inputs), lsm_column(room, inputs),
                                lsm_column(room, inputs + 1), row};
        bool clean = true;
        LSM_TRY(lsm_job_report(job, STEP));
        for (size_t j = 0; j <= inputs; j++) {
            clean &=
                fetch(lsm_data_column_at(data, j), first, count, -INFINITY, lsm_column(room, j));
        }
        if (data->weights.values != NULL) {
            clean &= fetch(&data->weights, first, count, 0, block.w);
        } else {
            lsm_fill(count, 1, block.w);
        }
        for (size_t i = 0; i < count; i++) {
            row[i] = data->first_row + first + i;
        }
        if (!clean) {
            LSM_TRY(lsm_rows_sift(job, data, &block));
        }
        if (self->sample->frame != NULL) {
            rescale(self->sample->frame, &block);
        }
        LSM_TRY(adjust(job, self->sample, &block));
        if (block.x.rows > 0) {
            LSM_TRY(self->visitor(job, self->context, part, &block, &enough));
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_sample_visit(const lsm_job *job, const lsm_sample *self, lsm_visitor visitor,
                               void *context)
{
    pass work = {self, visitor, context};
    if (self->data->stream != NULL) {
        return lsm_fail_streamed(job, "this way of tuning", "use the smoother's own");
    }
    return lsm_job_count(job, STEP, lsm_sample_parts(self->data), visit_part, &work);
}
