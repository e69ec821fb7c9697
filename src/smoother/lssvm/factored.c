/*
 * LS-SVM as ridge regression on the features of a kernel's factor.
 *
 * Its span is the centred features, rotated by the ridge's Q', and then the constant.
 */
#include "base/vector.h"
#include "kernel/basis.h"
#include "linalg/ridge.h"
#include "smoother/lssvm/paths.h"

#include <string.h>

enum { MAX_CANDIDATES = 16384, STRETCH = 4096, MAX_CACHED = 1 << 26 };

typedef struct factored {
    lsm_fit fit;
    lsm_pool pool;
    lsm_basis basis;
    lsm_ridge ridge;
    double tolerance;
    lsm_matrix rotation; /* Q', once it is needed */
    lsm_matrix rotated;  /* the span at every node, once it is needed and if it is not too large */
    double *coefficients;
    double *alpha,
        *features_alpha; /* the multipliers at the nodes, and their sum on each feature */
} factored;

static void close_fit(lsm_fit *fit)
{
    factored *self = (factored *)fit;
    lsm_basis_free(&self->basis);
    lsm_pool_free_owner(&self->pool);
}

static lissom_status features_at_nodes(const lsm_job *job, const void *context, size_t first,
                                       lsm_matrix values)
{
    const factored *self = context;
    const lsm_matrix nodes = self->fit.summary->nodes;
    if (self->basis.at_candidates.rows == nodes.rows) {
        lsm_copy(lsm_rows(self->basis.at_candidates, first, values.rows), values);
    } else {
        lsm_basis_rows(job, &self->basis, lsm_rows(nodes, first, values.rows), values);
    }
    return LISSOM_OK;
}

static void set_gamma(lsm_fit *fit, double gamma, bool needs_df)
{
    lsm_ridge *ridge = &((factored *)fit)->ridge;
    const bool solved = lsm_ridge_solve(ridge, gamma);
    (void)needs_df;
    fit->setting.gamma = gamma;
    fit->rss = solved ? ridge->rss : INFINITY;
    fit->df = ridge->df;
    fit->penalised = ridge->penalised;
    fit->log_det = ridge->log_det;
}

static lissom_status find_rotation(const lsm_job *job, factored *self)
{
    lissom_status status = LISSOM_OK;
    if (self->rotation.values == NULL) {
        self->rotation = lsm_matrix_new(&self->pool, self->fit.rank, self->fit.rank);
        LSM_TRY(lsm_pool_check(&self->pool, job));
        LSM_TRY(lsm_ridge_rotation(job, &self->ridge, self->rotation));
    }
out:
    return status;
}

