/* The cells of a tally: the pass that fills them, and their merging. */
#include "sample/tally.h"

#include "base/index.h"
#include "base/vector.h"

#include <stdlib.h>

static size_t moment_count(size_t inputs)
{
    return lsm_power(LSM_ORDER2, inputs) + lsm_power(LSM_ORDER, inputs);
}

lsm_tally lsm_tally_start(size_t inputs, lsm_grain grain)
{
    const size_t moments = grain.form == LSM_CELLS ? moment_count(inputs) : 0;
    return (lsm_tally){inputs,
                       grain,
                       {.size = sizeof(lsm_point) + inputs * sizeof(double)},
                       {.size = sizeof(lsm_cell) + moments * sizeof(double)},
                       lsm_axes_start()};
}

void lsm_tally_free(lsm_tally *self)
{
    free(self->points.items);
    free(self->cells.items);
    lsm_axes_free(&self->axes);
    *self = lsm_tally_start(self->inputs, self->grain);
}

/* A cell's state while it fills: a chain of waiting points, until there are too many. */
typedef struct slot {
    size_t cell;    /* in the tally's cells, or LSM_ABSENT while it holds points */
    size_t waiting; /* how many points it holds */
    size_t newest;  /* the last of them */
} slot;

typedef struct builder {
    lsm_tally tally; /* its points include those since taken into moments, with a count of 0 */
    double cells[LSM_CELL_INPUTS];
    lsm_index index;
    lsm_list slots, older;
} builder;

static builder builder_start(const lsm_tally *shape)
{
    builder self = {.tally = lsm_tally_start(shape->inputs, shape->grain),
                    .index = lsm_index_start(shape->inputs),
                    .slots = {.size = sizeof(slot)},
                    .older = {.size = sizeof(size_t)}};
    for (size_t j = 0; j < shape->inputs; j++) {
        self.cells[j] = ldexp(1, shape->grain.level[j]);
    }
    return self;
}

static void builder_free(builder *self)
{
    lsm_tally_free(&self->tally);
    lsm_index_free(&self->index);
    free(self->slots.items);
    free(self->older.items);
}

/* tensor += factor t[0] x t[1] x t[2], over the first `size` polynomials of each input. */
static inline __attribute__((always_inline)) void
add_outer(size_t inputs, size_t size, double factor, const double *restrict t0,
          const double *restrict t1, const double *restrict t2, double *restrict tensor)
{
    for (size_t c = 0; c < (inputs > 2 ? size : 1); c++) {
        for (size_t b = 0; b < (inputs > 1 ? size : 1); b++) {
            const double scale = factor * (inputs > 2 ? t2[c] : 1) * (inputs > 1 ? t1[b] : 1);
            lsm_quad *line = (lsm_quad *)(tensor + (c * size + b) * size);
            for (size_t a = 0; a < size / 4; a++) {
                line[a] += scale * ((const lsm_quad *)t0)[a];
            }
        }
    }
}

static inline __attribute__((always_inline)) void add_moments(size_t inputs, double w, double y,
                                                              const double *t0, const double *t1,
                                                              const double *t2, lsm_cell *cell)
{
    cell->squares += w * y * y;
    add_outer(inputs, LSM_ORDER2, w, t0, t1, t2, cell->moments);
    add_outer(inputs, LSM_ORDER, w * y, t0, t1, t2, cell->moments + lsm_power(LSM_ORDER2, inputs));
}

LSM_VECTORISED static void absorb(const builder *self, const lsm_point *point, lsm_cell *cell)
{
    double t[LSM_CELL_INPUTS][LSM_ORDER2];
    for (size_t j = 0; j < LSM_CELL_INPUTS; j++) {
        double place;
        lsm_cell_locate(self->cells[j], j < self->tally.inputs ? point->x[j] : 0, &place);
        lsm_chebyshev_values(place, t[j]);
    }
    cell->count += point->count;
    cell->squares += point->scatter;
    add_moments(self->tally.inputs, point->weight, point->mean, t[0], t[1], t[2], cell);
}

/* The functions below give NULL or false when memory runs out. */
static slot *find_slot(builder *self, const double *key)
{
    const size_t number = lsm_index_find(&self->index, self->tally.inputs, key);
    if (number != LSM_ABSENT) {
        return lsm_list_at(&self->slots, number);
    }
    slot *fresh = lsm_list_extend(&self->slots, 1);
    if (fresh == NULL || lsm_index_add(&self->index, key) == LSM_ABSENT) {
        return NULL;
    }
    fresh->cell = LSM_ABSENT;
    return fresh;
}

