#include "sample/partition.h"

#include "base/index.h"

#include <math.h>
#include <stdlib.h>

typedef struct entry {
    const char *label;
    size_t group;
} entry;

static int by_label(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->label, ((const entry *)b)->label);
}

/* For each of the data's labels, its place among `labels`, or LSM_ABSENT. */
static lissom_status match_labels(const lsm_job *job, const char *const *labels, size_t count,
                                  lsm_partition *self, size_t *group)
{
    const lissom_data *data = self->data;
    entry *sorted = LSM_NEW(&self->pool, entry, count);
    if (sorted == NULL) {
        return lsm_fail_memory(job->error);
    }
    for (size_t g = 0; g < count; g++) {
        sorted[g] = (entry){labels[g], g};
    }
    qsort(sorted, count, sizeof *sorted, by_label);
    for (size_t g = 1; g < count; g++) {
        if (by_label(&sorted[g - 1], &sorted[g]) == 0) {
            return lsm_fail(job->error, LISSOM_ERROR_USAGE, "two groups are labelled '%s'",
                            sorted[g].label);
        }
    }
    for (size_t k = 0; k < data->label_count; k++) {
        const entry *found =
            bsearch(&(entry){.label = data->labels[k]}, sorted, count, sizeof *sorted, by_label);
        group[k] = found != NULL ? found->group : LSM_ABSENT;
    }
    return LISSOM_OK;
}

enum { CHECKED_ROWS = 1 << 16 }; /* between looks for a stop */

static lissom_status count_rows(const lsm_job *job, const lissom_data *data, const size_t *group,
                                size_t *sizes)
{
    for (size_t row = 0; row < data->rows; row++) {
        const double number = lsm_data_value(&data->groups, row);
        if (row % CHECKED_ROWS == 0 && lsm_job_check(job) != LISSOM_OK) {
            return LISSOM_ERROR_CANCELLED;
        }
        if (isnan(number)) {
            continue;
        }
        if (number < 0 || number >= (double)data->label_count || number != (double)(size_t)number) {
            return lsm_fail_row(job->error, row, "column '%s': %g is not the number of a label",
                                data->groups.name, number);
        }
        if (group[(size_t)number] == LSM_ABSENT) {
            return lsm_fail_row(job->error, row, "column '%s': the model has no group '%s'",
                                data->groups.name, data->labels[(size_t)number]);
        }
        sizes[group[(size_t)number]]++;
    }
    return LISSOM_OK;
}

lissom_status lsm_partition_make(const lsm_job *job, const lissom_data *data,
                                 const char *const *labels, size_t count, lsm_partition *self)
{
    lissom_status status = LISSOM_OK;
    *self = (lsm_partition){.data = data};
    self->start = LSM_NEW(&self->pool, size_t, count + 2);
    self->row = LSM_NEW(&self->pool, size_t, data->rows);
    size_t *group = LSM_NEW(&self->pool, size_t, data->label_count);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(match_labels(job, labels, count, self, group));

    /* A counting sort: start[g + 1] walks through group g, and ends where the next one starts. */
    LSM_TRY(count_rows(job, data, group, self->start + 2));
    for (size_t g = 2; g <= count; g++) {
        self->start[g] += self->start[g - 1];
    }
    for (size_t row = 0; row < data->rows; row++) {
        const double number = lsm_data_value(&data->groups, row);
        LSM_TRY(row % CHECKED_ROWS == 0 ? lsm_job_check(job) : LISSOM_OK);
        if (!isnan(number)) {
            self->row[self->start[group[(size_t)number] + 1]++] = row;
        }
    }
out:
    return status;
}

static void gather(lissom_data *view, const size_t *row, lsm_data_column *column)
{
    double *values = column->name != NULL ? LSM_NEW(&view->pool, double, view->rows) : NULL;
    for (size_t i = 0; values != NULL && i < view->rows; i++) {
        values[i] = lsm_data_value(column, row[i]);
    }
    column->values = values;
    column->stride = 1;
}

lissom_status lsm_partition_view(const lsm_job *job, const lsm_partition *self, size_t group,
                                 lissom_data **view)
{
    const lissom_data *data = self->data;
    const lissom_status status =
        lissom_data_create(lsm_partition_size(self, group), data->inputs, view, job->error);
    if (status != LISSOM_OK) {
        return status;
    }
    const size_t *row = self->row + self->start[group];
    lissom_data *own = *view;
    for (size_t j = 0; j < data->inputs; j++) {
        own->input[j] = data->input[j];
        gather(own, row, &own->input[j]);
    }
    own->response = data->response;
    own->weights = data->weights;
    gather(own, row, &own->response);
    gather(own, row, &own->weights);
    return lsm_pool_check(&own->pool, job);
}

void lsm_partition_blame(const lsm_partition *self, size_t group, lissom_error *error)
{
    if (error->row != LISSOM_NO_ROW) {
        const lissom_error cause = *error;
        lsm_describe(error, self->row[self->start[group] + cause.row], "%s",
                     cause.message + cause.after_row);
    }
}
