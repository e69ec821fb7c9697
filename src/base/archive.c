#include "base/archive.h"

#include <lissom/lissom.h>
#include <stdlib.h>

struct lsm_archive_debt {
    struct lsm_archive_debt *older;
    void (*release)(void *);
    void *thing;
};

/* Each step is one to one, so a change within any one word always shows. */
static uint64_t checksum(const char *bytes, size_t size)
{
    uint64_t sum = size;
    for (size_t at = 0; at < size; at += sizeof sum) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, lsm_min(sizeof word, size - at));
        sum = (sum ^ word) * 0x9E3779B97F4A7C15U;
        sum ^= sum >> 29;
    }
    return sum;
}

static void stamp(lsm_archive *self, const char *label)
{
    const uint64_t own[] = {checksum(label, strlen(label)),
                            checksum(LISSOM_VERSION, sizeof LISSOM_VERSION)};
    uint64_t found[] = {own[0], own[1]};
    lsm_archive_bytes(self, found, sizeof found);
    lsm_archive_check(self, memcmp(found, own, sizeof own) == 0);
}

lsm_archive lsm_archive_start(const lsm_job *job, const char *label)
{
    lsm_archive self = {.job = job, .written = {.size = 1}};
    stamp(&self, label);
    return self;
}

lsm_archive lsm_archive_open(const lsm_job *job, const char *label, const void *bytes, size_t size)
{
    lsm_archive self = {.job = job, .reading = true, .next = bytes};
    if (lsm_archive_check(&self, bytes != NULL && size >= sizeof self.checksum)) {
        self.left = size - sizeof self.checksum;
        self.checksum = checksum(bytes, self.left);
        lsm_archive_check(&self,
                          memcmp(self.next + self.left, &self.checksum, sizeof self.checksum) == 0);
    }
    stamp(&self, label);
    return self;
}

lissom_status lsm_archive_end(lsm_archive *self)
{
    if (self->reading) {
        lsm_archive_check(self, self->left == 0);
    } else if (self->status == LISSOM_OK) {
        self->checksum = checksum(self->written.items, self->written.count);
        lsm_archive_bytes(self, &self->checksum, sizeof self->checksum);
    }
    return self->status;
}

void lsm_archive_free(lsm_archive *self)
{
    for (; self->debts != NULL; self->debts = self->debts->older) {
        self->debts->release(self->debts->thing);
    }
    free(self->written.items);
    self->written.items = NULL;
    lsm_pool_free(&self->pool);
}

bool lsm_archive_note(lsm_archive *self, lissom_status status)
{
    self->status = self->status == LISSOM_OK ? status : self->status;
    return self->status == LISSOM_OK;
}

bool lsm_archive_check(lsm_archive *self, bool sound)
{
    if (!sound && self->status == LISSOM_OK) {
        self->status = lsm_fail(self->job->error, LISSOM_ERROR_MODEL,
                                "a question or a tally is damaged, or from another release");
    }
    return self->status == LISSOM_OK;
}

static bool has_room(lsm_archive *self, bool found)
{
    if (!found && self->status == LISSOM_OK) {
        self->status = lsm_fail_memory(self->job->error);
    }
    return found;
}

void *lsm_archive_thing(lsm_archive *self, const void *given, size_t size)
{
    void *thing = self->status == LISSOM_OK ? lsm_pool_take(&self->pool, 1, size) : NULL;
    if (thing != NULL && given != NULL && !self->reading) {
        memcpy(thing, given, size);
    }
    has_room(self, thing != NULL);
    return thing;
}

bool lsm_archive_owe(lsm_archive *self, void (*release)(void *), void *thing)
{
    struct lsm_archive_debt *debt = LSM_NEW(&self->pool, struct lsm_archive_debt, 1);
    if (debt != NULL) {
        *debt = (struct lsm_archive_debt){self->debts, release, thing};
        self->debts = debt;
    }
    return has_room(self, debt != NULL);
}

void lsm_archive_bytes(lsm_archive *self, void *bytes, size_t size)
{
    if (!lsm_archive_check(self, !self->reading || size <= self->left) || size == 0) {
        return;
    }
    if (self->reading) {
        memcpy(bytes, self->next, size);
        self->next += size;
        self->left -= size;
    } else {
        has_room(self, lsm_list_append(&self->written, bytes, size));
    }
}

size_t lsm_archive_size(lsm_archive *self, size_t value, size_t least, size_t most)
{
    uint64_t wide = value;
    lsm_archive_bytes(self, &wide, sizeof wide);
    return lsm_archive_check(self, wide >= least && wide <= most) ? (size_t)wide : least;
}

double *lsm_archive_array(lsm_archive *self, size_t count, double *values)
{
    if (self->reading) {
        values = lsm_archive_check(self, count <= self->left / sizeof *values)
                     ? lsm_archive_thing(self, NULL, count * sizeof *values)
                     : NULL;
    }
    if (values != NULL) {
        lsm_archive_doubles(self, count, values);
    }
    return values;
}

static size_t count_items(lsm_archive *self, const lsm_list *list)
{
    const size_t room = self->reading ? self->left : SIZE_MAX;
    return lsm_archive_size(self, list->count, 0, list->size > 0 ? room / list->size : 0);
}

void lsm_archive_list(lsm_archive *self, lsm_list *list)
{
    const size_t count = count_items(self, list);
    void *items = self->reading && count > 0 ? lsm_list_extend(list, count) : list->items;
    if (count > 0 && has_room(self, items != NULL)) {
        lsm_archive_bytes(self, items, count * list->size);
    }
}

void lsm_archive_index(lsm_archive *self, lsm_index *index)
{
    lsm_list keys = {.size = index->keys.size};
    lsm_archive_list(self, self->reading ? &keys : &index->keys);
    for (size_t i = 0; i < keys.count && self->status == LISSOM_OK; i++) {
        has_room(self, lsm_index_add(index, lsm_list_at(&keys, i)) != LSM_ABSENT);
    }
    free(keys.items);
}
