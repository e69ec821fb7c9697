/* The rows l(x) of a model's smoother, for the caller's data: l_i(x) = w_i l(x, x_i). */
#include "base/vector.h"
#include "model/model.h"
#include "model/places.h"
#include "sample/frame.h"
#include "sample/interpolate.h"

enum { BATCH_POINTS = 64 };

/* What another order of the rows can do to a sum over them. */
static const double SUM_ROUNDING = 1e-9;

/* The rows that count, in the library's units. */
typedef struct used_rows {
    lsm_matrix x;
    double *w;
    size_t *row; /* where each stands in the data */
} used_rows;

static lissom_status other_data(const lsm_job *job)
{
    return lsm_fail(job->error, LISSOM_ERROR_DATA,
                    "these are not the inputs and weights that the model was fitted to");
}

lissom_status lsm_model_check_rows(const lsm_job *job, const lsm_frame *fitted,
                                   const lissom_data *data)
{
    lissom_status status = LISSOM_OK;
    lsm_frame given;

    LSM_TRY(lsm_frame_measure(job, data, &given));
    bool same = given.inputs == fitted->inputs && given.rows == fitted->rows &&
                fabs(given.weight_unit / fitted->weight_unit - 1) < SUM_ROUNDING;
    for (size_t j = 0; same && j < given.inputs; j++) {
        const lsm_axis *a = &given.input[j], *b = &fitted->input[j];
        same = a->min == b->min && a->max == b->max &&
               fabs(a->mean - b->mean) <= SUM_ROUNDING * (lsm_axis_range(b) + fabs(b->mean));
    }
    status = same ? LISSOM_OK : other_data(job);
out:
    return status;
}

static lissom_status copy_block(const lsm_job *job, void *context, size_t part,
                                const lsm_rows_block *block, bool *enough)
{
    const used_rows *self = context;
    (void)job;
    (void)part;
    (void)enough;
    for (size_t i = 0; i < block->x.rows; i++) {
        lsm_copy(lsm_rows(block->x, i, 1), lsm_rows(self->x, block->row[i], 1));
        self->w[block->row[i]] = block->w[i];
    }
    return LISSOM_OK;
}

static lissom_status gather_rows(const lsm_job *job, const lissom_model *model,
                                 const lissom_data *data, lsm_pool *pool, used_rows *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample rows = {
        .data = data, .frame = &model->frame, .adjust = lsm_model_weigh, .context = model};
    size_t count = 0;

    *self = (used_rows){lsm_matrix_new(pool, data->rows, data->inputs),
                        LSM_NEW(pool, double, data->rows), LSM_NEW(pool, size_t, data->rows)};
    LSM_TRY(lsm_pool_check(pool, job));
    LSM_TRY(lsm_sample_visit(job, &rows, copy_block, self));
    for (size_t i = 0; i < data->rows; i++) {
        for (size_t j = 0; j < data->inputs; j++) {
            LSM_AT(self->x, count, j) = LSM_AT(self->x, i, j);
        }
        self->row[count] = i;
        self->w[count] = self->w[i];
        count += self->w[i] > 0;
    }
    self->x.rows = count;
out:
    return status;
}

/* The node that is x but for rounding, or LSM_ABSENT. Nodes rise in their first input. */
static size_t find_node(lsm_matrix nodes, const double *x)
{
    size_t low = 0, found = LSM_ABSENT;
    double least = SUM_ROUNDING;

    for (size_t high = nodes.rows; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (nodes.values[middle] < x[0] - least) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (size_t node = low; node < nodes.rows && nodes.values[node] <= x[0] + least; node++) {
        double distance = 0;
        for (size_t j = 0; j < nodes.columns; j++) {
            distance = fmax(distance, fabs(LSM_AT(nodes, node, j) - x[j]));
        }
        found = distance < least ? node : found;
        least = fmin(least, distance);
    }
    return found;
}

/*
 * Move each row to the node that stands for its bin. Bins are known by their centres of mass:
 * rounding can put a centre across the edge of its own bin, so its position is no key.
 */
static lissom_status move_to_bins(const lsm_job *job, const lsm_summary *summary,
                                  const used_rows *rows)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = rows->x.columns, bins = summary->points;
    lsm_pool pool = {0};
    lsm_index keys = lsm_index_start(inputs);
    const lsm_matrix sums = lsm_matrix_new(&pool, inputs + 1, bins); /* of w x, then of w */
    size_t *bin = LSM_NEW(&pool, size_t, rows->x.rows), *node = LSM_NEW(&pool, size_t, bins);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t i = 0; i < rows->x.rows; i++) {
        double key[LSM_CELL_INPUTS], place;
        for (size_t j = 0; j < inputs; j++) {
            key[j] = lsm_cell_locate(ldexp(1, summary->tally->grain.level[j]),
                                     LSM_AT(rows->x, i, j), &place);
        }
        bin[i] = lsm_index_find(&keys, inputs, key);
        bin[i] = bin[i] != LSM_ABSENT ? bin[i] : lsm_index_add(&keys, key);
        if (bin[i] == LSM_ABSENT) {
            LSM_TRY(lsm_fail_memory(job->error));
        }
        if (bin[i] >= bins) {
            LSM_TRY(other_data(job));
        }
        for (size_t j = 0; j <= inputs; j++) {
            LSM_AT(sums, j, bin[i]) += rows->w[i] * (j < inputs ? LSM_AT(rows->x, i, j) : 1);
        }
    }
    for (size_t k = 0; k < keys.keys.count; k++) {
        lsm_scale(inputs, 1 / LSM_AT(sums, inputs, k), lsm_column(sums, k));
        node[k] = find_node(summary->nodes, lsm_column(sums, k));
        if (node[k] == LSM_ABSENT) {
            LSM_TRY(other_data(job));
        }
    }
    for (size_t i = 0; i < rows->x.rows; i++) {
        lsm_copy(lsm_rows(summary->nodes, node[bin[i]], 1), lsm_rows(rows->x, i, 1));
    }
