/* A summary of one input whose cells are each only as narrow as they need to be. */
#ifndef LISSOM_SAMPLE_MIXED_H
#define LISSOM_SAMPLE_MIXED_H

#include "sample/store.h"

/* The widest that a cell from `from` to `to` may be. */
typedef double (*lsm_fineness)(const void *context, double from, double to);

/*
 * Copy cells from the store's summaries, each from the coarsest that is fine enough. The result
 * lives in `pool` and has only what banded systems read: nodes, R, u and the sums. Where the store
 * has no choice of cells, it is the store's own summary.
 */
lissom_status lsm_summary_mix(const lsm_job *job, lsm_pool *pool, lsm_store *store,
                              lsm_fineness fineness, const void *context,
                              const lsm_summary **mixed);

/* The finest summary that a mix would draw on for cells of this width. */
lissom_status lsm_summary_finest(const lsm_job *job, lsm_store *store, double width,
                                 const lsm_summary **summary);

#endif
