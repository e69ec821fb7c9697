#include "tune/design.h"

#include "base/vector.h"
#include "kernel/basis.h"
#include "kernel/expansion.h"
#include "linalg/ridge.h"
#include "tune/criterion.h"

enum { MAX_TERM_RANK = 400, STEPS = 256 };

static bool is_on_axes(const lsm_design *self)
{
    return self->summary->tally->grain.form == LSM_AXES;
}

static void centre(const lsm_summary *summary, lsm_matrix white)
{
    for (size_t k = 0; k < white.columns; k++) {
        double *column = lsm_column(white, k);
        lsm_add_scaled(white.rows, -lsm_dot(white.rows, summary->one, column) / summary->weight,
                       summary->one, column);
    }
}

/* On the axes an input's features vary only at its own nodes, and centring removes the rest. */
static lsm_design_input survey(const lsm_design *self, size_t input)
{
    const lsm_summary *summary = self->summary;
    lsm_design_input own = {
        .x = lsm_columns(summary->nodes, input, 1), .low = INFINITY, .high = -INFINITY};
    bool held[STEPS + 1] = {false};

    if (is_on_axes(self)) {
        const lsm_cut *cut = lsm_axes_cut(&summary->tally->axes, input);
        own.first = (size_t)cut->first * LSM_ORDER;
        own.x = lsm_rows(own.x, own.first, (size_t)cut->count * LSM_ORDER);
    }
    for (size_t i = 0; i < own.x.rows; i++) {
        own.low = fmin(own.low, own.x.values[i]);
        own.high = fmax(own.high, own.x.values[i]);
    }
    for (size_t i = 0; own.high > own.low && i < own.x.rows; i++) {
        bool *step = &held[(size_t)((own.x.values[i] - own.low) / (own.high - own.low) * STEPS)];
        own.places += !*step;
        *step = true;
    }
    return own;
}

/* The products of the nodes' whitened and centred columns. The response takes the anchor's place.
 */
static lissom_status find_metric(const lsm_job *job, lsm_design *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = self->summary;
    const size_t nodes = summary->nodes.rows - 1;
    lsm_pool pool = {0};
    const lsm_matrix white = lsm_matrix_new(&pool, summary->rank, nodes + 1);
    const lsm_matrix products = lsm_matrix_new(&self->pool, nodes + 1, nodes + 1);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_pool_check(&self->pool, job));
    lsm_copy(lsm_block(summary->blocks, 0, 0, white.rows, nodes), white);
    lsm_copy(lsm_matrix_over(summary->response, white.rows, 1), lsm_columns(white, nodes, 1));
    centre(summary, white);
    lsm_add_square(job, 1, white, LSM_TRANSPOSED, products);
    lsm_mirror(products);
    self->metric = lsm_block(products, 0, 0, nodes, nodes);
    self->response = lsm_block(products, 0, nodes, nodes, 1);
    self->squares = LSM_AT(products, nodes, nodes);
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_design_start(const lsm_job *job, const lsm_summary *summary, lsm_design *self)
{
    lissom_status status = LISSOM_OK;
    const size_t nodes = summary->nodes.rows;

    *self = (lsm_design){.summary = summary};
    for (size_t j = 0; j < summary->nodes.columns; j++) {
        self->inputs[j] = survey(self, j);
    }
    if (is_on_axes(self)) {
        return find_metric(job, self);
    }
    self->response = lsm_matrix_new(&self->pool, nodes, 1);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    lsm_copy(lsm_matrix_over(summary->response, nodes, 1), self->response);
    centre(summary, self->response);
    self->squares = lsm_dot(nodes, self->response.values, self->response.values);
out:
    return status;
}

void lsm_design_free(lsm_design *self)
{
    for (size_t j = 0; j < LISSOM_MAX_INPUTS; j++) {
        lsm_pool_free(&self->terms[j].pool);
    }
    lsm_pool_free(&self->joint_pool);
    lsm_pool_free(&self->pool);
}

/*
 * A series is far cheaper to make than a basis of landmarks. But the basis is smaller, by much on
 * few places, and a term that is `kept` adds its size to every later trial.
 */
