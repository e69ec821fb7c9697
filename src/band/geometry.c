#include "band/geometry.h"

#include "band/direction.h"
#include "base/golden.h"
#include "base/sobol.h"
#include "base/vector.h"

enum { PROBES = 8, MARKS = 128, GAUSS_ORDER = 4, SOBOL_PANELS = 8, SOBOL_POINTS = 128 };

/* The angle through which T turns in a step, where it is fastest; and the longest step. */
static const double STEP_ANGLE = 2e-3, LONGEST_STEP = 0.01;

/* A rule for all the parts of the box that have the same number of inputs fixed. */
typedef struct rule {
    const lsm_geometry *geometry;
    lsm_stencil stencil;
    size_t fixed, parts;
    size_t each, panels; /* points in a part, and panels along an input */
    size_t known;        /* the first so many of those points were summed by the last rule */
    lsm_matrix places;   /* in the unit cube, one a row */
    double *weights;
    lsm_matrix marks;
    size_t batch;
    lsm_constants *sums; /* one a task */
    bool *holed;
} rule;

/*
 * Rising marks along each input, half of them even and half at quantiles of the nodes. Panels hold
 * equal numbers of them, so that a cluster of the data gets its share of the points.
 */
static lissom_status find_marks(const lsm_job *job, lsm_pool *pool, lsm_matrix nodes,
                                lsm_matrix *marks)
{
    lissom_status status = LISSOM_OK;
    const size_t half = MARKS / 2, taken = lsm_min(nodes.rows, 4 * (size_t)MARKS);
    double sorted[4 * MARKS];

    *marks = lsm_matrix_new(pool, MARKS + 1, nodes.columns);
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t j = 0; j < nodes.columns; j++) {
        double *mark = lsm_column(*marks, j);
        for (size_t i = 0; i < taken; i++) {
            /* Even steps would beat against the pattern of a cell's nodes. */
            const size_t node = lsm_golden_pick(i, taken, nodes.rows);
            sorted[i] = lsm_clamp(LSM_AT(nodes, node, j), 0, 1);
        }
        lsm_sort(taken, sorted);
        for (size_t k = 0; k < half; k++) {
            mark[2 * k] = (double)k / (double)half;
            mark[2 * k + 1] = sorted[(2 * k + 1) * taken / MARKS];
        }
        mark[MARKS] = 1;
        lsm_sort(MARKS + 1, mark);
    }
out:
    return status;
}

/* Map u so that equal panels go to those between marks; `weight` gains the map's slope. */
static double warp(const double *marks, size_t panels, double u, double *weight)
{
    const size_t panel = (size_t)(u * (double)panels);
    const double from = marks[panel * MARKS / panels], to = marks[(panel + 1) * MARKS / panels];
    *weight *= (to - from) * (double)panels;
    return from + (to - from) * (u * (double)panels - (double)panel);
}

static rule plan_rule(const lsm_geometry *geometry, size_t fixed, unsigned fineness)
{
    const size_t inputs = geometry->process->summary->nodes.columns;
    const size_t parts[] = {1, 2 * inputs, geometry->third ? 2 * inputs * (inputs - 1) : 0};
    /* For two inputs, kappa2 follows from the other constants. */
    const bool curved = geometry->third && (fixed == 1 || (fixed == 0 && inputs > 2));
    rule self = {.geometry = geometry,
                 .stencil = {inputs, geometry->step, curved},
                 .fixed = fixed,
                 .parts = parts[fixed]};

    if (inputs == 2) {
        self.panels = lsm_min(MARKS, (size_t)2 << fineness);
        self.each = (size_t)pow((double)(GAUSS_ORDER * self.panels), (double)(2 - fixed));
    } else {
        self.panels = SOBOL_PANELS;
        self.each = (size_t)SOBOL_POINTS << fineness;
        /* The parts share about as many points as the inside has. */
        for (size_t share = 1; share < self.parts && self.each > SOBOL_PANELS; share *= 2) {
            self.each /= 2;
        }
    }
    return self;
}

