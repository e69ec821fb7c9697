/* A local fit at the nodes and at any x, and the rule for where the data support it. */
#include "smoother/local/fit.h"

#include "base/vector.h"

#include <string.h>

enum { BATCH = 1024 };

/* A value is wild if its variance is this many times both a row's and the window's plain mean's. */
static const double WILD_VARIANCE = 25;

/* Priestley-Chao's weights sum to about 1 inside the data, and to a half at each face. */
static const double LEAST_TOTAL = 0.4, MOST_TOTAL = 2;

/* The share of the rows that a tuned bandwidth may leave alone, so as not to bridge gaps. */
static const double ISOLATED_SHARE = 0.05;

/* One thread's window. */
typedef struct place {
    const lsm_local_fit *fit;
    const lsm_shortcut *shortcut; /* may be NULL */
    double x[LISSOM_MAX_INPUTS];
    size_t node; /* that x is, or LSM_ABSENT */
    lsm_sums_room room;
    lsm_moments moments, other;
    lsm_local_system system;
    double *change;
    bool direct; /* the shortcut did not serve */
} place;

static place place_new(lsm_pool *pool, const lsm_local_fit *fit)
{
    const lsm_monomials *basis = &fit->sources.basis;
    place self = {
        .fit = fit, .shortcut = fit->shortcut, .room = lsm_sums_room_new(pool, &fit->sources)};
    self.moments = lsm_moments_new(pool, basis);
    self.other = lsm_moments_new(pool, basis);
    self.system = lsm_local_system_new(pool, basis);
    self.change = LSM_NEW(pool, double, basis->terms);
    return self;
}

/* Solve the window at row i of `points`, and give the fit, whether or not it is supported. */
static double solve_at(place *self, lsm_matrix points, size_t i, bool is_node)
{
    const lsm_local_fit *fit = self->fit;
    const lsm_monomials *basis = &fit->sources.basis;
    double value = -fit->offset;

    for (size_t j = 0; j < points.columns; j++) {
        self->x[j] = LSM_AT(points, i, j);
    }
    self->node = is_node ? i : LSM_ABSENT;
    self->direct = self->shortcut == NULL ||
                   !self->shortcut->sum(self->shortcut, self->x, self->node, &self->moments);
    if (!self->direct) {
        lsm_local_solve(basis, &self->moments, &self->system);
        self->direct = !(self->system.error <= self->shortcut->tolerance) &&
                       !(is_node && i >= self->shortcut->own_nodes);
    }
    if (self->direct) {
        lsm_sum_directly(&fit->sources, self->x, LSM_NO_SLOPE, &self->room, &self->moments);
        lsm_local_solve(basis, &self->moments, &self->system);
    }
    if (fit->density > 0) {
        self->system.weights[0] = fit->density;
    }
    for (size_t k = 0; k < basis->terms; k++) {
        value += self->system.weights[k] * self->moments.response[k];
    }
    return value;
}

/* The sum of w l(x, .)^2 for a solved window; the moments of K^2 are left in `other`. */
static double variance_at(place *self, const lsm_sources *sources, const lsm_shortcut *squared)
{
    const double *a = self->system.weights;
    double sum = 0;

    if (self->direct || squared == NULL ||
        !squared->sum(squared, self->x, self->node, &self->other)) {
        lsm_sum_directly(sources, self->x, LSM_SQUARED, &self->room, &self->other);
    }
    for (size_t k = 0; k < sources->basis.terms; k++) {
        sum += a[k] * lsm_moments_row(&sources->basis, self->other.design, k, a);
    }
    return sum;
}

static bool is_supported(place *self)
{
    const lsm_local_fit *fit = self->fit;
    const double mass = self->moments.design[0], leverage = self->system.weights[0];

    if (fit->density > 0) {
        const double total = mass * fit->density;
        return total >= ldexp(LEAST_TOTAL, -(int)fit->sources.basis.inputs) && total <= MOST_TOTAL;
    }
    if (!self->system.estimable || !(mass > fit->least_mass)) {
        return false;
    }
    /* Where 0 <= K <= 1, the variance is at most l(x, x). */
    if (!fit->sources.window->fourth_order && leverage <= WILD_VARIANCE) {
        return true;
    }
    const double variance = variance_at(self, &fit->sources, fit->squared);
    const double plain =
        fit->sources.window->fourth_order ? 0 : self->other.design[0] / lsm_square(mass);
    return variance <= WILD_VARIANCE * fmax(1, plain);
}

/* Priestley-Chao's l(x, node) is its volume over its weight, times the window. */
static double row_factor(const lsm_local_fit *self, size_t node)
{
    return self->density > 0 ? self->sources.mass[node] / lsm_square(self->fit.summary->one[node])
                             : 1;
}

/*
 * The slope of the fitted function in a solved window. With the monomials held in place and K' the
 * window's slope, the row is K c.p + K' a.p, where M c = p'(0) - M' a; c is left in `change`.
 */
