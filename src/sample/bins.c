/* Tallies of points that stand for fine bins, for methods that need true rows with weights. */
#include "base/index.h"
#include "base/vector.h"
#include "sample/summary.h"

/* While a bin fills, its point holds the sums of w y, w y^2 and w x. */
static bool start(const void *shape, size_t inputs, lsm_answer *self)
{
    return lsm_answer_start_keys(self, inputs, ((const lsm_tally *)shape)->points.size);
}

static lissom_status add(const lsm_job *job, const void *shape, const lsm_rows_block *block,
                         lsm_answer *self)
{
    double cells[LSM_CELL_INPUTS];
    for (size_t j = 0; j < block->x.columns; j++) {
        cells[j] = ldexp(1, ((const lsm_tally *)shape)->grain.level[j]);
    }
    for (size_t i = 0; i < block->x.rows; i++) {
        const double w = block->w[i], y = block->y[i];
        double key[LSM_CELL_INPUTS] = {0}, place;
        for (size_t j = 0; j < block->x.columns; j++) {
            key[j] = lsm_cell_locate(cells[j], LSM_AT(block->x, i, j), &place);
        }
        lsm_point *bin = lsm_answer_record(self, block->x.columns, key);
        if (bin == NULL) {
            return lsm_fail_memory(job->error);
        }
        bin->count += 1;
        bin->weight += w;
        bin->mean += w * y;
        bin->scatter += w * y * y;
        for (size_t j = 0; j < block->x.columns; j++) {
            bin->x[j] += w * LSM_AT(block->x, i, j);
        }
    }
    return LISSOM_OK;
}

static bool merge(const void *shape, const lsm_answer *more, lsm_answer *self)
{
    (void)shape;
    for (size_t i = 0; i < lsm_answer_keys(more); i++) {
        double *bin = lsm_answer_record(self, self->index.width, lsm_list_at(&more->index.keys, i));
        if (bin == NULL) {
            return false;
        }
        lsm_add_scaled(self->records.size / sizeof *bin, 1, lsm_list_at(&more->records, i), bin);
    }
    return true;
}

const lsm_question lsm_ask_bins = {lsm_tally_archive_shape, start, add, .merge = merge};

lissom_status lsm_tally_bins(const lsm_job *job, const lsm_sample *sample, lsm_tally *self)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = self->inputs;
    lsm_answer answer;

    LSM_TRY(lsm_sample_ask(job, sample, &lsm_ask_bins, self, &answer));
    self->points = answer.records;
    answer.records.items = NULL;
    for (size_t i = 0; i < self->points.count; i++) {
        lsm_point *bin = lsm_list_at(&self->points, i);
        bin->mean /= bin->weight;
        bin->scatter = fmax(0, bin->scatter - bin->weight * lsm_square(bin->mean));
        for (size_t j = 0; j < inputs; j++) {
            bin->x[j] = lsm_clamp(bin->x[j] / bin->weight, 0, 1);
        }
    }
    lsm_tally_sort_points(self);
out:
    lsm_answer_free(&answer);
    return status;
}

double lsm_noise_share(const lsm_summary *bins, double rss, double df)
{
    const double between = (double)bins->points - df, within = bins->rows - (double)bins->points;
    const double share = (rss - bins->leftover) / between / (bins->leftover / within);
    return share >= 0 && share < 0.97 - 3 * sqrt(2 / between + 2 / within) ? share : 1;
}
