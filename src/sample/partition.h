/* The rows of each group, and a view of one group alone. */
#ifndef LISSOM_SAMPLE_PARTITION_H
#define LISSOM_SAMPLE_PARTITION_H

#include "sample/data.h"

typedef struct lsm_partition {
    lsm_pool pool;
    const lissom_data *data;
    size_t *start; /* group g has row[start[g]] to row[start[g + 1] - 1], in their order */
    size_t *row;
} lsm_partition;

/*
 * Sort the rows into `count` groups with these labels, in time linear in the rows. A row with any
 * other label is an error. Free the pool whatever the status.
 */
lissom_status lsm_partition_make(const lsm_job *job, const lissom_data *data,
                                 const char *const *labels, size_t count, lsm_partition *self);

static inline size_t lsm_partition_size(const lsm_partition *self, size_t group)
{
    return self->start[group + 1] - self->start[group];
}

/* A copy of one group's rows, without groups. Release it with lissom_data_free. */
lissom_status lsm_partition_view(const lsm_job *job, const lsm_partition *self, size_t group,
                                 lissom_data **view);

/* Make a failure about a row of that view name the row among all. */
void lsm_partition_blame(const lsm_partition *self, size_t group, lissom_error *error);

#endif
