#include "sample/tally.h"

#include "base/vector.h"

#include <stdlib.h>

lsm_tally lsm_tally_start(size_t inputs, lsm_grain grain)
{
    const size_t moments = grain.form == LSM_CELLS ? lsm_moment_count(inputs) : 0;
    return (lsm_tally){inputs,
                       grain,
                       {.size = sizeof(lsm_point) + inputs * sizeof(double)},
                       {.size = sizeof(lsm_cell) + moments * sizeof(double)},
                       lsm_axes_start()};
}

void lsm_tally_free(lsm_tally *self)
{
    free(self->points.items);
    free(self->cells.items);
    lsm_axes_free(&self->axes);
    *self = lsm_tally_start(self->inputs, self->grain);
}

lsm_totals lsm_tally_totals(const lsm_tally *self)
{
    lsm_totals sum = {0};
    for (size_t i = 0; i < self->points.count; i++) {
        const lsm_point *point = lsm_list_at(&self->points, i);
        sum.rows += point->count;
        sum.weight += point->weight;
        sum.response += point->weight * point->mean;
        sum.squares += point->scatter + point->weight * lsm_square(point->mean);
    }
    for (size_t i = 0; i < self->cells.count; i++) {
        const lsm_cell *cell = lsm_list_at(&self->cells, i);
        sum.rows += cell->count;
        sum.weight += cell->moments[0];
        sum.response += cell->moments[lsm_power(LSM_ORDER2, self->inputs)];
        sum.squares += cell->squares;
    }
    return sum;
}

void lsm_grain_archive(lsm_archive *archive, size_t inputs, lsm_grain *self)
{
    self->form = (lsm_form)lsm_archive_size(archive, self->form, 0, LSM_AXES);
    for (size_t j = 0; j < lsm_min(inputs, LSM_CELL_INPUTS); j++) {
        self->level[j] =
            (int)lsm_archive_size(archive, (size_t)self->level[j], 0, 2 * (size_t)LSM_MAX_LEVEL);
    }
}

const void *lsm_tally_archive_shape(lsm_archive *archive, const lsm_setup *setup, const void *given)
{
    lsm_tally *self = lsm_archive_thing(archive, given, sizeof *self);
    if (self != NULL && lsm_archive_check(archive, setup->inputs <= LSM_CELL_INPUTS)) {
        lsm_grain_archive(archive, setup->inputs, &self->grain);
        *self = lsm_tally_start(setup->inputs, self->grain);
    }
    return self;
}
