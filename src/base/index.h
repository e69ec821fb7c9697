/* A hash index over tuples of doubles, which numbers them in the order of their arrival. */
#ifndef LISSOM_BASE_INDEX_H
#define LISSOM_BASE_INDEX_H

#include "base/pool.h"

#include <stdint.h>
#include <string.h>

#define LSM_ABSENT SIZE_MAX

typedef struct lsm_index {
    size_t width;    /* doubles in a key */
    lsm_list keys;   /* in order of arrival */
    uint32_t *slots; /* 1 + a key's number, or 0 */
    unsigned bits;   /* there are 2^bits slots */
} lsm_index;

lsm_index lsm_index_start(size_t width);
void lsm_index_free(lsm_index *self);

/* Number a key that is not yet there. Gives LSM_ABSENT when memory runs out. */
size_t lsm_index_add(lsm_index *self, const double *key);

/* Its leading bits are the best mixed. Keys are compared by their bits, so -0.0 must not occur. */
static inline uint64_t lsm_hash(size_t width, const double *key, size_t stride)
{
    uint64_t hash = 0;
    for (size_t j = 0; j < width; j++) {
        uint64_t bits;
        memcpy(&bits, &key[j * stride], sizeof bits);
        hash = (hash ^ bits ^ ((hash ^ bits) >> 32)) * 0x9E3779B97F4A7C15U;
    }
    return hash;
}

static inline size_t lsm_index_home(const lsm_index *self, size_t width, const double *key)
{
    return lsm_hash(width, key, 1) >> (64 - self->bits);
}

/* A key's number, or LSM_ABSENT. `width` is the index's own, passed so that it can be constant. */
static inline size_t lsm_index_find(const lsm_index *self, size_t width, const double *key)
{
    if (self->slots == NULL) {
        return LSM_ABSENT;
    }
    const size_t mask = ((size_t)1 << self->bits) - 1;
    for (size_t slot = lsm_index_home(self, width, key); self->slots[slot] != 0;
         slot = (slot + 1) & mask) {
        const size_t number = self->slots[slot] - 1;
        const double *found = (const double *)self->keys.items + number * width;
        bool same = true;
        for (size_t j = 0; j < width; j++) {
            same &= found[j] == key[j];
        }
        if (same) {
            return number;
        }
    }
    return LSM_ABSENT;
}

#endif
