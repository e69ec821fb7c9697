/* A few thousand of the rows, evenly taken, for what sums cannot give: quantiles and ties. */
#ifndef LISSOM_SAMPLE_GLIMPSE_H
#define LISSOM_SAMPLE_GLIMPSE_H

#include "sample/question.h"

extern const lsm_question lsm_ask_glimpse;

/* The inputs, then the response, then the weight, in the library's units and with no adjustment. */
lissom_status lsm_sample_glimpse(const lsm_job *job, lsm_pool *pool, const lsm_sample *sample,
                                 lsm_matrix *rows);

/*
 * A few gross values can so inflate the response's mean and deviation that the other rows are lost
 * in rounding. The frame then takes the median and a robust spread instead, and is marked `wild`.
 */
lissom_status lsm_frame_steady(const lsm_job *job, const lissom_data *data, lsm_frame *frame);

/*
 * Draw in the long tail of each input that has one, so that one bandwidth suits all of it and no
 * far row needs basis functions of its own. An input that spans decades is as good as logged.
 */
lissom_status lsm_frame_bend(const lsm_job *job, const lissom_data *data, lsm_frame *frame);

/* The median of |x - median x|. */
lissom_status lsm_median_deviation(const lsm_job *job, size_t count, const double *x,
                                   double *deviation);

#endif
