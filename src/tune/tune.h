/* The search for a smoother's bandwidths and gamma. */
#ifndef LISSOM_TUNE_TUNE_H
#define LISSOM_TUNE_TUNE_H

#include "tune/criterion.h"

#include <stdint.h>

struct lsm_tuning {
    const lsm_spec *spec;
    lsm_scoring scoring;
    bool tune_bandwidths, tune_gamma;
    bool shared;      /* one multiple of each input's spread */
    bool tune_kernel; /* with many inputs, rougher kernels compete with the spec's by REML */
    bool shuns_noise; /* finer structure that serial noise could have left is not pursued */
    bool anneal;      /* coupled simulated annealing in place of the scan */
    lsm_fit **kept; /* if not NULL, a search may leave its best fit here to save solving it again */
};

/* A setting with what is known of its fit. */
struct lsm_candidate {
    lsm_setting setting;
    const char *kernel; /* that won, if kernels competed; or NULL */
    double score, rss, penalised, df;
    size_t rank;
    bool capped; /* its rank was held down */
};

/* What the user asked of the tuning. A word that was not given is empty, and a count 0. */
typedef struct lsm_tuning_choices {
    const char *criterion, *loss, *search;
    size_t folds;
    uint64_t seed;
    long lag; /* negative if it was not given */
} lsm_tuning_choices;

/* Complete a tuning whose spec and store are set, or refuse choices that do not go together. */
lissom_status lsm_tuning_request(const lsm_job *job, lsm_tuning *self,
                                 const lsm_tuning_choices *choices);

/*
 * The part of `best->setting` that is not tuned must be given. If `best` has a rank it is an
 * earlier result, which may serve as a start.
 */
lissom_status lsm_tune(const lsm_job *job, const lsm_tuning *tuning, lsm_candidate *best);

/* Whether a tuned bandwidth is as narrow as the spacing of the data allows. */
lissom_status lsm_tune_at_edge(const lsm_job *job, const lsm_store *store,
                               const lsm_setting *setting, bool *at_edge);

/* The rest serves the files of this folder. */

/* LS-SVM tuned by REML, as a yardstick that is the same for every smoother. Close it also after a
 * failure. */
lissom_status lsm_usual_fit(const lsm_job *job, lsm_store *store, lsm_fit **fit);

/* A change of score that is not worth another fit. */
#define LSM_SLIGHT_GAIN 0.003

/* The range of gamma times the rows: from a flat fit to the limit of double precision. */
#define LSM_WEAKEST 1e-3
#define LSM_STRONGEST 1e13

/* In spreads: a bandwidth at which a term of an additive model is flat, whatever gamma. */
#define LSM_FLAT_TERM 1e7

/* Whether a score costs so much more than a fit that lsm_try lets another choose gamma for it. */
bool lsm_is_dear(const lsm_scoring *scoring);

/* Whether the rows are so few that fits are cheap and a criterion often has rival minima. */
bool lsm_is_small(const lsm_tuning *tuning);

/* Whether lsm_try finds gamma by itself. */
bool lsm_profiles_gamma(const lsm_tuning *tuning);

/* Take from a fit its gamma, and all else that a candidate holds but the score. */
void lsm_candidate_note(lsm_candidate *self, const lsm_fit *fit);

/* Score a candidate's setting. Where gamma is profiled, the one given is only a hint. */
lissom_status lsm_try(const lsm_job *job, const lsm_tuning *tuning, lsm_candidate *candidate);

/* The narrowest bandwidths to try: half the usual gap between an input's distinct values. */
lissom_status lsm_narrowest(const lsm_job *job, const lsm_store *store, double *bandwidth);

/* The best multiple of the inputs' spreads, from wide to narrow. */
lissom_status lsm_scan(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                       lsm_candidate *best);

/* The bandwidths of an additive model, and its gamma if that is tuned, by REML. */
lissom_status lsm_search_additive(const lsm_job *job, const lsm_tuning *tuning,
                                  const double *narrowest, lsm_setting *setting);

/* Improve on `best` by gradients, in every parameter that is tuned and not profiled. */
lissom_status lsm_descend(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                          lsm_candidate *best);

/* For LS-SVM in two or three inputs: improve on `best` where its residuals show finer structure. */
lissom_status lsm_find_overlooked(const lsm_job *job, const lsm_tuning *tuning,
                                  const double *narrowest, lsm_candidate *best);

/* The least gain of score for which a search from `start` goes on. */
double lsm_worthwhile_gain(const lsm_tuning *tuning, const lsm_candidate *start);

/* Whether the criterion is REML, and the fits have its derivatives. */
bool lsm_has_derivatives(const lsm_tuning *tuning);

/* Then, improve on `best` by Newton's method. It gives up once a score of `to_beat` is out of
 * reach. */
lissom_status lsm_newton(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                         double to_beat, lsm_candidate *best);

/* With many inputs, the whole search: Newton's method on ever more of the points. */
lissom_status lsm_climb(const lsm_job *job, const lsm_tuning *tuning, lsm_candidate *best);

/* A store of `points` of the given one's points, evenly taken. */
lissom_status lsm_store_thin(const lsm_job *job, const lsm_store *store, size_t points,
                             lsm_store **part);

/* Improve on `best` by a simplex, which also serves a criterion with kinks. */
lissom_status lsm_polish(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                         lsm_candidate *best);

/* Improve on `best` if a brief look at the whole range finds a lower basin. */
lissom_status lsm_look_around(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                              lsm_candidate *best);

/* Coupled simulated annealing, and then the simplex. */
lissom_status lsm_anneal(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                         lsm_candidate *best);

/* Whether the whole search can be made on bins, and that search. */
bool lsm_bins_serve(const lsm_tuning *tuning);
lissom_status lsm_tune_on_bins(const lsm_job *job, const lsm_tuning *tuning, lsm_candidate *best);

/* Where most rows are copies, a store that counts each set once; otherwise NULL. */
lissom_status lsm_without_copies(const lsm_job *job, const lsm_store *store, lsm_store **single);

#endif
