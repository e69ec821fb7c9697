#include "model/result.h"

#include "base/vector.h"

#include <string.h>

lissom_status lsm_result_create(const lsm_job *job, size_t rows, lissom_result **self)
{
    *self = LSM_NEW_OWNER(lissom_result);
    if (*self == NULL) {
        return lsm_fail_memory(job->error);
    }
    (*self)->rows = rows;
    return LISSOM_OK;
}

double *lsm_result_add(lissom_result *self, const char *name)
{
    double *values = LSM_NEW(&self->pool, double, self->rows);
    if (values != NULL) {
        lsm_fill(self->rows, NAN, values);
    }
    self->names[self->columns] = lsm_pool_copy_text(&self->pool, name);
    self->values[self->columns++] = values;
    return values;
}

double *lsm_result_add_input(lissom_result *self, const lsm_axis *axis)
{
    self->times[self->columns] = axis->time;
    return lsm_result_add(self, axis->name);
}

lissom_status lsm_result_deliver(lissom_result **self, lissom_status status)
{
    if (status != LISSOM_OK) {
        lissom_result_free(*self);
        *self = NULL;
    }
    return status;
}

void lissom_result_free(lissom_result *result)
{
    if (result != NULL) {
        lsm_pool_free_owner(&result->pool);
    }
}

size_t lissom_result_rows(const lissom_result *result)
{
    return result->rows;
}

size_t lissom_result_columns(const lissom_result *result)
{
    return result->columns;
}

const char *lissom_result_name(const lissom_result *result, size_t column)
{
    return column < result->columns ? result->names[column] : NULL;
}

const double *lissom_result_values(const lissom_result *result, size_t column)
{
    return column < result->columns ? result->values[column] : NULL;
}

lissom_time lissom_result_time(const lissom_result *result, size_t column)
{
    return column < result->columns ? result->times[column] : LISSOM_TIME_NONE;
}

const double *lissom_result_find(const lissom_result *result, const char *name)
{
    for (size_t column = result->columns; column-- > 0;) {
        if (strcmp(result->names[column], name) == 0) {
            return result->values[column];
        }
    }
    return NULL;
}