static lissom_status make_features(const lsm_job *job, const lsm_design *self, lsm_design_move move,
                                   bool kept, lsm_design_term *term)
{
    lissom_status status = LISSOM_OK;
    const lsm_design_input *own = &self->inputs[move.input];
    const double strength = move.gamma * self->summary->rows;
    const double tolerance = lsm_clamp(2e-3 / strength, LSM_RESOLUTION, 1e-4);
    lsm_expansion series;
    lsm_basis basis = {0};
    const bool expands = !kept && lsm_expansion_plan(own->low, own->high, move.bandwidth, tolerance,
                                                     own->places, &series);

    if (!expands) {
        LSM_TRY(lsm_basis_build(job, &lsm_gauss, &move.bandwidth, own->x, tolerance, MAX_TERM_RANK,
                                &basis));
    }
    term->features = lsm_matrix_new(&term->pool, own->x.rows, expands ? series.rank : basis.rank);
    LSM_TRY(lsm_pool_check(&term->pool, job));
    if (expands) {
        lsm_expansion_rows(&series, own->x.values, term->features);
    } else {
        lsm_copy(basis.at_candidates, term->features);
    }
out:
    lsm_basis_free(&basis);
    return status;
}

/* Unless it is `kept`, the image is only that at the input's own nodes. */
static lissom_status make_term(const lsm_job *job, const lsm_design *self, lsm_design_move move,
                               bool kept, lsm_design_term *term)
{
    lissom_status status = LISSOM_OK;
    const lsm_design_input *own = &self->inputs[move.input];

    *term = (lsm_design_term){0};
    if (isinf(move.bandwidth)) {
        return LISSOM_OK;
    }
    LSM_TRY(make_features(job, self, move, kept, term));
    if (is_on_axes(self)) {
        const lsm_matrix columns = lsm_columns(self->metric, own->first, own->x.rows);
        const lsm_matrix metric = kept ? columns : lsm_rows(columns, own->first, own->x.rows);
        term->image = lsm_matrix_new(&term->pool, metric.rows, term->features.columns);
        LSM_TRY(lsm_pool_check(&term->pool, job));
        lsm_multiply(job, 1, metric, LSM_AS_IS, term->features, LSM_AS_IS, 0, term->image);
    } else {
        LSM_TRY(lsm_summary_whiten(job, self->summary, LSM_AS_IS, 0, term->features));
        centre(self->summary, term->features);
        term->image = term->features;
    }
out:
    return status;
}

/* The products of an input's features with as many of the images, from `first`, as `to` has rows.
 */
static void cross(const lsm_job *job, const lsm_design *self, size_t input, lsm_matrix features,
                  size_t first, lsm_matrix to)
{
    if (to.rows > 0 && to.columns > 0) {
        lsm_multiply(
            job, 1,
            lsm_block(self->images, self->inputs[input].first, first, features.rows, to.rows),
            LSM_TRANSPOSED, features, LSM_AS_IS, 0, to);
    }
}

static lissom_status join_terms(const lsm_job *job, lsm_design *self)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = self->summary->nodes.columns;

    for (size_t j = 0; j < inputs; j++) {
        self->first[j + 1] = self->first[j] + self->terms[j].features.columns;
    }
    const size_t rank = self->first[inputs];
    lsm_pool_free(&self->joint_pool);
    self->images = lsm_matrix_new(&self->joint_pool, self->response.rows, rank + 1);
    self->gram = lsm_matrix_new(&self->joint_pool, rank + 1, rank + 1);
    LSM_TRY(lsm_pool_check(&self->joint_pool, job));
    for (size_t j = 0; j < inputs; j++) {
        lsm_copy(self->terms[j].image, lsm_columns(self->images, self->first[j], 0));
    }
    lsm_copy(self->response, lsm_columns(self->images, rank, 1));
    for (size_t j = 0; is_on_axes(self) && j < inputs; j++) {
        const size_t first = self->first[j];
        cross(job, self, j, self->terms[j].features, first,
              lsm_block(self->gram, first, first, rank + 1 - first, self->first[j + 1] - first));
    }
    if (!is_on_axes(self)) {
        lsm_add_square(job, 1, self->images, LSM_TRANSPOSED, self->gram);
    }
    LSM_AT(self->gram, rank, rank) = self->squares;
out:
    return status;
}

typedef struct changing {
    lsm_design *design;
    const lsm_design_move *moves;
} changing;

static lissom_status change_term(const lsm_job *job, void *context, size_t k)
{
    const changing *self = context;
    lsm_design_term *term = &self->design->terms[self->moves[k].input];
    lsm_pool_free(&term->pool);
    return make_term(job, self->design, self->moves[k], true, term);
}

