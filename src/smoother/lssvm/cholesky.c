/*
 * LS-SVM as ridge regression on a basis, by Cholesky. The features are made a stretch of nodes at a
 * time, so memory beyond the summary and the basis goes as the square of the rank.
 *
 * The span is the centred features divided by B's factor, and then the constant.
 */
#include "smoother/lssvm/cholesky.h"

#include "base/vector.h"
#include "linalg/ridge.h"

#include <string.h>

enum { PIECE = 512 };

static void close_fit(lsm_fit *fit)
{
    lsm_basis_free(&((lsm_cholesky_fit *)fit)->basis);
    lsm_pool_free_owner(&((lsm_cholesky_fit *)fit)->pool);
}

static lissom_status solve(const lsm_job *job, lsm_cholesky_fit *self, double gamma)
{
    lissom_status status = LISSOM_OK;
    lsm_fit *fit = &self->fit;
    const size_t rank = fit->rank;
    double *w = self->coefficients;
    lsm_ridge_fit ridge = {
        .factor = self->factor, .coefficients = w, .gamma = gamma, .squares = self->squares};

    fit->setting.gamma = gamma;
    fit->rss = INFINITY;
    lsm_copy(self->gram, self->factor);
    memcpy(w, self->target, rank * sizeof *w);
    LSM_TRY(lsm_ridge_factor(job, &ridge));
    if (!isfinite(ridge.penalised)) {
        goto out;
    }
    LSM_TRY(lsm_ridge_finish(job, &ridge, self->root));
    fit->rss = ridge.rss;
    fit->df = ridge.df;
    fit->penalised = ridge.penalised;
    fit->log_det = ridge.log_det + gamma * self->missed;
    if (self->basis.product == NULL) {
        memcpy(self->alpha, w, rank * sizeof *w);
        lsm_solve_left(job, self->basis.factor, LSM_TRANSPOSED,
                       lsm_matrix_over(self->alpha, rank, 1));
    }
    self->intercept = self->level - lsm_dot(rank, self->mean, w);
out:
    return status;
}

static void set_gamma(lsm_fit *fit, double gamma, bool needs_df)
{
    (void)needs_df;
    /* A failure leaves rss infinite. */
    (void)solve(&(lsm_job){.threads = 1}, (lsm_cholesky_fit *)fit, gamma);
}

/* Functions of the nodes, a piece of them a task. */
typedef struct tabulation {
    const lsm_cholesky_fit *fit;
    size_t first;
    lsm_matrix values;
    bool spanned; /* the span, and not the features */
} tabulation;

static lissom_status tabulate_piece(const lsm_job *job, void *context, size_t task)
{
    const tabulation *work = context;
    const lsm_cholesky_fit *self = work->fit;
    const size_t count = lsm_min(PIECE, work->values.rows - task * PIECE), rank = self->fit.rank;
    const lsm_matrix values = lsm_block(work->values, task * PIECE, 0, count, rank);

    lsm_cover_features(job, &self->basis, self->fit.summary->nodes, work->first + task * PIECE,
                       values);
    if (work->spanned) {
        double *ones = lsm_column(values, rank);
        lsm_fill(count, 1, ones);
        for (size_t k = 0; k < rank; k++) {
            lsm_add_scaled(count, -self->mean[k], ones, lsm_column(values, k));
        }
        lsm_solve_right(job, self->factor, LSM_TRANSPOSED, values);
    }
    return lsm_job_report(job, "fitting");
}

static lissom_status features(const lsm_job *job, const void *context, size_t first,
                              lsm_matrix values)
{
    return lsm_job_for(job, lsm_pieces(values.rows, PIECE), tabulate_piece,
                       &(tabulation){context, first, values, false});
}

static lissom_status span(const lsm_job *job, const void *context, size_t first, lsm_matrix values)
{
    return lsm_job_for(job, lsm_pieces(values.rows, PIECE), tabulate_piece,
                       &(tabulation){context, first, values, true});
}

/*
 * Unless they are NULL: the fit, and the prior variance that the basis misses, over sigma^2.
 * `room` is left with the span at each point, unless `missed` is NULL.
 */
