/* From a fit at a summary's nodes to the errors of the rows, and their losses. */
#include "base/vector.h"
#include "sample/glimpse.h"
#include "sample/interpolate.h"
#include "tune/loss.h"

#include <stdlib.h>

/* The share of the rows that a criterion may leave out because no other row predicts them. */
static const double LONE_SHARE = 0.02;

typedef struct losses {
    double sum;
    double lone; /* rows of leverage 1, which are not in the sum */
} losses;

static bool is_lone(double leverage)
{
    return !(1 - leverage > 1e-7);
}

static void add_group(const lsm_scoring *scoring, double count, double squares, double leverage,
                      losses *total)
{
    if (is_lone(leverage / count)) {
        total->lone += count;
        return;
    }
    const double each = squares / lsm_square(1 - leverage / count) / count;
    total->sum += count * lsm_loss_of(scoring)->sum(1, &each, scoring->corner);
}

/*
 * Each point and each cell takes the mean leverage and the mean squared error of its rows. That is
 * exact for a single row. For the square it is also exact for a point whose rows weigh the same,
 * and close for a cell, where leverages are small.
 */
static lissom_status sum_over_nodes(const lsm_job *job, const lsm_scoring *scoring,
                                    const lsm_summary *summary, lsm_matrix at_nodes, losses *total)
{
    lissom_status status = LISSOM_OK;
    const lsm_tally *tally = summary->tally;
    const bool held = at_nodes.columns > 1;
    double *errors = lsm_column(at_nodes, 0);

    LSM_TRY(lsm_summary_whiten(job, summary, LSM_AS_IS, 0, at_nodes));
    lsm_add_scaled(at_nodes.rows, -1, summary->response, errors);
    for (size_t i = 0; i < summary->points; i++) {
        const lsm_point *point = lsm_list_at(&tally->points, i);
        add_group(scoring, point->count, summary->scatter[i] + lsm_square(errors[i]),
                  held ? summary->one[i] * LSM_AT(at_nodes, i, 1) : 0, total);
    }
    for (size_t i = 0; i < (at_nodes.rows - summary->points) / summary->cell_size; i++) {
        const double count = tally->grain.form == LSM_AXES
                                 ? summary->rows
                                 : ((const lsm_cell *)lsm_list_at(&tally->cells, i))->count;
        const size_t size = summary->cell_size, first = summary->points + i * size;
        add_group(
            scoring, count,
            summary->scatter[summary->points + i] + lsm_dot(size, errors + first, errors + first),
            held ? lsm_dot(size, summary->one + first, &LSM_AT(at_nodes, first, 1)) : 0, total);
    }
out:
    return status;
}

/* The functions at the nodes, read at the rows. A row in a bin takes the values of its bin. */
typedef struct reader {
    const lsm_summary *summary;
    lsm_matrix at_nodes;
    lsm_interpolant interpolant;
    lsm_index bins;
    lsm_list bin_nodes;
    double cells[LSM_CELL_INPUTS];
} reader;

static size_t find_bin(const reader *self, lsm_matrix x, size_t row, double *key)
{
    double place;
    for (size_t j = 0; j < x.columns; j++) {
        key[j] = lsm_cell_locate(self->cells[j], LSM_AT(x, row, j), &place);
    }
    return lsm_index_find(&self->bins, x.columns, key);
}

static lissom_status reader_open(const lsm_job *job, const lsm_summary *summary,
                                 lsm_matrix at_nodes, reader *self)
{
    const lsm_tally *tally = summary->tally;
    *self = (reader){.summary = summary,
                     .at_nodes = at_nodes,
                     .bins = lsm_index_start(tally->inputs),
                     .bin_nodes = {.size = sizeof(size_t)}};
    if (tally->grain.form != LSM_BINS) {
        return lsm_interpolant_build(job, summary, at_nodes, &self->interpolant);
    }
    for (size_t j = 0; j < tally->inputs; j++) {
        self->cells[j] = ldexp(1, tally->grain.level[j]);
    }
    for (size_t i = 0; i < summary->points; i++) {
        double key[LSM_CELL_INPUTS];
        if (find_bin(self, summary->nodes, i, key) == LSM_ABSENT) {
            size_t *node = lsm_list_extend(&self->bin_nodes, 1);
            if (node == NULL || lsm_index_add(&self->bins, key) == LSM_ABSENT) {
                return lsm_fail_memory(job->error);
            }
            *node = i;
        }
    }
    return LISSOM_OK;
}

