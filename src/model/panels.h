/* A dear curve of one input at very many points, from polynomials that are checked against it. */
#ifndef LISSOM_MODEL_PANELS_H
#define LISSOM_MODEL_PANELS_H

#include "linalg/matrix.h"

enum { LSM_PANEL_FIT, LSM_PANEL_CENTRE, LSM_PANEL_SE, LSM_PANEL_COLUMNS };

typedef struct lsm_dear_curve {
    /* Fill the columns above, which start as 0, with a row for each point. */
    lissom_status (*evaluate)(const lsm_job *job, const void *context, lsm_matrix points,
                              lsm_matrix found);
    const void *context;
    lsm_matrix nodes; /* any narrow feature shows at one of these */
    double least_se;  /* stands for the standard error where that is smaller, or is not found */
} lsm_dear_curve;

/* As curve->evaluate: exactly for few points, and else to about 0.002 standard errors. */
lissom_status lsm_panels_evaluate(const lsm_job *job, const lsm_dear_curve *curve,
                                  lsm_matrix points, lsm_matrix found);

#endif
