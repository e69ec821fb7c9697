/*
 * The search behind the automatic smoother: which LS-SVM fits to average, and with what weights.
 *
 * Candidates lie on a lattice of kernels, warps and bandwidths, each with a prior mass. Its
 * evidence is that mass times the marginal likelihood, with gamma integrated out. The lattice is
 * far too large to try, so it is explored outwards from the best candidates found so far.
 */
#ifndef LISSOM_TUNE_EVIDENCE_H
#define LISSOM_TUNE_EVIDENCE_H

#include "smoother/average/member.h"

/* What the search starts from. */
typedef struct lsm_leads {
    lsm_setting gaussian, spline; /* each tuned by REML */
    double df, sigma;             /* of the first */
    const double *quantiles;      /* of the input, at even steps, without its ends */
    size_t quantile_count;
    lsm_wander wander;     /* how the members take the noise */
    const lsm_warp *known; /* if not NULL, stretches are sought only near its own */
} lsm_leads;

typedef enum lsm_family {
    LSM_FLAT,
    LSM_STRAIGHT,
    LSM_SMOOTH,
    LSM_ROUGH,
    LSM_WARPED_SMOOTH,
    LSM_WARPED_ROUGH,
    LSM_FAMILIES
} lsm_family;

/* A place on the lattice. All are whole numbers. */
typedef struct lsm_site {
    double family, stage;         /* the stage counts the stretches that are already settled */
    double depth, centre, height; /* of the stretch that is free */
    double scale;                 /* of a Gaussian's bandwidth */
} lsm_site;

typedef struct lsm_trial_member {
    lsm_site site;
    lsm_member member; /* at its best gamma */
    double prior;      /* minus twice the log of its mass */
    double squares;    /* penalised, near its best gamma */
    double spread;     /* the posterior deviation of log gamma */
    double deviance;   /* minus twice the log of its evidence */
    bool expanded;
    lsm_member *drawn; /* its place in the ensemble, if it has one */
} lsm_trial_member;

enum { LSM_PROBE_SPLINES = 2 };

/* A few trials of a search, by which another reading of the noise can be tried cheaply. */
typedef struct lsm_probe {
    size_t count;
    lsm_trial_member
        trials[LSM_PROBE_SPLINES + 1]; /* the plain spline, the best spline, the best of the rest */
    double weight;                     /* of the rows, for a constant under that noise */
} lsm_probe;

const lsm_trial_member *lsm_probe_best(const lsm_probe *self);

static inline double lsm_probe_deviance(const lsm_probe *self)
{
    return lsm_probe_best(self)->deviance;
}

typedef struct lsm_findings {
    lsm_ensemble ensemble;
    double deviance; /* minus twice the log of the whole evidence, on the scale of REML's score */
    lsm_probe probe;
} lsm_findings;

lissom_status lsm_evidence_search(const lsm_job *job, lsm_store *store, const lsm_leads *leads,
                                  lsm_findings *found);

/* Noise below this share of the response's deviation is rounding, and has no pattern to find. */
#define LSM_FAINTEST 1e-6

/*
 * The least-squares line, and whether the rows lie on it and are not level. Any other fit then
 * leaves only its own errors, and rounding would decide its evidence, so a search gives the line.
 */
lissom_status lsm_evidence_line(const lsm_job *job, lsm_store *store, lsm_member *line,
                                bool *exact);

/* Weigh a probe's trials again, under this noise. */
lissom_status lsm_evidence_probe(const lsm_job *job, lsm_store *store, const lsm_leads *leads,
                                 lsm_wander wander, lsm_probe *probe);

/* The rest serves the files of the search. */

/* What every trial of one search shares. */
typedef struct lsm_ground {
    lsm_store *store;
    const lsm_leads *leads;
    lsm_member_system spline;
    double rows, weight, response_variance;
} lsm_ground;

/* The search itself, with no regard to an exact line. */
lissom_status lsm_lattice_search(const lsm_job *job, lsm_store *store, const lsm_leads *leads,
                                 lsm_findings *found);

/* Of the splines' knots, under this noise. */
double lsm_evidence_spacing(const lsm_leads *leads, lsm_wander wander);

/* Lay the ground in `pool`, with the sums of a spline that the others can share. */
lissom_status lsm_evidence_ground(const lsm_job *job, lsm_pool *pool, lsm_store *store,
                                  const lsm_leads *leads, const lsm_member *spline,
                                  lsm_ground *ground);

/* Find a trial's best gamma, from the one that it has, and its deviance. */
lissom_status lsm_evidence_weigh(const lsm_job *job, const lsm_ground *ground,
                                 lsm_trial_member *trial);

/* A few members that stand for all the trials. Gives the whole deviance. */
double lsm_evidence_draw(const lsm_ground *ground, lsm_trial_member *trials, size_t count,
                         lsm_ensemble *ensemble);

#endif
