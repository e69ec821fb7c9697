/*
 * The moments of a Gaussian window as functions of x, interpolated on a grid of Chebyshev cells.
 *
 * The nodes' masses are spread on the grid, and since the window is a product over the inputs, the
 * sums are taken along one input at a time. Gaps, far points and thin tails get no cells, and are
 * left to direct sums.
 */
#include "base/vector.h"
#include "smoother/local/axis.h"
#include "smoother/local/sums.h"

enum { MAX_CELL_SIZE = LSM_ORDER * LSM_ORDER * LSM_ORDER, MAX_NUMBERS = 12000000 };

/* In several inputs, a slab of cells with this share of the fullest's nodes is worth its cost. */
static const double SPARSE_SLAB = 0.02;

/* The widest cells that still interpolate, as a share of the window's detail. */
static const double COARSEST = 3.4;

typedef struct field {
    lsm_shortcut shortcut;
    const lsm_sources *sources;
    size_t inputs, cell_size, cells;
    size_t copies;                /* of the window in its power: 1 or 2 */
    size_t degree[2], moments[2]; /* of the plain Gaussian, for the mass and the response */
    double error;
    bool aligned;    /* its cells are the summary's */
    size_t *cell_of; /* for each of those, if so */
    lsm_field_axis axes[LSM_CELL_INPUTS];
    double abscissa[LSM_ORDER], scale[LSM_ORDER];
    double *values; /* by cell, then moment, then node */
    double *peaks;  /* the greatest mass in a window, by cell */
} field;

double lsm_gaussian_detail(const lsm_sources *sources)
{
    return pow((double)sources->basis.degree + (sources->window->fourth_order ? 2 : 1), -0.4);
}

/* The bound 2 (share / 4)^8 max |K^(8)| / 8!, and rounding. */
double lsm_interpolation_error(double share)
{
    return 8e-8 * pow(share, LSM_ORDER) + 1e-14;
}

/* The cell that holds x, and the Lagrange weights of its nodes; LSM_ABSENT if it is not kept. */
LSM_INLINE size_t locate(const field *self, const double *x, double *weights, bool *served)
{
    size_t cell = 0;
    weights[0] = 1;
    *served = true;
    for (size_t j = 0, stride = 1, known = 1; j < self->inputs; j++, known *= LSM_ORDER) {
        const lsm_field_axis *along = &self->axes[j];
        double place, line[LSM_ORDER];
        const double key = lsm_cell_locate(along->cells, x[j], &place);
        const size_t index = lsm_count_below(along->count, along->keys, key);
        if (index == along->count || along->keys[index] != key || x[j] > 1) {
            return LSM_ABSENT;
        }
        double before = 1, after = 1;
        for (size_t k = 0; k < LSM_ORDER; k++) {
            line[k] = self->scale[k] * before;
            before *= place - self->abscissa[k];
        }
        for (size_t k = LSM_ORDER; k-- > 0;) {
            line[k] *= after;
            after *= place - self->abscissa[k];
        }
        for (size_t k = LSM_ORDER; k-- > 0;) {
            for (size_t i = 0; i < known; i++) {
                weights[k * known + i] = weights[i] * line[k];
            }
        }
        *served = *served && along->served[index];
        cell += stride * index;
        stride *= along->count;
    }
    return cell;
}

/* Moments of the window times 1 - |u|^2 / (inputs + 2), from those of two degrees more. */
static void raise_order(const lsm_sources *sources, size_t degree, double *moments)
{
    const size_t inputs = sources->basis.inputs, *times = sources->basis.times;
    for (size_t k = 0; sources->basis.order[k] <= degree; k++) {
        for (size_t j = 0; j < inputs; j++) {
            moments[k] -= lsm_square(sources->unit[j] / sources->bandwidth[j]) *
                          moments[times[times[k * inputs + j] * inputs + j]] / (double)(inputs + 2);
        }
    }
}