static void reader_close(reader *self)
{
    lsm_interpolant_free(&self->interpolant);
    lsm_index_free(&self->bins);
    free(self->bin_nodes.items);
}

/* Rounding can put a bin's centre just over its edge; the nearest node then stands in. */
static size_t nearest_node(lsm_matrix nodes, lsm_matrix x, size_t row)
{
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t i = 0; i < nodes.rows; i++) {
        double distance = 0;
        for (size_t j = 0; j < x.columns; j++) {
            distance += lsm_square(LSM_AT(nodes, i, j) - LSM_AT(x, row, j));
        }
        nearest = distance < least ? i : nearest;
        least = fmin(least, distance);
    }
    return nearest;
}

static void read_rows(const reader *self, lsm_matrix x, lsm_matrix values)
{
    if (self->summary->tally->grain.form != LSM_BINS) {
        lsm_interpolate(&self->interpolant, x, values);
        return;
    }
    for (size_t i = 0; i < x.rows; i++) {
        double key[LSM_CELL_INPUTS];
        const size_t bin = find_bin(self, x, i, key);
        const size_t node = bin != LSM_ABSENT ? *(const size_t *)lsm_list_at(&self->bin_nodes, bin)
                                              : nearest_node(self->summary->nodes, x, i);
        for (size_t function = 0; function < values.columns; function++) {
            LSM_AT(values, i, function) = LSM_AT(self->at_nodes, node, function);
        }
    }
}

typedef struct row_pass {
    reader at_rows;
    const lsm_scoring *scoring;
    losses parts[LSM_MAX_PARTS];
    double *errors; /* for each row of the data */
} row_pass;

static lissom_status sum_block(const lsm_job *job, void *context, size_t part,
                               const lsm_rows_block *block, bool *enough)
{
    row_pass *self = context;
    double room[2 * LSM_BLOCK_ROWS];
    const lsm_matrix values = lsm_matrix_over(room, block->x.rows, self->at_rows.at_nodes.columns);

    (void)job;
    (void)enough;
    read_rows(&self->at_rows, block->x, values);
    for (size_t i = 0; i < values.rows; i++) {
        room[i] = block->w[i] * lsm_square(block->y[i] - room[i]);
    }
    for (size_t i = 0; values.columns > 1 && i < values.rows; i++) {
        const double leverage = block->w[i] * LSM_AT(values, i, 1);
        room[i] = is_lone(leverage) ? 0 : room[i] / lsm_square(1 - leverage);
        self->parts[part].lone += is_lone(leverage);
    }
    self->parts[part].sum +=
        lsm_loss_of(self->scoring)->sum(values.rows, room, self->scoring->corner);
    return LISSOM_OK;
}

static bool needs_rows(const lsm_scoring *scoring, const lsm_frame *frame,
                       const lsm_summary *summary, bool held)
{
    if (summary->rows == (double)summary->points) {
        return false;
    }
    if (!lsm_loss_is_square(scoring)) {
        return true;
    }
    const bool even_points = summary->points == summary->nodes.rows && !frame->weighted;
    return held && !even_points && summary->tally->grain.form != LSM_BINS &&
           (scoring->final || summary->tally->grain.form == LSM_AXES ||
            summary->rows <= LSM_FEW_ROWS);
}

static lissom_status sum_losses(const lsm_job *job, const lsm_scoring *scoring,
                                const lsm_store *store, const lsm_summary *summary,
                                lsm_matrix at_nodes, losses *total)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample *sample = lsm_store_sample(store);
    row_pass work = {.scoring = scoring};

    *total = (losses){0};
    if (sample == NULL || !needs_rows(scoring, sample->frame, summary, at_nodes.columns > 1)) {
        return sum_over_nodes(job, scoring, summary, at_nodes, total);
    }
    LSM_TRY(reader_open(job, summary, at_nodes, &work.at_rows));
    LSM_TRY(lsm_sample_visit(job, sample, sum_block, &work));
    for (size_t part = 0; part < LSM_MAX_PARTS; part++) {
        total->sum += work.parts[part].sum;
        total->lone += work.parts[part].lone;
    }
