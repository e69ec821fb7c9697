/* Rows that repeat an earlier row exactly. */
#ifndef LISSOM_SAMPLE_REPEATS_H
#define LISSOM_SAMPLE_REPEATS_H

#include "sample/sample.h"

typedef struct lsm_repeats {
    size_t count;
    bool *repeats; /* for each row of the data */
} lsm_repeats;

lissom_status lsm_repeats_find(const lsm_job *job, lsm_pool *pool, const lissom_data *data,
                               lsm_repeats *self);

/* An adjustment of a sample, whose context is an lsm_repeats: it leaves them out. */
lissom_status lsm_without_repeats(const lsm_job *job, const void *repeats,
                                  const lsm_rows_block *block);

#endif
