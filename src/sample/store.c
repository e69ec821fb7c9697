#include "sample/store.h"

#include "base/vector.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_KEPT = 8, AMPLE_CELLS = 1 << 15 };

typedef struct entry {
    struct entry *next;
    lsm_tally tally;
    lsm_summary summary; /* its tally is NULL until it is built */
} entry;

struct lsm_store {
    lsm_sample sample; /* its data is NULL when there are no rows */
    pthread_mutex_t lock;
    entry *entries, *exact, *kept[MAX_KEPT];
    size_t kept_count;
    const lsm_summary *only; /* the answer to every request, or NULL */
};

static lissom_status add_entry(const lsm_job *job, lsm_store *self, lsm_tally *tally, entry **added)
{
    *added = calloc(1, sizeof **added);
    if (*added == NULL) {
        lsm_tally_free(tally);
        return lsm_fail_memory(job->error);
    }
    **added = (entry){.next = self->entries, .tally = *tally};
    *tally = lsm_tally_start(tally->inputs, tally->grain);
    self->entries = *added;
    return LISSOM_OK;
}

static void free_entry(entry *self)
{
    lsm_summary_free(&self->summary);
    lsm_tally_free(&self->tally);
    free(self);
}

static lissom_status summarise(const lsm_job *job, entry *self)
{
    if (self->summary.tally != NULL) {
        return LISSOM_OK;
    }
    const lissom_status status = lsm_summary_outline(job, &self->tally, &self->summary);
    if (status != LISSOM_OK) {
        lsm_summary_free(&self->summary);
        self->summary.tally = NULL;
    }
    return status;
}

static lissom_status allocate(const lsm_job *job, lsm_sample sample, lsm_store **self)
{
    *self = calloc(1, sizeof **self);
    if (*self == NULL) {
        return lsm_fail_memory(job->error);
    }
    **self = (lsm_store){.sample = sample, .lock = PTHREAD_MUTEX_INITIALIZER};
    return LISSOM_OK;
}

lissom_status lsm_store_create(const lsm_job *job, const lsm_sample *sample, lsm_store **self)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = sample->frame->inputs;
    const bool only_points = lsm_frame_is_scattered(sample->frame);
    lsm_tally tally = lsm_tally_start(inputs, (lsm_grain){.form = LSM_DISTINCT});

    LSM_TRY(allocate(job, *sample, self));
    LSM_TRY(lsm_tally_distinct(job, sample, only_points ? SIZE_MAX : LSM_EXACT_POINTS, &tally));
    if (tally.points.count > 0) {
        LSM_TRY(add_entry(job, *self, &tally, &(*self)->exact));
        LSM_TRY(summarise(job, (*self)->exact));
    }
out:
    lsm_tally_free(&tally);
    return status;
}

lissom_status lsm_store_adopt(const lsm_job *job, const lsm_frame *frame, lsm_tally *tallies,
                              size_t count, lsm_store **self)
{
    lissom_status status = LISSOM_OK;
    LSM_TRY(allocate(job, (lsm_sample){.frame = frame}, self));
    for (size_t i = 0; i < lsm_min(count, MAX_KEPT); i++) {
        entry *added = NULL;
        LSM_TRY(add_entry(job, *self, &tallies[i], &added));
        LSM_TRY(summarise(job, added));
        (*self)->kept[(*self)->kept_count++] = added;
        (*self)->only = added->tally.grain.form == LSM_SERIES ? &added->summary : NULL;
        (*self)->exact = added->tally.grain.form == LSM_DISTINCT ? added : (*self)->exact;
    }
out:
    for (size_t i = 0; i < count; i++) {
        lsm_tally_free(&tallies[i]);
    }
    return status;
}

lissom_status lsm_store_single(const lsm_job *job, const lsm_frame *frame,
                               const lsm_summary *summary, lsm_store **self)
{
    const lissom_status status = allocate(job, (lsm_sample){.frame = frame}, self);
    if (status == LISSOM_OK) {
        (*self)->only = summary;
    }
    return status;
}

void lsm_store_free(lsm_store *self)
{
    if (self != NULL) {
        lsm_store_keep(self, NULL, 0);
        free(self);
    }
}

const lsm_frame *lsm_store_frame(const lsm_store *self)
{
    return self->sample.frame;
}

const lsm_sample *lsm_store_sample(const lsm_store *self)
{
    return self->sample.data != NULL ? &self->sample : NULL;
}

const lsm_summary *lsm_store_only(const lsm_store *self)
{
    return self->only;
}

const lsm_summary *lsm_store_exact(const lsm_store *self)
{
    if (self->only != NULL) {
        const lsm_form form = self->only->tally->grain.form;
        return form == LSM_DISTINCT || form == LSM_SERIES ? self->only : NULL;
    }
    return self->exact != NULL ? &self->exact->summary : NULL;
}

static lissom_status find(const lsm_job *job, lsm_store *self, lsm_grain grain, entry **found);

