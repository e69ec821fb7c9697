#include "reweight/fitted.h"

#include <math.h>

lissom_status lsm_fitted_over(const lsm_job *job, lsm_fit *fit, lsm_fitted *self)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};

    *self = (lsm_fitted){.fit = fit};
    const lsm_matrix at_nodes = lsm_matrix_new(&pool, self->fit->summary->nodes.rows, 2);
    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(self->fit->methods->at_nodes(job, self->fit, lsm_column(at_nodes, 0),
                                         lsm_column(at_nodes, 1)));
    LSM_TRY(lsm_interpolant_build(job, self->fit->summary, at_nodes, &self->interpolant));
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_fitted_solve(const lsm_job *job, const lsm_recipe *recipe, lsm_store *store,
                               lsm_accuracy accuracy, lsm_fitted *self)
{
    *self = (lsm_fitted){0};
    const lissom_status status =
        lsm_fit_solve(job, &recipe->spec, store, &recipe->setting, accuracy, &self->fit);
    return status == LISSOM_OK ? lsm_fitted_over(job, self->fit, self) : status;
}

static lissom_status interpolate_on(const lsm_job *job, lsm_fit *fit, const lsm_summary *summary,
                                    lsm_interpolant *interpolant)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const lsm_matrix at_nodes = lsm_matrix_new(&pool, summary->nodes.rows, 2);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_fit_values(job, fit, summary->nodes, LSM_NO_SLOPE, at_nodes.values));
    LSM_TRY(lsm_interpolant_build(job, summary, at_nodes, interpolant));
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_fitted_move(const lsm_job *job, const lsm_summary *summary, lsm_fitted *self)
{
    lsm_interpolant_free(&self->interpolant);
    return interpolate_on(job, self->fit, summary, &self->interpolant);
}

void lsm_fitted_free(lsm_fitted *self)
{
    lsm_interpolant_free(&self->backdrop);
    lsm_interpolant_free(&self->interpolant);
    lsm_fit_close(self->fit);
    self->fit = NULL;
}

lissom_status lsm_fitted_at(const lsm_job *job, const lsm_fitted *self, lsm_matrix x,
                            double *values, double *leverage)
{
    lissom_status status = LISSOM_OK;
    double room[2 * LSM_BLOCK_ROWS];
    const lsm_matrix found = lsm_matrix_over(room, x.rows, leverage != NULL ? 2 : 1);
    size_t absent[LSM_BLOCK_ROWS], count = 0;
    lsm_pool pool = {0};

    lsm_interpolate(&self->interpolant, x, found);
    for (size_t i = 0; i < x.rows; i++) {
        values[i] = room[i];
        absent[count] = i;
        count += isnan(room[i]) != 0;
    }
    for (size_t i = 0; leverage != NULL && i < x.rows; i++) {
        leverage[i] = isnan(room[i]) ? 0 : room[x.rows + i];
    }
    if (count == 0 || (self->fit == NULL && self->backdrop.coefficients.rows == 0)) {
        return LISSOM_OK;
    }
    const lsm_matrix points = lsm_matrix_new(&pool, count, x.columns);
    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_pick_rows(x, absent, points);
    if (self->fit != NULL) {
        LSM_TRY(lsm_fit_values(job, self->fit, points, LSM_NO_SLOPE, room));
    } else {
        lsm_interpolate(&self->backdrop, points, lsm_matrix_over(room, count, 1));
    }
    for (size_t k = 0; k < count; k++) {
        values[absent[k]] = room[k];
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/* A summary that covers every row, about as fine as the given one; NULL if that does so itself. */
static lissom_status find_cover(const lsm_job *job, lsm_store *raw, const lsm_summary *own,
                                const lsm_summary **cover)
{
    /* Bins and runs have no cells to copy. These levels give at least 4,096 nodes. */
    static const int usual[] = {12, 4, 2};
    const lsm_tally *tally = own->tally;
    const lsm_form form = tally->grain.form;
    double width[LISSOM_MAX_INPUTS];

    *cover = NULL;
    if (form != LSM_SERIES && form != LSM_BINS && own->rows >= (double)lsm_store_frame(raw)->rows) {
        return LISSOM_OK;
    }
    *cover = lsm_store_exact(raw);
    if (*cover != NULL) {
        return LISSOM_OK;
    }
    for (size_t j = 0; j < tally->inputs; j++) {
        width[j] =
            ldexp(1, form == LSM_AXES    ? -(int)lsm_axes_cut(&tally->axes, j)->asked
                     : form == LSM_CELLS ? -tally->grain.level[j]
                                         : -usual[lsm_min(tally->inputs, LSM_CELL_INPUTS) - 1]);
    }
    return (form == LSM_AXES ? lsm_store_axes : lsm_store_summary)(job, raw, width, cover);
}

static void release(void *fitted)
{
    lsm_fitted_free(fitted);
}

const void *lsm_fitted_archive(lsm_archive *archive, const lsm_setup *setup, const void *given)
{
    lsm_fitted *self = lsm_archive_thing(archive, given, sizeof *self);
    const lsm_summary *cover = NULL;

    if (self == NULL || (archive->reading && !lsm_archive_owe(archive, release, self))) {
        return NULL;
    }
    lsm_interpolant_archive(archive, setup, &self->interpolant);
    lsm_archive_check(archive, self->interpolant.coefficients.columns == 2);
    if (!archive->reading &&
        lsm_archive_note(archive,
                         find_cover(archive->job, setup->raw, self->interpolant.summary, &cover)) &&
        cover != NULL) {
        lsm_archive_note(archive, interpolate_on(archive->job, self->fit, cover, &self->backdrop));
    }
    if (lsm_archive_flag(archive, cover != NULL)) {
        self->backdrop.coefficients.columns = 1;
        lsm_interpolant_archive(archive, setup, &self->backdrop);
    }
    if (!archive->reading) {
        lsm_interpolant_free(&self->backdrop);
    }
    return self;
}