LSM_VECTORISED static bool sum(const lsm_shortcut *shortcut, const double *x, size_t node,
                               lsm_moments *out)
{
    const field *self = (const field *)shortcut;
    double weights[MAX_CELL_SIZE];
    bool served = true;
    const bool own = node != LSM_ABSENT && node >= shortcut->own_nodes;
    const size_t size = self->cell_size, within = (node - shortcut->own_nodes) & (size - 1);
    const size_t cell = own ? self->cell_of[(node - shortcut->own_nodes) / size]
                            : locate(self, x, weights, &served);

    if (cell == LSM_ABSENT || !served) {
        return false;
    }
    const double *values = self->values + cell * (self->moments[0] + self->moments[1]) * size;
    for (size_t part = 0; part < 2 && self->moments[part] > 0; part++) {
        double *moments = part == 0 ? out->design : out->response;
        for (size_t k = 0; k < self->moments[part]; k++, values += size) {
            if (own) {
                moments[k] = values[within];
                continue;
            }
            lsm_quad low = {0}, high = {0};
            for (size_t i = 0; i < size; i += LSM_ORDER) {
                low += *(const lsm_quad *)(values + i) * *(const lsm_quad *)(weights + i);
                high += *(const lsm_quad *)(values + i + 4) * *(const lsm_quad *)(weights + i + 4);
            }
            low += high;
            moments[k] = (low[0] + low[2]) + (low[1] + low[3]);
        }
        for (size_t copy = 1; self->sources->window->fourth_order && copy <= self->copies; copy++) {
            raise_order(self->sources, self->degree[part] - 2 * copy, moments);
        }
    }
    out->noise = self->error * (own ? fabs(out->design[0]) : self->peaks[cell]);
    out->radius = 1;
    return true;
}

/* Choose cells no wider than `share` of the window's detail. */
static lissom_status lay_out(const lsm_job *job, lsm_pool *pool, field *self, double share)
{
    lissom_status status = LISSOM_OK;
    const lsm_sources *sources = self->sources;

    self->cells = 1;
    self->error = 0;
    for (size_t j = 0; j < self->inputs; j++) {
        lsm_field_axis *along = &self->axes[j];
        const double detail = sources->unit[j] * lsm_gaussian_detail(sources);

        along->cells = self->aligned ? ldexp(1, sources->summary->tally->grain.level[j])
                                     : ceil(1 / (share * detail));
        along->span = (size_t)fmin(along->cells - 1,
                                   ceil(sources->reach * sources->bandwidth[j] * along->cells));
        LSM_TRY(lsm_field_axis_choose(job, pool, sources->summary, j,
                                      self->inputs > 1 ? SPARSE_SLAB : 0, along));
        self->cells = lsm_min(MAX_NUMBERS, self->cells * along->count);
        self->error = fmax(self->error, lsm_interpolation_error(1 / (along->cells * detail)));
    }
out:

    return status;
}

static size_t numbers_kept(const field *self)
{
    return self->cells * self->cell_size * (self->moments[0] + self->moments[1]);
}

/* Spread each node's mass and response over its cell; `cells` has a cell after another. */
LSM_VECTORISED static void spread(const field *self, double *const cells[2])
{
    const lsm_matrix nodes = self->sources->summary->nodes;
    const size_t own = self->shortcut.own_nodes, size = self->cell_size;
    double x[LSM_CELL_INPUTS] = {0}, weights[MAX_CELL_SIZE] = {0};
    for (size_t i = 0, placed = 0; i < nodes.rows; i += i < own ? 1 : size) {
        for (size_t j = 0; j < self->inputs; j++) {
            x[j] = LSM_AT(nodes, i, j);
        }
        bool served = false;
        const size_t cell = locate(self, x, weights, &served);
        if (i >= own) {
            self->cell_of[placed++] = served ? cell : LSM_ABSENT;
        }
        if (cell == LSM_ABSENT) {
            continue;
        }
        if (i >= own) {
            lsm_add_scaled(size, 1, self->sources->mass + i, cells[0] + cell * size);
            lsm_add_scaled(size, 1, self->sources->response + i, cells[1] + cell * size);
            continue;
        }
        const double mass = self->sources->mass[i], response = self->sources->response[i];
        for (size_t k = 0; k < size; k++) {
            cells[0][cell * self->cell_size + k] += mass * weights[k];
            cells[1][cell * self->cell_size + k] += response * weights[k];
        }
    }
}

