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
        json_t *fitted = NULL;
        LSM_TRY(own->model != NULL ? lsm_model_to_json(job, own->model, &fitted) : LISSOM_OK);
        list = lsm_json_append(
            list, json_pack("{ss sI so}", "label", groups->labels[g], "rows", (json_int_t)own->rows,
                            own->model != NULL ? "model" : "error",
                            own->model != NULL ? fitted : json_string(own->fault->message)));
    }
    *json = json_pack("{ss sI sO}", "by", groups->name, "rows_without",
                      (json_int_t)groups->rows_without, "groups", list);
    status = *json != NULL ? LISSOM_OK : lsm_fail_memory(job->error);
out:
    json_decref(list);
    return status;
}

typedef struct reading {
    const json_t *list;
    const lissom_options *options;
    lsm_grouping *groups;
} reading;

static lissom_status damaged(const lsm_job *job)
{
    return lsm_fail(job->error, LISSOM_ERROR_MODEL, "the model's list of groups is damaged");
}

static lissom_status read_group(const lsm_job *job, void *context, size_t group)
{
    const reading *self = context;
    const json_t *entry = json_array_get(self->list, group);
    const char *cause = json_string_value(json_object_get(entry, "error"));
    lsm_group_fit *own = &self->groups->each[group];

    if (cause != NULL) {
        lissom_error fault;
        lsm_describe(&fault, LISSOM_NO_ROW, "%s", cause);
        return lsm_group_fail(job, own, LISSOM_ERROR_MODEL, &fault);
    }
    const lissom_status status = lsm_job_report(job, "opening the groups");
    return status != LISSOM_OK ? status
                               : lsm_model_from_json(job, json_object_get(entry, "model"),
                                                     self->options, &own->model);
}

static bool read_count(const json_t *object, const char *key, size_t *count)
{
    const json_t *number = json_object_get(object, key);
    *count = (size_t)json_integer_value(number);
    return json_is_integer(number) && json_integer_value(number) >= 0;
}

/* Results of all groups share their columns. */
static bool are_alike(const lissom_model *self)
{
    bool alike = true;
    for (size_t g = 0; g < self->groups->count; g++) {
        const lissom_model *own = self->groups->each[g].model;
        alike = alike && (own == NULL || (own->frame.inputs == self->frame.inputs &&
                                          own->frame.additive == self->frame.additive));
    }
    return alike;
}

static lissom_status read_groups(lsm_job *job, const json_t *json, const lissom_options *options,
                                 lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const char *name = json_string_value(json_object_get(json, "by"));
    reading work = {.list = json_object_get(json, "groups"), .options = options};
    const size_t count = json_array_size(work.list);

    if (name == NULL || count == 0 || count > LISSOM_MAX_GROUPS) {
        return damaged(job);
    }
    LSM_TRY(lsm_groups_open(job, options, name, count, self));
    work.groups = self->groups;
    LSM_TRY(read_count(json, "rows_without", &work.groups->rows_without) ? LISSOM_OK
                                                                         : damaged(job));
    for (size_t g = 0; g < count; g++) {
        const json_t *entry = json_array_get(work.list, g);
        const char *label = json_string_value(json_object_get(entry, "label"));
        if (label == NULL || !read_count(entry, "rows", &work.groups->each[g].rows)) {
            return damaged(job);
        }
        work.groups->labels[g] = lsm_pool_copy_text(&self->pool, label);
    }
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_job_for(job, count, read_group, &work));
    LSM_TRY(lsm_groups_settle(job, self));
    LSM_TRY(are_alike(self) ? LISSOM_OK : damaged(job));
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
    if (status != LISSOM_OK) {
        lissom_model_free(*model);
        *model = NULL;
    }
    return status;
}
