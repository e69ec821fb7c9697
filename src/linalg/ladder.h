/* What REML needs of a banded system, at four gammas at once: one in each lane of a vector. */
#ifndef LISSOM_LINALG_LADDER_H
#define LISSOM_LINALG_LADDER_H

#include "linalg/banded.h"

enum { LSM_RUNGS = 4 };

typedef struct lsm_ladder {
    double gamma[LSM_RUNGS];
    double penalised[LSM_RUNGS];
    double log_det[LSM_RUNGS]; /* infinite where rounding makes the system indefinite */
} lsm_ladder;

/* As lsm_banded_factorise at each gamma, but no factor is kept, so the system needs no room. */
void lsm_ladder_climb(const lsm_banded *system, lsm_ladder *self);

/* The degrees of freedom at its gammas, to a few parts in 1e5; not finite if a climb fails. */
void lsm_ladder_df(const lsm_banded *system, const lsm_ladder *self, double df[LSM_RUNGS]);

#endif
