/*
 * A plug-in's fit: its rows at the points of a summary, a batch at a time. Opening one asks for a
 * row at every point, so its time goes as the square of the points; its memory does not.
 */
#include "base/vector.h"
#include "smoother/plugin.h"

#include <float.h>
#include <string.h>

enum { BIN_LEVELS = 11, MAX_BINS = 1 << BIN_LEVELS };

/* A row that sums to 1 this closely is meant to, and must not bring in the response's origin. */
static const double SUM_ROUNDING = 1e-7;

/* The step of a difference, in bandwidths. */
static const double SLOPE_STEP = 1e-4;

typedef struct plugin_fit {
    lsm_fit fit;
    lsm_pool pool;
    const lsm_plugin_source *source;
    const lsm_frame *frame;
    lissom_design design;
    double *means, *per_weight; /* of each point, in the library's units */
    double *fitted, *leverage, *squares;
} plugin_fit;

static void close_fit(lsm_fit *fit)
{
    const plugin_fit *self = (const plugin_fit *)fit;
    const lissom_plugin *plugin = &self->source->descriptor;
    if (self->design.prepared != NULL && plugin->release != NULL) {
        plugin->release(plugin->context, self->design.prepared);
    }
    lsm_pool_free_owner(&self->pool);
}

/* Pass on what a callback returned, under the plug-in's name. */
static lissom_status relay(const lsm_job *job, const plugin_fit *self, lissom_status status,
                           const lissom_error *cause)
{
    if (status == LISSOM_OK) {
        return LISSOM_OK;
    }
    const bool known = status > LISSOM_OK && status <= LISSOM_ERROR_CANCELLED;
    return lsm_fail(job->error, known ? status : LISSOM_ERROR_NUMERIC, "plug-in '%s': %.400s",
                    self->source->name, cause->message[0] != '\0' ? cause->message : "it failed");
}

/* A column of `at` for each row of `points`. A point inside the box stays inside. */
static void unscale(const lsm_frame *frame, lsm_matrix points, lsm_matrix at)
{
    for (size_t j = 0; j < frame->inputs; j++) {
        const lsm_axis *axis = &frame->input[j];
        for (size_t i = 0; i < points.rows; i++) {
            const double x = LSM_AT(points, i, j), range = lsm_axis_range(axis);
            LSM_AT(at, j, i) = x < 0.5 ? axis->min + range * x : axis->max - range * (1 - x);
        }
    }
}

/* `rows` must be zero, and its columns adjacent. */
static lissom_status ask(const lsm_job *job, const plugin_fit *self, lsm_matrix at, lsm_matrix rows)
{
    const lissom_plugin *plugin = &self->source->descriptor;
    lissom_error cause = {.row = LISSOM_NO_ROW};
    return relay(
        job, self,
        plugin->rows(plugin->context, &self->design, at.columns, at.values, rows.values, &cause),
        &cause);
}

LSM_VECTORISED static double row_sum(size_t count, const double *row)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += row[i];
    }
    return sum;
}

LSM_VECTORISED static double row_variance(size_t count, const double *row, const double *per_weight)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += row[i] * row[i] * per_weight[i];
    }
    return sum;
}

/* How far a row is from keeping constants; not finite if it is unsupported. */
static double excess(size_t count, const double *row)
{
    const double over = row_sum(count, row) - 1;
    return fabs(over) < SUM_ROUNDING ? 0 : over;
}

/* l . y for the response as the user has it, in the library's units. */
static double value_of(const plugin_fit *self, const double *row, double over)
{
    return isfinite(over) ? lsm_dot(self->design.points, row, self->means) +
                                over * self->frame->origin / self->frame->unit
                          : NAN;
}

/*
 * Turn rows and their excesses into slopes along one input: by a central difference, or a one-sided
 * one where the support ends.
 */
