#include "model/groups/groups.h"

#include <stdlib.h>
#include <string.h>

lissom_status lsm_groups_open(lsm_job *job, const lissom_options *options, const char *name,
                              size_t count, lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    lsm_grouping *groups = LSM_NEW(&self->pool, lsm_grouping, 1);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    *groups = (lsm_grouping){.name = lsm_pool_copy_text(&self->pool, name),
                             .count = count,
                             .options = {.plugin = options->plugin},
                             .labels = LSM_NEW(&self->pool, const char *, count),
                             .each = LSM_NEW(&self->pool, lsm_group_fit, count)};
    LSM_TRY(lsm_pool_check(&self->pool, job));
    self->groups = groups;
    if (lsm_plugin_is_given(&options->plugin)) {
        LSM_TRY(lsm_model_plug_in(job, self, &options->plugin));
    }
out:
    return status;
}

void lsm_groups_close(lsm_grouping *self)
{
    if (self == NULL) {
        return;
    }
    for (size_t g = 0; g < self->count; g++) {
        lissom_model_free(self->each[g].solved);
        json_decref(self->each[g].stored);
        free(self->each[g].fault);
    }
    lissom_model_free(self->first);
}

lissom_status lsm_group_fail(const lsm_job *job, lsm_group_fit *self, lissom_status status,
                             const lissom_error *fault)
{
    self->status = status;
    self->fault = malloc(sizeof *fault);
    if (self->fault == NULL) {
        return lsm_fail_memory(job->error);
    }
    *self->fault = *fault;
    return LISSOM_OK;
}

lissom_status lsm_groups_settle(const lsm_job *job, lissom_model *self)
{
    lsm_grouping *groups = self->groups;
    for (size_t g = 0; g < groups->count; g++) {
        if (groups->each[g].fault == NULL) {
            const lissom_status status =
                lsm_group_model(job, groups, g, LSM_OUTLINE, &groups->first);
            if (status == LISSOM_OK) {
                self->frame = groups->first->frame;
            }
            return status;
        }
    }
    if (job->error != NULL) {
        *job->error = *groups->each[0].fault;
    }
    if (groups->each[0].status != LISSOM_ERROR_USAGE) {
        const lissom_error *first = groups->each[0].fault;
        lsm_describe(job->error, first->row, "%s; no other group can be fitted either",
                     first->message + first->after_row);
        lsm_group_blame(groups, 0, job->error);
    }
    return groups->each[0].status;
}

lissom_options lsm_group_options(const lissom_options *options, const lsm_job *job)
{
    lissom_options own = *options;
    own.threads = (double)job->threads;
    own.progress = job->progress;
    return own;
}

void lsm_group_blame(const lsm_grouping *self, size_t group, lissom_error *error)
{
    if (error != NULL) {
        const lissom_error cause = *error;
        lsm_describe(error, cause.row, "group '%.*s': %s",
                     (int)lsm_whole_letters(self->labels[group], 200), self->labels[group],
                     cause.message + cause.after_row);
    }
}

size_t lissom_model_groups(const lissom_model *model)
{
    return model->groups != NULL ? model->groups->count : 0;
}

const char *lissom_model_groups_name(const lissom_model *model)
{
    return model->groups != NULL ? model->groups->name : NULL;
}

const char *lissom_model_group_label(const lissom_model *model, size_t group)
{
    return group < lissom_model_groups(model) ? model->groups->labels[group] : NULL;
}

lissom_status lissom_model_group_status(const lissom_model *model, size_t group,
                                        lissom_error *error)
{
    if (group >= lissom_model_groups(model)) {
        return lsm_fail(error, LISSOM_ERROR_USAGE,
                        "there is no group %zu among %zu, counted from 0", group,
                        lissom_model_groups(model));
    }
    const lsm_group_fit *own = &model->groups->each[group];
    if (own->fault != NULL && error != NULL) {
        *error = *own->fault;
        lsm_group_blame(model->groups, group, error);
    }
    return own->status;
}

lissom_status lissom_model_group(const lissom_model *model, size_t group,
                                 const lissom_options *options, lissom_model **own,
                                 lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_model_call(model, options, error);

    *own = NULL;
    LSM_TRY(lissom_model_group_status(model, group, error));
    LSM_TRY(lsm_group_model(&call.job, model->groups, group, LSM_SOLVED, own));
out:
    return lsm_model_deliver(own, lsm_call_end(&call, status));
}