static void fill_gauss(const rule *self)
{
    static const double place[GAUSS_ORDER] = {0.06943184420297371, 0.33000947820757187,
                                              0.66999052179242813, 0.93056815579702629};
    static const double weight[GAUSS_ORDER] = {0.17392742256872693, 0.32607257743127307,
                                               0.32607257743127307, 0.17392742256872693};
    const size_t along = GAUSS_ORDER * self->panels;
    for (size_t i = 0; i < self->each; i++) {
        self->weights[i] = 1;
        for (size_t j = 0, rest = i; j < self->places.columns; j++, rest /= along) {
            const size_t panel = rest % along / GAUSS_ORDER, k = rest % GAUSS_ORDER;
            LSM_AT(self->places, i, j) = ((double)panel + place[k]) / (double)self->panels;
            self->weights[i] *= weight[k] / (double)self->panels;
        }
    }
}

static size_t new_points(const rule *self)
{
    return self->parts * (self->each - self->known);
}

/* The part that holds one of the rule's new points. */
static lsm_part part_of(const rule *self, size_t point)
{
    const size_t fixed = self->fixed, index = point / (self->each - self->known);
    lsm_part part = {.fixed = fixed,
                     .input = {index >> fixed, fixed == 2},
                     .upper = {(index & 1) != 0, (index & 2) != 0}};
    /* Pairs run (0, 1), (0, 2), (1, 2), (0, 3) and so on. */
    while (fixed == 2 && part.input[0] >= part.input[1]) {
        part.input[0] -= part.input[1]++;
    }
    return part;
}

/* Write the stencil around one of the rule's points, and give that point's weight. */
static double place_stencil(const rule *self, size_t index, lsm_matrix points)
{
    const lsm_part part = part_of(self, index);
    const size_t i = self->known + index % (self->each - self->known);
    double weight = self->weights[i];

    for (size_t j = 0, held = 0; j < points.columns; j++) {
        const bool at_end = held < part.fixed && part.input[held] == j;
        const double x = at_end ? part.upper[held]
                                : warp(lsm_column(self->marks, j), self->panels,
                                       LSM_AT(self->places, i, j - held), &weight);
        /* The stencil stays in the box. */
        const double step = self->stencil.step[j];
        lsm_fill(points.rows, lsm_clamp(x, self->stencil.curved ? step : 0, 1 - step),
                 lsm_column(points, j));
        held += at_end;
    }
    lsm_stencil_spread(&self->stencil, points);
    return weight;
}