/*
 * The level at which the rows are read to serve `level`. A first pass makes cells that stay in the
 * cache; a skewed input or a narrow bandwidth asks for more, some levels at a time. Along one input
 * the later steps are shortened where the cells are many already, which bounds the memory.
 */
static lissom_status level_read(const lsm_job *job, lsm_store *self, int level, int *read)
{
    static const int first[] = {9, 3, 1}, further[] = {4, 2, 1};
    lissom_status status = LISSOM_OK;
    const size_t inputs = self->sample.frame->inputs;

    for (*read = first[inputs - 1]; *read < level;) {
        int step = further[inputs - 1];
        entry *coarser = NULL;
        if (inputs == 1 && ldexp(1, *read + step) > AMPLE_CELLS) {
            LSM_TRY(find(job, self, (lsm_grain){.form = LSM_CELLS, .level = {*read}}, &coarser));
        }
        while (coarser != NULL && step > 1 && coarser->tally.cells.count << step > AMPLE_CELLS) {
            step--;
        }
        *read += step;
    }
out:
    return status;
}

/* Of the form that is wanted, if any is. */
static entry *finest_kept(const lsm_store *self, lsm_form form)
{
    entry *best = self->kept[0];
    for (size_t i = 1; i < self->kept_count; i++) {
        entry *other = self->kept[i];
        const int suits = (other->tally.grain.form == form) - (best->tally.grain.form == form);
        best = suits > 0 || (suits == 0 && other->summary.nodes.rows > best->summary.nodes.rows)
                   ? other
                   : best;
    }
    return best;
}

static lissom_status find(const lsm_job *job, lsm_store *self, lsm_grain grain, entry **found)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = self->sample.frame;
    lsm_tally tally = lsm_tally_start(frame->inputs, grain);
    entry *source = self->exact;

    for (*found = self->entries; *found != NULL; *found = (*found)->next) {
        const lsm_grain *own = &(*found)->tally.grain;
        if (own->form == grain.form && memcmp(own->level, grain.level, sizeof grain.level) == 0) {
            return LISSOM_OK;
        }
    }
    entry *kept =
        source == NULL && self->sample.data == NULL ? finest_kept(self, grain.form) : NULL;
    lsm_grain finer = grain;
    for (size_t j = 0; j < frame->inputs; j++) {
        int finest = (kept != NULL ? kept->tally.grain : grain).level[j];
        if (kept == NULL && source == NULL && grain.form == LSM_CELLS) {
            LSM_TRY(level_read(job, self, grain.level[j], &finest));
        }
        finer.level[j] = grain.level[j] < finest ? grain.level[j] + 1 : finest;
    }
    if (kept != NULL && (grain.form != LSM_CELLS || kept->tally.grain.form != LSM_CELLS)) {
        *found = kept;
        return LISSOM_OK;
    }
    for (size_t j = 0; j < frame->inputs; j++) {
        if (finer.level[j] < grain.level[j]) {
            grain.level[j] = finer.level[j];
            return find(job, self, grain, found);
        }
    }
    if (source == NULL && grain.form == LSM_CELLS &&
        memcmp(finer.level, grain.level, sizeof grain.level) != 0) {
        LSM_TRY(find(job, self, finer, &source));
    }
    LSM_TRY(source != NULL           ? lsm_tally_coarsen(job, &source->tally, &tally)
            : grain.form == LSM_BINS ? lsm_tally_bins(job, &self->sample, &tally)
                                     : lsm_tally_rows(job, &self->sample, &tally));
    LSM_TRY(add_entry(job, self, &tally, found));
out:
    lsm_tally_free(&tally);
    return status;
}

static int level_for(double width)
{
    return (int)lsm_clamp(ceil(-log2(width) - 1e-6), 0, LSM_MAX_LEVEL);
}

/* The rows are read at each input's first level or, where more is asked, two levels at a time. */
static lissom_status find_axes(const lsm_job *job, lsm_store *self, const int *level, entry **found)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = self->sample.frame;
    lsm_tally tally = lsm_tally_start(frame->inputs, (lsm_grain){.form = LSM_AXES});
    int read[LISSOM_MAX_INPUTS] = {0};
    entry *source = NULL;

    for (*found = self->entries; *found != NULL; *found = (*found)->next) {
        if (lsm_axes_answer(&(*found)->tally.axes, level)) {
            return LISSOM_OK;
        }
    }
    if (self->sample.data == NULL) {
        *found = finest_kept(self, LSM_AXES);
        return LISSOM_OK;
    }
    for (size_t j = 0; j < frame->inputs; j++) {
        read[j] = lsm_axes_first_level(frame, j);
        while (read[j] < level[j]) {
            read[j] += read[j] + 2 <= LSM_MAX_LEVEL ? 2 : 1;
        }
    }
    if (memcmp(read, level, frame->inputs * sizeof *level) != 0) {
        LSM_TRY(find_axes(job, self, read, &source));
    }
    /* What was read to spare can use up the segments, and then it is read as it was asked. */
    if (source != NULL) {
        LSM_TRY(lsm_axes_coarsen(job, &source->tally.axes, level, &tally.axes));
    }
    if (source == NULL || lsm_axes_fall_short(&tally.axes)) {
        lsm_tally_free(&tally);
        LSM_TRY(lsm_axes_rows(job, &self->sample, level, &tally.axes));
    }
    LSM_TRY(add_entry(job, self, &tally, found));