/* A slot's moments, begun from its waiting points if it has none yet. */
static lsm_cell *crowd(builder *self, slot *place, const double *key)
{
    if (place->cell != LSM_ABSENT) {
        return lsm_list_at(&self->tally.cells, place->cell);
    }
    lsm_cell *cell = lsm_list_extend(&self->tally.cells, 1);
    if (cell == NULL) {
        return NULL;
    }
    place->cell = self->tally.cells.count - 1;
    memcpy(cell->key, key, self->tally.inputs * sizeof *key);
    for (; place->waiting > 0; place->waiting--) {
        lsm_point *point = lsm_list_at(&self->tally.points, place->newest);
        absorb(self, point, cell);
        point->count = 0;
        place->newest = *(size_t *)lsm_list_at(&self->older, place->newest);
    }
    return cell;
}

static bool add_point(builder *self, const lsm_point *sums, const double *x)
{
    const size_t inputs = self->tally.inputs;
    double key[LSM_CELL_INPUTS] = {0}, unused;
    for (size_t j = 0; j < inputs; j++) {
        key[j] = lsm_cell_locate(self->cells[j], x[j], &unused);
    }
    slot *place = find_slot(self, key);
    lsm_point *point = lsm_list_extend(&self->tally.points, 1);
    if (place == NULL || point == NULL) {
        return false;
    }
    *point = *sums;
    memcpy(point->x, x, inputs * sizeof *x);
    if (place->cell != LSM_ABSENT) {
        absorb(self, point, lsm_list_at(&self->tally.cells, place->cell));
        self->tally.points.count--;
        return true;
    }
    size_t *older = lsm_list_extend(&self->older, 1);
    if (older == NULL) {
        return false;
    }
    *older = place->newest;
    place->newest = self->tally.points.count - 1;
    return ++place->waiting <= lsm_power(LSM_ORDER, inputs) || crowd(self, place, key) != NULL;
}

/* Rows are first matched with their cells and then added, so that neither step waits on the other.
 */