lissom_status lsm_design_change(const lsm_job *job, lsm_design *self, size_t count,
                                const lsm_design_move *moves)
{
    const lissom_status status = lsm_job_for(job, count, change_term, &(changing){self, moves});
    return status == LISSOM_OK ? join_terms(job, self) : status;
}

static lissom_status score_fit(const lsm_job *job, lsm_fit *fit, double *score)
{
    return lsm_score(job, &(lsm_scoring){.criterion = &lsm_reml}, fit, score);
}

/* The score from the lower triangle of the products of [features, response], which is lost. */
static lissom_status score_gram(const lsm_job *job, const lsm_design *self, lsm_matrix gram,
                                double gamma, double bar, double *score)
{
    lissom_status status = LISSOM_OK;
    const size_t rank = gram.rows - 1;
    const double squares = self->squares + self->summary->leftover;
    lsm_fit fit = {.summary = self->summary, .setting.gamma = gamma, .df = 1};
    lsm_pool pool = {0};
    lsm_ridge_fit ridge = {.factor = lsm_block(gram, 0, 0, rank, rank),
                           .coefficients = LSM_NEW(&pool, double, rank),
                           .gamma = gamma,
                           .squares = squares};

    *score = INFINITY;
    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t k = 0; k < rank; k++) {
        ridge.coefficients[k] = LSM_AT(gram, rank, k);
    }
    LSM_TRY(lsm_ridge_factor(job, &ridge));
    fit.rss = fit.penalised = ridge.penalised;
    fit.log_det = ridge.log_det;
    LSM_TRY(score_fit(job, &fit, score));

    /*
     * The degrees of freedom cost most. They only raise the score, and only past half the rows. By
     * Jensen's inequality, they are at most those of equal eigenvalues with this determinant.
     */
    if (isfinite(*score) && *score <= bar && rank > 0 &&
        1 - (double)rank * expm1(-fit.log_det / (double)rank) > self->summary->rows / 2) {
        const lsm_matrix inverse = lsm_matrix_new(&pool, rank, rank);
        LSM_TRY(lsm_pool_check(&pool, job));
        LSM_TRY(lsm_ridge_finish(job, &ridge, inverse));
        fit.df = ridge.df;
        LSM_TRY(score_fit(job, &fit, score));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_design_score(const lsm_job *job, const lsm_design *self, double gamma,
                               double *score)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const lsm_matrix gram = lsm_matrix_new(&pool, self->gram.rows, self->gram.rows);

    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_copy(self->gram, gram);
    LSM_TRY(score_gram(job, self, gram, gamma, INFINITY, score));
out:
    lsm_pool_free(&pool);
    return status;
}

/* The new term comes first, and the old one is left out. */
lissom_status lsm_design_try(const lsm_job *job, const lsm_design *self, lsm_design_move move,
                             double bar, double *score)
{
    lissom_status status = LISSOM_OK;
    const size_t before = self->first[move.input], end = self->first[move.input + 1];
    const size_t after = self->gram.rows - end;
    lsm_design_term term;

    LSM_TRY(make_term(job, self, move, false, &term));
    const size_t own = term.features.columns, rest = own + before;
    const lsm_matrix gram = lsm_matrix_new(&term.pool, rest + after, rest + after);
    const lsm_matrix corner = lsm_block(gram, 0, 0, own, own);
    LSM_TRY(lsm_pool_check(&term.pool, job));
    if (own > 0 && is_on_axes(self)) {
        lsm_multiply(job, 1, term.image, LSM_TRANSPOSED, term.features, LSM_AS_IS, 0, corner);
    } else {
        lsm_add_square(job, 1, term.features, LSM_TRANSPOSED, corner);
    }
    cross(job, self, move.input, term.features, 0, lsm_block(gram, own, 0, before, own));
    cross(job, self, move.input, term.features, end, lsm_block(gram, rest, 0, after, own));
    lsm_copy(lsm_block(self->gram, 0, 0, before, before),
             lsm_block(gram, own, own, before, before));
    lsm_copy(lsm_block(self->gram, end, 0, after, before),
             lsm_block(gram, rest, own, after, before));
    lsm_copy(lsm_block(self->gram, end, end, after, after),
             lsm_block(gram, rest, rest, after, after));
    LSM_TRY(score_gram(job, self, gram, move.gamma, bar, score));
out:
    lsm_pool_free(&term.pool);
    return status;
}
