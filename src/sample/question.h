/*
 * A question: a pass over the rows whose answers add. The rows may then be read in any pieces,
 * here by the threads or elsewhere by whoever holds them. model/questions.c lists every kind.
 */
#ifndef LISSOM_SAMPLE_QUESTION_H
#define LISSOM_SAMPLE_QUESTION_H

#include "base/archive.h"
#include "sample/sample.h"

/* Each kind of question uses some of these. Starts as {0}. */
typedef struct lsm_answer {
    size_t size;
    double *sums; /* `size` of them */
    lsm_index index;
    lsm_list records; /* one for each key of the index, if the kind has keys */
    lsm_list cells;
    bool full; /* there was too much to keep, and no more rows need be read */

    /* Room to work, which does not travel. */
    lsm_pool pool;
    lsm_list work[2];
    void *room;
} lsm_answer;

/* What the archive of a question may need to know. */
typedef struct lsm_setup {
    size_t inputs;
    struct lsm_store *raw; /* when writing: the store of the unadjusted rows, once there is one */
} lsm_setup;

/* Writes `given`, or reads its like. Gives the archive's own copy, which may be NULL. */
typedef const void *(*lsm_archiver)(lsm_archive *archive, const lsm_setup *setup,
                                    const void *given);

/* `terms` say what exactly is asked. The functions that give a bool are false for want of memory.
 */
typedef struct lsm_question {
    lsm_archiver archive; /* of the terms; NULL if there are none */
    bool (*start)(const void *terms, size_t inputs, lsm_answer *answer);
    lissom_status (*add)(const lsm_job *job, const void *terms, const lsm_rows_block *block,
                         lsm_answer *answer);

    /* In place of `add`, for a question that picks a few rows by their numbers. */
    lissom_status (*pick)(const lsm_job *job, const void *terms, const lsm_sample *sample,
                          lsm_answer *answer);

    /* NULL to add up the sums and append the records. Of `more`'s index it may read only the keys.
     */
    bool (*merge)(const void *terms, const lsm_answer *more, lsm_answer *answer);

    bool (*is_spent)(const void *record); /* such a record need not travel; may be NULL */
} lsm_question;

/* Rows that are elsewhere. It hangs on a lissom_data that has their number and no values. */
typedef struct lsm_stream {
    /* Fill an answer that is {0}. Threads may call it at once. */
    lissom_status (*ask)(const lsm_job *job, const lsm_sample *sample, const lsm_question *question,
                         const void *terms, lsm_answer *answer);
    struct lsm_store *raw;

    /* What earlier rounds have shown, which saves later ones. */
    lsm_answer glimpse;
    _Atomic size_t distinct; /* there are at least so many distinct x */
} lsm_stream;

/* One pass, wherever the rows are. Free the answer also after a failure. */
lissom_status lsm_sample_ask(const lsm_job *job, const lsm_sample *sample,
                             const lsm_question *question, const void *terms, lsm_answer *answer);

/* Add rows that are in memory to an answer that has been started, the parts in parallel. */
lissom_status lsm_answer_add(const lsm_job *job, const lsm_sample *sample,
                             const lsm_question *question, const void *terms, lsm_answer *self);
lissom_status lsm_answer_merge(const lsm_job *job, const lsm_question *question, const void *terms,
                               const lsm_answer *more, lsm_answer *self);

/* Reading needs an answer that was just started, and makes it fit only to be merged into another.
 */
void lsm_answer_archive(lsm_archive *archive, const lsm_question *question, lsm_answer *self);
void lsm_answer_free(lsm_answer *self);

/* Zeroed doubles that start on a cache line, so that no vector straddles two; or NULL. */
double *lsm_answer_take(lsm_answer *self, size_t count);
bool lsm_answer_start_sums(lsm_answer *self, size_t size);
bool lsm_answer_start_keys(lsm_answer *self, size_t width, size_t record_size);

/* The record of a key, zeroed if the key is new; or NULL. `width` is as for lsm_index_find. */
static inline void *lsm_answer_record(lsm_answer *self, size_t width, const double *key)
{
    const size_t number = lsm_index_find(&self->index, width, key);
    if (number != LSM_ABSENT) {
        return lsm_list_at(&self->records, number);
    }
    return lsm_index_add(&self->index, key) != LSM_ABSENT ? lsm_list_extend(&self->records, 1)
                                                          : NULL;
}

/* The records that have a key: all of them, unless the answer was forged. */
static inline size_t lsm_answer_keys(const lsm_answer *self)
{
    return lsm_min(self->index.keys.count, self->records.count);
}

/* The terms of a question that is a limit on the number of keys. */
const void *lsm_archive_limit(lsm_archive *archive, const lsm_setup *setup, const void *given);

#endif
