/* Curves, terms and residuals of all groups, in one result. */
#include "base/vector.h"
#include "model/groups/groups.h"
#include "model/result.h"

#include <string.h>

/* Four gigabytes. */
static const double MAX_VALUES = 5e8;

typedef struct product {
    lissom_status (*make)(const lissom_model *model, const lissom_data *at,
                          const lissom_options *options, lissom_result **result,
                          lissom_error *error);
    size_t input_step; /* input j is column j * input_step; 0 if inputs are no columns */
    size_t first_zero; /* from this column on, a row without a model holds 0, not NaN */
} product;

typedef struct gathering {
    const product *kind;
    const lsm_grouping *groups;
    const lissom_data *at;
    const lissom_options *options;
    lsm_partition rows; /* made only if the points have groups */
    size_t *place;      /* if not, each fitted group's turn */
    size_t leader;      /* the group that goes first and gives the columns */
    lissom_result *result;
} gathering;

static lissom_status make_part(const lsm_job *job, const gathering *self, size_t group,
                               lissom_result **part)
{
    lissom_status status = LISSOM_OK;
    const lissom_options options = lsm_group_options(self->options, job);
    lissom_data *view = NULL;
    lissom_model *model = NULL;
    lissom_error fault;

    LSM_TRY(lsm_job_report(job, "evaluating the groups"));
    if (self->rows.data != NULL) {
        LSM_TRY(lsm_partition_view(job, &self->rows, group, &view));
    }
    LSM_TRY(lsm_group_borrow(job, self->groups, group, LSM_SOLVED, &model));
    status = self->kind->make(model, view != NULL ? view : self->at, &options, part, &fault);
    if (status != LISSOM_OK && view != NULL) {
        lsm_partition_blame(&self->rows, group, &fault);
    }
    if (status == LISSOM_ERROR_NUMERIC) {
        lsm_group_blame(self->groups, group, &fault);
    }
    if (status != LISSOM_OK && job->error != NULL) {
        *job->error = fault;
    }
out:
    lsm_group_give_back(self->groups, group, model);
    lissom_data_free(view);
    return status;
}

static void place_part(const gathering *self, size_t group, const lissom_result *part)
{
    lissom_result *all = self->result;
    if (self->rows.data == NULL) {
        const size_t first = self->place[group] * part->rows;
        lsm_fill(part->rows, (double)group, all->values[0] + first);
        for (size_t c = 0; c < part->columns; c++) {
            memcpy(all->values[c + 1] + first, part->values[c], part->rows * sizeof(double));
        }
    }
    for (size_t c = 0; self->rows.data != NULL && c < part->columns; c++) {
        const size_t *row = self->rows.row + self->rows.start[group];
        for (size_t i = 0; i < part->rows; i++) {
            all->values[c + 1][row[i]] = part->values[c][i];
        }
    }
    all->group_bands[group] = part->band;
}

static lissom_status add_part(const lsm_job *job, void *context, size_t group)
{
    const gathering *self = context;
    if (group == self->leader || self->groups->each[group].fault != NULL ||
        (self->rows.data != NULL && lsm_partition_size(&self->rows, group) == 0)) {
        return LISSOM_OK;
    }
    lissom_result *part = NULL;
    const lissom_status status = make_part(job, self, group, &part);
    if (status == LISSOM_OK) {
        place_part(self, group, part);
    }
    lissom_result_free(part);
    return status;
}

/* What a point shows even if no model takes it: its group and its inputs. */
static void show_points(const gathering *self)
{
    const lsm_partition *rows = &self->rows;
    lissom_result *all = self->result;
    for (size_t g = 0; g < self->groups->count; g++) {
        for (size_t k = rows->start[g]; k < rows->start[g + 1]; k++) {
            all->values[0][rows->row[k]] = (double)g;
        }
    }
    for (size_t j = 0; self->kind->input_step > 0 && j < self->at->inputs; j++) {
        for (size_t row = 0; row < all->rows; row++) {
            all->values[1 + j * self->kind->input_step][row] =
                lsm_data_value(&self->at->input[j], row);
        }
    }
}

