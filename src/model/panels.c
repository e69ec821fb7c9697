/*
 * A panel is halved until its Chebyshev interpolant agrees with the curve at its ends, at its
 * middle and at the curve's nodes within it. The edges are dyadic, as the knots of splines are.
 * Points in a panel that holds too few to repay the work are evaluated as they are.
 */
#include "model/panels.h"

#include "kernel/local.h"

#include <stdlib.h>

enum { COLUMNS = LSM_PANEL_COLUMNS, CHECKS = 3, PROBES = LSM_ORDER + CHECKS };

/* One point in STRIDE is sampled, to tell where the points are. */
enum { FEWEST_POINTS = 4096, STRIDE = 32, FEWEST_SAMPLED = 2, TASK_POINTS = 16384 };

/* The first panels reach twice the range beyond each end. */
enum { FIRST_PANELS = 80, MOST_HALVINGS = 40 };
static const double FIRST_EDGE = -2, FIRST_WIDTH = 1.0 / 16;

/* Even slots over all the panels, which narrow the search for a point's own. */
enum { SLOTS_A_PANEL = 256, SLOTS = FIRST_PANELS * SLOTS_A_PANEL };

/* In standard errors. The error between the checks can be a few times that at them. */
static const double TOLERANCE = 2e-4;

typedef enum verdict { OPEN, TRUSTED, DIRECT } verdict;

typedef struct panel {
    double from, width;
    verdict verdict;
    lsm_quad coefficients[LSM_ORDER]; /* a lane for each column */
} panel;

typedef struct tiling {
    const lsm_dear_curve *curve;
    lsm_list panels; /* from left to right, without gaps */
    lsm_matrix sample, nodes, at_nodes;
    double *edges;
    size_t *slots; /* the panel in which each starts */
    lsm_matrix points, found;
    bool *left_over;
} tiling;

LSM_INLINE void interpolate(const panel *self, double x, lsm_quad *values)
{
    double t[LSM_ORDER2];
    lsm_chebyshev_values(2 * (x - self->from) / self->width - 1, t);
    *values = (lsm_quad){0};
    for (size_t k = 0; k < LSM_ORDER; k++) {
        *values += t[k] * self->coefficients[k];
    }
}

static size_t count_below(lsm_matrix sorted, double x)
{
    return lsm_knots_below(sorted.values, sorted.rows, x);
}

static bool agrees(const tiling *self, const panel *own, lsm_matrix x, lsm_matrix found,
                   size_t first, size_t end)
{
    bool close = true;
    for (size_t i = first; close && i < end; i++) {
        const double se = fmax(LSM_AT(found, i, LSM_PANEL_SE), self->curve->least_se);
        lsm_quad values;
        interpolate(own, x.values[i], &values);
        for (size_t c = 0; c < COLUMNS; c++) {
            close = close && fabs(values[c] - LSM_AT(found, i, c)) <= TOLERANCE * se;
        }
    }
    return close;
}

/* Fit a panel to its probes, and tell whether it can stand for the curve. */
static bool fit_panel(const tiling *self, const double *transform, lsm_matrix x, lsm_matrix found,
                      panel *own)
{
    for (size_t k = 0; k < LSM_ORDER; k++) {
        for (size_t node = 0; node < LSM_ORDER; node++) {
            for (size_t c = 0; c < COLUMNS; c++) {
                own->coefficients[k][c] += transform[k + node * LSM_ORDER] * LSM_AT(found, node, c);
            }
        }
    }
    return agrees(self, own, x, found, LSM_ORDER, PROBES) &&
           agrees(self, own, self->nodes, self->at_nodes, count_below(self->nodes, own->from),
                  count_below(self->nodes, own->from + own->width));
}

static bool add_panel(const tiling *self, double from, double width, lsm_list *panels, size_t *open)
{
    const bool repays =
        count_below(self->sample, from + width) - count_below(self->sample, from) >= FEWEST_SAMPLED;
    *open += repays;
    return lsm_list_append(
        panels, &(panel){.from = from, .width = width, .verdict = repays ? OPEN : DIRECT}, 1);
}

static void place_probes(const lsm_list *panels, double *x)
{
    double share[PROBES] = {[LSM_ORDER] = 0, 0.5, 1};
    for (size_t node = 0; node < LSM_ORDER; node++) {
        share[node] = (1 + lsm_chebyshev_node(node)) / 2;
    }
    for (size_t i = 0; i < panels->count; i++) {
        const panel *own = lsm_list_at(panels, i);
        for (size_t k = 0; own->verdict == OPEN && k < PROBES; k++) {
            *x++ = own->from + own->width * share[k];
        }
    }
}

/* Trust or halve each of the `open` panels, and count those that are then open. */
static lissom_status refine(const lsm_job *job, tiling *self, size_t *open)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    lsm_list before = self->panels;
    const lsm_matrix x = lsm_matrix_new(&pool, *open * PROBES, 1),
                     found = lsm_matrix_new(&pool, x.rows, COLUMNS);
    double transform[LSM_ORDER * LSM_ORDER];
    bool added = true;

    self->panels = (lsm_list){.size = sizeof(panel)};
    *open = 0;
    LSM_TRY(lsm_pool_check(&pool, job));
    place_probes(&before, x.values);
    LSM_TRY(self->curve->evaluate(job, self->curve->context, x, found));
    lsm_chebyshev_transform(transform);
    for (size_t i = 0, probe = 0; added && i < before.count; i++) {
        panel *own = lsm_list_at(&before, i);
        const double half = own->width / 2;
        if (own->verdict == OPEN) {
            const bool fits = fit_panel(self, transform, lsm_rows(x, probe, PROBES),
                                        lsm_rows(found, probe, PROBES), own);
            own->verdict = fits ? TRUSTED : OPEN;
            probe += PROBES;
        }
        added = own->verdict != OPEN
                    ? lsm_list_append(&self->panels, own, 1)
                    : add_panel(self, own->from, half, &self->panels, open) &&
                          add_panel(self, own->from + half, half, &self->panels, open);
    }
    status = added ? LISSOM_OK : lsm_fail_memory(job->error);
