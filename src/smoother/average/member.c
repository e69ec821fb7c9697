#include "smoother/average/member.h"

#include "base/vector.h"
#include "sample/mixed.h"
#include "smoother/lssvm/paths.h"

/* How far above a member's gamma its features stay accurate. */
static const double HEADROOM = 10;

/* The bumps that the band allows for need cells as fine as this. */
static const double WIDEST_CELL = 1.0 / 16;

typedef struct need {
    const lsm_member *member;
    double width; /* of a cell where the rate is 1 */
} need;

static need need_of(const lsm_member *member, double weight)
{
    const double share =
        lsm_lssvm_cell_share(&lsm_gauss, 1, HEADROOM * member->gamma * weight, LSM_FOR_BAND);
    return (need){member, member->kind == LSM_GAUSSIAN ? share * member->bandwidth
                          : member->kind == LSM_SPLINE ? member->bandwidth
                                                       : 1};
}

/* A cell must be narrow against the kernel, and against the warp's own bends. */
static double widest_cell(const void *context, double from, double to)
{
    const need *self = context;
    const lsm_warp *warp = &self->member->warp;
    double widest = self->width / lsm_warp_rate(warp, from, to);
    for (const lsm_focus *own = warp->stretch; own < warp->stretch + warp->count; own++) {
        const double distance = lsm_clamp(own->centre, from, to) - own->centre;
        widest = fmin(widest, 1.5 * (own->width + fabs(distance)));
    }
    return widest;
}

/* Wandering noise needs every point. Only a model that was tampered with can lack them. */
static lissom_status every_point(const lsm_job *job, lsm_store *store, lsm_wander wander,
                                 const lsm_summary **summary)
{
    *summary = lsm_store_exact(store);
    return *summary != NULL && (wander.white > 0 || (*summary)->rows == (double)(*summary)->points)
               ? LISSOM_OK
               : lsm_fail(job->error, LISSOM_ERROR_NUMERIC, "the noise does not suit the rows");
}

lissom_status lsm_ensemble_summary(const lsm_job *job, const lsm_ensemble *ensemble,
                                   lsm_store *store, const lsm_summary **summary)
{
    double finest = WIDEST_CELL;
    for (const lsm_member *member = ensemble->members; member < ensemble->members + ensemble->count;
         member++) {
        if (member->wander.rho != 0) {
            return every_point(job, store, member->wander, summary);
        }
        const need own = need_of(member, (double)lsm_store_frame(store)->rows);
        finest = fmin(finest, member->kind == LSM_GAUSSIAN ? widest_cell(&own, 0, 1) : own.width);
    }
    return lsm_summary_finest(job, store, finest, summary);
}

/* Make the system of a basis that sees the summary's nodes at `u`. */
static lissom_status gather(const lsm_job *job, lsm_pool *pool, const lsm_summary *summary,
                            const double *u, lsm_wander wander, atomic_llong *allowance,
                            lsm_member_system *self)
{
    lissom_status status = LISSOM_OK;
    lsm_pool passing = {0};
    lsm_local_design design;

    const long long entries = (long long)self->basis.size *
                              (long long)(wander.rho != 0 ? LSM_WIDEST_BAND : self->basis.width);
    if (allowance != NULL && atomic_fetch_sub(allowance, entries) < entries) {
        LSM_TRY(lsm_fail(job->error, LISSOM_ERROR_NUMERIC,
                         "the members of the average are far narrower than the data can bear"));
    }
    self->wander = wander;
    self->wander_log_det = 0;
    LSM_TRY(lsm_local_design_fill(job, &passing, &self->basis, summary, u, &design));
    LSM_TRY(wander.rho == 0
                ? lsm_local_gather(job, pool, &self->basis, summary, &design, &self->system)
                : lsm_wander_gather(job, pool, wander, &self->basis, summary, &design,
                                    &self->system, &self->wander_log_det));
out:
    lsm_pool_free(&passing);
    return status;
}

static lissom_status assemble_gaussian(const lsm_job *job, lsm_pool *pool, lsm_store *store,
                                       const lsm_member *member, atomic_llong *allowance,
                                       lsm_member_system *self)
{
    lissom_status status = LISSOM_OK;
    const double weight = (double)lsm_store_frame(store)->rows;
    const need own = need_of(member, weight);
    const lsm_summary *summary = NULL;
    lsm_pool passing = {0};

    LSM_TRY(member->wander.rho != 0
                ? every_point(job, store, member->wander, &summary)
                : lsm_summary_mix(job, &passing, store, widest_cell, &own, &summary));
    double *u = LSM_NEW(&passing, double, summary->nodes.rows);
    LSM_TRY(lsm_pool_check(&passing, job));
    lsm_warp_apply(&member->warp, summary->nodes.rows, summary->nodes.values, u);
    LSM_TRY(lsm_gaussian_grid(job, pool, summary, u, member->bandwidth, member->gamma * weight,
                              &self->basis));
    LSM_TRY(gather(job, pool, summary, u, member->wander, allowance, self));
out:
    lsm_pool_free(&passing);
    return status;
}

