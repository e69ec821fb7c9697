/* Where a model is evaluated: the caller's points or a grid, in the library's units. */
#ifndef LISSOM_MODEL_PLACES_H
#define LISSOM_MODEL_PLACES_H

#include "sample/sample.h"

typedef struct lsm_places {
    lsm_pool pool;
    size_t rows;       /* all of them */
    lsm_matrix given;  /* in the user's units, with missing values */
    lsm_matrix points; /* the complete rows, scaled */
    size_t *row;       /* where each point stands among all */
} lsm_places;

/* The rows of `at` or, if it is NULL, a grid of `steps` along each input (0 for the default). */
lissom_status lsm_places_gather(const lsm_job *job, const lsm_frame *frame, const lissom_data *at,
                                size_t steps, lsm_places *self);

/* `steps` points at which every input goes from its least value to its greatest. */
lissom_status lsm_places_diagonal(const lsm_job *job, const lsm_frame *frame, size_t steps,
                                  lsm_places *self);

/* A stretch of the rows of `at`. */
lissom_status lsm_places_of_rows(const lsm_job *job, const lsm_frame *frame, const lissom_data *at,
                                 size_t first, size_t count, lsm_places *self);

#endif
