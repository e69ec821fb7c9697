/* A fit by Cholesky on a basis that covers its kernel, and its derivatives of REML. */
#include "base/vector.h"
#include "smoother/lssvm/cholesky.h"
#include "smoother/lssvm/paths.h"

/* For lsm_cover. */
static const double SOLVING = 0.7;

/*
 * A parameter changes the prior covariance of the coefficients w by a matrix E, which for log gamma
 * is I. With S = I - (I + gamma G)^-1, the log determinant changes by tr(E S), and the penalised
 * sum of squares by -w' E w / gamma.
 */
static lissom_status derivatives(const lsm_job *job, const lsm_fit *fit, lsm_derivatives *out)
{
    lissom_status status = LISSOM_OK;
    const lsm_cholesky_fit *self = (const lsm_cholesky_fit *)fit;
    const double gamma = fit->setting.gamma;
    const size_t rank = fit->rank, inputs = fit->summary->nodes.columns;
    double pulls[LSM_CELL_INPUTS + 1];
    lsm_pool pool = {0};
    const lsm_matrix room = lsm_matrix_new(&pool, rank, rank);
    const lsm_matrix shrinkage = lsm_matrix_new(&pool, rank, rank);
    const lsm_matrix moved = lsm_matrix_new(&pool, rank, inputs + 1);
    const lsm_matrix shrunk = lsm_matrix_new(&pool, rank, inputs + 1);
    double *w = lsm_column(moved, inputs);

    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_add_scaled(rank, 1, self->coefficients, w);
    lsm_set_identity(shrinkage);
    lsm_add_square(job, -1 / gamma, self->root, LSM_TRANSPOSED, shrinkage);
    lsm_mirror(shrinkage);

    for (size_t j = 0; j < inputs; j++) {
        LSM_TRY(lsm_basis_change(job, &self->basis, j, room));
        out->gradient[j] = lsm_dot(rank * rank, room.values, shrinkage.values);
        lsm_apply(1, room, LSM_AS_IS, w, 0, lsm_column(moved, j));
    }
    out->gradient[inputs] = fit->df - 1;
    lsm_apply(1 / gamma, moved, LSM_TRANSPOSED, w, 0, pulls);
    lsm_multiply(job, 1, shrinkage, LSM_AS_IS, moved, LSM_AS_IS, 0, shrunk);
    lsm_multiply(job, 1 / gamma, moved, LSM_TRANSPOSED, shrunk, LSM_AS_IS, 0, out->information);
    lsm_lssvm_inform(fit, pulls, out);
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_lssvm_open_covered(const lsm_job *job, const lsm_kernel *kernel,
                                     const lsm_summary *summary, const lsm_setting *setting,
                                     double tolerance, size_t max_rank, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    lsm_cholesky_fit *self = NULL;

    LSM_TRY(lsm_cholesky_fit_create(job, summary, setting, &self));
    self->methods.reml_derivatives = derivatives;
    LSM_TRY(lsm_cover_build(job, &(lsm_cover){kernel, tolerance, max_rank, SOLVING},
                            self->fit.setting.bandwidth, summary->nodes, &self->basis));
    self->fit.approximate = self->basis.missed > tolerance;
    LSM_TRY(lsm_cholesky_fit_gather(job, self));
    LSM_TRY(lsm_cholesky_fit_solve(job, self));
out:
    *fit = (lsm_fit *)self;
    return status;
}
