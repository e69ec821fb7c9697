/*
 * The sums of a product basis over the rows, from Chebyshev moments.
 *
 * On a cell each input's features are polynomials, and so is the product of any two. The Gram
 * matrix is then the moments, contracted one input at a time with those products' coefficients.
 * A tally's points first become the moments of one more cell, which spans the whole range.
 */
#include "base/vector.h"
#include "kernel/product.h"

#include <string.h>

enum { AXES = LSM_CELL_INPUTS, BLOCK = 64, MOST_TASKS = 8, TASK_WORK = 4000000 };

/* Bounds on the memory, in numbers: of all the moments, and of one input's table of pairs. */
enum { MOST_MOMENTS = 1 << 23, MOST_TABLE = 1 << 21 };

/* A box of cells. In each, the features have `order` coefficients and their products twice so. */
typedef struct patch {
    size_t across[AXES]; /* the cells in the whole range */
    size_t first[AXES], cells[AXES], order[AXES];
    size_t length[AXES]; /* the moments along each input; 1 along an absent one */
    lsm_matrix moments;  /* a column for w and one for w y, the first input fastest */

    /* Chebyshev coefficients, a row a moment: of each feature, and of each pair of them. */
    lsm_matrix singles[AXES], pairs[AXES];
} patch;

static size_t pair_count(size_t features)
{
    return features * (features + 1) / 2;
}

static size_t pair_of(size_t a, size_t b)
{
    return a > b ? pair_count(a) + b : pair_count(b) + a;
}

/* For the tally's cells or, without one, for its points. */
static patch lay_out(const lsm_product *basis, const lsm_tally *tally)
{
    patch self = {.length = {1, 1, 1}};
    for (size_t j = 0; j < basis->inputs; j++) {
        self.across[j] = self.cells[j] =
            tally != NULL ? (size_t)1 << lsm_min(16, (size_t)tally->grain.level[j]) : 1;
        self.order[j] = tally != NULL ? LSM_ORDER : basis->axes[j].nodes.rows;
        self.length[j] = 2 * self.order[j] * self.cells[j];
    }
    return self;
}

static size_t volume(const patch *self)
{
    return self->length[0] * self->length[1] * self->length[2];
}

static size_t largest_table(const lsm_product *basis, const patch *self, size_t *input)
{
    size_t largest = 0;
    for (size_t j = 0; j < basis->inputs; j++) {
        const size_t table = self->length[j] * pair_count(basis->axes[j].size);
        *input = table > largest ? j : *input;
        largest = lsm_max(largest, table);
    }
    return largest;
}

bool lsm_product_sums_pay(const lsm_product *self, const lsm_tally *tally)
{
    const patch cells = lay_out(self, tally), points = lay_out(self, NULL);
    const double count = (double)tally->points.count, square = lsm_square((double)self->rank);
    size_t input = 0;
    if (tally->cells.count > 0) {
        return volume(&cells) <= MOST_MOMENTS;
    }
    double cost = 2 * count * (double)volume(&points) + 100 * square;
    for (size_t j = 0; j < self->inputs; j++) {
        cost += lsm_square((double)points.length[j]) * (double)pair_count(self->axes[j].size);
    }
    return tally->grain.form != LSM_SERIES && cost < count * square / 2 &&
           largest_table(self, &points, &input) <= MOST_TABLE;
}