static lissom_status sum_batch(const lsm_job *job, void *context, size_t task)
{
    lissom_status status = LISSOM_OK;
    const rule *self = context;
    const lsm_process *process = self->geometry->process;
    const size_t first = task * self->batch, width = lsm_stencil_size(&self->stencil);
    const size_t count = lsm_min(self->batch, new_points(self) - first);
    lsm_pool pool = {0};
    const lsm_matrix points = lsm_matrix_new(&pool, count * width, self->stencil.inputs);
    const lsm_matrix unit = lsm_matrix_new(&pool, process->size, points.rows);
    const lsm_curvature room = lsm_curvature_new(&pool, &self->stencil, process->size);
    double *weights = LSM_NEW(&pool, double, count);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t i = 0; i < count; i++) {
        weights[i] = place_stencil(self, first + i, lsm_rows(points, i * width, width));
    }
    LSM_TRY(lsm_directions(job, process, points, self->geometry->slope, unit));
    for (size_t i = 0; i < count; i++) {
        const lsm_part part = part_of(self, first + i);
        self->holed[task] |=
            !lsm_curvature_add(job, &room, &self->stencil, &part,
                               lsm_columns(unit, i * width, width), weights[i], &self->sums[task]);
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static void add_constants(double share, const lsm_constants *more, lsm_constants *total)
{
    total->kappa0 += share * more->kappa0;
    total->zeta0 += share * more->zeta0;
    total->kappa2 += share * more->kappa2;
    total->zeta1 += share * more->zeta1;
    total->m0 += share * more->m0;
}

static lissom_status apply_rule(const lsm_job *job, rule self, lsm_constants *total, bool *holed)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};

    self.batch = lsm_max(1, lsm_batch_points(self.geometry->process->size) /
                                lsm_stencil_size(&self.stencil));
    const size_t tasks = lsm_pieces(new_points(&self), self.batch);
    self.places = lsm_matrix_new(&pool, self.each, self.stencil.inputs - self.fixed);
    self.weights = LSM_NEW(&pool, double, self.each);
    self.sums = LSM_NEW(&pool, lsm_constants, tasks);
    self.holed = LSM_NEW(&pool, bool, tasks);
    LSM_TRY(lsm_pool_check(&pool, job));
    if (self.stencil.inputs == 2) {
        fill_gauss(&self);
    } else {
        LSM_TRY(lsm_sobol_points(job, self.each, self.places.columns, self.places.values));
        lsm_fill(self.each, 1 / (double)self.each, self.weights);
    }
    LSM_TRY(lsm_job_for(job, tasks, sum_batch, &self));
    for (size_t task = 0; task < tasks; task++) {
        add_constants(1, &self.sums[task], total);
        *holed |= self.holed[task];
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_geometry_start(const lsm_job *job, lsm_geometry *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_matrix nodes = self->process->summary->nodes;
    const lsm_stencil stencil = {nodes.columns, self->step, false};
    const size_t width = lsm_stencil_size(&stencil);
    const double nudge = 1e-7;
    lsm_pool pool = {0};
    const lsm_matrix points = lsm_matrix_new(&pool, PROBES * width, nodes.columns);
    const lsm_matrix unit = lsm_matrix_new(&pool, self->process->size, points.rows);

    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_fill(nodes.columns, nudge, self->step);
    for (size_t k = 0; k < PROBES; k++) {
        const size_t node = (2 * k + 1) * nodes.rows / (2 * (size_t)PROBES);
        for (size_t j = 0; j < nodes.columns; j++) {
            lsm_fill(width, LSM_AT(nodes, node, j), &LSM_AT(points, k * width, j));
        }
        lsm_stencil_spread(&stencil, lsm_rows(points, k * width, width));
    }
    LSM_TRY(lsm_directions(job, self->process, points, self->slope, unit));
    for (size_t j = 0; j < nodes.columns; j++) {
        double fastest = STEP_ANGLE / LONGEST_STEP;
        for (size_t k = 0; k < PROBES; k++) {
            double *change = lsm_column(unit, k * width + 1 + j);
            lsm_add_scaled(unit.rows, -1, lsm_column(unit, k * width), change);
            fastest = fmax(fastest, sqrt(lsm_dot(unit.rows, change, change)) / nudge);
        }
        self->step[j] = STEP_ANGLE / fastest;
    }
out:
    lsm_pool_free(&pool);
    return status;
}

double lsm_geometry_cost(const lsm_geometry *self, unsigned fineness)
{
    double cost = 0;
    for (size_t fixed = 0; fixed <= 2; fixed++) {
        const rule planned = plan_rule(self, fixed, fineness);
        cost += (double)(planned.parts * planned.each * lsm_stencil_size(&planned.stencil));
    }
    return cost;
}

lissom_status lsm_geometry_measure(const lsm_job *job, lsm_geometry *self, unsigned fineness,
                                   lsm_constants *constants)
{
    lissom_status status = LISSOM_OK;
    const lsm_matrix nodes = self->process->summary->nodes;
    lsm_pool pool = {0};
    lsm_matrix marks;

    *constants = (lsm_constants){0};
    LSM_TRY(find_marks(job, &pool, nodes, &marks));
    for (size_t fixed = 0; fixed <= (self->third ? 2 : 1); fixed++) {
        rule planned = plan_rule(self, fixed, fineness);
        planned.marks = marks;
        /* A run of Sobol points begins with every shorter one. */
        planned.known = nodes.columns > 2 ? self->done[fixed] : 0;
        lsm_constants found = {0};
        add_constants((double)planned.known / (double)planned.each, &self->found[fixed], &found);
        LSM_TRY(apply_rule(job, planned, &found, &self->holed));
        add_constants(1, &found, constants);
        self->found[fixed] = found;
        self->done[fixed] = planned.each;
    }
    if (!self->third) {
        constants->kappa2 = constants->zeta1 = constants->m0 = NAN;
    } else if (nodes.columns == 2) {
        /* Gauss and Bonnet. */
        constants->kappa2 = 2 * M_PI - constants->kappa0 - constants->zeta1 - constants->m0;
    }
out:
    lsm_pool_free(&pool);
    return status;
}
