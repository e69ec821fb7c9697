/*
 * LS-SVM as ridge regression on the features of a kernel's factor.
 *
 * Its span is the centred features, rotated by the ridge's Q', and then the constant.
 */
#include "smoother/lssvm/factored.h"

#include "base/vector.h"
#include "smoother/additive/additive.h"
#include "smoother/lssvm/paths.h"

#include <string.h>

enum { STRETCH = 4096, MAX_CACHED = 1 << 26 };

/* For lsm_cover: the reduction to tridiagonal form runs far slower than a matrix product. */
static const double SOLVING = 3;

static void close_fit(lsm_fit *fit)
{
    lsm_factored *self = (lsm_factored *)fit;
    for (size_t k = 0; k < self->part_count; k++) {
        lsm_basis_free(&self->parts[k].basis);
    }
    lsm_pool_free_owner(&self->pool);
}

lissom_status lsm_factored_at_nodes(const lsm_job *job, const void *context, size_t first,
                                    lsm_matrix values)
{
    const lsm_factored *self = context;
    for (const lsm_part *part = self->parts; part < self->parts + self->part_count; part++) {
        lsm_cover_features(job, &part->basis, lsm_part_inputs(self, part, self->fit.summary->nodes),
                           first, lsm_columns(values, part->first, part->basis.rank));
    }
    return LISSOM_OK;
}

static void set_gamma(lsm_fit *fit, double gamma, bool needs_df)
{
    lsm_ridge *ridge = &((lsm_factored *)fit)->ridge;
    const bool solved = lsm_ridge_solve(ridge, gamma);
    (void)needs_df;
    fit->setting.gamma = gamma;
    fit->rss = solved ? ridge->rss : INFINITY;
    fit->df = ridge->df;
    fit->penalised = ridge->penalised;
    fit->log_det = ridge->log_det;
}

