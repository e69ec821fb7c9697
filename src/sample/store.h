/*
 * The summaries of one sample, each made when it is first asked for and then kept.
 *
 * The rows are read once, at a grain fine enough for most fits; coarser summaries come from that
 * tally. What a grain gives never depends on what was asked before. Threads may share a store.
 */
#ifndef LISSOM_SAMPLE_STORE_H
#define LISSOM_SAMPLE_STORE_H

#include "sample/summary.h"

/* Up to this many distinct x, an exact summary is always at hand. */
enum { LSM_EXACT_POINTS = 5000 };

typedef struct lsm_store lsm_store;

/* With so many inputs no cells serve, and a store keeps a point for each distinct x. */
static inline bool lsm_frame_is_scattered(const lsm_frame *frame)
{
    return frame->inputs > LSM_CELL_INPUTS && !frame->additive;
}

/* The store copies `sample`, but not what it points to. */
lissom_status lsm_store_create(const lsm_job *job, const lsm_sample *sample, lsm_store **self);

/* A store with no rows behind it, which takes over the given tallies, also when it fails. */
lissom_status lsm_store_adopt(const lsm_job *job, const lsm_frame *frame, lsm_tally *tallies,
                              size_t count, lsm_store **self);

/* A store that answers every request with one summary, which it borrows. */
lissom_status lsm_store_single(const lsm_job *job, const lsm_frame *frame,
                               const lsm_summary *summary, lsm_store **self);
void lsm_store_free(lsm_store *self);

const lsm_frame *lsm_store_frame(const lsm_store *self);

/* NULL when there are no rows behind the store. */
const lsm_sample *lsm_store_sample(const lsm_store *self);

/* The summary that answers every request; NULL for most stores. */
const lsm_summary *lsm_store_only(const lsm_store *self);

/* A point for each distinct x; NULL if there are too many and cells can serve. */
const lsm_summary *lsm_store_exact(const lsm_store *self);

/*
 * A summary whose cells are no wider than width[j], or the exact one if cells cannot serve.
 * With neither rows nor an exact tally to draw on, it is no finer than the finest that the store
 * was given.
 */
lissom_status lsm_store_summary(const lsm_job *job, lsm_store *self, const double *width,
                                const lsm_summary **summary);

/* The same, but it may still have to be completed. */
lissom_status lsm_store_outline(const lsm_job *job, lsm_store *self, const double *width,
                                const lsm_summary **summary);

/*
 * A summary of points alone: the exact one if it is at hand, or else bins no wider than width[j].
 * Each new grain of bins costs a pass over the rows.
 */
lissom_status lsm_store_points(const lsm_job *job, lsm_store *self, const double *width,
                               const lsm_summary **summary);

/*
 * For an additive frame: segments no wider than width[j], or the exact summary if it is about as
 * small. Of several inputs, such a store has no cells, and the two calls above read no widths.
 */
lissom_status lsm_store_axes(const lsm_job *job, lsm_store *self, const double *width,
                             const lsm_summary **summary);

/* Let go of the rows and of all summaries but these, as if their tallies had been adopted. */
void lsm_store_keep(lsm_store *self, const lsm_summary *const *kept, size_t count);

/* The tallies that were kept or adopted, in order; NULL past the last. */
const lsm_tally *lsm_store_kept(const lsm_store *self, size_t index);

#endif
