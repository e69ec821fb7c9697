/*
 * The band's allowance for a bump or dip that the rows barely show, and that the members smooth
 * away.
 *
 * Each of a few dozen bumps may have been added to a member. Its posterior follows in closed form,
 * and its mean square is variance that the member missed.
 */
#ifndef LISSOM_SMOOTHER_AVERAGE_BUMPS_H
#define LISSOM_SMOOTHER_AVERAGE_BUMPS_H

#include "smoother/average/member.h"

enum { LSM_BUMPS = 42 };

typedef struct lsm_bumps {
    double chance[LSM_BUMPS];  /* each one's posterior probability */
    double squares[LSM_BUMPS]; /* each one's mean square height, over the noise's variance */
} lsm_bumps;

/* On a solved member, and a summary that is fine enough for it. `relief` is the curve's variance.
 */
lissom_status lsm_bumps_weigh(const lsm_job *job, const lsm_summary *summary,
                              const lsm_member *member, const lsm_member_system *own, double relief,
                              double noise_variance, lsm_bumps *self);

/* Their mean square at x, over the noise's variance, with the odds of a bump there times `boost`.
 */
double lsm_bumps_at(const lsm_bumps *self, double x, double boost);

#endif
