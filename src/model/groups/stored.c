/* A grouped model as JSON: a list of ordinary models, and of the causes of failed ones. */
#include "model/format.h"
#include "model/groups/groups.h"

lissom_status lsm_groups_check_labels(const lsm_job *job, const lsm_grouping *self)
{
    lissom_status status = lsm_json_check_text(job, self->name, "the name of the groups");
    for (size_t g = 0; g < self->count && status == LISSOM_OK; g++) {
        status = lsm_json_check_text(job, self->labels[g], "a group's label");
    }
    return status;
}

lissom_status lsm_groups_to_json(const lsm_job *job, const lissom_model *model, json_t **json)
{
    lissom_status status = LISSOM_OK;
    const lsm_grouping *groups = model->groups;
    json_t *list = json_array();

    *json = NULL;
    LSM_TRY(lsm_groups_check_labels(job, groups));
    for (size_t g = 0; g < groups->count && list != NULL; g++) {
        const lsm_group_fit *own = &groups->each[g];

        list = lsm_json_append(
            list, json_pack("{ss sI so}", "label", groups->labels[g], "rows", (json_int_t)own->rows,
                            own->stored != NULL ? "model" : "error",
                            own->stored != NULL ? json_incref(own->stored)
                                                : json_string(own->fault->message)));
    }
    *json = json_pack("{ss sI sO}", "by", groups->name, "rows_without",
                      (json_int_t)groups->rows_without, "groups", list);
    status = *json != NULL ? LISSOM_OK : lsm_fail_memory(job->error);
out:
    json_decref(list);
    return status;
}

static lissom_status damaged(const lsm_job *job)
{
    return lsm_fail(job->error, LISSOM_ERROR_MODEL, "the model's list of groups is damaged");
}

/* Solving shows a damaged model now, not at its first use. Results of all share their columns. */
static lissom_status check_group(const lsm_job *job, void *context, size_t group)
{
    lissom_status status = LISSOM_OK;
    const lsm_grouping *groups = context;
    lsm_group_fit *own = &groups->each[group];
    lissom_model *model = NULL;

    if (own->stored == NULL) {
        return LISSOM_OK;
    }
    LSM_TRY(lsm_job_report(job, "opening the groups"));
    LSM_TRY(lsm_group_solve(job, groups, group, &model));
    lsm_group_note(own, model);
    const lsm_frame *first = &groups->first->frame;
    if (model->frame.inputs != first->inputs || model->frame.additive != first->additive ||
        own->used > own->rows) {
        status = damaged(job);
    }
out:
    lissom_model_free(model);
    return status;
}

static bool read_count(const json_t *object, const char *key, size_t *count)
{
    const json_t *number = json_object_get(object, key);
    *count = (size_t)json_integer_value(number);
    return json_is_integer(number) && json_integer_value(number) >= 0;
}

static lissom_status read_group(const lsm_job *job, const json_t *entry, size_t group,
                                lissom_model *self)
{
    const char *label = json_string_value(json_object_get(entry, "label"));
    const char *cause = json_string_value(json_object_get(entry, "error"));
    lsm_group_fit *own = &self->groups->each[group];

    own->stored = json_incref(json_object_get(entry, "model"));
    if (label == NULL || !read_count(entry, "rows", &own->rows) ||
        (cause == NULL) == (own->stored == NULL)) {
        return damaged(job);
    }
    self->groups->labels[group] = lsm_pool_copy_text(&self->pool, label);
    if (cause == NULL) {
        return LISSOM_OK;
    }
    lissom_error fault;
    lsm_describe(&fault, LISSOM_NO_ROW, "%s", cause);
    return lsm_group_fail(job, own, LISSOM_ERROR_DATA, &fault);
}

static lissom_status read_groups(lsm_job *job, const json_t *json, const lissom_options *options,
                                 lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const char *name = json_string_value(json_object_get(json, "by"));
    const json_t *list = json_object_get(json, "groups");
    const size_t count = json_array_size(list);

    if (name == NULL || count == 0 || count > LISSOM_MAX_GROUPS) {
        return damaged(job);
    }
    LSM_TRY(lsm_groups_open(job, options, name, count, self));
    LSM_TRY(read_count(json, "rows_without", &self->groups->rows_without) ? LISSOM_OK
                                                                          : damaged(job));
    for (size_t g = 0; g < count; g++) {
        LSM_TRY(read_group(job, json_array_get(list, g), g, self));
    }
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_groups_settle(job, self));
    LSM_TRY(lsm_job_count(job, "opening the groups", count, check_group, self->groups));
out:
    return status;
}

lissom_status lsm_groups_from_json(const lsm_job *job, json_t *json, const lissom_options *options,
                                   lissom_model **model)
{
    lsm_job own = *job; /* which a plug-in may confine to one thread */
    lissom_status status = lsm_model_create(job, model);
    if (status == LISSOM_OK) {
        status = read_groups(&own, json, options, *model);
    }
    return lsm_model_deliver(model, status);
}