static inline __attribute__((always_inline)) bool add_rows(builder *self, size_t inputs,
                                                           const lsm_rows_block *block)
{
    const size_t count = block->x.rows;
    double keys[LSM_CELL_INPUTS][LSM_BLOCK_ROWS], places[LSM_CELL_INPUTS][LSM_BLOCK_ROWS];
    size_t cells[LSM_BLOCK_ROWS];

    for (size_t j = 0; j < inputs; j++) {
        const double *x = lsm_column(block->x, j), across = self->cells[j];
        for (size_t i = 0; i < count; i++) {
            keys[j][i] = lsm_cell_locate(across, x[i], &places[j][i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        double key[LSM_CELL_INPUTS];
        for (size_t j = 0; j < inputs; j++) {
            key[j] = keys[j][i];
        }
        const size_t number = lsm_index_find(&self->index, inputs, key);
        cells[i] = number != LSM_ABSENT ? ((const slot *)self->slots.items)[number].cell : number;
    }
    const lsm_list crowded = self->tally.cells;
    for (size_t i = 0; i < count; i++) {
        double t[LSM_CELL_INPUTS][LSM_ORDER2];
        if (cells[i] == LSM_ABSENT) {
            continue;
        }
        for (size_t j = 0; j < inputs; j++) {
            lsm_chebyshev_values(places[j][i], t[j]);
        }
        lsm_cell *cell = lsm_list_at(&crowded, cells[i]);
        cell->count += 1;
        add_moments(inputs, block->w[i], block->y[i], t[0], t[1], t[2], cell);
    }
    for (size_t i = 0; i < count; i++) {
        double x[LSM_CELL_INPUTS];
        if (cells[i] != LSM_ABSENT) {
            continue;
        }
        for (size_t j = 0; j < inputs; j++) {
            x[j] = LSM_AT(block->x, i, j);
        }
        if (!add_point(self, &(lsm_point){.count = 1, .weight = block->w[i], .mean = block->y[i]},
                       x)) {
            return false;
        }
    }
    return true;
}

LSM_VECTORISED static lissom_status add_block(const lsm_job *job, void *builders, size_t part,
                                              const lsm_rows_block *block, bool *enough)
{
    builder *self = (builder *)builders + part;
    const size_t inputs = block->x.columns;
    /* A constant number of inputs lets the compiler unroll each case. */
    const bool added = inputs == 1   ? add_rows(self, 1, block)
                       : inputs == 2 ? add_rows(self, 2, block)
                                     : add_rows(self, 3, block);
    (void)enough;
    return added ? LISSOM_OK : lsm_fail_memory(job->error);
}

/* The maps from the lower and the upper half of a cell to the whole. */
typedef struct widening {
    double weights[2][LSM_ORDER2 * LSM_ORDER2], responses[2][LSM_ORDER * LSM_ORDER];
} widening;

static bool add_cell(builder *self, const lsm_grain *grain, const lsm_cell *source,
                     const widening *widen, double *moments)
{
    const size_t inputs = self->tally.inputs, count = moment_count(inputs);
    double key[LSM_CELL_INPUTS] = {0};

    memcpy(moments, source->moments, count * sizeof *moments);
    for (size_t j = 0; j < inputs; j++) {
        key[j] = source->key[j];
        if (grain->level[j] > self->tally.grain.level[j]) {
            key[j] = floor(key[j] / 2);
            const int half = source->key[j] > 2 * key[j];
            lsm_tensor_map(LSM_ORDER2, inputs, j, widen->weights[half], moments);
            lsm_tensor_map(LSM_ORDER, inputs, j, widen->responses[half],
                           moments + lsm_power(LSM_ORDER2, inputs));
        }
    }
    slot *place = find_slot(self, key);
    lsm_cell *cell = place != NULL ? crowd(self, place, key) : NULL;
    if (cell != NULL) {
        cell->count += source->count;
        cell->squares += source->squares;
        lsm_add_scaled(count, 1, moments, cell->moments);
    }
    return cell != NULL;
}

static int compare_cells(const void *first, const void *second)
{
    const lsm_cell *a = first, *b = second;
    for (size_t j = 0; j < LSM_CELL_INPUTS; j++) {
        if (a->key[j] != b->key[j]) {
            return a->key[j] < b->key[j] ? -1 : 1;
        }
    }
    return 0;
}

/* Hand the builder's tally over, in order and without the points that went into moments. */
static void finish(builder *self, lsm_tally *tally)
{
    lsm_list *points = &self->tally.points, *cells = &self->tally.cells;
    size_t kept = 0;
    for (size_t i = 0; i < points->count; i++) {
        const lsm_point *point = lsm_list_at(points, i);
        if (point->count > 0) {
            memmove(lsm_list_at(points, kept++), point, points->size);
        }
    }
    points->count = kept;
    lsm_tally_sort_points(&self->tally);
    if (cells->count > 1) {
        qsort(cells->items, cells->count, cells->size, compare_cells);
    }
    *tally = self->tally;
    self->tally = lsm_tally_start(tally->inputs, tally->grain);
}

lissom_status lsm_tally_merge(const lsm_job *job, const lsm_tally *sources, size_t count,
                              lsm_tally *self)
{
    builder work = builder_start(self);
    double *moments = malloc(moment_count(self->inputs) * sizeof *moments);
    bool added = moments != NULL;
    widening widen;

    for (int half = 0; half < 2; half++) {
        lsm_chebyshev_widen(LSM_ORDER2, half, widen.weights[half]);
        lsm_chebyshev_widen(LSM_ORDER, half, widen.responses[half]);
    }
    for (const lsm_tally *source = sources; source < sources + count; source++) {
        for (size_t i = 0; added && i < source->cells.count; i++) {
            added =
                add_cell(&work, &source->grain, lsm_list_at(&source->cells, i), &widen, moments);
        }
        for (size_t i = 0; added && i < source->points.count; i++) {
            const lsm_point *point = lsm_list_at(&source->points, i);
            added = point->count == 0 || add_point(&work, point, point->x);
        }
    }
    if (added) {
        finish(&work, self);
    }
    builder_free(&work);
    free(moments);
    return added ? LISSOM_OK : lsm_fail_memory(job->error);
}

lissom_status lsm_tally_rows(const lsm_job *job, const lsm_sample *sample, lsm_tally *self)
{
    lissom_status status = LISSOM_OK;
    const size_t parts = lsm_sample_parts(sample->data);
    builder builders[LSM_MAX_PARTS];
    lsm_tally tallies[LSM_MAX_PARTS] = {{0}};

    for (size_t part = 0; part < parts; part++) {
        builders[part] = builder_start(self);
    }
    LSM_TRY(lsm_sample_visit(job, sample, add_block, builders));
    if (parts == 1) {
        finish(&builders[0], self);
        goto out;
    }
    for (size_t part = 0; part < parts; part++) {
        tallies[part] = builders[part].tally;
    }
    LSM_TRY(lsm_tally_merge(job, tallies, parts, self));
out:
    for (size_t part = 0; part < parts; part++) {
        builder_free(&builders[part]);
    }
    return status;
}