out:
    free(before.items);
    lsm_pool_free(&pool);
    return status;
}

static lissom_status tile(const lsm_job *job, lsm_pool *pool, tiling *self)
{
    lissom_status status = LISSOM_OK;
    size_t open = 0;

    self->sample = lsm_matrix_new(pool, self->points.rows / STRIDE, 1);
    self->nodes = lsm_matrix_new(pool, self->curve->nodes.rows, 1);
    self->at_nodes = lsm_matrix_new(pool, self->nodes.rows, COLUMNS);
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t k = 0; k < self->sample.rows; k++) {
        /* The offset keeps points that repeat themselves from showing one part only. */
        self->sample.values[k] = self->points.values[k * STRIDE + k % (STRIDE - 1)];
    }
    lsm_sort(self->sample.rows, self->sample.values);
    lsm_copy(self->curve->nodes, self->nodes);
    lsm_sort(self->nodes.rows, self->nodes.values);
    LSM_TRY(self->curve->evaluate(job, self->curve->context, self->nodes, self->at_nodes));
    for (size_t k = 0; k < FIRST_PANELS; k++) {
        if (!add_panel(self, FIRST_EDGE + (double)k * FIRST_WIDTH, FIRST_WIDTH, &self->panels,
                       &open)) {
            return lsm_fail_memory(job->error);
        }
    }
    for (int round = 0; open > 0 && round < MOST_HALVINGS; round++) {
        LSM_TRY(refine(job, self, &open));
    }
    self->edges = LSM_NEW(pool, double, self->panels.count);
    self->slots = LSM_NEW(pool, size_t, SLOTS + 1);
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t k = 0; k < self->panels.count; k++) {
        self->edges[k] = ((const panel *)lsm_list_at(&self->panels, k))->from;
    }
    for (size_t slot = 0, k = 0; slot <= SLOTS; slot++) {
        const double x = FIRST_EDGE + (double)slot * (FIRST_WIDTH / SLOTS_A_PANEL);
        while (k + 1 < self->panels.count && self->edges[k + 1] <= x) {
            k++;
        }
        self->slots[slot] = k;
    }
out:
    return status;
}

LSM_VECTORISED static void look_up(void *context, size_t task)
{
    const tiling *self = context;
    const size_t end = lsm_min(self->points.rows, (task + 1) * TASK_POINTS);

    for (size_t i = task * TASK_POINTS; i < end; i++) {
        const double x = self->points.values[i];
        const size_t *slot =
            self->slots +
            (int)lsm_clamp((x - FIRST_EDGE) * (SLOTS_A_PANEL / FIRST_WIDTH), 0, SLOTS - 1);
        const panel *own = (const panel *)self->panels.items + slot[0] +
                           lsm_knots_below(self->edges + slot[0] + 1, slot[1] - slot[0], x);
        lsm_quad values = {0};
        self->left_over[i] = own->verdict != TRUSTED || x < own->from || x > own->from + own->width;
        if (!self->left_over[i]) {
            interpolate(own, x, &values);
        }
        for (size_t c = 0; c < COLUMNS; c++) {
            LSM_AT(self->found, i, c) = values[c];
        }
    }
}

static lissom_status evaluate_rest(const lsm_job *job, lsm_pool *pool, const tiling *self)
{
    lissom_status status = LISSOM_OK;
    size_t count = 0;

    for (size_t i = 0; i < self->points.rows; i++) {
        count += self->left_over[i];
    }
    size_t *row = LSM_NEW(pool, size_t, count);
    const lsm_matrix x = lsm_matrix_new(pool, count, 1),
                     found = lsm_matrix_new(pool, count, COLUMNS);
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t i = 0, k = 0; k < count; i++) {
        row[k] = i;
        x.values[k] = self->points.values[i];
        k += self->left_over[i];
    }
    LSM_TRY(self->curve->evaluate(job, self->curve->context, x, found));
    for (size_t c = 0; c < COLUMNS; c++) {
        for (size_t k = 0; k < count; k++) {
            LSM_AT(self->found, row[k], c) = LSM_AT(found, k, c);
        }
    }
out:
    return status;
}

lissom_status lsm_panels_evaluate(const lsm_job *job, const lsm_dear_curve *curve,
                                  lsm_matrix points, lsm_matrix found)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    tiling self = {
        .curve = curve, .panels = {.size = sizeof(panel)}, .points = points, .found = found};

    if (points.rows < FEWEST_POINTS + 2 * curve->nodes.rows) {
        return curve->evaluate(job, curve->context, points, found);
    }
    self.left_over = LSM_NEW(&pool, bool, points.rows);
    LSM_TRY(tile(job, &pool, &self));
    lsm_job_spread(job, lsm_pieces(points.rows, TASK_POINTS), look_up, &self);
    LSM_TRY(evaluate_rest(job, &pool, &self));
out:
    free(self.panels.items);
    lsm_pool_free(&pool);
    return status;
}