static void reach(const lsm_job *job, const lsm_cholesky_fit *self, lsm_matrix points, int slope,
                  lsm_matrix room, double *values, double *missed)
{
    const lsm_basis *basis = &self->basis;
    const bool by_landmarks = basis->product == NULL;

    if (by_landmarks) {
        lsm_kernel_matrix(job, basis->kernel, basis->bandwidth, basis->landmarks, points, slope,
                          room);
    } else {
        lsm_basis_columns(job, basis, points, slope, room);
    }
    if (values != NULL) {
        lsm_fill(points.rows, slope == LSM_NO_SLOPE ? self->intercept : 0, values);
        lsm_apply(1, room, LSM_TRANSPOSED, by_landmarks ? self->alpha : self->coefficients, 1,
                  values);
    }
    if (missed == NULL) {
        return;
    }
    if (by_landmarks) {
        lsm_solve_left(job, basis->factor, LSM_AS_IS, room);
    }
    for (size_t i = 0; i < points.rows; i++) {
        double *phi = lsm_column(room, i);
        const double prior = lsm_kernel_variance(basis->kernel, basis->bandwidth, points, i, slope);
        missed[i] = self->fit.setting.gamma * fmax(0, prior - lsm_dot(basis->rank, phi, phi));
        lsm_add_scaled(basis->rank, slope == LSM_NO_SLOPE ? -1 : 0, self->mean, phi);
    }
    lsm_solve_left(job, self->factor, LSM_AS_IS, room);
}