static lissom_status find_rotation(const lsm_job *job, lsm_factored *self)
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
    const lsm_factored *self = context;
    const size_t rank = self->fit.rank;
    lsm_pool pool = {0};
    const lsm_matrix features = lsm_matrix_new(&pool, values.rows, rank);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_factored_at_nodes(job, self, first, features));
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
    lsm_factored *self = (lsm_factored *)fit;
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
    if (fit->summary->tally->grain.form == LSM_AXES) {
        LSM_TRY(lsm_additive_leverage(job, fit, leverage));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status finish(const lsm_job *job, lsm_fit *fit)
{
    lissom_status status = LISSOM_OK;
    lsm_factored *self = (lsm_factored *)fit;
    const lsm_ridge *ridge = &self->ridge;
    const size_t rank = fit->rank;
    double *shrinkage = LSM_NEW(&self->pool, double, rank);

    self->coefficients = LSM_NEW(&self->pool, double, rank);
    fit->span_size = rank + 1;
    self->root = lsm_matrix_new(&self->pool, rank, 2);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(find_rotation(job, self));
    lsm_ridge_shrinkage(ridge, self->coefficients, shrinkage);
    fit->df_squared = 1 + lsm_dot(rank, shrinkage, shrinkage);
    lsm_apply(1, self->rotation, LSM_TRANSPOSED, ridge->solution, 0, self->coefficients);
    lsm_ridge_root(ridge, self->root);
    LSM_TRY(lsm_factored_prepare_reach(job, self));
out:
    return status;
}

/* Fill in a part's centred features, and add its share to the values and the doubts. */
static void add_part(const lsm_job *job, const lsm_factored *self, const lsm_part *part,
                     lsm_matrix points, int slope, lsm_matrix features, lsm_matrix room,
                     const lsm_evaluation *out)
{
    const lsm_basis *basis = &part->basis;
    lsm_basis_columns(job, basis, points, slope, features);
    for (size_t i = 0; i < points.rows; i++) {
        double *phi = lsm_column(features, i);
        const double prior = lsm_kernel_variance(basis->kernel, basis->bandwidth, points, i, slope);
        const double missed = fmax(0, prior - lsm_dot(basis->rank, phi, phi));
        if (out->values != NULL && self->alpha != NULL && missed > 30 * self->tolerance * prior) {
            out->values[i] +=
                lsm_factored_reach(job, self, part, lsm_rows(points, i, 1), slope, phi, room);
        }
        if (slope == LSM_NO_SLOPE) {
            lsm_add_scaled(basis->rank, -1, self->ridge.mean + part->first, phi);
        }
        if (out->values != NULL) {
            out->values[i] += lsm_dot(basis->rank, phi, self->coefficients + part->first);
        }
        if (out->doubt != NULL) {
            out->doubt[i] += self->ridge.gamma * missed;
        }
    }
}

static lissom_status evaluate(const lsm_job *job, const lsm_fit *fit, lsm_matrix points, int slope,
                              const lsm_evaluation *out)
{
    lissom_status status = LISSOM_OK;
    const lsm_factored *self = (const lsm_factored *)fit;
    const lsm_ridge *ridge = &self->ridge;
    const size_t rank = fit->rank;
    const bool along_one = self->part_count > 1 && slope != LSM_NO_SLOPE;
    const double constant = slope == LSM_NO_SLOPE && self->only == NULL ? 1 : 0;
    lsm_pool pool = {0};
    const lsm_matrix features = lsm_matrix_new(&pool, rank, points.rows);
    const lsm_matrix room = lsm_matrix_new(&pool, self->alpha ? fit->summary->nodes.rows : 0, 1);

    LSM_TRY(lsm_pool_check(&pool, job));
    if (out->values != NULL) {
        lsm_fill(points.rows, constant * ridge->level, out->values);
    }
    if (out->doubt != NULL) {
        lsm_fill(points.rows, 0, out->doubt);
    }
    for (const lsm_part *part = self->parts; part < self->parts + self->part_count; part++) {
        if ((self->only == NULL || self->only == part) &&
            (!along_one || part - self->parts == slope)) {
            add_part(job, self, part, lsm_part_inputs(self, part, points), along_one ? 0 : slope,
                     lsm_rows(features, part->first, part->basis.rank), room, out);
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

/* The span's Gram matrix is tridiagonal, so its root has two diagonals. */
static void take_root(const lsm_fit *fit, lsm_matrix rows)
{
    const lsm_factored *self = (const lsm_factored *)fit;
    const double constant = sqrt(self->ridge.weight);
    for (size_t i = 0; i < rows.columns; i++) {
        lsm_ridge_apply_root(self->root, lsm_column(rows, i));
        LSM_AT(rows, fit->rank, i) *= constant;
    }
}

static const lsm_fit_methods methods = {.close = close_fit,
                                        .set_gamma = set_gamma,
                                        .at_nodes = at_nodes,

                                        .finish = finish,
                                        .take_root = take_root,
                                        .evaluate = evaluate,
                                        .span = span};

/* The parts share the rank. The widest go first, so that what they leave goes to the narrow. */
static lissom_status build_parts(const lsm_job *job, lsm_factored *self, lsm_cover cover)
{
    lissom_status status = LISSOM_OK;
    const double *bandwidth = self->fit.setting.bandwidth;
    size_t max_rank = cover.max_rank;

    for (size_t left = self->part_count; left > 0; left--) {
        size_t next = 0;
        for (size_t k = 1; k < self->part_count; k++) {
            const bool better =
                self->parts[next].basis.kernel != NULL || bandwidth[k] > bandwidth[next];
            next = self->parts[k].basis.kernel == NULL && better ? k : next;
        }
        lsm_part *part = &self->parts[next];
        cover.max_rank = max_rank / left;
        LSM_TRY(lsm_cover_build(job, &cover, bandwidth + next,
                                lsm_part_inputs(self, part, self->fit.summary->nodes),
                                &part->basis));
        max_rank -= part->basis.rank;
        self->missed = fmax(self->missed, part->basis.missed);
    }
    for (lsm_part *part = self->parts; part < self->parts + self->part_count; part++) {
        part->first = self->fit.rank;
        self->fit.rank += part->basis.rank;
    }
out:
    return status;
}

lissom_status lsm_lssvm_open_factored(const lsm_job *job, const lsm_kernel *kernel, size_t parts,
                                      const lsm_summary *summary, const lsm_setting *setting,
                                      double tolerance, size_t max_rank, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    lsm_factored *self = LSM_NEW_OWNER(lsm_factored);

    *fit = (lsm_fit *)self;
    if (self == NULL) {
        return lsm_fail_memory(job->error);
    }
    self->fit = (lsm_fit){.methods = &methods, .summary = summary, .setting = *setting};
    self->tolerance = tolerance;
    self->parts = LSM_NEW(&self->pool, lsm_part, parts);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    self->part_count = parts;
    LSM_TRY(build_parts(job, self, (lsm_cover){kernel, tolerance, max_rank, SOLVING}));
    self->fit.approximate = self->missed > tolerance;

    const lsm_matrix gram = lsm_matrix_new(&self->pool, self->fit.rank + 2, self->fit.rank + 2);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_cover_gram(job, &self->parts->basis, summary,
                           (lsm_stage){lsm_factored_at_nodes, self}, gram));
    LSM_TRY(lsm_ridge_reduce(job, &self->pool, gram, &self->ridge));
    set_gamma(&self->fit, setting->gamma, true);
out:
    return status;
}