/* Copy between a tensor over the whole grid, the first input fastest, and cells `stride` apart. */
static void regroup(const field *self, double *tensor, double *cells, size_t stride, bool to_cells)
{
    size_t count[LSM_CELL_INPUTS] = {1, 1, 1}, side[LSM_CELL_INPUTS] = {1, 1, 1};
    for (size_t j = 0; j < self->inputs; j++) {
        count[j] = self->axes[j].count;
        side[j] = LSM_ORDER;
    }
    for (size_t c = 0; c < count[2] * side[2]; c++) {
        for (size_t b = 0; b < count[1] * side[1]; b++) {
            double *line = cells + (c / LSM_ORDER * count[1] + b / LSM_ORDER) * count[0] * stride +
                           (c % LSM_ORDER * LSM_ORDER + b % LSM_ORDER) * LSM_ORDER;
            for (size_t a = 0; a < count[0]; a++, tensor += LSM_ORDER, line += stride) {
                memcpy(to_cells ? line : tensor, to_cells ? tensor : line,
                       LSM_ORDER * sizeof(double));
            }
        }
    }
}

/* Row node + LSM_ORDER k of `table` is K t^k from that node to each node of the cells in reach. */
static void tabulate(const field *self, size_t j, lsm_matrix table)
{
    const lsm_field_axis *along = &self->axes[j];
    const double stretch = self->sources->unit[j] / self->sources->bandwidth[j];
    const double width = 1 / (along->cells * self->sources->unit[j]);
    for (size_t column = 0; column < table.columns; column++) {
        const size_t cell = column / LSM_ORDER;
        for (size_t node = 0; node < LSM_ORDER; node++) {
            const double within = self->abscissa[column % LSM_ORDER] - self->abscissa[node];
            const double t = width * ((double)cell - (double)along->span + within / 2);
            double value = LSM_DECAY((double)self->copies * lsm_square(t * stretch) / 2);
            for (size_t row = node; row < table.rows; row += LSM_ORDER) {
                LSM_AT(table, row, column) = value;
                value *= t;
            }
        }
    }
}

typedef struct summing {
    field *field;
    size_t part; /* 0 for the mass, 1 for the response */
    lsm_matrix tables[LSM_CELL_INPUTS];
    double *tensors[LSM_CELL_INPUTS + 1]; /* [j] has been summed along inputs j and up */
} summing;

/* Sum along the inputs below `left`, for every moment that is `monomial` times powers of them. */
static void sum_inputs(const lsm_job *job, const summing *work, size_t left, size_t monomial)
{
    const field *self = work->field;
    const lsm_monomials *basis = &self->sources->basis;
    const size_t size = self->cell_size;

    if (left == 0) {
        regroup(self, work->tensors[0],
                self->values + (work->part * self->moments[0] + monomial) * size,
                (self->moments[0] + self->moments[1]) * size, true);
        return;
    }
    const size_t j = left - 1, length = self->axes[j].count * LSM_ORDER;
    const size_t rest = self->cells * size / length;
    for (size_t k = 0;; k++, monomial = basis->times[monomial * self->inputs + j]) {
        lsm_field_axis_sum(job, (lsm_axis_pass){&self->axes[j],
                                                lsm_rows(work->tables[j], k * LSM_ORDER, LSM_ORDER),
                                                lsm_matrix_over(work->tensors[left], rest, length),
                                                lsm_matrix_over(work->tensors[j], length, rest)});
        sum_inputs(job, work, j, monomial);
        if (basis->order[monomial] == self->degree[work->part]) {
            break;
        }
    }
}

