/*
 * The tally of an additive model: each input is cut into segments of its own, and the rows leave
 * the products of the Chebyshev polynomials of every two segments. That gives least squares exactly
 * for any sum of one function an input, each a polynomial of degree 7 in every segment.
 */
#ifndef LISSOM_SAMPLE_AXES_H
#define LISSOM_SAMPLE_AXES_H

#include "sample/chebyshev.h"
#include "sample/question.h"

enum { LSM_MAX_SEGMENTS = 256, LSM_PAIR_SIZE = LSM_ORDER * LSM_ORDER };

/* How one input is cut. Its level falls short of the one asked when segments run out. */
typedef struct lsm_cut {
    double asked, level;
    double first, count; /* its segments */
} lsm_cut;

typedef struct lsm_segment {
    double key;                  /* its place along its input, from 0 */
    double responses[LSM_ORDER]; /* the sums of w y T_k */
} lsm_segment;

typedef struct lsm_axes {
    double count, squares; /* squares is the sum of w y^2 */
    lsm_list cuts, segments, pairs;
} lsm_axes;

lsm_axes lsm_axes_start(void);
void lsm_axes_free(lsm_axes *self);

static inline const lsm_cut *lsm_axes_cut(const lsm_axes *self, size_t input)
{
    return lsm_list_at(&self->cuts, input);
}

/* Of segments a >= b. A pair holds the sum of w T_i(a) T_k(b) at i + k * LSM_ORDER. */
static inline size_t lsm_pair_index(size_t a, size_t b)
{
    return a * (a + 1) / 2 + b;
}

/* The level at which the rows are first read: segments about as wide as the input's deviation. */
int lsm_axes_first_level(const lsm_frame *frame, size_t input);

extern const lsm_question lsm_ask_segments, lsm_ask_axes;

/* The cuts and the segments alone. What is read lives in the archive. */
const void *lsm_axes_archive_layout(lsm_archive *archive, const lsm_setup *setup,
                                    const void *given);

/* One pass over the rows, and one more for fine levels. Cost: 32 inputs^2 multiplications a row. */
lissom_status lsm_axes_rows(const lsm_job *job, const lsm_sample *sample, const int *level,
                            lsm_axes *self);

/* The last step of that: add up the rows, once the segments are laid out. */
lissom_status lsm_axes_fill(const lsm_job *job, const lsm_sample *sample, lsm_axes *self);

/* The same rows at the given levels, or at the source's own where those are lower. */
lissom_status lsm_axes_coarsen(const lsm_job *job, const lsm_axes *source, const int *level,
                               lsm_axes *self);

/* Whether it was made for these levels. */
bool lsm_axes_answer(const lsm_axes *self, const int *level);

/* Whether some input is cut less finely than was asked. */
bool lsm_axes_fall_short(const lsm_axes *self);

/* Whether a tally that came from a file is safe to use. */
bool lsm_axes_are_sound(const lsm_axes *self, const lsm_frame *frame);

/* The segment of each x, or LSM_ABSENT, and its place there from -1 to 1. */
void lsm_axes_locate(const lsm_axes *self, size_t input, size_t count, const double *x,
                     size_t *segment, double *place);

#endif