static lissom_status open_result(const lsm_job *job, gathering *self, const lissom_result *leading,
                                 size_t fitted)
{
    lissom_status status = LISSOM_OK;
    const size_t rows = self->rows.data != NULL ? self->at->rows : fitted * leading->rows;
    if (self->rows.data == NULL && (double)rows * (double)leading->columns > MAX_VALUES) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "%zu points in each of %zu groups are too many; the limit is %.0f",
                        leading->rows, fitted, MAX_VALUES / (double)(leading->columns * fitted));
    }
    LSM_TRY(lsm_result_create(job, rows, &self->result));
    lissom_result *all = self->result;
    all->group_bands = LSM_NEW(&all->pool, lsm_band_facts, self->groups->count);
    lsm_result_add(all, self->groups->name);
    for (size_t c = 0; c < leading->columns; c++) {
        all->times[all->columns] = leading->times[c];
        double *values = lsm_result_add(all, leading->names[c]);
        LSM_TRY(lsm_pool_check(&all->pool, job));
        if (c >= self->kind->first_zero) {
            lsm_fill(rows, 0, values);
        }
    }
    if (self->rows.data != NULL) {
        show_points(self);
    }
out:
    return status;
}

/* Number the fitted groups. A robust one leads, since its residuals have a column more. */
static size_t line_up(gathering *self)
{
    size_t fitted = 0;
    for (size_t g = 0; g < self->groups->count; g++) {
        const lsm_group_fit *own = &self->groups->each[g];
        if (own->fault == NULL && (fitted == 0 || own->robust)) {
            self->leader = g;
        }
        self->place[g] = fitted;
        fitted += own->fault == NULL;
    }
    return fitted;
}

static lissom_status gather(const product *kind, const lissom_model *model, const lissom_data *at,
                            const lissom_options *options, lissom_result **result,
                            lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_model_call(model, options, error);
    const lsm_job *job = &call.job;
    const lsm_grouping *groups = model->groups;
    gathering work = {.kind = kind, .groups = groups, .at = at, .options = call.options};
    lissom_result *leading = NULL;

    if (at != NULL && at->groups.name != NULL) {
        LSM_TRY(lsm_partition_make(job, at, groups->labels, groups->count, &work.rows));
    }
    work.place = LSM_NEW(&work.rows.pool, size_t, groups->count);
    LSM_TRY(lsm_pool_check(&work.rows.pool, job));
    const size_t fitted = line_up(&work);
    LSM_TRY(make_part(job, &work, work.leader, &leading));
    LSM_TRY(open_result(job, &work, leading, fitted));
    place_part(&work, work.leader, leading);
    LSM_TRY(lsm_job_count(job, "evaluating the groups", groups->count, add_part, &work));
out:
    *result = work.result;
    lissom_result_free(leading);
    lsm_pool_free(&work.rows.pool);
    return lsm_result_deliver(result, lsm_call_end(&call, status));
}

lissom_status lsm_groups_curve(const lissom_model *model, const lissom_data *at,
                               const lissom_options *options, lissom_result **curve,
                               lissom_error *error)
{
    static const product curves = {lissom_model_curve, 1, LSM_MAX_COLUMNS};
    return gather(&curves, model, at, options, curve, error);
}

lissom_status lsm_groups_terms(const lissom_model *model, const lissom_data *at,
                               const lissom_options *options, lissom_result **terms,
                               lissom_error *error)
{
    static const product all_terms = {lissom_model_terms, 5, LSM_MAX_COLUMNS};
    return gather(&all_terms, model, at, options, terms, error);
}

lissom_status lsm_groups_residuals(const lissom_model *model, const lissom_data *data,
                                   const lissom_options *options, lissom_result **residuals,
                                   lissom_error *error)
{
    static const product all_residuals = {lissom_model_residuals, 0, 2};
    if (data->groups.name == NULL) {
        *residuals = NULL;
        return lsm_fail(error, LISSOM_ERROR_USAGE, "residuals need each row's group, '%s'",
                        model->groups->name);
    }
    return gather(&all_residuals, model, data, options, residuals, error);
}
