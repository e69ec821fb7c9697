#include "sample/axes.h"

#include "base/index.h"
#include "base/vector.h"
#include "sample/axes_plan.h"
#include "sample/tally.h"

#include <stdlib.h>

enum { FINEST_FIRST_LEVEL = 12 };

lsm_axes lsm_axes_start(void)
{
    return (lsm_axes){.cuts = {.size = sizeof(lsm_cut)},
                      .segments = {.size = sizeof(lsm_segment)},
                      .pairs = {.size = LSM_PAIR_SIZE * sizeof(double)}};
}

void lsm_axes_free(lsm_axes *self)
{
    free(self->cuts.items);
    free(self->segments.items);
    free(self->pairs.items);
    *self = lsm_axes_start();
}

int lsm_axes_first_level(const lsm_frame *frame, size_t input)
{
    const double least = frame->inputs <= 6 ? 3 : 2;
    return (int)lsm_clamp(round(-log2(lsm_axis_spread(&frame->input[input]))), least,
                          FINEST_FIRST_LEVEL);
}

LSM_VECTORISED static void locate(const lsm_cut *cut, const lsm_segment *segments, size_t count,
                                  const double *x, size_t *segment, double *place)
{
    const double cells = ldexp(1, (int)cut->level);
    const size_t first = (size_t)cut->first;
    double key[LSM_BLOCK_ROWS];

    for (size_t i = 0; i < count; i++) {
        key[i] = lsm_cell_locate(cells, lsm_clamp(x[i], 0, 1), &place[i]);
        segment[i] = first;
    }
    if (cut->count == cells) {
        for (size_t i = 0; i < count; i++) {
            segment[i] += (size_t)(int)key[i];
        }
        return;
    }
    for (size_t left = (size_t)cut->count; left > 1; left -= left / 2) {
        for (size_t i = 0; i < count; i++) {
            segment[i] += (size_t)(segments[segment[i] + left / 2].key <= key[i]) * (left / 2);
        }
    }
    for (size_t i = 0; i < count; i++) {
        segment[i] = segments[segment[i]].key == key[i] ? segment[i] : LSM_ABSENT;
    }
}

void lsm_axes_locate(const lsm_axes *self, size_t input, size_t count, const double *x,
                     size_t *segment, double *place)
{
    locate(lsm_axes_cut(self, input), self->segments.items, count, x, segment, place);
}

/* Take rising keys down by some levels, and drop those that repeat. */
static void shift_keys(lsm_list *list, int levels)
{
    double *keys = list->items;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        keys[kept] = floor(ldexp(keys[i], -levels));
        kept += kept == 0 || keys[kept] > keys[kept - 1];
    }
    list->count = kept;
}

/* Make room for the plan's segments. While they are too many, the input with most gives way. */
static lissom_status lay_out(const lsm_job *job, lsm_axes_plan *work, const int *asked,
                             lsm_axes *self)
{
    size_t total = 0;
    while (true) {
        size_t most = total = 0;
        for (size_t j = 0; j < work->inputs; j++) {
            total += work->keys[j].count;
            most = work->keys[j].count > work->keys[most].count ? j : most;
        }
        if (total <= LSM_MAX_SEGMENTS) {
            break;
        }
        shift_keys(&work->keys[most], 1);
        work->level[most]--;
    }
    lsm_cut *cuts = lsm_list_extend(&self->cuts, work->inputs);
    lsm_segment *segments = lsm_list_extend(&self->segments, total);
    if (cuts == NULL || segments == NULL ||
        lsm_list_extend(&self->pairs, lsm_pair_index(total, 0)) == NULL) {
        return lsm_fail_memory(job->error);
    }
    for (size_t j = 0, next = 0; j < work->inputs; j++) {
        cuts[j] = (lsm_cut){asked[j], work->level[j], (double)next, (double)work->keys[j].count};
        for (size_t k = 0; k < work->keys[j].count; k++) {
            segments[next++].key = ((const double *)work->keys[j].items)[k];
        }
    }
    return LISSOM_OK;
}

lissom_status lsm_axes_rows(const lsm_job *job, const lsm_sample *sample, const int *level,
                            lsm_axes *self)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = sample->frame->inputs;
    lsm_axes_plan cuts = {.inputs = inputs};

    for (size_t j = 0; j < inputs; j++) {
        cuts.level[j] = level[j];
        cuts.keys[j].size = sizeof(double);
    }
    LSM_TRY(lsm_axes_find_keys(job, sample, &cuts));
    LSM_TRY(lay_out(job, &cuts, level, self));
    LSM_TRY(lsm_axes_fill(job, sample, self));
out:
    lsm_axes_plan_free(&cuts);
    return status;
}

/* Where a segment goes in a coarser tally, and the map from its moments to moments there. */
typedef struct move {
    size_t to;
    double map[LSM_PAIR_SIZE];
} move;