static lissom_status tabulate(const lsm_job *job, const lsm_product_axis *axis, patch *self,
                              size_t j)
{
    lissom_status status = LISSOM_OK;
    const size_t order = self->order[j];
    lsm_pool pool = {0};
    const lsm_matrix few = lsm_matrix_new(&pool, order, order);
    const lsm_matrix many = lsm_matrix_new(&pool, 2 * order, 2 * order);
    const lsm_matrix from_few = lsm_matrix_new(&pool, order, order);
    const lsm_matrix from_many = lsm_matrix_new(&pool, 2 * order, 2 * order);
    const lsm_matrix x = lsm_matrix_new(&pool, order, 1);
    const lsm_matrix values = lsm_matrix_new(&pool, 2 * order, axis->size);
    const lsm_matrix products = lsm_matrix_new(&pool, 2 * order, pair_count(axis->size));

    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_chebyshev_at_roots(few);
    lsm_chebyshev_at_roots(many);
    lsm_chebyshev_invert(few, from_few);
    lsm_chebyshev_invert(many, from_many);
    for (size_t cell = 0; cell < self->cells[j]; cell++) {
        const lsm_matrix singles = lsm_rows(self->singles[j], 2 * order * cell, order);
        for (size_t i = 0; i < order; i++) {
            x.values[i] = ((double)(self->first[j] + cell) + (1 + LSM_AT(few, i, 1)) / 2) /
                          (double)self->across[j];
        }
        lsm_product_along(axis, x, false, lsm_rows(values, 0, order));
        lsm_multiply(job, 1, from_few, LSM_AS_IS, lsm_rows(values, 0, order), LSM_AS_IS, 0,
                     singles);
        lsm_multiply(job, 1, lsm_columns(many, 0, order), LSM_AS_IS, singles, LSM_AS_IS, 0, values);
        for (size_t a = 0; a < axis->size; a++) {
            lsm_scale_rows(lsm_column(values, a), lsm_columns(values, 0, a + 1),
                           lsm_columns(products, pair_count(a), a + 1));
        }
        lsm_multiply(job, 1, from_many, LSM_AS_IS, products, LSM_AS_IS, 0,
                     lsm_rows(self->pairs[j], 2 * order * cell, 2 * order));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static void gather_cells(const lsm_tally *tally, const patch *self)
{
    for (size_t i = 0; i < tally->cells.count; i++) {
        const lsm_cell *cell = lsm_list_at(&tally->cells, i);
        const double *line = cell->moments;
        size_t corner = 0;
        bool inside = true;
        for (size_t j = tally->inputs; j-- > 0;) {
            const size_t key = (size_t)cell->key[j];
            inside &= key >= self->first[j] && key < self->first[j] + self->cells[j];
            corner = corner * self->length[j] + LSM_ORDER2 * (key - self->first[j]);
        }
        for (size_t part = 0, side = LSM_ORDER2; inside && part < 2; part++, side = LSM_ORDER) {
            for (size_t k = 0; k < lsm_power(side, tally->inputs - 1); k++, line += side) {
                const size_t place = self->length[0] * (k % side + self->length[1] * (k / side));
                memcpy(&LSM_AT(self->moments, corner + place, part), line, side * sizeof *line);
            }
        }
    }
}

typedef struct spreading {
    const lsm_tally *tally;
    const patch *patch;
    lsm_matrix sums; /* a column a task */
} spreading;

/* The polynomials of all inputs but the first are multiplied out; the sum is then one product. */
static lissom_status spread_points(const lsm_job *job, void *context, size_t task)
{
    lissom_status status = LISSOM_OK;
    const spreading *self = context;
    const lsm_list *points = &self->tally->points;
    const size_t *length = self->patch->length,
                 end = (task + 1) * points->count / self->sums.columns;
    const size_t slabs = length[2] + lsm_pieces(length[2], 2);
    lsm_pool pool = {0};
    lsm_matrix t[AXES], last = lsm_matrix_new(&pool, BLOCK, slabs);
    lsm_matrix rest = lsm_matrix_new(&pool, BLOCK, length[1] * slabs);

    for (size_t j = 0; j < AXES; j++) {
        t[j] = lsm_matrix_new(&pool, BLOCK, length[j]);
    }
    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t first = task * points->count / self->sums.columns; first < end; first += BLOCK) {
        double w[BLOCK], wy[BLOCK];
        last.rows = rest.rows = t[0].rows = t[1].rows = t[2].rows = lsm_min(BLOCK, end - first);
        for (size_t i = 0; i < rest.rows; i++) {
            const lsm_point *point = lsm_list_at(points, first + i);
            w[i] = point->weight;
            wy[i] = point->weight * point->mean;
            for (size_t j = 0; j < self->tally->inputs; j++) {
                LSM_AT(t[j], i, 1) = 2 * point->x[j] - 1;
            }
        }
        for (size_t j = 0; j < AXES; j++) {
            lsm_fill(rest.rows, 1, t[j].values);
            lsm_chebyshev_extend(t[j]);
        }
        lsm_scale_rows(w, t[2], last);
        lsm_scale_rows(wy, lsm_columns(t[2], 0, slabs - length[2]),
                       lsm_columns(last, length[2], slabs - length[2]));
        for (size_t slab = 0; slab < slabs; slab++) {
            lsm_scale_rows(lsm_column(last, slab), t[1],
                           lsm_columns(rest, slab * length[1], length[1]));
        }
        lsm_multiply(job, 1, t[0], LSM_TRANSPOSED, rest, LSM_AS_IS, 1,
                     lsm_matrix_over(lsm_column(self->sums, task), length[0], rest.columns));
        LSM_TRY(lsm_job_check(job));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status gather_points(const lsm_job *job, const lsm_tally *tally, const patch *self)
{
    lissom_status status = LISSOM_OK;
    const size_t tasks = lsm_min(
        MOST_TASKS, 2 * lsm_pieces(tally->points.count * volume(self), 2 * (size_t)TASK_WORK));
    lsm_pool pool = {0};
    spreading work = {tally, self, lsm_matrix_new(&pool, 2 * volume(self), tasks)};

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_for(job, tasks, spread_points, &work));
    for (size_t task = 0; task < tasks; task++) {
        lsm_add_scaled(work.sums.rows, 1, lsm_column(work.sums, task), self->moments.values);
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/* Contract a slab of moments along the first two inputs. */
static void contract(const lsm_job *job, lsm_matrix slab, lsm_matrix first, lsm_matrix second,
                     double *room, lsm_matrix sums)
{
    const lsm_matrix half = lsm_matrix_over(room, slab.rows, second.columns);
    lsm_multiply(job, 1, slab, LSM_AS_IS, second, LSM_AS_IS, 0, half);
    lsm_multiply(job, 1, first, LSM_TRANSPOSED, half, LSM_AS_IS, 0, sums);
}

/* The terms that share a feature of the last input, and how far they go along the others. */
typedef struct layer {
    size_t count, *terms, reach[2];
} layer;

typedef struct summing {
    const lsm_product *basis;
    const patch *patch;
    layer *layers;
    lsm_matrix gram;
} summing;

/* The products of one layer with those before it, with 1 and with the response. */
static lissom_status sum_layer(const lsm_job *job, void *context, size_t c)
{
    lissom_status status = LISSOM_OK;
    const summing *self = context;
    const patch *grid = self->patch;
    const lsm_product_term *terms = self->basis->terms;
    const layer *own = &self->layers[c];
    const size_t area = grid->length[0] * grid->length[1];
    lsm_pool pool = {0};
    const lsm_matrix slabs = lsm_matrix_new(&pool, area, c + 1);
    const lsm_matrix slab = lsm_matrix_over(slabs.values, grid->length[0], grid->length[1]);
    double *room = LSM_NEW(&pool, double, grid->length[0] * grid->pairs[1].columns);
    double *found = LSM_NEW(&pool, double, grid->pairs[0].columns * grid->pairs[1].columns);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t part = 0; part < 2 && own->count > 0; part++) {
        const lsm_matrix sums = lsm_matrix_over(found, own->reach[0], own->reach[1]);
        lsm_apply(1, lsm_matrix_over(lsm_column(grid->moments, part), area, grid->length[2]),
                  LSM_AS_IS, lsm_column(grid->singles[2], c), 0, slab.values);
        contract(job, slab, lsm_columns(grid->singles[0], 0, sums.rows),
                 lsm_columns(grid->singles[1], 0, sums.columns), room, sums);
        for (const size_t *k = own->terms; k < own->terms + own->count; k++) {
            LSM_AT(self->gram, self->basis->rank + part, *k) +=
                LSM_AT(sums, terms[*k].along[0], terms[*k].along[1]);
        }
    }
    lsm_multiply(job, 1, lsm_matrix_over(grid->moments.values, area, grid->length[2]), LSM_AS_IS,
                 lsm_columns(grid->pairs[2], pair_count(c), c + 1), LSM_AS_IS, 0, slabs);
    for (size_t before = 0; before <= c && own->count > 0; before++) {
        const layer *other = &self->layers[before];
        const lsm_matrix sums =
            lsm_matrix_over(found, pair_count(other->reach[0]), pair_count(other->reach[1]));
        LSM_TRY(lsm_job_check(job));
        contract(job, lsm_matrix_over(lsm_column(slabs, before), slab.rows, slab.columns),
                 lsm_columns(grid->pairs[0], 0, sums.rows),
                 lsm_columns(grid->pairs[1], 0, sums.columns), room, sums);
        for (size_t i = 0; i < other->count; i++) {
            const size_t left = other->terms[i], *along = terms[left].along;
            for (size_t k = before == c ? i : 0; k < own->count; k++) {
                const size_t right = own->terms[k];
                LSM_AT(self->gram, lsm_max(left, right), lsm_min(left, right)) +=
                    LSM_AT(sums, pair_of(along[0], terms[right].along[0]),
                           pair_of(along[1], terms[right].along[1]));
            }
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status add_patch(const lsm_job *job, const lsm_tally *tally, bool of_cells,
                               patch self, summing work)
{
    lissom_status status = LISSOM_OK;
    const lsm_product *basis = work.basis;
    lsm_pool pool = {0};

    self.moments = lsm_matrix_new(&pool, volume(&self), 2);
    for (size_t j = 0; j < AXES; j++) {
        self.singles[j] = lsm_matrix_new(&pool, self.length[j], basis->axes[j].size);
        self.pairs[j] = lsm_matrix_new(&pool, self.length[j], pair_count(basis->axes[j].size));
        LSM_TRY(lsm_pool_check(&pool, job));
        self.singles[j].values[0] = self.pairs[j].values[0] = 1;
        LSM_TRY(j < basis->inputs ? tabulate(job, &basis->axes[j], &self, j) : LISSOM_OK);
    }
    if (of_cells) {
        gather_cells(tally, &self);
    } else {
        LSM_TRY(gather_points(job, tally, &self));
    }
    work.patch = &self;
    LSM_TRY(lsm_job_for(job, basis->axes[2].size, sum_layer, &work));
out:
    lsm_pool_free(&pool);
    return status;
}

/* A narrow bandwidth has many features and many cells, so its input is taken a strip at a time. */
static lissom_status add_cells(const lsm_job *job, const lsm_tally *tally, summing work)
{
    lissom_status status = LISSOM_OK;
    patch strip = lay_out(work.basis, tally);
    size_t j = 0;

    for (size_t table = largest_table(work.basis, &strip, &j);
         table > MOST_TABLE && strip.cells[j] > 1; table /= 2) {
        strip.cells[j] /= 2;
        strip.length[j] /= 2;
    }
    for (; strip.first[j] < strip.across[j]; strip.first[j] += strip.cells[j]) {
        LSM_TRY(add_patch(job, tally, true, strip, work));
    }
out:
    return status;
}

lissom_status lsm_product_gram(const lsm_job *job, const lsm_product *self, const lsm_tally *tally,
                               lsm_matrix gram)
{
    lissom_status status = LISSOM_OK;
    const size_t rank = self->rank;
    const lsm_totals totals = lsm_tally_totals(tally);
    lsm_pool pool = {0};
    const summing work = {self, NULL, LSM_NEW(&pool, layer, self->axes[2].size), gram};
    size_t *members = LSM_NEW(&pool, size_t, rank * self->axes[2].size);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t k = 0; k < rank; k++) {
        const size_t *along = self->terms[k].along;
        layer *own = &work.layers[along[2]];
        own->terms = members + along[2] * rank;
        own->terms[own->count++] = k;
        own->reach[0] = lsm_max(own->reach[0], along[0] + 1);
        own->reach[1] = lsm_max(own->reach[1], along[1] + 1);
    }
    LSM_TRY(tally->cells.count > 0 ? add_cells(job, tally, work) : LISSOM_OK);
    LSM_TRY(tally->points.count > 0 ? add_patch(job, tally, false, lay_out(self, NULL), work)
                                    : LISSOM_OK);
    LSM_AT(gram, rank, rank) += totals.weight;
    LSM_AT(gram, rank + 1, rank) += totals.response;
    LSM_AT(gram, rank + 1, rank + 1) += totals.squares;
out:
    lsm_pool_free(&pool);
    return status;
}
