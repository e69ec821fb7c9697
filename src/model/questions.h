/* Questions as bytes: every kind, with the chain of adjustments that the rows go through first. */
#ifndef LISSOM_MODEL_QUESTIONS_H
#define LISSOM_MODEL_QUESTIONS_H

#include "sample/question.h"

typedef struct lsm_posed {
    size_t inputs;
    bool weighted;
    const lsm_question *question;
    const void *terms;
    lsm_sample sample; /* once read, it has no data */
} lsm_posed;

/* What is read lives in the archive. `raw` is as in lsm_setup. */
void lsm_posed_archive(lsm_archive *archive, struct lsm_store *raw, lsm_posed *self);

#endif
