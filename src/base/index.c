#include "base/index.h"

#include <stdlib.h>

/* A sparse table while it fits the cache: there a collision costs a mispredicted branch a row. */
static size_t slots_needed(size_t keys)
{
    return keys < 4096 ? 16 * keys : lsm_max(65536, 2 * keys);
}

lsm_index lsm_index_start(size_t width)
{
    return (lsm_index){.width = width, .keys = {.size = width * sizeof(double)}};
}

void lsm_index_free(lsm_index *self)
{
    free(self->keys.items);
    free(self->slots);
    *self = lsm_index_start(self->width);
}

static void place(lsm_index *self, size_t number)
{
    const size_t mask = ((size_t)1 << self->bits) - 1;
    size_t slot = lsm_index_home(self, self->width, lsm_list_at(&self->keys, number));
    while (self->slots[slot] != 0) {
        slot = (slot + 1) & mask;
    }
    self->slots[slot] = (uint32_t)number + 1;
}

size_t lsm_index_add(lsm_index *self, const double *key)
{
    const size_t number = self->keys.count;
    if (slots_needed(number + 1) > (size_t)1 << self->bits) {
        const unsigned bits = self->bits == 0 ? 8 : self->bits + 2;
        uint32_t *slots = bits <= 32 ? calloc((size_t)1 << bits, sizeof *slots) : NULL;
        if (slots == NULL) {
            return LSM_ABSENT;
        }
        free(self->slots);
        self->slots = slots;
        self->bits = bits;
        for (size_t old = 0; old < number; old++) {
            place(self, old);
        }
    }
    double *room = lsm_list_extend(&self->keys, 1);
    if (room == NULL) {
        return LSM_ABSENT;
    }
    memcpy(room, key, self->keys.size);
    place(self, number);
    return number;
}
