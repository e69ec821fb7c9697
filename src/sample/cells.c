/* The cells of a tally: the pass that fills them, and their merging. */
#include "base/index.h"
#include "base/vector.h"
#include "sample/tally.h"

#include <stdlib.h>

/* A cell's state while it fills: a chain of waiting points, until there are too many. */
typedef struct slot {
    size_t cell;    /* in the tally's cells, or LSM_ABSENT while it holds points */
    size_t waiting; /* how many points it holds */
    size_t newest;  /* the last of them */
} slot;

/* A view of an answer while it fills. */
typedef struct builder {
    size_t inputs;
    const lsm_grain *grain;
    double across[LSM_CELL_INPUTS]; /* the cells along each input */
    lsm_index *index;
    lsm_list *points; /* they include those since taken into moments, with a count of 0 */
    lsm_list *cells, *slots, *older;
    lsm_cube_rows cube; /* those that the cell `absorbing` has yet to get */
    size_t absorbing;
} builder;

static bool start_cells(const void *terms, size_t inputs, lsm_answer *answer)
{
    const lsm_tally shape = lsm_tally_start(inputs, (lsm_grain){.form = LSM_CELLS});
    (void)terms;
    answer->cells = shape.cells;
    answer->work[0].size = sizeof(slot);
    answer->work[1].size = sizeof(size_t);
    return lsm_answer_start_keys(answer, inputs, shape.points.size);
}

static builder builder_of(const lsm_tally *shape, lsm_answer *answer)
{
    builder self = {.inputs = shape->inputs,
                    .grain = &shape->grain,
                    .index = &answer->index,
                    .points = &answer->records,
                    .cells = &answer->cells,
                    .slots = &answer->work[0],
                    .older = &answer->work[1]};
    for (size_t j = 0; j < shape->inputs; j++) {
        self.across[j] = ldexp(1, shape->grain.level[j]);
    }
    return self;
}

/* tensor += factor t0 x t1, over the first `size` polynomials of one or two inputs. */
LSM_INLINE void add_outer(size_t inputs, size_t size, double factor, const double *restrict t0,
                          const double *restrict t1, double *restrict tensor)
{
    for (size_t b = 0; b < (inputs > 1 ? size : 1); b++) {
        const double scale = factor * (inputs > 1 ? t1[b] : 1);
        lsm_quad *line = (lsm_quad *)(tensor + b * size);
        for (size_t a = 0; a < size / 4; a++) {
            line[a] += scale * ((const lsm_quad *)t0)[a];
        }
    }
}

/* A row of three inputs joins `cube`, which must be added to the cell before another is begun. */
LSM_INLINE void add_moments(size_t inputs, double w, double y, const double *place,
                            lsm_cube_rows *cube, lsm_cell *cell)
{
    cell->squares += w * y * y;
    if (inputs == 3) {
        memcpy(cube->place[cube->count], place, sizeof *cube->place);
        cube->w[cube->count] = w;
        cube->wy[cube->count] = w * y;
        if (++cube->count == LSM_CUBE_ROWS) {
            lsm_cube_rows_add(cube, cell->moments);
        }
        return;
    }
    double t[2][LSM_ORDER2];
    for (size_t j = 0; j < inputs; j++) {
        lsm_chebyshev_values(place[j], t[j]);
    }
    add_outer(inputs, LSM_ORDER2, w, t[0], t[1], cell->moments);
    add_outer(inputs, LSM_ORDER, w * y, t[0], t[1], cell->moments + lsm_power(LSM_ORDER2, inputs));
}

/* Bring up to date the cell that absorbed points last. */
static void settle(builder *self)
{
    if (self->cube.count > 0) {
        lsm_cube_rows_add(&self->cube,
                          ((lsm_cell *)lsm_list_at(self->cells, self->absorbing))->moments);
    }
}

LSM_INLINE void absorb(builder *self, size_t inputs, const lsm_point *point, const double *x,
                       size_t index)
{
    lsm_cell *cell = lsm_list_at(self->cells, index);
    double place[LSM_CELL_INPUTS] = {0};

    if (inputs == 3 && index != self->absorbing) {
        settle(self);
        self->absorbing = index;
    }
    for (size_t j = 0; j < inputs; j++) {
        lsm_cell_locate(self->across[j], x[j], &place[j]);
    }
    cell->count += point->count;
    cell->squares += point->scatter;
    add_moments(inputs, point->weight, point->mean, place, &self->cube, cell);
}

/* The functions below give NULL or false when memory runs out. */
LSM_INLINE slot *find_slot(builder *self, size_t inputs, const double *key)
{
    const size_t number = lsm_index_find(self->index, inputs, key);
    if (number != LSM_ABSENT) {
        return lsm_list_at(self->slots, number);
    }
    slot *fresh = lsm_list_extend(self->slots, 1);
    if (fresh == NULL || lsm_index_add(self->index, key) == LSM_ABSENT) {
        return NULL;
    }
    fresh->cell = LSM_ABSENT;
    return fresh;
}

