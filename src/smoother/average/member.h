/* The LS-SVM fits on one input that the automatic smoother averages. */
#ifndef LISSOM_SMOOTHER_AVERAGE_MEMBER_H
#define LISSOM_SMOOTHER_AVERAGE_MEMBER_H

#include "kernel/warp.h"
#include "linalg/ladder.h"
#include "smoother/average/wander.h"
#include "smoother/smoother.h"

#include <stdatomic.h>

typedef enum lsm_kind {
    LSM_LINE,     /* with a tiny gamma, a constant */
    LSM_GAUSSIAN, /* on the warped input */
    LSM_SPLINE    /* whose roughness goes as the cube of the warp's rate */
} lsm_kind;

typedef struct lsm_member {
    lsm_kind kind;
    lsm_warp warp;
    double bandwidth; /* for a spline, its knots' spacing; for a line, the input's spread */
    double gamma;
    double weight, band_weight; /* in the curve, and in its variance */
    lsm_wander wander;          /* the same for all that have weight in the curve */
} lsm_member;

enum { LSM_MAX_MEMBERS = 64 };

typedef struct lsm_ensemble {
    size_t count;
    lsm_member members[LSM_MAX_MEMBERS];
} lsm_ensemble;

typedef struct lsm_member_system {
    lsm_local_basis basis;
    lsm_banded system;
    lsm_wander wander;
    double wander_log_det;
} lsm_member_system;

/* The finest summary that any member draws on. */
lissom_status lsm_ensemble_summary(const lsm_job *job, const lsm_ensemble *ensemble,
                                   lsm_store *store, const lsm_summary **summary);

/*
 * Gather a member's system in `pool`, accurate up to some times its gamma. A spline shares the sums
 * of `like`, if it has the same knots and noise; it may be NULL. A Gaussian, or a member with noise
 * of its own, draws the entries of its band from `allowance`, unless that is NULL, and fails before
 * it takes more than is left.
 */
lissom_status lsm_member_assemble(const lsm_job *job, lsm_pool *pool, lsm_store *store,
                                  const lsm_member *member, const lsm_member_system *like,
                                  atomic_llong *allowance, lsm_member_system *self);

/* REML's terms at the ladder's gammas. A spline's log_det is that of a flat prior on its slope. */
void lsm_member_climb(const lsm_member *member, const lsm_member_system *self, lsm_ladder *ladder);

/* For a solved system, in the input's own scale. */
void lsm_member_posterior(const lsm_member *member, const lsm_member_system *self,
                          const lsm_query *query, lsm_posterior *found);

/* The member's features at the nodes of a summary that is fine enough for it. */
lissom_status lsm_member_design(const lsm_job *job, lsm_pool *pool, const lsm_member *member,
                                const lsm_member_system *self, const lsm_summary *summary,
                                lsm_local_design *design);

/* Where the member's basis sees x, and, unless `rate` is NULL, the rate at which that moves with x.
 */
double lsm_member_place(const lsm_member *member, double x, double *rate);

extern const lsm_smoother lsm_average;

/* Its bandwidth and its gamma multiply those of all the members. */
static inline lsm_recipe lsm_average_recipe(const lsm_ensemble *ensemble)
{
    return (lsm_recipe){
        {.smoother = &lsm_average, .kernel = "gauss", .degree = -1, .ensemble = ensemble},
        {.bandwidth = {1}, .gamma = 1}};
}

#endif
