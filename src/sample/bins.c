/* Tallies of points that stand for fine bins, for methods that need true rows with weights. */
#include "base/index.h"
#include "base/vector.h"
#include "sample/tally.h"

typedef struct binning {
    double cells[LSM_CELL_INPUTS];
    lsm_index index[LSM_MAX_PARTS];
    lsm_tally part[LSM_MAX_PARTS];
} binning;

/* While a bin fills, its point holds the sums of w y, w y^2 and w x. */
static lsm_point *find_bin(binning *self, size_t part, const double *key)
{
    lsm_list *points = &self->part[part].points;
    const size_t number = lsm_index_find(&self->index[part], self->part[part].inputs, key);
    if (number != LSM_ABSENT) {
        return lsm_list_at(points, number);
    }
    return lsm_index_add(&self->index[part], key) != LSM_ABSENT ? lsm_list_extend(points, 1) : NULL;
}

static lissom_status bin_block(const lsm_job *job, void *context, size_t part,
                               const lsm_rows_block *block, bool *enough)
{
    binning *self = context;
    (void)enough;
    for (size_t i = 0; i < block->x.rows; i++) {
        const double w = block->w[i], y = block->y[i];
        double key[LSM_CELL_INPUTS] = {0}, place;
        for (size_t j = 0; j < block->x.columns; j++) {
            key[j] = lsm_cell_locate(self->cells[j], LSM_AT(block->x, i, j), &place);
        }
        lsm_point *bin = find_bin(self, part, key);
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

lissom_status lsm_tally_bins(const lsm_job *job, const lsm_sample *sample, lsm_tally *self)
{
    lissom_status status = LISSOM_OK;
    const size_t parts = lsm_sample_parts(sample->data), inputs = self->inputs;
    binning work;

    for (size_t j = 0; j < inputs; j++) {
        work.cells[j] = ldexp(1, self->grain.level[j]);
    }
    for (size_t part = 0; part < LSM_MAX_PARTS; part++) {
        work.index[part] = lsm_index_start(inputs);
        work.part[part] = *self;
    }
    LSM_TRY(lsm_sample_visit(job, sample, bin_block, &work));
    for (size_t part = 1; part < parts; part++) {
        for (size_t i = 0; i < work.part[part].points.count; i++) {
            lsm_point *bin = find_bin(&work, 0, lsm_list_at(&work.index[part].keys, i));
            if (bin == NULL) {
                LSM_TRY(lsm_fail_memory(job->error));
            }
            lsm_add_scaled(self->points.size / sizeof(double), 1,
                           lsm_list_at(&work.part[part].points, i), (double *)bin);
        }
    }
    *self = work.part[0];
    work.part[0] = lsm_tally_start(inputs, self->grain);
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
    for (size_t part = 0; part < parts; part++) {
        lsm_index_free(&work.index[part]);
        lsm_tally_free(&work.part[part]);
    }
    return status;
}
