/*
 * The rows dealt into folds. Rows at one x share a fold, and the deal depends on the seed and on
 * the inputs in the library's units alone. Cost: two passes and one copy of the rows.
 */
#ifndef LISSOM_TUNE_FOLDS_H
#define LISSOM_TUNE_FOLDS_H

#include "sample/store.h"

#include <stdint.h>

typedef struct lsm_folds {
    lsm_pool pool;
    size_t count;
    size_t *first;   /* the row of `rows` at which each fold starts, and one past the last */
    lsm_matrix rows; /* the inputs, the response and the weights, a fold after another */
    lsm_frame frame; /* in which the library's units are the rows' own */
} lsm_folds;

/* One fold's two samples. It points into itself, so it stays where it was made. */
typedef struct lsm_split {
    lsm_sample training, held_out;
    lissom_data all, own;
    size_t first, end;
} lsm_split;

/* A store with no rows gives its points. Free the folds also after a failure. */
lissom_status lsm_folds_deal(const lsm_job *job, const lsm_store *store, size_t count,
                             uint64_t seed, lsm_folds *self);
void lsm_folds_free(lsm_folds *self);

void lsm_folds_split(const lsm_folds *self, size_t fold, lsm_split *split);

#endif