out:
    lsm_tally_free(&tally);
    return status;
}

static lissom_status summary_on_axes(const lsm_job *job, lsm_store *self, const int *level,
                                     const lsm_summary **summary)
{
    lissom_status status = LISSOM_OK;
    double nodes = 0;
    entry *found = NULL;

    for (size_t j = 0; j < self->sample.frame->inputs; j++) {
        nodes += ldexp(LSM_ORDER, level[j]);
    }
    *summary = self->only != NULL ? self->only : lsm_store_exact(self);
    if (*summary != NULL && (self->sample.data == NULL || (double)(*summary)->points <= 2 * nodes ||
                             nodes > LSM_ORDER * LSM_MAX_SEGMENTS)) {
        return LISSOM_OK;
    }
    pthread_mutex_lock(&self->lock);
    LSM_TRY(find_axes(job, self, level, &found));
    LSM_TRY(summarise(job, found));
    *summary = &found->summary;
out:
    pthread_mutex_unlock(&self->lock);
    return status;
}

static lissom_status summary_of(const lsm_job *job, lsm_store *self, lsm_form form,
                                const double *width, const lsm_summary **summary)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = self->sample.frame->inputs;
    lsm_grain grain = {.form = form};
    entry *found = NULL;

    const bool on_axes = self->sample.frame->additive && inputs > 1;
    if (on_axes && self->exact == NULL) {
        return summary_on_axes(job, self, (int[LISSOM_MAX_INPUTS]){0}, summary);
    }
    if (self->only != NULL || inputs > LSM_CELL_INPUTS || on_axes ||
        (form == LSM_BINS && self->exact != NULL)) {
        *summary = self->only != NULL ? self->only : lsm_store_exact(self);
        return LISSOM_OK;
    }
    for (size_t j = 0; j < inputs; j++) {
        grain.level[j] = level_for(width[j]);
    }
    pthread_mutex_lock(&self->lock);
    LSM_TRY(find(job, self, grain, &found));
    LSM_TRY(summarise(job, found));
    *summary = &found->summary;
out:
    pthread_mutex_unlock(&self->lock);
    return status;
}

lissom_status lsm_store_outline(const lsm_job *job, lsm_store *self, const double *width,
                                const lsm_summary **summary)
{
    return summary_of(job, self, LSM_CELLS, width, summary);
}

/* A loaded store answers with what it kept, so any request may meet cells. */
static lissom_status completed(const lsm_job *job, lissom_status status,
                               const lsm_summary **summary)
{
    return status == LISSOM_OK ? lsm_summary_complete(job, *summary) : status;
}

lissom_status lsm_store_summary(const lsm_job *job, lsm_store *self, const double *width,
                                const lsm_summary **summary)
{
    return completed(job, summary_of(job, self, LSM_CELLS, width, summary), summary);
}

lissom_status lsm_store_points(const lsm_job *job, lsm_store *self, const double *width,
                               const lsm_summary **summary)
{
    return completed(job, summary_of(job, self, LSM_BINS, width, summary), summary);
}

lissom_status lsm_store_axes(const lsm_job *job, lsm_store *self, const double *width,
                             const lsm_summary **summary)
{
    const size_t inputs = self->sample.frame->inputs;
    int level[LISSOM_MAX_INPUTS] = {0};
    for (size_t j = 0; j < inputs; j++) {
        level[j] = level_for(width[j]);
    }
    return inputs > 1 ? completed(job, summary_on_axes(job, self, level, summary), summary)
                      : lsm_store_summary(job, self, width, summary);
}

void lsm_store_keep(lsm_store *self, const lsm_summary *const *kept, size_t count)
{
    entry *rest = self->entries;
    self->sample.data = NULL;
    self->entries = self->exact = NULL;
    self->kept_count = 0;
    for (size_t i = 0; i < lsm_min(count, MAX_KEPT); i++) {
        entry **link = &rest;
        while (*link != NULL && &(*link)->summary != kept[i]) {
            link = &(*link)->next;
        }
        entry *found = *link;
        if (found != NULL) {
            *link = found->next;
            found->next = self->entries;
            self->entries = self->kept[self->kept_count++] = found;
            self->exact = found->tally.grain.form == LSM_DISTINCT ? found : self->exact;
        }
    }
    while (rest != NULL) {
        entry *next = rest->next;
        free_entry(rest);
        rest = next;
    }
}

const lsm_tally *lsm_store_kept(const lsm_store *self, size_t index)
{
    return index < self->kept_count ? &self->kept[index]->tally : NULL;
}
