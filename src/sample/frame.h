/* The first pass over the rows, which finds their frame. */
#ifndef LISSOM_SAMPLE_FRAME_H
#define LISSOM_SAMPLE_FRAME_H

#include "sample/question.h"

extern const lsm_question lsm_ask_extents;

/* Check every value and measure the columns. The frame borrows the data's names. */
lissom_status lsm_frame_measure(const lsm_job *job, const lissom_data *data, lsm_frame *frame);

/* As much of a frame as puts rows into the library's units. */
const void *lsm_frame_archive(lsm_archive *archive, const lsm_setup *setup, const void *given);

#endif