lissom_status lsm_member_assemble(const lsm_job *job, lsm_pool *pool, lsm_store *store,
                                  const lsm_member *member, const lsm_member_system *like,
                                  atomic_llong *allowance, lsm_member_system *self)
{
    lissom_status status = LISSOM_OK;
    const bool spline = member->kind == LSM_SPLINE;
    const lsm_summary *summary = NULL;

    if (member->kind == LSM_GAUSSIAN) {
        return assemble_gaussian(job, pool, store, member, allowance, self);
    }
    if (spline && like != NULL && like->basis.scale == member->bandwidth &&
        lsm_wander_equals(like->wander, member->wander)) {
        *self = *like;
    } else {
        LSM_TRY(member->wander.rho != 0
                    ? every_point(job, store, member->wander, &summary)
                    : lsm_store_summary(job, store, (double[]){spline ? member->bandwidth : 1},
                                        &summary));
        self->basis = lsm_line_basis(member->bandwidth);
        if (spline) {
            LSM_TRY(lsm_hermite_knots(job, pool, summary, member->bandwidth, &self->basis));
        }
        LSM_TRY(gather(job, pool, summary, summary->nodes.values, member->wander,
                       member->wander.rho != 0 ? allowance : NULL, self));
    }
    if (spline) {
        double *roughness = LSM_NEW(pool, double, self->basis.size / 2);
        self->system.prior = lsm_banded_room(pool, &self->system, self->system.width);
        LSM_TRY(lsm_pool_check(pool, job));
        lsm_hermite_roughen(&self->basis, &member->warp, roughness);
        lsm_hermite_prior(&self->basis, 0, &self->system);
    }
out:
    return status;
}

void lsm_member_climb(const lsm_member *member, const lsm_member_system *self, lsm_ladder *ladder)
{
    lsm_ladder_climb(&self->system, ladder);
    for (size_t rung = 0; rung < LSM_RUNGS; rung++) {
        ladder->log_det[rung] +=
            self->wander_log_det - (member->kind == LSM_SPLINE ? log(ladder->gamma[rung]) : 0);
    }
}

double lsm_member_place(const lsm_member *member, double x, double *rate)
{
    double u = x;
    const bool warped = member->kind == LSM_GAUSSIAN && member->warp.count > 0;
    if (warped) {
        lsm_warp_apply(&member->warp, 1, &x, &u);
    }
    if (rate != NULL) {
        *rate = warped ? lsm_warp_rate(&member->warp, x, x) : 1;
    }
    return u;
}

lissom_status lsm_member_design(const lsm_job *job, lsm_pool *pool, const lsm_member *member,
                                const lsm_member_system *self, const lsm_summary *summary,
                                lsm_local_design *design)
{
    lissom_status status = LISSOM_OK;
    double *u = LSM_NEW(pool, double, summary->nodes.rows);

    LSM_TRY(lsm_pool_check(pool, job));
    lsm_warp_apply(member->kind == LSM_GAUSSIAN ? &member->warp : &(lsm_warp){0},
                   summary->nodes.rows, summary->nodes.values, u);
    LSM_TRY(lsm_local_design_fill(job, pool, &self->basis, summary, u, design));
out:
    return status;
}

LSM_VECTORISED static void warped_posterior(const lsm_warp *warp, const lsm_member_system *self,
                                            const lsm_query *query, lsm_posterior *found)
{
    lsm_query inner = *query;
    lsm_quad rates[] = {query->x, query->x + query->step};

    lsm_warp_apply(warp, LSM_LANES, (const double *)&query->x, (double *)&inner.x);
    if (query->slope || query->extent == LSM_WITH_CHANGE) {
        lsm_warp_rates(warp, 2 * (size_t)LSM_LANES, (double *)rates, (double *)rates);
        inner.step *= rates[0];
    }
    lsm_local_posterior(&self->basis, &self->system, &inner, found);
    if (query->slope) {
        /* The slope is rate g'(u), and both factors change over the step. */
        const lsm_posterior at = *found;
        const lsm_quad rate = rates[0], bend = rates[1] - rate;
        *found = (lsm_posterior){.mean = rate * at.mean,
                                 .variance = rate * rate * at.variance,
                                 .missed = rate * rate * at.missed,
                                 .change = rate * at.change + bend * at.mean,
                                 .change_variance = rate * rate * at.change_variance +
                                                    2 * rate * bend * at.covariance +
                                                    bend * bend * at.variance,
                                 .covariance = rate * (rate * at.covariance + bend * at.variance)};
    }
}

void lsm_member_posterior(const lsm_member *member, const lsm_member_system *self,
                          const lsm_query *query, lsm_posterior *found)
{
    member->kind == LSM_GAUSSIAN && member->warp.count > 0
        ? warped_posterior(&member->warp, self, query, found)
        : lsm_local_posterior(&self->basis, &self->system, query, found);
}