static lissom_status fill(const lsm_job *job, field *self)
{
    lissom_status status = LISSOM_OK;
    const size_t size = self->cell_size, total = self->cells * size;
    lsm_pool pool = {0};
    summing work = {.field = self};
    double *cells[2];

    for (size_t part = 0; part < 2; part++) {
        cells[part] = LSM_NEW(&pool, double, total);
    }
    work.tensors[self->inputs] = LSM_NEW(&pool, double, total);
    for (size_t j = 0; j < self->inputs; j++) {
        work.tensors[j] = LSM_NEW(&pool, double, total);
        work.tables[j] = lsm_matrix_new(&pool, (self->degree[0] + 1) * LSM_ORDER,
                                        (2 * self->axes[j].span + 1) * LSM_ORDER);
        LSM_TRY(lsm_pool_check(&pool, job));
        tabulate(self, j, work.tables[j]);
    }
    spread(self, cells);
    for (work.part = 0; work.part < 2 && self->moments[work.part] > 0; work.part++) {
        regroup(self, work.tensors[self->inputs], cells[work.part], size, false);
        sum_inputs(job, &work, self->inputs, 0);
    }
    for (size_t cell = 0; cell < self->cells; cell++) {
        const double *mass = self->values + cell * (self->moments[0] + self->moments[1]) * size;
        for (size_t k = 0; k < size; k++) {
            self->peaks[cell] =
                fabs(mass[k]) > self->peaks[cell] ? fabs(mass[k]) : self->peaks[cell];
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static void start(field *self, const lsm_sources *sources, bool squared)
{
    const size_t inputs = sources->basis.inputs, copies = squared ? 2 : 1;
    const size_t spare = sources->window->fourth_order ? 2 * copies : 0;

    *self = (field){.shortcut = {.sum = sum},
                    .sources = sources,
                    .inputs = inputs,
                    .cell_size = lsm_power(LSM_ORDER, inputs),
                    .copies = copies,
                    .degree = {2 * sources->basis.degree + spare, sources->basis.degree + spare}};
    self->moments[0] = lsm_monomials_up_to(inputs, self->degree[0]);
    self->moments[1] = squared ? 0 : lsm_monomials_up_to(inputs, self->degree[1]);
    for (size_t k = 0; k < LSM_ORDER; k++) {
        self->abscissa[k] = lsm_chebyshev_node(k);
    }
    for (size_t k = 0; k < LSM_ORDER; k++) {
        self->scale[k] = 1;
        for (size_t other = 0; other < LSM_ORDER; other++) {
            self->scale[k] /= other != k ? self->abscissa[k] - self->abscissa[other] : 1;
        }
    }
}

lissom_status lsm_moment_field(const lsm_job *job, lsm_pool *pool, const lsm_sources *sources,
                               bool squared, bool exact, const lsm_shortcut **made)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = sources->basis.inputs, nodes = sources->summary->nodes.rows;
    /* Costs are in about nanoseconds. */
    const double direct = lsm_direct_cost(sources);
    const bool affordable = direct < 4e8;
    double share = exact ? (inputs == 1 ? 0.35 : 0.75) : (inputs == 1 ? 0.8 : 1.6);

    for (size_t j = 0; j < inputs; j++) {
        if (sources->unit[j] < ldexp(1, -LSM_MAX_LEVEL / 2)) {
            return LISSOM_OK; /* the place of x in so narrow a cell has too few digits */
        }
    }
    field *self = LSM_NEW(pool, field, 1);
    LSM_TRY(lsm_pool_check(pool, job));
    start(self, sources, squared);
    /* A search takes the summary's own cells, unless they are needlessly fine: their nodes are
     * free. */
    self->aligned = !exact && sources->cell_error > lsm_interpolation_error(share / 2);
    self->shortcut.own_nodes = self->aligned ? sources->summary->points : nodes;
    LSM_TRY(lay_out(job, pool, self, share));
    while (numbers_kept(self) > MAX_NUMBERS && !affordable && share < COARSEST) {
        share = fmin(1.2 * share, COARSEST);
        self->shortcut.coarse = true;
        self->aligned = false;
        self->shortcut.own_nodes = nodes;
        LSM_TRY(lay_out(job, pool, self, share));
    }
    const double cost =
        1e4 + 10 * (double)numbers_kept(self) +
        (double)(self->shortcut.own_nodes * self->cell_size * (self->moments[0] + 4)) / 4;
    if (numbers_kept(self) > MAX_NUMBERS || cost > direct) {
        return LISSOM_OK;
    }
    self->shortcut.tolerance = self->shortcut.coarse ? fmin(0.1, 1e3 * self->error)
                               : exact               ? 1e-6
                                                     : 1e-2;
    self->values = LSM_NEW(pool, double, numbers_kept(self));
    self->peaks = LSM_NEW(pool, double, self->cells);
    self->cell_of = LSM_NEW(pool, size_t, sources->summary->tally->cells.count);
    LSM_TRY(lsm_pool_check(pool, job));
    LSM_TRY(fill(job, self));
    *made = &self->shortcut;
out:
    return status;
}
