#include "base/pool.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct lsm_allocation {
    struct lsm_allocation *older;
    _Alignas(16) char bytes[];
};

/* A vector that straddles two cache lines costs two loads. Slack would blind the sanitizer. */
#ifdef __SANITIZE_ADDRESS__
enum { ALIGNMENT = 16 };
#else
enum { ALIGNMENT = 64 };
#endif

/* Faulting in a large matrix by small pages takes about as long as filling it. */
static void ask_for_huge_pages(char *bytes, size_t size)
{
#ifdef MADV_HUGEPAGE
    const size_t huge = (size_t)2 << 20, skipped = -(uintptr_t)bytes % huge;
    if (size >= 2 * huge) {
        madvise(bytes + skipped, (size - skipped) / huge * huge, MADV_HUGEPAGE);
    }
#endif
}

void *lsm_pool_take(lsm_pool *self, size_t count, size_t size)
{
    struct lsm_allocation *block = NULL;
    if (size == 0 || count < SIZE_MAX / 2 / size) {
        block = calloc(1, sizeof *block + (ALIGNMENT - 16) + count * size);
    }
    if (block == NULL) {
        self->failed = true;
        return NULL;
    }
    ask_for_huge_pages(block->bytes, count * size);
    block->older = self->newest;
    self->newest = block;
    return block->bytes + -(uintptr_t)block->bytes % ALIGNMENT;
}

void *lsm_pool_take_owner(size_t size, size_t pool_offset)
{
    lsm_pool pool = {0};
    char *owner = lsm_pool_take(&pool, 1, size);
    if (owner != NULL) {
        memcpy(owner + pool_offset, &pool, sizeof pool);
    }
    return owner;
}

char *lsm_pool_copy_text(lsm_pool *self, const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = lsm_pool_take(self, size, 1);
    return copy == NULL ? NULL : memcpy(copy, text, size);
}

void lsm_pool_free(lsm_pool *self)
{
    while (self->newest != NULL) {
        struct lsm_allocation *older = self->newest->older;
        free(self->newest);
        self->newest = older;
    }
    self->failed = false;
}

void *lsm_list_extend(lsm_list *self, size_t count)
{
    if (self->items == NULL || self->count + count > self->capacity) {
        const size_t capacity = lsm_max(2 * self->capacity, self->count + count + 8);
        void *items = reallocarray(self->items, capacity, self->size);
        if (items == NULL) {
            return NULL;
        }
        self->items = items;
        self->capacity = capacity;
    }
    void *first = lsm_list_at(self, self->count);
    self->count += count;
    return memset(first, 0, count * self->size);
}

bool lsm_list_append(lsm_list *self, const void *items, size_t count)
{
    void *room = lsm_list_extend(self, count);
    if (room != NULL) {
        memcpy(room, items, count * self->size);
    }
    return room != NULL;
}