out:
    reader_close(&work.at_rows);
    return status;
}

lissom_status lsm_loss_total(const lsm_job *job, const lsm_scoring *scoring, const lsm_store *store,
                             const lsm_summary *summary, lsm_matrix at_nodes, double *total)
{
    losses found;
    const lissom_status status = sum_losses(job, scoring, store, summary, at_nodes, &found);
    *total = found.lone > 0 ? INFINITY : found.sum;
    return status;
}

static lissom_status fit_at_nodes(const lsm_job *job, lsm_pool *pool, lsm_fit *fit,
                                  lsm_matrix *at_nodes)
{
    *at_nodes = lsm_matrix_new(pool, fit->summary->nodes.rows, 2);
    return pool->failed
               ? lsm_fail_memory(job->error)
               : fit->methods->at_nodes(job, fit, at_nodes->values, lsm_column(*at_nodes, 1));
}

lissom_status lsm_loss_of_fit(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                              bool held, double *total)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    lsm_matrix at_nodes;
    losses found;
    const double rows = fit->summary->rows;
    /* A prior predicts every row, so there a leverage of 1 means that gamma is too large. */
    const double spared = fit->setting.gamma > 0 ? 0 : fmax(1, LONE_SHARE * rows);

    LSM_TRY(fit_at_nodes(job, &pool, fit, &at_nodes));
    LSM_TRY(sum_losses(job, scoring, scoring->store, fit->summary,
                       lsm_columns(at_nodes, 0, held ? 2 : 1), &found));
    *total = found.lone > spared ? INFINITY : found.sum * (rows / (rows - found.lone));
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_fit_at_points(const lsm_job *job, lsm_fit *fit, lsm_matrix x, lsm_matrix values)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    lsm_matrix at_nodes;
    reader at_points = {0};

    if (fit->summary->nodes.values == x.values) {
        return fit->methods->at_nodes(job, fit, values.values, lsm_column(values, 1));
    }
    LSM_TRY(fit_at_nodes(job, &pool, fit, &at_nodes));
    LSM_TRY(reader_open(job, fit->summary, at_nodes, &at_points));
    for (size_t first = 0; first < values.rows; first += LSM_BLOCK_ROWS) {
        const size_t count = lsm_min(LSM_BLOCK_ROWS, values.rows - first);
        read_rows(&at_points, lsm_rows(x, first, count), lsm_rows(values, first, count));
    }
out:
    reader_close(&at_points);
    lsm_pool_free(&pool);
    return status;
}

static lissom_status keep_block(const lsm_job *job, void *context, size_t part,
                                const lsm_rows_block *block, bool *enough)
{
    const row_pass *self = context;
    double fitted[LSM_BLOCK_ROWS];

    (void)job;
    (void)part;
    (void)enough;
    read_rows(&self->at_rows, block->x, lsm_matrix_over(fitted, block->x.rows, 1));
    for (size_t i = 0; i < block->x.rows; i++) {
        self->errors[block->row[i]] = sqrt(block->w[i]) * (block->y[i] - fitted[i]);
    }
    return LISSOM_OK;
}

lissom_status lsm_robust_scale(const lsm_job *job, const lsm_store *store, lsm_fit *fit,
                               double *scale)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample *sample = lsm_store_sample(store);
    lsm_pool pool = {0};
    double *errors = LSM_NEW(&pool, double, sample->data->rows);
    row_pass work = {.errors = errors};
    lsm_matrix at_nodes;
    size_t count = 0;

    LSM_TRY(fit_at_nodes(job, &pool, fit, &at_nodes));
    lsm_fill(sample->data->rows, NAN, errors);
    LSM_TRY(reader_open(job, fit->summary, lsm_columns(at_nodes, 0, 1), &work.at_rows));
    LSM_TRY(lsm_sample_visit(job, sample, keep_block, &work));
    for (size_t i = 0; i < sample->data->rows; i++) {
        errors[count] = errors[i];
        count += isnan(errors[i]) == 0;
    }
    LSM_TRY(lsm_median_deviation(job, count, errors, scale));
    *scale *= LSM_MAD_TO_SIGMA;
out:
    reader_close(&work.at_rows);
    lsm_pool_free(&pool);
    return status;
}