/* A slot's moments, begun from its waiting points if it has none yet. */
LSM_INLINE lsm_cell *crowd(builder *self, size_t inputs, slot *place, const double *key)
{
    if (place->cell != LSM_ABSENT) {
        return lsm_list_at(self->cells, place->cell);
    }
    lsm_cell *cell = lsm_list_extend(self->cells, 1);
    if (cell == NULL) {
        return NULL;
    }
    place->cell = self->cells->count - 1;
    memcpy(cell->key, key, inputs * sizeof *key);
    for (; place->waiting > 0; place->waiting--) {
        lsm_point *point = lsm_list_at(self->points, place->newest);
        absorb(self, inputs, point, point->x, place->cell);
        point->count = 0;
        place->newest = *(size_t *)lsm_list_at(self->older, place->newest);
    }
    return cell;
}

LSM_INLINE bool add_point(builder *self, size_t inputs, const lsm_point *sums, const double *x)
{
    double key[LSM_CELL_INPUTS] = {0}, unused;
    for (size_t j = 0; j < inputs; j++) {
        key[j] = lsm_cell_locate(self->across[j], x[j], &unused);
    }
    slot *place = find_slot(self, inputs, key);
    if (place == NULL) {
        return false;
    }
    if (place->cell != LSM_ABSENT) {
        absorb(self, inputs, sums, x, place->cell);
        return true;
    }
    lsm_point *point = lsm_list_push(self->points);
    size_t *older = lsm_list_push(self->older);
    if (point == NULL || older == NULL) {
        return false;
    }
    *point = *sums;
    memcpy(point->x, x, inputs * sizeof *x);
    *older = place->newest;
    place->newest = self->points->count - 1;
    return ++place->waiting <= lsm_power(LSM_ORDER, inputs) ||
           crowd(self, inputs, place, key) != NULL;
}

/* Rows are first matched with their cells and then added, so that neither step waits on the other.
 */