static lissom_status evaluate(const lsm_job *job, const lsm_fit *fit, lsm_matrix points, int slope,
                              const lsm_evaluation *out)
{
    lissom_status status = LISSOM_OK;
    const lsm_cholesky_fit *self = (const lsm_cholesky_fit *)fit;
    const size_t rank = fit->rank;
    const bool has_rows = out->rows.values != NULL;
    lsm_pool pool = {0};
    const lsm_matrix room = lsm_matrix_new(&pool, rank, points.rows);
    double *missed = has_rows ? LSM_NEW(&pool, double, points.rows) : NULL;

    LSM_TRY(lsm_pool_check(&pool, job));
    reach(job, self, points, slope, room, out->values, missed);
    if (!has_rows) {
        goto out;
    }
    lsm_copy(room, out->rows);
    if (out->doubt != NULL) {
        lsm_solve_left(job, self->factor, LSM_TRANSPOSED, room);
    }
    for (size_t i = 0; i < points.rows; i++) {
        const double *divided = lsm_column(room, i);
        LSM_AT(out->rows, rank, i) = (slope == LSM_NO_SLOPE) / fit->summary->weight;
        if (out->doubt != NULL) {
            out->doubt[i] = missed[i] + lsm_dot(rank, divided, divided) / fit->setting.gamma;
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status posterior_variance(const lsm_job *job, const lsm_fit *fit, lsm_matrix points,
                                        int slope, double *values, double *variance)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const lsm_matrix room = lsm_matrix_new(&pool, fit->rank, points.rows);

    LSM_TRY(lsm_pool_check(&pool, job));
    reach(job, (const lsm_cholesky_fit *)fit, points, slope, room, values, variance);
    for (size_t i = 0; i < points.rows; i++) {
        variance[i] += (slope == LSM_NO_SLOPE) / fit->summary->weight +
                       lsm_dot(room.rows, lsm_column(room, i), lsm_column(room, i));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

typedef struct leveraging {
    const lsm_cholesky_fit *fit;
    double *fitted, *leverage;
} leveraging;

/*
 * What a drawn basis misses at a point is taken as that point's own, so the fit follows its
 * residual as far as the whole kernel would. Otherwise a row that the basis serves ill would pass
 * for an outlier.
 */
static lissom_status leverage_piece(const lsm_job *job, void *context, size_t task)
{
    lissom_status status = LISSOM_OK;
    const leveraging *work = context;
    const lsm_summary *summary = work->fit->fit.summary;
    const size_t first = task * PIECE, count = lsm_min(PIECE, summary->nodes.rows - first);
    double *fitted = work->fitted + first, missed[PIECE];
    lsm_pool pool = {0};
    const lsm_matrix room = lsm_matrix_new(&pool, work->fit->fit.rank, count);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_report(job, "fitting"));
    reach(job, work->fit, lsm_rows(summary->nodes, first, count), LSM_NO_SLOPE, room, fitted,
          missed);
    for (size_t i = 0; i < count; i++) {
        double *own = &work->leverage[first + i];
        *own = 1 / summary->weight + lsm_dot(room.rows, lsm_column(room, i), lsm_column(room, i));
        if (work->fit->drawn) {
            const double one = summary->one[first + i], weight = one * one;
            const double share = weight * missed[i] / (1 + weight * missed[i]);
            fitted[i] += share * (summary->response[first + i] / one - fitted[i]);
            *own += share * (1 / weight - *own);
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status at_nodes(const lsm_job *job, lsm_fit *fit, double *fitted, double *leverage)
{
    return lsm_job_for(job, lsm_pieces(fit->summary->nodes.rows, PIECE), leverage_piece,
                       &(leveraging){(const lsm_cholesky_fit *)fit, fitted, leverage});
}

/* The span's Gram matrix has the eigenvalues of the smoother matrix. */
static lissom_status finish(const lsm_job *job, lsm_fit *fit)
{
    lissom_status status = LISSOM_OK;
    lsm_cholesky_fit *self = (lsm_cholesky_fit *)fit;
    const size_t rank = fit->rank;
    const lsm_matrix gram = lsm_matrix_new(&self->pool, rank + 1, rank + 1);

    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_job_report(job, "fitting"));
    lsm_set_identity(lsm_block(gram, 0, 0, rank, rank));
    lsm_add_square(job, -1 / fit->setting.gamma, self->root, LSM_AS_IS,
                   lsm_block(gram, 0, 0, rank, rank));
    lsm_mirror(gram);
    fit->df_squared = 1 + lsm_dot(gram.rows * gram.rows, gram.values, gram.values);
    LSM_AT(gram, rank, rank) = fit->summary->weight;
    fit->span_size = rank + 1;
    fit->span_gram = gram;
out:
    return status;
}

static const lsm_fit_methods methods = {.close = close_fit,
                                        .set_gamma = set_gamma,
                                        .at_nodes = at_nodes,
                                        .finish = finish,
                                        .evaluate = evaluate,
                                        .variance = posterior_variance,
                                        .span = span};

lissom_status lsm_cholesky_fit_create(const lsm_job *job, const lsm_summary *summary,
                                      const lsm_setting *setting, lsm_cholesky_fit **self)
{
    *self = LSM_NEW_OWNER(lsm_cholesky_fit);
    if (*self == NULL) {
        return lsm_fail_memory(job->error);
    }
    (*self)->methods = methods;
    (*self)->fit = (lsm_fit){.methods = &(*self)->methods, .summary = summary, .setting = *setting};
    return LISSOM_OK;
}

lissom_status lsm_cholesky_fit_gather(const lsm_job *job, lsm_cholesky_fit *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = self->fit.summary;
    const size_t rank = self->fit.rank = self->basis.rank;
    const lsm_matrix products = lsm_matrix_new(&self->pool, rank + 2, rank + 2);
    double kept = 0;

    self->mean = LSM_NEW(&self->pool, double, rank);
    self->target = LSM_NEW(&self->pool, double, rank);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_cover_gram(job, &self->basis, summary, (lsm_stage){features, self}, products));
    for (size_t k = 0; k < rank && self->drawn; k++) {
        kept += LSM_AT(products, k, k);
        /* Above the diagonal, L holds only rounding. */
        lsm_fill(k, 0, lsm_column(self->basis.factor, k));
    }
    self->missed = self->drawn ? fmax(0, summary->weight - kept) : 0;
    self->squares = lsm_ridge_centre(products, self->mean, self->target, &self->level);
    self->gram = lsm_block(products, 0, 0, rank, rank);
out:
    return status;
}

lissom_status lsm_cholesky_fit_solve(const lsm_job *job, lsm_cholesky_fit *self)
{
    lissom_status status = LISSOM_OK;
    const size_t rank = self->fit.rank = self->basis.rank;

    self->factor = lsm_matrix_new(&self->pool, rank, rank);
    self->root = lsm_matrix_new(&self->pool, rank, rank);
    self->coefficients = LSM_NEW(&self->pool, double, rank);
    self->alpha = LSM_NEW(&self->pool, double, rank);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(solve(job, self, self->fit.setting.gamma));
out:
    return status;
}
