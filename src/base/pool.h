/* Allocations that are freed together, and checked together. */
#ifndef LISSOM_BASE_POOL_H
#define LISSOM_BASE_POOL_H

#include "base/job.h"

#include <stddef.h>

/* Starts as {0}. After a run of allocations, one lsm_pool_check stands for a test of each. */
typedef struct lsm_pool {
    struct lsm_allocation *newest;
    bool failed;
} lsm_pool;

/* Zeroed room for `count` things, or NULL with the failure noted. */
void *lsm_pool_take(lsm_pool *self, size_t count, size_t size);
char *lsm_pool_copy_text(lsm_pool *self, const char *text);
void lsm_pool_free(lsm_pool *self);

#define LSM_NEW(pool, type, count) ((type *)lsm_pool_take(pool, count, sizeof(type)))

/* It is also a point at which work stops, so that no long function needs to remember to look. */
static inline lissom_status lsm_pool_check(const lsm_pool *self, const lsm_job *job)
{
    return self->failed ? lsm_fail_memory(job->error) : lsm_job_check(job);
}

/* A zeroed object that is the first allocation of its own member `pool`, or NULL. */
#define LSM_NEW_OWNER(type) ((type *)lsm_pool_take_owner(sizeof(type), offsetof(type, pool)))
void *lsm_pool_take_owner(size_t size, size_t pool_offset);

/* Free the pool that lies inside an object allocated from it. */
static inline void lsm_pool_free_owner(const lsm_pool *inside)
{
    lsm_pool pool = *inside;
    lsm_pool_free(&pool);
}

/* An array that grows at its end. Starts as {.size = bytes an item}; release `items` with free. */
typedef struct lsm_list {
    void *items;
    size_t size, count, capacity;
} lsm_list;

/* Append `count` zeroed items and give the first, or NULL. Earlier items may move. */
void *lsm_list_extend(lsm_list *self, size_t count);

/* Append copies of `count` items. False if there is no room. */
bool lsm_list_append(lsm_list *self, const void *items, size_t count);

static inline void *lsm_list_at(const lsm_list *self, size_t index)
{
    return (char *)self->items + index * self->size;
}

/* Append one item that the caller fills in whole; or NULL. It is for loops over rows. */
static inline void *lsm_list_push(lsm_list *self)
{
    return self->count < self->capacity ? lsm_list_at(self, self->count++)
                                        : lsm_list_extend(self, 1);
}

#endif