static lissom_status differentiate(const lsm_job *job, const plugin_fit *self, lsm_matrix at,
                                   size_t input, lsm_matrix rows, double *over)
{
    lissom_status status = LISSOM_OK;
    const size_t size = rows.rows, count = at.columns;
    const double range = lsm_axis_range(&self->frame->input[input]);
    const double step = SLOPE_STEP * fmin(self->design.bandwidth[input], range);
    lsm_pool pool = {0};
    const lsm_matrix moved = lsm_matrix_new(&pool, at.rows, 2 * count);
    const lsm_matrix beside = lsm_matrix_new(&pool, size, 2 * count);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t k = 0; k < 2 * count; k++) {
        lsm_copy(lsm_columns(at, k / 2, 1), lsm_columns(moved, k, 1));
        double *x = &LSM_AT(moved, input, k);
        *x += (k % 2 == 0 ? -1 : 1) * fmax(step, 4 * DBL_EPSILON * fabs(*x));
    }
    LSM_TRY(ask(job, self, moved, beside));
    for (size_t i = 0; i < count; i++) {
        double *row = lsm_column(rows, i), x[2], overs[2];
        const double *ends[2];
        for (size_t side = 0; side < 2; side++) {
            const double *other = lsm_column(beside, 2 * i + side);
            const bool supported = isfinite(row_sum(size, other));
            ends[side] = supported ? other : row;
            overs[side] = excess(size, ends[side]);
            x[side] = supported ? LSM_AT(moved, input, 2 * i + side) : LSM_AT(at, input, i);
        }
        const double per_step = isfinite(over[i]) && x[1] > x[0] ? range / (x[1] - x[0]) : NAN;
        over[i] = (overs[1] - overs[0]) * per_step;
        for (size_t node = 0; node < size; node++) {
            row[node] = (ends[1][node] - ends[0][node]) * per_step;
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status evaluate(const lsm_job *job, const lsm_fit *fit, lsm_matrix points, int slope,
                              const lsm_evaluation *out)
{
    lissom_status status = LISSOM_OK;
    const plugin_fit *self = (const plugin_fit *)fit;
    const size_t size = self->design.points;
    lsm_pool pool = {0};
    const lsm_matrix at = lsm_matrix_new(&pool, points.columns, points.rows);
    const lsm_matrix rows = lsm_matrix_new(&pool, size, points.rows);
    double *over = LSM_NEW(&pool, double, points.rows);

    LSM_TRY(lsm_pool_check(&pool, job));
    unscale(self->frame, points, at);
    LSM_TRY(ask(job, self, at, rows));
    for (size_t i = 0; i < points.rows; i++) {
        over[i] = excess(size, lsm_column(rows, i));
    }
    if (slope != LSM_NO_SLOPE) {
        LSM_TRY(differentiate(job, self, at, (size_t)slope, rows, over));
    }
    for (size_t i = 0; i < points.rows; i++) {
        const double *row = lsm_column(rows, i);
        if (out->values != NULL) {
            out->values[i] = value_of(self, row, over[i]);
        }
        for (size_t node = 0; out->rows.values != NULL && node < size; node++) {
            LSM_AT(out->rows, node, i) =
                isfinite(over[i]) ? row[node] * self->per_weight[node] : NAN;
        }
        if (out->doubt != NULL) {
            out->doubt[i] = 0;
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status at_nodes(const lsm_job *job, lsm_fit *fit, double *fitted, double *leverage)
{
    const plugin_fit *self = (const plugin_fit *)fit;
    (void)job;
    memcpy(fitted, self->fitted, self->design.points * sizeof *fitted);
    memcpy(leverage, self->leverage, self->design.points * sizeof *leverage);
    return LISSOM_OK;
}

static lissom_status finish(const lsm_job *job, lsm_fit *fit)
{
    const plugin_fit *self = (const plugin_fit *)fit;
    (void)job;
    fit->span_size = self->design.points;
    fit->df_squared = row_sum(fit->span_size, self->squares);
    return LISSOM_OK;
}

static const lsm_fit_methods methods = {
    .close = close_fit, .at_nodes = at_nodes, .finish = finish, .evaluate = evaluate};

static lissom_status fit_batch(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const plugin_fit *self = context;
    const size_t size = self->design.points, batch = lsm_batch_points(size), first = index * batch;
    const size_t count = lsm_min(batch, size - first);
    lsm_pool pool = {0};
    const lsm_matrix at = lsm_matrix_new(&pool, self->design.inputs, count);
    const lsm_matrix rows = lsm_matrix_new(&pool, size, count);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_report(job, "fitting"));
    unscale(self->frame, lsm_rows(self->fit.summary->nodes, first, count), at);
    LSM_TRY(ask(job, self, at, rows));
    for (size_t i = first; i < first + count; i++) {
        const double *row = lsm_column(rows, i - first);
        self->fitted[i] = value_of(self, row, excess(size, row));
        self->leverage[i] = row[i] * self->per_weight[i];
        self->squares[i] = row_variance(size, row, self->per_weight) / self->per_weight[i];
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/* The distinct x or, past their limit, the finest bins of which at most MAX_BINS are occupied. */
static lissom_status choose_points(const lsm_job *job, lsm_store *store,
                                   const lsm_summary **summary)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = lsm_min(lsm_store_frame(store)->inputs, LSM_CELL_INPUTS);
    double width[LSM_CELL_INPUTS];
    size_t levels = BIN_LEVELS;

    do {
        for (size_t j = 0; j < inputs; j++) {
            width[j] = ldexp(1, -(int)((levels + j) / inputs));
        }
        LSM_TRY(lsm_store_points(job, store, width, summary));
        const size_t points = (*summary)->points;
        if (points == 0 || points != (*summary)->nodes.rows) {
            return lsm_fail(job->error, LISSOM_ERROR_NUMERIC, "a plug-in needs points, not cells");
        }
        if ((*summary)->tally->grain.form != LSM_BINS || 2 * points > MAX_BINS) {
            break;
        }
        /* Each further level at most doubles the occupied bins. */
        levels += (size_t)ilogb(MAX_BINS / (double)points);
    } while (levels <= inputs * LSM_MAX_LEVEL);
out:
    return status;
}

static lissom_status lay_out(const lsm_job *job, plugin_fit *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = self->fit.summary;
    const lsm_frame *frame = self->frame;
    const size_t size = summary->points;
    const lsm_matrix x = lsm_matrix_new(&self->pool, frame->inputs, size);
    const lsm_matrix axes = lsm_matrix_new(&self->pool, frame->inputs, 3);
    double *weights = LSM_NEW(&self->pool, double, size);

    self->means = LSM_NEW(&self->pool, double, size);
    self->per_weight = LSM_NEW(&self->pool, double, size);
    self->fitted = LSM_NEW(&self->pool, double, size);
    self->leverage = LSM_NEW(&self->pool, double, size);
    self->squares = LSM_NEW(&self->pool, double, size);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    unscale(frame, summary->nodes, x);
    for (size_t i = 0; i < size; i++) {
        const lsm_point *point = lsm_list_at(&summary->tally->points, i);
        weights[i] = point->weight * frame->weight_unit;
        self->means[i] = point->mean;
        self->per_weight[i] = 1 / point->weight;
    }
    for (size_t j = 0; j < frame->inputs; j++) {
        LSM_AT(axes, j, 0) = self->fit.setting.bandwidth[j] * lsm_axis_range(&frame->input[j]);
        LSM_AT(axes, j, 1) = frame->input[j].min;
        LSM_AT(axes, j, 2) = frame->input[j].max;
    }
    self->design = (lissom_design){.points = size,
                                   .inputs = frame->inputs,
                                   .x = x.values,
                                   .weights = weights,
                                   .bandwidth = lsm_column(axes, 0),
                                   .lower = lsm_column(axes, 1),
                                   .upper = lsm_column(axes, 2)};
out:
    return status;
}

static void add_up(plugin_fit *self, lsm_accuracy accuracy)
{
    lsm_fit *fit = &self->fit;
    const size_t size = self->design.points;
    double rss = fit->summary->leftover, df = 0;

    for (size_t i = 0; i < size; i++) {
        rss += lsm_square(self->means[i] - self->fitted[i]) / self->per_weight[i];
        df += self->leverage[i] / self->per_weight[i];
    }
    if (isfinite(rss)) {
        fit->rss = rss;
        fit->df = df;
        /* Every bandwidth costs the same, so a search is told how fine the fit is instead. */
        fit->rank = accuracy == LSM_FOR_TUNING ? (size_t)lsm_clamp(4 * df, 1, (double)size) : size;
        fit->approximate =
            accuracy != LSM_FOR_TUNING && fit->summary->tally->grain.form == LSM_BINS;
    }
}

lissom_status lsm_plugin_open_fit(const lsm_job *job, const lsm_spec *spec, lsm_store *store,
                                  const lsm_setting *setting, lsm_accuracy accuracy, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const lsm_plugin_source *source = &((const lsm_plugin *)spec->smoother)->source;
    const lissom_plugin *plugin = &source->descriptor;
    lissom_error cause = {.row = LISSOM_NO_ROW};
    lsm_pool pool = {0};
    plugin_fit *self = LSM_NEW(&pool, plugin_fit, 1);

    *fit = (lsm_fit *)self;
    if (self == NULL) {
        return lsm_fail_memory(job->error);
    }
    *self = (plugin_fit){.fit = {.methods = &methods, .setting = *setting, .rss = INFINITY},
                         .pool = pool,
                         .source = source,
                         .frame = lsm_store_frame(store)};
    LSM_TRY(choose_points(job, store, &self->fit.summary));
    LSM_TRY(lay_out(job, self));
    if (plugin->prepare != NULL) {
        LSM_TRY(relay(job, self, plugin->prepare(plugin->context, &self->design, &cause), &cause));
    }
    const size_t size = self->design.points;
    LSM_TRY(lsm_job_for(job, lsm_pieces(size, lsm_batch_points(size)), fit_batch, self));
    add_up(self, accuracy);
    if (accuracy == LSM_EXACT && !isfinite(self->fit.rss)) {
        status = lsm_fail(job->error, LISSOM_ERROR_DATA,
                          "plug-in '%s' gives no fit at some rows of the data at this bandwidth",
                          source->name);
    }
out:
    return status;
}