static double slope_at(place *self, int slope)
{
    const lsm_sources *sources = &self->fit->sources;
    const lsm_monomials *basis = &sources->basis;
    const double *a = self->system.weights;

    lsm_sum_directly(sources, self->x, slope, &self->room, &self->other);
    for (size_t k = 0; k < basis->terms; k++) {
        const double own = k == (size_t)slope + 1 ? 1 / sources->unit[slope] : 0;
        self->change[k] =
            self->fit->density > 0 ? 0 : own - lsm_moments_row(basis, self->other.design, k, a);
    }
    lsm_local_divide(basis, &self->system, self->change);
    return lsm_dot(basis->terms, self->change, self->moments.response) +
           lsm_dot(basis->terms, a, self->other.response);
}

static void write_row(const place *self, int slope, double *row)
{
    const lsm_sources *sources = &self->fit->sources;
    lsm_add_row(sources, self->x, slope, self->system.weights, &self->room, row);
    if (slope != LSM_NO_SLOPE) {
        lsm_add_row(sources, self->x, LSM_NO_SLOPE, self->change, &self->room, row);
    }
    for (size_t i = 0; self->fit->density > 0 && i < sources->summary->points; i++) {
        row[i] *= row_factor(self->fit, i);
    }
}

static lissom_status evaluate(const lsm_job *job, const lsm_fit *fit, lsm_matrix points, int slope,
                              const lsm_evaluation *out)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    place at = place_new(&pool, (const lsm_local_fit *)fit);

    LSM_TRY(lsm_pool_check(&pool, job));
    if (at.shortcut != NULL && at.shortcut->alters_window &&
        (slope != LSM_NO_SLOPE || out->rows.values != NULL)) {
        at.shortcut = NULL;
    }
    for (size_t i = 0; i < points.rows; i++) {
        double value = solve_at(&at, points, i, false);
        bool supported = isfinite(value) && is_supported(&at);
        if (supported && slope != LSM_NO_SLOPE) {
            supported = !at.system.deficient;
            value = slope_at(&at, slope);
        }
        if (out->values != NULL) {
            out->values[i] = supported ? value : NAN;
        }
        if (out->doubt != NULL) {
            out->doubt[i] = 0;
        }
        if (out->rows.values != NULL) {
            lsm_fill(out->rows.rows, supported ? 0 : NAN, lsm_column(out->rows, i));
            if (supported) {
                write_row(&at, slope, lsm_column(out->rows, i));
            }
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

typedef enum verdict { FULL, THIN, UNSUPPORTED } verdict;

/* A pass over the nodes. */
typedef struct sweep {
    lsm_local_fit *fit;
    verdict *verdicts;
    double *found; /* each node's error when fitting, and its variance when finishing */
    const lsm_sources *sources; /* of the variances */
    const lsm_shortcut *squared;
} sweep;

/* With weights that are not negative, a row's own value is always estimable, and never wild. */
static bool needs_guard(const lsm_local_fit *self)
{
    return self->density > 0 || self->sources.window->fourth_order;
}

static lissom_status fit_batch(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const sweep *work = context;
    lsm_local_fit *self = work->fit;
    const lsm_matrix nodes = self->fit.summary->nodes;
    lsm_pool pool = {0};
    place at = place_new(&pool, self);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_report(job, "fitting"));
    for (size_t i = index * BATCH; i < lsm_min(nodes.rows, (index + 1) * BATCH); i++) {
        self->fitted[i] = solve_at(&at, nodes, i, true);
        self->leverage[i] = at.system.weights[0] * row_factor(self, i);
        work->found[i] = at.direct || i >= self->shortcut->own_nodes ? at.system.error : 0;
        work->verdicts[i] = needs_guard(self) && !is_supported(&at) ? UNSUPPORTED
                            : at.system.deficient                   ? THIN
                                                                    : FULL;
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/*
 * Whether a search may take this bandwidth: all but a few rows have a window of full rank. A point
 * without a value drops out of a final fit's sums, and in a search is predicted by the mean.
 */
static bool review_nodes(lsm_local_fit *self, const sweep *work)
{
    const lsm_summary *summary = self->fit.summary;
    double isolated = 0;
    bool poles = false;

    for (size_t i = 0; i < summary->points; i++) {
        const lsm_point *point = lsm_list_at(&summary->tally->points, i);
        isolated += work->verdicts[i] != FULL ? point->count : 0;
        if (work->verdicts[i] == UNSUPPORTED) {
            poles = poles || self->density == 0;
            self->fitted[i] = self->tuning ? 0 : point->mean;
            self->leverage[i] = self->tuning ? 0 : 1 / point->weight;
        }
    }
    for (size_t i = summary->points; i < summary->nodes.rows; i++) {
        const lsm_cell *cell =
            lsm_list_at(&summary->tally->cells, (i - summary->points) / summary->cell_size);
        isolated += work->verdicts[i] != FULL ? cell->count / (double)summary->cell_size : 0;
        self->cell_error = work->found[i] > self->cell_error ? work->found[i] : self->cell_error;
    }
    return !poles && isolated <= fmax(1, ISOLATED_SHARE * summary->rows);
}

static lissom_status make_shortcut(const lsm_job *job, lsm_pool *pool, const lsm_local_fit *self,
                                   const lsm_sources *sources, bool squared,
                                   const lsm_shortcut **made)
{
    const size_t inputs = sources->basis.inputs;
    *made = NULL;
    if (self->meshed) {
        const lissom_status status =
            lsm_moment_mesh(job, pool, sources, squared, !self->tuning, made);
        if (status != LISSOM_OK || *made != NULL) {
            return status;
        }
    }
    if (sources->window->gaussian != NULL && inputs <= LSM_CELL_INPUTS) {
        return lsm_moment_field(job, pool, sources, squared, !self->tuning, made);
    }
    return inputs == 1 ? lsm_running_sums(job, pool, sources, squared, made) : LISSOM_OK;
}

static lissom_status at_nodes(const lsm_job *job, lsm_fit *fit, double *fitted, double *leverage)
{
    const lsm_local_fit *self = (const lsm_local_fit *)fit;
    (void)job;
    memcpy(fitted, self->fitted, fit->summary->nodes.rows * sizeof *fitted);
    memcpy(leverage, self->leverage, fit->summary->nodes.rows * sizeof *leverage);
    return LISSOM_OK;
}

static lissom_status variance_batch(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const sweep *work = context;
    const lsm_local_fit *self = work->fit;
    const lsm_matrix nodes = self->fit.summary->nodes;
    lsm_pool pool = {0};
    place at = place_new(&pool, self);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_report(job, "fitting"));
    for (size_t i = index * BATCH; i < lsm_min(nodes.rows, (index + 1) * BATCH); i++) {
        (void)solve_at(&at, nodes, i, true);
        const bool left_out =
            i < self->fit.summary->points && needs_guard(self) && !is_supported(&at);
        work->found[i] =
            left_out ? self->leverage[i] : variance_at(&at, work->sources, work->squared);
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status finish(const lsm_job *job, lsm_fit *fit)
{
    lissom_status status = LISSOM_OK;
    lsm_local_fit *self = (lsm_local_fit *)fit;
    const size_t nodes = fit->summary->nodes.rows;
    lsm_pool pool = {0};
    lsm_sources sources = self->sources;
    sweep work = {.fit = self,
                  .found = LSM_NEW(&pool, double, nodes),
                  .sources = &sources,
                  .squared = self->squared};

    sources.mass = LSM_NEW(&pool, double, nodes);
    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t i = 0; i < nodes; i++) {
        sources.mass[i] = self->sources.mass[i] * row_factor(self, i);
    }
    if (work.squared == NULL) {
        LSM_TRY(make_shortcut(job, &pool, self, &sources, true, &work.squared));
    }
    LSM_TRY(lsm_job_for(job, lsm_pieces(nodes, BATCH), variance_batch, &work));
    LSM_TRY(lsm_summary_total(job, fit->summary, work.found, &fit->df_squared));
    fit->span_size = nodes;
out:
    lsm_pool_free(&pool);
    return status;
}

static void close_fit(lsm_fit *fit)
{
    lsm_pool_free_owner(&((lsm_local_fit *)fit)->pool);
}

const lsm_fit_methods lsm_local_methods = {.close = close_fit,
                                           .at_nodes = at_nodes,
                                           .without = lsm_local_without,
                                           .finish = finish,
                                           .evaluate = evaluate};

lissom_status lsm_local_fit_solve(const lsm_job *job, lsm_local_fit *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = self->fit.summary;
    const size_t nodes = summary->nodes.rows;
    lsm_pool pool = {0};
    sweep work = {.fit = self, .verdicts = LSM_NEW(&pool, verdict, nodes)};
    double *errors = work.found = LSM_NEW(&pool, double, nodes);

    self->fitted = LSM_NEW(&self->pool, double, nodes);
    self->leverage = LSM_NEW(&self->pool, double, nodes);
    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(make_shortcut(job, &self->pool, self, &self->sources, false, &self->shortcut));
    if (self->sources.window->fourth_order && self->density == 0) {
        LSM_TRY(make_shortcut(job, &self->pool, self, &self->sources, true, &self->squared));
    }
    LSM_TRY(lsm_job_for(job, lsm_pieces(nodes, BATCH), fit_batch, &work));
    const bool admissible = review_nodes(self, &work);

    memcpy(errors, self->fitted, nodes * sizeof *errors);
    LSM_TRY(lsm_summary_whiten(job, summary, LSM_AS_IS, 0, lsm_matrix_over(errors, nodes, 1)));
    lsm_add_scaled(nodes, -1, summary->response, errors);
    self->fit.rss =
        admissible || !self->tuning ? summary->leftover + lsm_dot(nodes, errors, errors) : INFINITY;
    LSM_TRY(lsm_summary_total(job, summary, self->leverage, &self->fit.df));
    self->fit.rank = (size_t)fmin(2 * fmax(1, self->fit.df), (double)summary->rank);
out:
    lsm_pool_free(&pool);
    return status;
}