static lissom_status span(const lsm_job *job, const void *context, size_t first, lsm_matrix values)
{
    lissom_status status = LISSOM_OK;
    const factored *self = context;
    const size_t rank = self->fit.rank;
    lsm_pool pool = {0};
    const lsm_matrix features = lsm_matrix_new(&pool, values.rows, rank);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(features_at_nodes(job, self, first, features));
    double *ones = lsm_column(values, rank);
    lsm_fill(values.rows, 1, ones);
    for (size_t k = 0; k < rank; k++) {
        lsm_add_scaled(values.rows, -self->ridge.mean[k], ones, lsm_column(features, k));
    }
    lsm_multiply(job, 1, features, LSM_AS_IS, self->rotation, LSM_TRANSPOSED, 0,
                 lsm_columns(values, 0, rank));
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status at_nodes(const lsm_job *job, lsm_fit *fit, double *fitted, double *leverage)
{
    lissom_status status = LISSOM_OK;
    factored *self = (factored *)fit;
    const size_t nodes = fit->summary->nodes.rows, rank = fit->rank;
    const bool known = self->rotated.values != NULL, cached = nodes * rank <= MAX_CACHED;
    lsm_pool pool = {0};
    double *room = LSM_NEW(&pool, double, lsm_min(nodes, STRETCH));

    LSM_TRY(find_rotation(job, self));
    if (!known && cached) {
        self->rotated = lsm_matrix_new(&self->pool, nodes, rank + 1);
    }
    const lsm_matrix passing = lsm_matrix_new(&pool, cached ? 0 : STRETCH, cached ? 0 : rank + 1);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t first = 0; first < nodes; first += STRETCH) {
        const size_t count = lsm_min(STRETCH, nodes - first);
        const lsm_matrix part =
            cached ? lsm_rows(self->rotated, first, count) : lsm_rows(passing, 0, count);
        if (!known) {
            LSM_TRY(span(job, self, first, part));
        }
        lsm_fill(count, self->ridge.level, fitted + first);
        lsm_apply(1, lsm_columns(part, 0, rank), LSM_AS_IS, self->ridge.solution, 1,
                  fitted + first);
        lsm_ridge_forms(&self->ridge, part, room, leverage + first);
        lsm_add_scaled(count, 1 / self->ridge.weight, lsm_column(part, rank), leverage + first);
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/* The multipliers alpha = gamma W (y - fit), which reach the points that the factor does not. */
static lissom_status find_multipliers(const lsm_job *job, factored *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = self->fit.summary;
    const lsm_matrix features = self->basis.at_candidates;
    const lsm_matrix alpha = lsm_matrix_new(&self->pool, features.rows, 1);
    const double gamma = self->ridge.gamma;

    self->features_alpha = LSM_NEW(&self->pool, double, features.columns);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    lsm_fill(alpha.rows,
             self->ridge.level - lsm_dot(features.columns, self->ridge.mean, self->coefficients),
             alpha.values);
    lsm_apply(-gamma, features, LSM_AS_IS, self->coefficients, -gamma, alpha.values);
    LSM_TRY(lsm_summary_whiten(job, summary, LSM_AS_IS, 0, alpha));
    lsm_add_scaled(alpha.rows, gamma, summary->response, alpha.values);
    LSM_TRY(lsm_summary_whiten(job, summary, LSM_TRANSPOSED, 0, alpha));
    lsm_apply(1, features, LSM_TRANSPOSED, alpha.values, 0, self->features_alpha);
    self->alpha = alpha.values;
out:
    return status;
}

static lissom_status finish(const lsm_job *job, lsm_fit *fit)
{
    lissom_status status = LISSOM_OK;
    factored *self = (factored *)fit;
    const lsm_ridge *ridge = &self->ridge;
    const size_t rank = fit->rank;
    double *shrinkage = LSM_NEW(&self->pool, double, rank);

    self->coefficients = LSM_NEW(&self->pool, double, rank);
    fit->span_size = rank + 1;
    fit->span_gram = lsm_matrix_new(&self->pool, rank + 1, rank + 1);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(find_rotation(job, self));
    lsm_ridge_shrinkage(ridge, self->coefficients, shrinkage);
    fit->df_squared = 1 + lsm_dot(rank, shrinkage, shrinkage);
    lsm_apply(1, self->rotation, LSM_TRANSPOSED, ridge->solution, 0, self->coefficients);
    for (size_t k = 0; k < rank; k++) {
        LSM_AT(fit->span_gram, k, k) = ridge->diagonal[k];
        LSM_AT(fit->span_gram, k + 1, k) = LSM_AT(fit->span_gram, k, k + 1) = ridge->beside[k];
    }
    LSM_AT(fit->span_gram, rank, rank) = ridge->weight;

    /* The multipliers are a first-order correction, sound only when the factor misses little. */
    if (self->basis.at_candidates.rows == fit->summary->nodes.rows &&
        self->basis.missed * ridge->gamma * ridge->weight < 0.02) {
        LSM_TRY(find_multipliers(job, self));
    }
out:
    return status;
}

/* Add alpha . (K - phi phi') at a point in a gap or outside, where the factor falls short. */
static void reach(const lsm_job *job, const factored *self, lsm_matrix point, int slope,
                  const double *features, lsm_matrix room, double *value)
{
    lsm_kernel_matrix(job, self->basis.kernel, self->fit.setting.bandwidth,
                      self->fit.summary->nodes, point, slope, room);
    *value += lsm_dot(room.rows, self->alpha, room.values) -
              lsm_dot(self->fit.rank, self->features_alpha, features);
}

static lissom_status evaluate(const lsm_job *job, const lsm_fit *fit, lsm_matrix points, int slope,
                              const lsm_evaluation *out)
{
    lissom_status status = LISSOM_OK;
    const factored *self = (const factored *)fit;
    const lsm_ridge *ridge = &self->ridge;
    const size_t rank = fit->rank;
    const double constant = slope == LSM_NO_SLOPE ? 1 : 0;
    lsm_pool pool = {0};
    const lsm_matrix features = lsm_matrix_new(&pool, rank, points.rows);
    const lsm_matrix room = lsm_matrix_new(&pool, self->alpha ? fit->summary->nodes.rows : 0, 1);

    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_basis_columns(job, &self->basis, points, slope, features);
    for (size_t i = 0; i < points.rows; i++) {
        double *phi = lsm_column(features, i);
        const double prior =
            lsm_kernel_variance(self->basis.kernel, fit->setting.bandwidth, points, i, slope);
        const double missed = fmax(0, prior - lsm_dot(rank, phi, phi));
        double value = constant * ridge->level;
        if (out->values != NULL && self->alpha != NULL && missed > 30 * self->tolerance * prior) {
            reach(job, self, lsm_rows(points, i, 1), slope, phi, room, &value);
        }
        lsm_add_scaled(rank, -constant, ridge->mean, phi);
        if (out->values != NULL) {
            out->values[i] = value + lsm_dot(rank, phi, self->coefficients);
        }
        if (out->doubt != NULL) {
            out->doubt[i] = ridge->gamma * missed;
        }
    }
    if (out->rows.values == NULL) {
        goto out;
    }
    const lsm_matrix rows = lsm_rows(out->rows, 0, rank);
    lsm_multiply(job, 1, self->rotation, LSM_AS_IS, features, LSM_AS_IS, 0, rows);
    lsm_ridge_divide(ridge, rows);
    for (size_t i = 0; i < points.rows; i++) {
        LSM_AT(out->rows, rank, i) = constant / ridge->weight;
        if (out->doubt != NULL) {
            out->doubt[i] += lsm_dot(rank, lsm_column(rows, i), lsm_column(rows, i)) / ridge->gamma;
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static const lsm_fit_methods methods = {.close = close_fit,
                                        .set_gamma = set_gamma,
                                        .at_nodes = at_nodes,
                                        .finish = finish,
                                        .evaluate = evaluate,
                                        .span = span};

/* All the nodes or, of very many, one from each stretch, at offsets that fall into no pattern. */
static lsm_matrix choose_candidates(lsm_pool *pool, lsm_matrix nodes)
{
    if (nodes.rows <= MAX_CANDIDATES) {
        return nodes;
    }
    const lsm_matrix candidates = lsm_matrix_new(pool, MAX_CANDIDATES, nodes.columns);
    for (size_t i = 0; candidates.values != NULL && i < MAX_CANDIDATES; i++) {
        const double place = (double)i + fmod((double)i * 0.6180339887498949, 1);
        const size_t node = (size_t)(place * (double)nodes.rows / MAX_CANDIDATES);
        lsm_copy(lsm_rows(nodes, node, 1), lsm_rows(candidates, i, 1));
    }
    return candidates;
}

lissom_status lsm_lssvm_open_factored(const lsm_job *job, const lsm_kernel *kernel,
                                      const lsm_summary *summary, const lsm_setting *setting,
                                      double tolerance, size_t max_rank, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    factored *self = LSM_NEW(&pool, factored, 1);

    *fit = (lsm_fit *)self;
    if (self == NULL) {
        return lsm_fail_memory(job->error);
    }
    self->fit = (lsm_fit){.methods = &methods, .summary = summary, .setting = *setting};
    self->pool = pool;
    self->tolerance = tolerance;
    const lsm_matrix candidates = choose_candidates(&self->pool, summary->nodes);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_basis_build(job, kernel, self->fit.setting.bandwidth, candidates, tolerance,
                            max_rank, &self->basis));
    self->fit.rank = self->basis.rank;
    self->fit.approximate = self->basis.missed > tolerance;

    const lsm_matrix gram = lsm_matrix_new(&self->pool, self->fit.rank + 2, self->fit.rank + 2);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(
        lsm_summary_gram(job, summary, (lsm_stage){features_at_nodes, self}, (lsm_stage){0}, gram));
    LSM_TRY(lsm_ridge_reduce(job, &self->pool, gram, summary->leftover, &self->ridge));
    set_gamma(&self->fit, setting->gamma, true);
out:
    return status;
}
