/*
 * Fixed-size LS-SVM, on a drawn Nystrom basis. The prior variance that the basis leaves out is
 * added to the posterior's, and to the log determinant. That makes REML an upper bound on that of
 * the whole kernel (the variational bound of a sparse Gaussian process), so tuning prefers a kernel
 * that the basis can carry.
 *
 * A saved fit keeps its basis and its sums, as docs/model-format.md lays them out, so that opening
 * it costs rank^3 and not rows x rank^2.
 */
#include "smoother/lssvm/cholesky.h"
#include "smoother/lssvm/paths.h"

#include <string.h>

enum { CANDIDATES_A_LANDMARK = 4, SCALARS = 4 };

/* What the basis may leave out, summed over the rows: so many noise variances for each landmark. */
static const double SLACK = 0.01;

/* The sums are left out if they would take over so many times the room of the rows. */
enum { MOST_BULK = 3 };

static size_t count_for(size_t rank, size_t inputs)
{
    return SCALARS + rank * (2 + inputs + rank + 1);
}

/* Copy numbers to or from the list, and step past them. */
static void move(bool writing, size_t count, double *own, double **listed)
{
    memcpy(writing ? *listed : own, writing ? own : *listed, count * sizeof *own);
    *listed += count;
}

static void move_arrays(bool writing, const lsm_cholesky_fit *self, double *listed)
{
    const size_t rank = self->basis.rank;
    move(writing, rank, self->mean, &listed);
    move(writing, rank, self->target, &listed);
    for (size_t j = 0; j < self->basis.landmarks.columns; j++) {
        move(writing, rank, lsm_column(self->basis.landmarks, j), &listed);
    }
    for (size_t k = 0; k < rank; k++) {
        move(writing, rank - k, &LSM_AT(self->basis.factor, k, k), &listed);
        move(writing, rank - k, &LSM_AT(self->gram, k, k), &listed);
    }
}

static bool write_sums(const lsm_fit *fit, lsm_list *sums)
{
    const lsm_cholesky_fit *self = (const lsm_cholesky_fit *)fit;
    const lsm_matrix nodes = fit->summary->nodes;
    const size_t count = count_for(fit->rank, nodes.columns);
    const double scalars[SCALARS] = {(double)fit->rank, self->level, self->squares, self->missed};

    if (count > MOST_BULK * nodes.rows * (nodes.columns + 1)) {
        return true;
    }
    double *listed = lsm_list_extend(sums, count);
    if (listed != NULL) {
        memcpy(listed, scalars, sizeof scalars);
        move_arrays(true, self, listed + SCALARS);
    }
    return listed != NULL;
}

static lissom_status read_sums(const lsm_job *job, const lsm_list *sums, lsm_cholesky_fit *self)
{
    lissom_status status = LISSOM_OK;
    double *listed = sums->items;
    const size_t inputs = self->fit.summary->nodes.columns;
    bool valid = sums->count > SCALARS && listed[0] >= 1 && listed[0] <= (double)sums->count &&
                 count_for((size_t)listed[0], inputs) == sums->count && listed[2] >= 0 &&
                 listed[3] >= 0;
    const size_t rank = self->basis.rank = valid ? (size_t)listed[0] : 0;

    self->basis.landmarks = lsm_matrix_new(&self->pool, rank, inputs);
    self->basis.factor = lsm_matrix_new(&self->pool, rank, rank);
    self->gram = lsm_matrix_new(&self->pool, rank, rank);
    self->mean = LSM_NEW(&self->pool, double, rank);
    self->target = LSM_NEW(&self->pool, double, rank);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    if (valid) {
        self->level = listed[1];
        self->squares = listed[2];
        self->missed = listed[3];
        move_arrays(false, self, listed + SCALARS);
    }
    for (size_t k = 0; k < rank; k++) {
        valid = valid && LSM_AT(self->basis.factor, k, k) > 0;
    }
    status = valid ? LISSOM_OK
                   : lsm_fail(job->error, LISSOM_ERROR_NUMERIC, "the saved sums are not valid");
out:
    return status;
}

lissom_status lsm_lssvm_open_fixed(const lsm_job *job, const lsm_kernel *kernel,
                                   const lsm_summary *summary, const lsm_setting *setting,
                                   size_t max_rank, const lsm_list *sums, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    lsm_cholesky_fit *self = NULL;

    LSM_TRY(lsm_cholesky_fit_create(job, summary, setting, &self));
    self->methods.reml_derivatives = lsm_fixed_derivatives;
    self->methods.write_sums = write_sums;
    self->drawn = self->fit.approximate = true;
    if (sums != NULL) {
        self->basis = (lsm_basis){.kernel = kernel, .bandwidth = self->fit.setting.bandwidth};
        LSM_TRY(read_sums(job, sums, self));
    } else {
        const lsm_matrix candidates =
            lsm_basis_candidates(&self->pool, summary->nodes, CANDIDATES_A_LANDMARK * max_rank);
        LSM_TRY(lsm_pool_check(&self->pool, job));
        LSM_TRY(lsm_basis_draw(job, kernel, self->fit.setting.bandwidth, candidates,
                               SLACK / (setting->gamma * summary->weight), max_rank, &self->basis));
        LSM_TRY(lsm_cholesky_fit_gather(job, self));
    }
    LSM_TRY(lsm_cholesky_fit_solve(job, self));
out:
    *fit = (lsm_fit *)self;
    return status;
}
