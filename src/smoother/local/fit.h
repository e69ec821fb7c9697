/* A local smoother on one summary. */
#ifndef LISSOM_SMOOTHER_LOCAL_FIT_H
#define LISSOM_SMOOTHER_LOCAL_FIT_H

#include "smoother/local/sums.h"
#include "smoother/smoother.h"

typedef struct lsm_local_fit {
    lsm_fit fit;
    lsm_pool pool;
    lsm_sources sources;
    const lsm_shortcut *shortcut; /* may be NULL */
    const lsm_shortcut *squared;  /* for K^2, if every window needs its variance; may be NULL */
    bool tuning;
    bool meshed; /* a mesh may stand in for the window */

    /*
     * Priestley-Chao is of degree 0, with volumes for masses and this constant for a. Its weights
     * do not sum to 1, so it smooths y + offset, which has the user's origin. Both are 0 otherwise.
     */
    double density, offset;

    double least_mass;         /* a window that holds less is empty */
    double *fitted, *leverage; /* at the nodes */
    double cell_error;         /* the worst error of a system at a cell's node */
} lsm_local_fit;

extern const lsm_fit_methods lsm_local_methods;

/* With its sources and constants in place: fit at the nodes, and set rss, df and the rank. */
lissom_status lsm_local_fit_solve(const lsm_job *job, lsm_local_fit *self);

/* The method `without`. Priestley-Chao's remaining weights are scaled to sum to 1. */
lissom_status lsm_local_without(const lsm_job *job, const lsm_fit *fit, const lsm_stretch *left_out,
                                double *values);

/*
 * The volume that each point stands for: its spacing from the one before, along every input.
 * Several inputs must form a grid, which may lack points only if the rows are not the `whole`
 * sample.
 */
lissom_status lsm_design_volumes(const lsm_job *job, const lsm_summary *summary, bool whole,
                                 double *volumes);

#endif