out:
    lsm_index_free(&keys);
    lsm_pool_free(&pool);
    return status;
}

typedef struct spreading {
    const lsm_fit *fit;
    lsm_places places;
    used_rows used;
    lsm_matrix result; /* a column for each of the caller's points */
} spreading;

static lissom_status spread_batch(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const spreading *self = context;
    const used_rows *used = &self->used;
    const size_t first = index * BATCH_POINTS;
    const size_t count = lsm_min(BATCH_POINTS, self->places.points.rows - first);
    lsm_pool pool = {0};
    lsm_interpolant between = {0};
    double values[BATCH_POINTS];
    const lsm_matrix at_nodes = lsm_matrix_new(&pool, self->fit->summary->nodes.rows, count);
    const lsm_matrix room = lsm_matrix_new(&pool, LSM_BLOCK_ROWS, count);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_fit_rows(job, self->fit, lsm_rows(self->places.points, first, count), values,
                         at_nodes));
    LSM_TRY(lsm_interpolant_build(job, self->fit->summary, at_nodes, &between));
    for (size_t k = 0; k < count; k++) {
        lsm_fill(self->result.rows, isnan(values[k]) ? NAN : 0,
                 lsm_column(self->result, self->places.row[first + k]));
    }
    for (size_t start = 0; start < used->x.rows; start += LSM_BLOCK_ROWS) {
        const lsm_matrix found = lsm_rows(room, 0, lsm_min(LSM_BLOCK_ROWS, used->x.rows - start));
        LSM_TRY(lsm_job_report(job, "finding the rows"));
        lsm_interpolate(&between, lsm_rows(used->x, start, found.rows), found);
        for (size_t k = 0; k < count; k++) {
            double *row = lsm_column(self->result, self->places.row[first + k]);
            for (size_t i = 0; !isnan(values[k]) && i < found.rows; i++) {
                LSM_TRY(isnan(LSM_AT(found, i, k)) ? other_data(job) : LISSOM_OK);
                row[used->row[start + i]] = used->w[start + i] * LSM_AT(found, i, k);
            }
        }
    }
out:
    lsm_interpolant_free(&between);
    lsm_pool_free(&pool);
    return status;
}

lissom_status lissom_model_rows(const lissom_model *model, const lissom_data *data,
                                const lissom_data *at, const lissom_options *options, double *rows,
                                lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_model_call(model, options, error);
    const lsm_job *job = &call.job;
    spreading work = {.fit = model->fit};

    at = at != NULL ? at : data;
    if (model->groups != NULL) {
        LSM_TRY(lsm_fail(error, LISSOM_ERROR_USAGE,
                         "a grouped model has no rows l(x); ask one of its groups"));
    }
    if (model->automatic && (!lsm_noise_is_plain(&model->noise) || model->repeats > 0)) {
        LSM_TRY(lsm_fail(error, LISSOM_ERROR_USAGE,
                         "the automatic smoother changed these rows to fit them, and so has no "
                         "rows l(x); name a smoother"));
    }
    LSM_TRY(lsm_model_check_rows(job, &model->frame, data));
    LSM_TRY(lsm_places_gather(job, &model->frame, at, 0, &work.places));
    LSM_TRY(gather_rows(job, model, data, &work.places.pool, &work.used));
    if (work.fit->summary->tally->grain.form == LSM_BINS) {
        LSM_TRY(move_to_bins(job, work.fit->summary, &work.used));
    }
    work.result = lsm_matrix_over(rows, data->rows, at->rows);
    lsm_fill(data->rows * at->rows, NAN, rows);
    LSM_TRY(lsm_job_count(job, "finding the rows",
                          lsm_pieces(work.places.points.rows, BATCH_POINTS), spread_batch, &work));
out:
    lsm_pool_free(&work.places.pool);
    return lsm_call_end(&call, status);
}
