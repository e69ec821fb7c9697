/*
 * Where a factor falls short of the kernel, in a gap or outside the range, the fit is completed
 * through the multipliers at the nodes. That is a correction of first order.
 */
#include "base/vector.h"
#include "smoother/lssvm/factored.h"

enum { MOST_NODES = 16384 };

/* Gamma times the weight at which rounding shows in the eighth digit. */
static const double STRONG = 1e5;

/* The fit at the nodes or, given `alpha` there, its sum on each feature. */
static lissom_status apply_features(const lsm_job *job, const lsm_factored *self, lsm_side side,
                                    const double *given, double *found)
{
    enum { PIECE = 128 };
    lissom_status status = LISSOM_OK;
    const size_t nodes = self->fit.summary->nodes.rows;
    lsm_pool pool = {0};
    lsm_matrix features = lsm_matrix_new(&pool, PIECE, self->fit.rank);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t first = 0; first < nodes; first += PIECE) {
        features.rows = lsm_min(PIECE, nodes - first);
        LSM_TRY(lsm_factored_at_nodes(job, self, first, features));
        lsm_apply(1, features, side, given + (side == LSM_AS_IS ? 0 : first), 1,
                  found + (side == LSM_AS_IS ? first : 0));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/* The multipliers alpha = gamma W (y - fit), which reach the points that the factor does not. */
static lissom_status find_multipliers(const lsm_job *job, lsm_factored *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = self->fit.summary;
    const lsm_matrix alpha = lsm_matrix_new(&self->pool, summary->nodes.rows, 1);

    self->features_alpha = LSM_NEW(&self->pool, double, self->fit.rank);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    lsm_fill(alpha.rows,
             self->ridge.level - lsm_dot(self->fit.rank, self->ridge.mean, self->coefficients),
             alpha.values);
    LSM_TRY(apply_features(job, self, LSM_AS_IS, self->coefficients, alpha.values));
    LSM_TRY(lsm_summary_whiten(job, summary, LSM_AS_IS, 0, alpha));
    lsm_add_scaled(alpha.rows, -1, summary->response, alpha.values);
    lsm_scale(alpha.rows, -self->ridge.gamma, alpha.values);
    LSM_TRY(lsm_summary_whiten(job, summary, LSM_TRANSPOSED, 0, alpha));
    LSM_TRY(apply_features(job, self, LSM_TRANSPOSED, alpha.values, self->features_alpha));
    self->alpha = alpha.values;
out:
    return status;
}

/*
 * Sums from moments round the weak features otherwise than the nodes do, and a strong signal
 * carries that far outside the range. One step of refinement makes the coefficients suit the nodes.
 */
static lissom_status refine(const lsm_job *job, lsm_factored *self)
{
    lissom_status status = LISSOM_OK;
    const size_t rank = self->fit.rank;
    const lsm_matrix step = lsm_matrix_new(&self->pool, rank, 1);
    double total = 0;

    LSM_TRY(lsm_pool_check(&self->pool, job));
    for (size_t i = 0; i < self->fit.summary->nodes.rows; i++) {
        total += self->alpha[i];
    }
    self->ridge.level += total / (self->ridge.gamma * self->ridge.weight);
    lsm_add_scaled(rank, -total, self->ridge.mean, self->features_alpha);
    lsm_add_scaled(rank, -1, self->coefficients, self->features_alpha);
    lsm_apply(1 / self->ridge.gamma, self->rotation, LSM_AS_IS, self->features_alpha, 0,
              step.values);
    lsm_ridge_divide(&self->ridge, step);
    lsm_apply(1, self->rotation, LSM_TRANSPOSED, step.values, 1, self->coefficients);
    LSM_TRY(find_multipliers(job, self));
out:
    return status;
}

lissom_status lsm_factored_prepare_reach(const lsm_job *job, lsm_factored *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_basis *basis = &self->parts->basis;
    const size_t nodes = self->fit.summary->nodes.rows;
    const double strength = self->ridge.gamma * self->ridge.weight;

    /* The correction is sound only when the factor misses little. A product has no gaps to reach.
     */
    if (nodes <= MOST_NODES && self->missed * strength < 0.02 &&
        (basis->product == NULL || self->tolerance <= LSM_EXACT_TOLERANCE)) {
        LSM_TRY(find_multipliers(job, self));
        if (lsm_cover_is_by_moments(basis, self->fit.summary) && self->fit.summary->points > 0 &&
            strength > STRONG) {
            LSM_TRY(refine(job, self));
        }
    }
out:
    return status;
}

double lsm_factored_reach(const lsm_job *job, const lsm_factored *self, const lsm_part *part,
                          lsm_matrix point, int slope, const double *features, lsm_matrix room)
{
    lsm_kernel_matrix(job, part->basis.kernel, part->basis.bandwidth,
                      lsm_part_inputs(self, part, self->fit.summary->nodes), point, slope, room);
    return lsm_dot(room.rows, self->alpha, room.values) -
           lsm_dot(part->basis.rank, self->features_alpha + part->first, features);
}
