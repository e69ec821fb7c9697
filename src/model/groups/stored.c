/* A grouped model as JSON: a list of the texts of ordinary models, and of the causes of failed
 * ones. */
#include "model/groups/groups.h"

#include <limits.h>

enum { TRAIT_NUMBERS = sizeof(lsm_traits) / sizeof(double) };

lissom_status lsm_groups_check_labels(const lsm_job *job, const lsm_grouping *self)
{
    lissom_status status = lsm_json_check_text(job, self->name, "the name of the groups");
    for (size_t g = 0; g < self->count && status == LISSOM_OK; g++) {
        status = lsm_json_check_text(job, self->labels[g], "a group's label");
    }
    return status;
}

static lissom_status entry_json(const lsm_job *job, const lsm_grouping *groups, size_t group,
                                json_t **entry)
{
    lissom_status status = LISSOM_OK;
    const lsm_group_fit *own = &groups->each[group];
    const char *label = groups->labels[group];
    json_t *text = NULL;

    LSM_TRY(lsm_group_text(job, own, &text));
    *entry = own->fault != NULL
                 ? json_pack("{ss sI ss}", "label", label, "rows", (json_int_t)own->rows, "error",
                             own->fault->message)
                 : json_pack("{ss sI sI sb so so}", "label", label, "rows", (json_int_t)own->rows,
                             "used", (json_int_t)own->used, "robust", own->robust, "traits",
                             lsm_json_numbers(TRAIT_NUMBERS, (const double *)&own->traits), "model",
                             text);
out:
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
        json_t *entry = NULL;
        LSM_TRY(entry_json(job, groups, g, &entry));
        list = lsm_json_append(list, entry);
    }
    *json = json_pack("{ss ss* sI sO}", "by", groups->name, "plugin", model->plugin.smoother.name,
                      "rows_without", (json_int_t)groups->rows_without, "groups", list);
    status = *json != NULL ? LISSOM_OK : lsm_fail_memory(job->error);
out:
    json_decref(list);
    return status;
}

lissom_status lsm_groups_damaged(const lsm_job *job)
{
    return lsm_fail(job->error, LISSOM_ERROR_MODEL, "the model's list of groups is damaged");
}

/* Version 1 has a group's model as an object, and no traits: solving it gives them. */
static lissom_status migrate_group(const lsm_job *job, void *context, size_t group)
{
    lissom_status status = LISSOM_OK;
    lsm_grouping *groups = context;
    const lsm_group_fit *own = &groups->each[group];
    lissom_model *model = NULL;

    if (json_is_object(own->stored)) {
        LSM_TRY(lsm_model_from_json(job, own->stored, &groups->options, LSM_SOLVED, &model));
        LSM_TRY(lsm_group_keep(job, groups, group, model));
    }
out:
    return status;
}

static bool read_count(const json_t *object, const char *key, size_t *count)
{
    const json_t *number = json_object_get(object, key);
    *count = (size_t)json_integer_value(number);
    return json_is_integer(number) && json_integer_value(number) >= 0;
}

/* What stands beside a model's text. */
static bool read_listing(const json_t *entry, lsm_group_fit *own)
{
    const json_t *robust = json_object_get(entry, "robust");
    own->robust = json_is_true(robust);
    return json_is_boolean(robust) && read_count(entry, "used", &own->used) &&
           lsm_json_read_numbers(json_object_get(entry, "traits"), TRAIT_NUMBERS,
                                 (double *)&own->traits) &&
           own->traits.rank >= 0 && own->traits.rank <= INT_MAX;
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
        return lsm_groups_damaged(job);
    }
    self->groups->labels[group] = lsm_pool_copy_text(&self->pool, label);
    if (cause == NULL) {
        const bool listed = json_is_string(own->stored) && read_listing(entry, own);
        return listed || json_is_object(own->stored) ? LISSOM_OK : lsm_groups_damaged(job);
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
        return lsm_groups_damaged(job);
    }
    LSM_TRY(lsm_groups_open(job, options, name, count, self));
    self->groups->options.smoother = options->smoother; /* for the first group to refuse */
    LSM_TRY(read_count(json, "rows_without", &self->groups->rows_without)
                ? LISSOM_OK
                : lsm_groups_damaged(job));
    for (size_t g = 0; g < count; g++) {
        LSM_TRY(read_group(job, json_array_get(list, g), g, self));
    }
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_job_count(job, "opening the groups", count, migrate_group, self->groups));
    LSM_TRY(lsm_groups_settle(job, self));
    for (size_t g = 0; g < count; g++) {
        const lsm_group_fit *own = &self->groups->each[g];
        LSM_TRY(own->used <= own->rows ? LISSOM_OK : lsm_groups_damaged(job));
    }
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
