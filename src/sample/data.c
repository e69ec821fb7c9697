#include "sample/data.h"

#include "base/instant.h"
#include <lissom/groups.h>

#include <stdio.h>

lissom_status lissom_data_create(size_t rows, size_t inputs, lissom_data **data,
                                 lissom_error *error)
{
    *data = NULL;
    if (inputs == 0 || inputs > LISSOM_MAX_INPUTS) {
        return lsm_fail(error, LISSOM_ERROR_DATA, "%zu inputs were given; a model takes 1 to %d",
                        inputs, LISSOM_MAX_INPUTS);
    }
    lissom_data *self = LSM_NEW_OWNER(lissom_data);
    if (self == NULL) {
        return lsm_fail_memory(error);
    }
    self->rows = rows;
    self->inputs = inputs;
    *data = self;
    return LISSOM_OK;
}

void lissom_data_free(lissom_data *data)
{
    if (data != NULL) {
        lsm_pool_free_owner(&data->pool);
    }
}

static lissom_status attach(lissom_data *self, lsm_data_column *column, const char *name,
                            const double *values, ptrdiff_t stride, lissom_error *error)
{
    if (values == NULL && self->rows > 0) {
        return lsm_fail(error, LISSOM_ERROR_USAGE, "column '%s' has no values", name);
    }
    const char *copy = lsm_pool_copy_text(&self->pool, name);
    if (copy == NULL) {
        return lsm_fail_memory(error);
    }
    *column = (lsm_data_column){copy, values, stride, LISSOM_TIME_NONE};
    return LISSOM_OK;
}

lissom_status lissom_data_set_input(lissom_data *data, size_t input, const char *name,
                                    const double *values, ptrdiff_t stride, lissom_error *error)
{
    char numbered[24] = "x";
    if (input >= data->inputs) {
        return lsm_fail(error, LISSOM_ERROR_USAGE,
                        "there is no input %zu among %zu, counted from 0", input, data->inputs);
    }
    if (data->inputs > 1) {
        snprintf(numbered, sizeof numbered, "x%zu", input + 1);
    }
    return attach(data, &data->input[input], name != NULL ? name : numbered, values, stride, error);
}

lissom_status lissom_data_set_time(lissom_data *data, size_t input, lissom_time kind,
                                   lissom_error *error)
{
    if (input >= data->inputs || data->input[input].name == NULL) {
        return lsm_fail(error, LISSOM_ERROR_USAGE, "input %zu has not been set", input);
    }
    if ((unsigned)kind >= LSM_TIME_KINDS) {
        return lsm_fail(error, LISSOM_ERROR_USAGE, "%d is not a kind of time", (int)kind);
    }
    data->input[input].time = kind;
    return LISSOM_OK;
}

lissom_status lissom_data_set_response(lissom_data *data, const char *name, const double *values,
                                       ptrdiff_t stride, lissom_error *error)
{
    return attach(data, &data->response, name != NULL ? name : "y", values, stride, error);
}

lissom_status lissom_data_set_weights(lissom_data *data, const char *name, const double *values,
                                      ptrdiff_t stride, lissom_error *error)
{
    return attach(data, &data->weights, name != NULL ? name : "w", values, stride, error);
}

lissom_status lissom_data_set_groups(lissom_data *data, const char *name, const char *const *labels,
                                     size_t count, const double *numbers, ptrdiff_t stride,
                                     lissom_error *error)
{
    name = name != NULL ? name : "group";
    if (count > LISSOM_MAX_GROUPS) {
        return lsm_fail(error, LISSOM_ERROR_DATA, "column '%s' has %zu groups; the limit is %d",
                        name, count, LISSOM_MAX_GROUPS);
    }
    const char **copies = LSM_NEW(&data->pool, const char *, count);
    for (size_t k = 0; copies != NULL && k < count; k++) {
        copies[k] = lsm_pool_copy_text(&data->pool, labels[k]);
    }
    const lissom_status status = data->pool.failed
                                     ? lsm_fail_memory(error)
                                     : attach(data, &data->groups, name, numbers, stride, error);
    if (status == LISSOM_OK) {
        data->labels = copies;
        data->label_count = count;
    }
    return status;
}

lissom_status lsm_data_check(const lsm_job *job, const lissom_data *self, bool needs_response)
{
    for (size_t j = 0; j < self->inputs; j++) {
        if (self->input[j].name == NULL) {
            return lsm_fail(job->error, LISSOM_ERROR_USAGE, "input %zu has not been set", j);
        }
    }
    if (needs_response && self->response.name == NULL) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE, "the response has not been set");
    }
    return LISSOM_OK;
}
