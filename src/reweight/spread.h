/*
 * The spread of a sample's responses, which are residuals. A few thousand are kept as they are.
 * More are counted in bins, each under 1% of its distance from 0 wide, whatever the scale.
 */
#ifndef LISSOM_REWEIGHT_SPREAD_H
#define LISSOM_REWEIGHT_SPREAD_H

#include "reweight/robust.h"
#include "sample/question.h"

extern const lsm_question lsm_ask_spread;

typedef struct lsm_spread {
    lsm_pool pool;
    size_t count;
    double *r, *times; /* the residuals or the bins' middles, and how many rows each stands for */
    double deviation;  /* the median of |r - median r| */
    double aside;      /* the rows that `robust` sets aside, counted one by one */
} lsm_spread;

/* `robust` may be NULL. Free the pool also after a failure. */
lissom_status lsm_spread_measure(const lsm_job *job, const lsm_sample *residuals,
                                 const lsm_robust *robust, lsm_spread *self);

#endif
