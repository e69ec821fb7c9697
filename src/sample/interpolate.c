#include "sample/interpolate.h"

#include "base/vector.h"
#include "sample/axes_summary.h"

lissom_status lsm_interpolant_build(const lsm_job *job, const lsm_summary *summary,
                                    lsm_matrix values, lsm_interpolant *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_tally *tally = summary->tally;
    double transform[LSM_ORDER * LSM_ORDER];
    bool indexed = true;

    *self = (lsm_interpolant){.summary = summary,
                              .grain = tally->grain,
                              .axes = &tally->axes,
                              .points = lsm_index_start(tally->inputs),
                              .cells = lsm_index_start(tally->inputs)};
    self->coefficients = lsm_matrix_new(&self->pool, values.rows, values.columns);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    lsm_copy(values, self->coefficients);
    if (tally->grain.form == LSM_AXES) {
        lsm_axes_transform(self->coefficients);
    }
    lsm_chebyshev_transform(transform);
    for (size_t i = 0; indexed && i < tally->points.count; i++) {
        const lsm_point *point = lsm_list_at(&tally->points, i);
        indexed = lsm_index_add(&self->points, point->x) != LSM_ABSENT;
    }
    for (size_t i = 0; indexed && i < tally->cells.count; i++) {
        const lsm_cell *cell = lsm_list_at(&tally->cells, i);
        indexed = lsm_index_add(&self->cells, cell->key) != LSM_ABSENT;
        for (size_t function = 0; function < values.columns; function++) {
            for (size_t j = 0; j < tally->inputs; j++) {
                lsm_tensor_map(LSM_ORDER, tally->inputs, j, transform,
                               &LSM_AT(self->coefficients, summary->points + i * summary->cell_size,
                                       function));
            }
        }
    }
    if (!indexed) {
        status = lsm_fail_memory(job->error);
    }
out:
    return status;
}

void lsm_interpolant_free(lsm_interpolant *self)
{
    lsm_index_free(&self->points);
    lsm_index_free(&self->cells);
    lsm_pool_free(&self->pool);
}

/* Give row i its values from its cell, if it is in one. */
LSM_INLINE bool from_cell(const lsm_interpolant *self, size_t inputs, const double *cells,
                          lsm_matrix x, size_t i, lsm_matrix values)
{
    double key[LSM_CELL_INPUTS], t[LSM_CELL_INPUTS][LSM_ORDER2];
    for (size_t j = 0; j < inputs; j++) {
        double place;
        key[j] = lsm_cell_locate(cells[j], LSM_AT(x, i, j), &place);
        lsm_chebyshev_values(place, t[j]);
    }
    const size_t cell = lsm_index_find(&self->cells, inputs, key);
    for (size_t function = 0; cell != LSM_ABSENT && function < values.columns; function++) {
        const double *line =
            &LSM_AT(self->coefficients,
                    self->points.keys.count + cell * lsm_power(LSM_ORDER, inputs), function);
        lsm_quad low = {0}, high = {0};
        for (size_t c = 0; c < (inputs > 2 ? LSM_ORDER : 1); c++) {
            for (size_t b = 0; b < (inputs > 1 ? LSM_ORDER : 1); b++, line += LSM_ORDER) {
                const double scale = (inputs > 2 ? t[2][c] : 1) * (inputs > 1 ? t[1][b] : 1);
                low += scale * ((const lsm_quad *)line)[0];
                high += scale * ((const lsm_quad *)line)[1];
            }
        }
        const lsm_quad sums = low * ((lsm_quad *)t[0])[0] + high * ((lsm_quad *)t[0])[1];
        LSM_AT(values, i, function) = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
    return cell != LSM_ABSENT;
}

static void from_point(const lsm_interpolant *self, lsm_matrix x, size_t i, lsm_matrix values)
{
    double key[LISSOM_MAX_INPUTS];
    for (size_t j = 0; j < x.columns; j++) {
        key[j] = LSM_AT(x, i, j);
    }
    const size_t point = lsm_index_find(&self->points, x.columns, key);
    for (size_t function = 0; function < values.columns; function++) {
        LSM_AT(values, i, function) =
            point != LSM_ABSENT ? LSM_AT(self->coefficients, point, function) : NAN;
    }
}

LSM_VECTORISED static void interpolate(const lsm_interpolant *self, lsm_matrix x, lsm_matrix values)
{
    const size_t inputs = self->cells.keys.count > 0 ? self->cells.width : 0;
    double cells[LSM_CELL_INPUTS] = {0};

    for (size_t j = 0; j < inputs; j++) {
        cells[j] = ldexp(1, self->grain.level[j]);
    }
    for (size_t i = 0; i < x.rows; i++) {
        if (inputs == 0 || !LSM_BY_INPUTS(from_cell, self, inputs, cells, x, i, values)) {
            from_point(self, x, i, values);
        }
    }
}

void lsm_interpolate(const lsm_interpolant *self, lsm_matrix x, lsm_matrix values)
{
    if (self->grain.form == LSM_AXES) {
        lsm_axes_interpolate(self->axes, self->coefficients, x, values);
    } else {
        interpolate(self, x, values);
    }
}

void lsm_interpolant_archive(lsm_archive *archive, const lsm_setup *setup, lsm_interpolant *self)
{
    const size_t inputs = setup->inputs;
    size_t nodes = 0;

    if (archive->reading) {
        self->points = self->cells = lsm_index_start(inputs);
    }
    lsm_grain_archive(archive, inputs, &self->grain);
    if (self->grain.form == LSM_AXES) {
        self->axes = lsm_axes_archive_layout(archive, setup, self->axes);
        nodes = self->axes != NULL ? self->axes->segments.count * LSM_ORDER + 1 : 0;
    } else {
        lsm_archive_index(archive, &self->points);
        lsm_archive_index(archive, &self->cells);
        lsm_archive_check(archive, inputs <= LSM_CELL_INPUTS || self->cells.keys.count == 0);
        nodes = self->points.keys.count + self->cells.keys.count * lsm_power(LSM_ORDER, inputs);
    }
    lsm_archive_size(archive, self->coefficients.rows, nodes, nodes);
    const size_t functions = lsm_archive_size(archive, self->coefficients.columns, 1, 2);
    self->coefficients = lsm_matrix_over(
        lsm_archive_array(archive, nodes * functions, self->coefficients.values), nodes, functions);
}