LSM_INLINE bool add_rows(builder *self, size_t inputs, const lsm_rows_block *block)
{
    static const size_t DONE = LSM_ABSENT - 1;
    const size_t count = block->x.rows;
    double keys[LSM_CELL_INPUTS][LSM_BLOCK_ROWS], places[LSM_CELL_INPUTS][LSM_BLOCK_ROWS];
    size_t cells[LSM_BLOCK_ROWS], rows[LSM_BLOCK_ROWS], matched = 0, others = count;

    for (size_t j = 0; j < inputs; j++) {
        const double *x = lsm_column(block->x, j), across = self->across[j];
        for (size_t i = 0; i < count; i++) {
            keys[j][i] = lsm_cell_locate(across, x[i], &places[j][i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        double key[LSM_CELL_INPUTS];
        for (size_t j = 0; j < inputs; j++) {
            key[j] = keys[j][i];
        }
        const size_t number = lsm_index_find(self->index, inputs, key);
        cells[i] = number != LSM_ABSENT ? ((const slot *)self->slots->items)[number].cell : number;
    }
    /* While the cells fill, a branch on a row's kind would be a toss-up. */
    for (size_t i = 0; i < count; i++) {
        rows[matched] = rows[others - 1] = i;
        matched += cells[i] != LSM_ABSENT;
        others -= cells[i] == LSM_ABSENT;
    }
    const lsm_list crowded = *self->cells;
    for (size_t k = 0; k < matched; k++) {
        const size_t first = rows[k], own = cells[first];
        if (inputs == 3 && own == DONE) {
            continue;
        }
        lsm_cell *cell = lsm_list_at(&crowded, own);
        /* In three inputs a cell takes all its rows of the block together. */
        for (size_t i = first; i < (inputs == 3 ? count : first + 1); i++) {
            if (cells[i] == own) {
                const double place[] = {places[0][i], places[inputs > 1][i], places[inputs - 1][i]};
                cells[i] = DONE;
                cell->count += 1;
                add_moments(inputs, block->w[i], block->y[i], place, &self->cube, cell);
            }
        }
        if (inputs == 3) {
            lsm_cube_rows_add(&self->cube, cell->moments);
        }
    }
    for (size_t k = count; k-- > matched;) {
        const size_t i = rows[k];
        double x[LSM_CELL_INPUTS];
        for (size_t j = 0; j < inputs; j++) {
            x[j] = LSM_AT(block->x, i, j);
        }
        if (!add_point(self, inputs,
                       &(lsm_point){.count = 1, .weight = block->w[i], .mean = block->y[i]}, x)) {
            return false;
        }
    }
    return true;
}

LSM_VECTORISED static lissom_status add_block(const lsm_job *job, const void *shape,
                                              const lsm_rows_block *block, lsm_answer *answer)
{
    builder view = builder_of(shape, answer), *self = &view;
    const bool added = LSM_BY_INPUTS(add_rows, self, block->x.columns, block);
    settle(self);
    return added ? LISSOM_OK : lsm_fail_memory(job->error);
}

/* The maps from the lower and the upper half of a cell to the whole. */
typedef struct widening {
    double weights[2][LSM_ORDER2 * LSM_ORDER2], responses[2][LSM_ORDER * LSM_ORDER];
} widening;

LSM_INLINE bool add_cell(builder *self, size_t inputs, const lsm_grain *grain,
                         const lsm_cell *source, const widening *widen, double *moments)
{
    const size_t count = lsm_moment_count(inputs);
    double key[LSM_CELL_INPUTS] = {0};

    memcpy(moments, source->moments, count * sizeof *moments);
    for (size_t j = 0; j < inputs; j++) {
        key[j] = source->key[j];
        if (grain->level[j] > self->grain->level[j]) {
            key[j] = floor(key[j] / 2);
            const int half = source->key[j] > 2 * key[j];
            lsm_tensor_map(LSM_ORDER2, inputs, j, widen->weights[half], moments);
            lsm_tensor_map(LSM_ORDER, inputs, j, widen->responses[half],
                           moments + lsm_power(LSM_ORDER2, inputs));
        }
    }
    slot *place = find_slot(self, inputs, key);
    lsm_cell *cell = place != NULL ? crowd(self, inputs, place, key) : NULL;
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

/* Hand an answer over, in order and without the points that went into moments. */
static void finish(lsm_answer *answer, lsm_tally *tally)
{
    lsm_list *points = &tally->points, *cells = &tally->cells;
    size_t kept = 0;

    *points = answer->records;
    *cells = answer->cells;
    answer->records.items = answer->cells.items = NULL;
    for (size_t i = 0; i < points->count; i++) {
        const lsm_point *point = lsm_list_at(points, i);
        if (point->count > 0) {
            memmove(lsm_list_at(points, kept++), point, points->size);
        }
    }
    points->count = kept;
    lsm_tally_sort_points(tally);
    size_t rising = 1;
    while (rising < cells->count &&
           compare_cells(lsm_list_at(cells, rising - 1), lsm_list_at(cells, rising)) < 0) {
        rising++;
    }
    if (rising < cells->count) {
        qsort(cells->items, cells->count, cells->size, compare_cells);
    }
}

LSM_INLINE bool add_parts(builder *self, size_t inputs, const lsm_tally *source)
{
    double moments[LSM_ORDER2 * LSM_ORDER2 * LSM_ORDER2 + LSM_ORDER * LSM_ORDER * LSM_ORDER];
    bool added = true;
    widening widen;

    for (int half = 0; half < 2 && source->cells.count > 0; half++) {
        lsm_chebyshev_widen(LSM_ORDER2, half, widen.weights[half]);
        lsm_chebyshev_widen(LSM_ORDER, half, widen.responses[half]);
    }
    for (size_t i = 0; added && i < source->cells.count; i++) {
        added =
            add_cell(self, inputs, &source->grain, lsm_list_at(&source->cells, i), &widen, moments);
    }
    for (size_t i = 0; added && i < source->points.count; i++) {
        const lsm_point *point = lsm_list_at(&source->points, i);
        added = point->count == 0 || add_point(self, inputs, point, point->x);
    }
    settle(self);
    return added;
}

LSM_VECTORISED static bool add_tally(builder *self, const lsm_tally *source)
{
    return LSM_BY_INPUTS(add_parts, self, self->inputs, source);
}

lissom_status lsm_tally_coarsen(const lsm_job *job, const lsm_tally *source, lsm_tally *self)
{
    lsm_answer answer = {0};
    builder work = builder_of(self, &answer);
    const bool added = start_cells(self, self->inputs, &answer) && add_tally(&work, source);

    if (added) {
        finish(&answer, self);
    }
    lsm_answer_free(&answer);
    return added ? LISSOM_OK : lsm_fail_memory(job->error);
}

static bool merge_cells(const void *shape, const lsm_answer *more, lsm_answer *answer)
{
    builder work = builder_of(shape, answer);
    return add_tally(
        &work, &(lsm_tally){.grain = *work.grain, .points = more->records, .cells = more->cells});
}

static bool is_absorbed(const void *point)
{
    return ((const lsm_point *)point)->count == 0;
}

const lsm_question lsm_ask_cells = {lsm_tally_archive_shape, start_cells, add_block,
                                    .merge = merge_cells, .is_spent = is_absorbed};

lissom_status lsm_tally_rows(const lsm_job *job, const lsm_sample *sample, lsm_tally *self)
{
    lsm_answer answer;
    const lissom_status status = lsm_sample_ask(job, sample, &lsm_ask_cells, self, &answer);
    if (status == LISSOM_OK) {
        finish(&answer, self);
    }
    lsm_answer_free(&answer);
    return status;
}