static void find_moves(const lsm_axes *source, const lsm_axes *coarse, size_t input, move *moves)
{
    const lsm_cut *from = lsm_axes_cut(source, input), *to = lsm_axes_cut(coarse, input);
    double widen[2][LSM_PAIR_SIZE];
    size_t target = (size_t)to->first;

    lsm_chebyshev_widen(LSM_ORDER, 0, widen[0]);
    lsm_chebyshev_widen(LSM_ORDER, 1, widen[1]);
    for (size_t a = (size_t)from->first; a < (size_t)(from->first + from->count); a++) {
        double key = ((const lsm_segment *)lsm_list_at(&source->segments, a))->key;
        for (size_t k = 0; k < LSM_ORDER; k++) {
            moves[a].map[k + k * LSM_ORDER] = 1;
        }
        for (int level = (int)from->level; level > (int)to->level; level--) {
            lsm_tensor_map(LSM_ORDER, 2, 0, widen[fmod(key, 2) > 0], moves[a].map);
            key = floor(key / 2);
        }
        target += ((const lsm_segment *)lsm_list_at(&coarse->segments, target))->key < key;
        moves[a].to = target;
    }
}

lissom_status lsm_axes_coarsen(const lsm_job *job, const lsm_axes *source, const int *level,
                               lsm_axes *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_segment *segments = source->segments.items;
    lsm_axes_plan cuts = {.inputs = source->cuts.count};
    lsm_pool pool = {0};
    move *moves = LSM_NEW(&pool, move, source->segments.count);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t j = 0; j < cuts.inputs; j++) {
        const lsm_cut *cut = lsm_axes_cut(source, j);
        cuts.level[j] = (int)fmin(level[j], cut->level);
        cuts.keys[j].size = sizeof(double);
        double *keys = lsm_list_extend(&cuts.keys[j], (size_t)cut->count);
        LSM_TRY(keys != NULL ? LISSOM_OK : lsm_fail_memory(job->error));
        for (size_t k = 0; k < cuts.keys[j].count; k++) {
            keys[k] = segments[(size_t)cut->first + k].key;
        }
        shift_keys(&cuts.keys[j], (int)cut->level - cuts.level[j]);
    }
    LSM_TRY(lay_out(job, &cuts, level, self));
    for (size_t j = 0; j < cuts.inputs; j++) {
        find_moves(source, self, j, moves);
    }
    self->count = source->count;
    self->squares = source->squares;
    for (size_t a = 0; a < source->segments.count; a++) {
        lsm_segment own = segments[a], *whole = lsm_list_at(&self->segments, moves[a].to);
        lsm_tensor_map(LSM_ORDER, 1, 0, moves[a].map, own.responses);
        lsm_add_scaled(LSM_ORDER, 1, own.responses, whole->responses);
        for (size_t b = 0; b <= a; b++) {
            double pair[LSM_PAIR_SIZE];
            memcpy(pair, lsm_list_at(&source->pairs, lsm_pair_index(a, b)), sizeof pair);
            if (pair[0] > 0) {
                lsm_tensor_map(LSM_ORDER, 2, 0, moves[a].map, pair);
                lsm_tensor_map(LSM_ORDER, 2, 1, moves[b].map, pair);
                lsm_add_scaled(LSM_PAIR_SIZE, 1, pair,
                               lsm_list_at(&self->pairs, lsm_pair_index(moves[a].to, moves[b].to)));
            }
        }
    }
out:
    lsm_axes_plan_free(&cuts);
    lsm_pool_free(&pool);
    return status;
}

bool lsm_axes_answer(const lsm_axes *self, const int *level)
{
    bool same = self->cuts.count > 0;
    for (size_t j = 0; j < self->cuts.count; j++) {
        same &= lsm_axes_cut(self, j)->asked == level[j];
    }
    return same;
}

bool lsm_axes_fall_short(const lsm_axes *self)
{
    bool short_of = false;
    for (size_t j = 0; j < self->cuts.count; j++) {
        short_of |= lsm_axes_cut(self, j)->level < lsm_axes_cut(self, j)->asked;
    }
    return short_of;
}

static bool layout_is_sound(const lsm_axes *self, size_t inputs)
{
    const size_t total = self->segments.count;
    const lsm_segment *segments = self->segments.items;
    bool sound = self->cuts.count == inputs && total <= LSM_MAX_SEGMENTS;
    size_t next = 0;

    for (size_t j = 0; sound && j < inputs; j++) {
        const lsm_cut *cut = lsm_axes_cut(self, j);
        sound = cut->level >= 0 && cut->level <= LSM_MAX_LEVEL && cut->first == (double)next &&
                cut->count >= 1 && cut->count == floor(cut->count) &&
                cut->count <= (double)(total - next);
        for (size_t k = 0; sound && k < (size_t)cut->count; k++, next++) {
            sound = segments[next].key >= (k > 0 ? segments[next - 1].key + 1 : 0) &&
                    segments[next].key < ldexp(1, (int)cut->level);
        }
    }
    return sound && next == total;
}

bool lsm_axes_are_sound(const lsm_axes *self, const lsm_frame *frame)
{
    return layout_is_sound(self, frame->inputs) && self->count == (double)frame->rows &&
           self->pairs.count == lsm_pair_index(self->segments.count, 0);
}

static void release(void *axes)
{
    lsm_axes_free(axes);
}

const void *lsm_axes_archive_layout(lsm_archive *archive, const lsm_setup *setup, const void *given)
{
    lsm_axes *self = lsm_archive_thing(archive, given, sizeof *self);
    if (self == NULL || (archive->reading && !lsm_archive_owe(archive, release, self))) {
        return NULL;
    }
    *self = archive->reading ? lsm_axes_start() : *self;
    lsm_archive_list(archive, &self->cuts);
    lsm_archive_list(archive, &self->segments);
    lsm_archive_check(archive, layout_is_sound(self, setup->inputs));
    return self;
}
