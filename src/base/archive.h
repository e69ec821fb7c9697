/*
 * Things to bytes and back. One function describes a thing for both ways: each call below writes
 * what it is given, or reads into it. After a failure they do nothing, and sizes read as their
 * least.
 */
#ifndef LISSOM_BASE_ARCHIVE_H
#define LISSOM_BASE_ARCHIVE_H

#include "base/index.h"

typedef struct lsm_archive {
    const lsm_job *job;
    lissom_status status; /* the first failure */
    bool reading;
    lsm_list written;
    const char *next; /* when reading, with `left` bytes to go */
    size_t left;
    uint64_t checksum; /* of all the bytes, once they are opened or sealed */
    lsm_pool pool;     /* the things that were read */
    struct lsm_archive_debt *debts;
} lsm_archive;

/* The bytes begin with a label and the release, and end in a checksum. Free it in any case. */
lsm_archive lsm_archive_start(const lsm_job *job, const char *label);
lsm_archive lsm_archive_open(const lsm_job *job, const char *label, const void *bytes, size_t size);

/* Seal what was written, or see that all was read. */
lissom_status lsm_archive_end(lsm_archive *self);
void lsm_archive_free(lsm_archive *self);

/* Note a failure; or damage, unless `sound`. Both give whether all is well so far. */
bool lsm_archive_note(lsm_archive *self, lissom_status status);
bool lsm_archive_check(lsm_archive *self, bool sound);

/* A copy of `given` to describe, or zeros to read into. It lasts as the archive does. May be NULL.
 */
void *lsm_archive_thing(lsm_archive *self, const void *given, size_t size);

/* Have `release` called on a thing when the archive is freed. False if that cannot be noted. */
bool lsm_archive_owe(lsm_archive *self, void (*release)(void *), void *thing);

void lsm_archive_bytes(lsm_archive *self, void *bytes, size_t size);
size_t lsm_archive_size(lsm_archive *self, size_t value, size_t least, size_t most);

static inline bool lsm_archive_flag(lsm_archive *self, bool value)
{
    return lsm_archive_size(self, value, 0, 1) > 0;
}

static inline void lsm_archive_doubles(lsm_archive *self, size_t count, double *values)
{
    lsm_archive_bytes(self, values, count * sizeof *values);
}

/* An array that the archive holds when it is read. May be NULL. */
double *lsm_archive_array(lsm_archive *self, size_t count, double *values);

/* Reading appends to the list or the index, which must have been started. */
void lsm_archive_list(lsm_archive *self, lsm_list *list);
void lsm_archive_index(lsm_archive *self, lsm_index *index);

#endif
