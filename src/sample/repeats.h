/* Rows that repeat an earlier row exactly. */
#ifndef LISSOM_SAMPLE_REPEATS_H
#define LISSOM_SAMPLE_REPEATS_H

#include "sample/question.h"

extern const lsm_question lsm_ask_repeats;

/* Starts as {0}. */
typedef struct lsm_repeats {
    size_t count;
    lsm_answer firsts; /* for each distinct row, the number of the first like it, from 1 */
} lsm_repeats;

/* The sample must have no adjustment. Free the result also after a failure. */
lissom_status lsm_repeats_find(const lsm_job *job, const lsm_sample *sample, lsm_repeats *self);
void lsm_repeats_free(lsm_repeats *self);

/* An adjustment of that sample, whose context is an lsm_repeats: it leaves them out. */
lissom_status lsm_without_repeats(const lsm_job *job, const void *repeats,
                                  const lsm_rows_block *block);
const void *lsm_repeats_archive(lsm_archive *archive, const lsm_setup *setup, const void *given);

#endif
