/* Fitting each group, in parallel. */
#include "model/groups/groups.h"

typedef struct fitting {
    const lissom_options *options;
    lsm_partition rows;
    lsm_grouping *groups;
} fitting;

static lissom_status fit_group(const lsm_job *job, void *context, size_t group)
{
    lissom_status status = LISSOM_OK;
    const fitting *self = context;
    const lissom_options options = lsm_group_options(self->options, job);
    lsm_group_fit *own = &self->groups->each[group];
    lissom_data *view = NULL;
    lissom_model *model = NULL;
    lissom_error fault;

    LSM_TRY(lsm_job_report(job, "fitting the groups"));
    LSM_TRY(lsm_partition_view(job, &self->rows, group, &view));
    own->rows = view->rows;
    status = lissom_fit(view, &options, &model, &fault);
    if (status == LISSOM_OK) {
        status = lsm_group_keep(job, self->groups, group, model);
    } else if (status == LISSOM_ERROR_MEMORY || status == LISSOM_ERROR_CANCELLED) {
        lsm_describe(job->error, LISSOM_NO_ROW, "%s", fault.message);
    } else {
        lsm_partition_blame(&self->rows, group, &fault);
        status = lsm_group_fail(job, own, status, &fault);
    }
out:
    lissom_data_free(view);
    return status;
}

lissom_status lsm_groups_fit(lsm_job *job, const lissom_data *data, const lissom_options *options,
                             lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const size_t count = data->label_count;
    fitting work = {.options = options};

    LSM_TRY(lsm_data_check(job, data, true));
    if (count == 0) {
        return lsm_fail(job->error, LISSOM_ERROR_DATA, "column '%s': no row has a group",
                        data->groups.name);
    }
    LSM_TRY(lsm_groups_open(job, options, data->groups.name, count, self));
    work.groups = self->groups;
    for (size_t g = 0; g < count; g++) {
        work.groups->labels[g] = lsm_pool_copy_text(&self->pool, data->labels[g]);
    }
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_partition_make(job, data, data->labels, count, &work.rows));
    work.groups->rows_without = data->rows - work.rows.start[count];
    LSM_TRY(lsm_job_count(job, "fitting the groups", count, fit_group, &work));
    LSM_TRY(lsm_groups_settle(job, self));
out:
    lsm_pool_free(&work.rows.pool);
    return status;
}
