/* Which searches a problem gets, and in what order. */
#include "tune/tune.h"

#include "base/vector.h"

/* With many inputs a fit costs the cube of its points, so the search starts on this many. */
enum { FIRST_POINTS = 800 };

lissom_status lsm_narrowest(const lsm_job *job, const lsm_store *store, double *bandwidth)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *exact = lsm_store_exact(store);
    const size_t inputs = lsm_store_frame(store)->inputs;
    const size_t count = exact != NULL && exact->points <= LSM_EXACT_POINTS ? exact->points : 0;
    lsm_pool pool = {0};
    const lsm_matrix x = lsm_matrix_new(&pool, count, 1);

    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_fill(inputs, ldexp(8, -LSM_MAX_LEVEL), bandwidth);
    for (size_t j = 0; count > 0 && j < inputs; j++) {
        size_t gaps = 0;
        lsm_copy(lsm_columns(exact->nodes, j, 1), x);
        if (j > 0) {
            lsm_sort(count, x.values);
        }
        for (size_t i = 1; i < count; i++) {
            const double gap = x.values[i] - x.values[i - 1];
            x.values[gaps] = gap;
            gaps += gap > 0;
        }
        if (gaps > 0) {
            bandwidth[j] = fmax(bandwidth[j], lsm_median(gaps, x.values) / 2);
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_tune_at_edge(const lsm_job *job, const lsm_store *store,
                               const lsm_setting *setting, bool *at_edge)
{
    double narrowest[LISSOM_MAX_INPUTS];
    const lissom_status status = lsm_narrowest(job, store, narrowest);
    *at_edge = false;
    for (size_t j = 0; status == LISSOM_OK && j < lsm_store_frame(store)->inputs; j++) {
        *at_edge |= setting->bandwidth[j] < 1.001 * narrowest[j];
    }
    return status;
}

/* Where every gamma costs a fit, other criteria start from the choice of REML. */
static lissom_status start_dense(const lsm_job *job, const lsm_tuning *tuning, lsm_candidate *best)
{
    lsm_tuning by_reml = *tuning;
    by_reml.scoring = (lsm_scoring){.criterion = &lsm_reml, .store = tuning->scoring.store};
    return lsm_climb(job, &by_reml, best);
}

lissom_status lsm_store_thin(const lsm_job *job, const lsm_store *store, size_t points,
                             lsm_store **part)
{
    lsm_tally tally;
    const lissom_status status = lsm_tally_thin(job, lsm_store_exact(store)->tally, points, &tally);
    return status == LISSOM_OK ? lsm_store_adopt(job, lsm_store_frame(store), &tally, 1, part)
                               : status;
}

/* Tune on a share of the points, to start from or, with very many, to keep. */
static lissom_status tune_thinned(const lsm_job *job, const lsm_tuning *tuning, size_t points,
                                  bool has_start, lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    const lsm_store *store = tuning->scoring.store;
    lsm_tuning thinned = *tuning;
    lsm_scoring unready = tuning->scoring;
    double narrowest[LISSOM_MAX_INPUTS];
    lsm_store *part = NULL;

    thinned.scoring.prepared = unready.prepared = NULL;
    LSM_TRY(lsm_store_thin(job, store, points, &part));
    unready.store = part;
    LSM_TRY(lsm_scoring_begin(job, &unready, &thinned.scoring));
    LSM_TRY(lsm_narrowest(job, thinned.scoring.store, narrowest));
    LSM_TRY(has_start ? lsm_descend(job, &thinned, narrowest, best)
                      : lsm_tune(job, &thinned, best));
out:
    lsm_scoring_end(&unready, &thinned.scoring);
    lsm_store_free(part);
    return status;
}

/* A formula's bandwidth, widened if need be until the smoother has enough points at every row. */
static lissom_status follow_formula(const lsm_job *job, const lsm_tuning *tuning,
                                    const double *narrowest, lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    double *bandwidth = best->setting.bandwidth;

    *bandwidth = fmax(*narrowest, tuning->scoring.criterion->solve(&tuning->scoring));
    LSM_TRY(lsm_try(job, tuning, best));
    while (!isfinite(best->score) && *bandwidth < 2) {
        *bandwidth *= 1.1;
        LSM_TRY(lsm_try(job, tuning, best));
    }
out:
    return status;
}

/* Score the start that a criterion gave, widened if need be until it has a score, and improve it.
 */
static lissom_status follow_start(const lsm_job *job, const lsm_tuning *tuning,
                                  const double *narrowest, bool polishes, lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = lsm_store_frame(tuning->scoring.store)->inputs;
    lsm_tuning fixed = *tuning;

    fixed.tune_gamma = false;
    LSM_TRY(lsm_try(job, &fixed, best));
    for (int step = 0; tuning->tune_bandwidths && !isfinite(best->score) && step < 40; step++) {
        lsm_scale(inputs, 1.3, best->setting.bandwidth);
        LSM_TRY(lsm_try(job, &fixed, best));
    }
    LSM_TRY(polishes ? lsm_polish(job, tuning, narrowest, best) : LISSOM_OK);
out:
    return status;
}

/* Newton's method has less far to go from an earlier result, if that beats the scan's. */
static lissom_status scan_or_recall(const lsm_job *job, const lsm_tuning *tuning,
                                    const double *narrowest, lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    lsm_candidate earlier = *best;

    LSM_TRY(lsm_scan(job, tuning, narrowest, best));
    if (earlier.rank > 0 && lsm_has_derivatives(tuning) && !tuning->shared) {
        LSM_TRY(lsm_try(job, tuning, &earlier));
        *best = earlier.score < best->score ? earlier : *best;
    }
out:
    return status;
}

static bool climbs(const lsm_tuning *tuning)
{
    return lsm_has_derivatives(tuning) &&
           lsm_frame_is_scattered(lsm_store_frame(tuning->scoring.store)) && !tuning->anneal;
}

static lissom_status search(const lsm_job *job, const lsm_tuning *tuning, lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    const lsm_store *store = tuning->scoring.store;
    const lsm_smoother *smoother = tuning->spec->smoother;
    const size_t inputs = lsm_store_frame(store)->inputs;
    const bool additive = lsm_store_frame(store)->additive;
    const size_t points =
        lsm_frame_is_scattered(lsm_store_frame(store)) ? lsm_store_exact(store)->points : 0;
    const bool dense =
        smoother->gamma_unit != NULL && !smoother->gamma_is_cheap(tuning->spec, store);
    const bool several = tuning->tune_bandwidths && inputs > 1 && !tuning->shared;
    const bool guided = lsm_profiles_gamma(tuning) && lsm_is_dear(&tuning->scoring);
    double narrowest[LISSOM_MAX_INPUTS];

    if (climbs(tuning)) {
        return lsm_climb(job, tuning, best);
    }
    if (!tuning->tune_bandwidths && !dense && !guided) {
        return lsm_try(job, tuning, best);
    }
    LSM_TRY(lsm_narrowest(job, store, narrowest));
    if (tuning->scoring.criterion->solve != NULL) {
        return follow_formula(job, tuning, narrowest, best);
    }
    if (lsm_bins_serve(tuning)) {
        return lsm_tune_on_bins(job, tuning, best);
    }
    if (tuning->scoring.criterion->start != NULL) {
        return tuning->anneal
                   ? lsm_anneal(job, tuning, narrowest, best)
                   : follow_start(job, tuning, narrowest, points <= LSM_EXACT_POINTS, best);
    }
    if (additive && several && !tuning->anneal) {
        LSM_TRY(lsm_search_additive(job, tuning, narrowest, &best->setting));
        LSM_TRY(lsm_try(job, tuning, best));
        if (tuning->scoring.criterion == &lsm_reml && isfinite(best->score)) {
            goto out;
        }
    } else if (points > 2 * (size_t)FIRST_POINTS) {
        LSM_TRY(tune_thinned(job, tuning, FIRST_POINTS, false, best));
    } else if (tuning->anneal) {
        return lsm_anneal(job, tuning, narrowest, best);
    } else if (dense) {
        LSM_TRY(start_dense(job, tuning, best));
    } else {
        LSM_TRY(tuning->tune_bandwidths ? scan_or_recall(job, tuning, narrowest, best)
                                        : lsm_try(job, tuning, best));
    }
    if (points > LSM_EXACT_POINTS) {
        if (tuning->tune_bandwidths) {
            LSM_TRY(tune_thinned(job, tuning, 3 * (size_t)FIRST_POINTS, true, best));
        }
        return lsm_try(job, tuning, best);
    }
    if (dense || several) {
        LSM_TRY(lsm_descend(job, tuning, narrowest, best));
    }
    if (several && !additive && inputs <= LSM_CELL_INPUTS && smoother == &lsm_lssvm) {
        LSM_TRY(lsm_find_overlooked(job, tuning, narrowest, best));
    }
    /* Many rows smooth away the kinks and the rival minima that defeat gradients. */
    const bool bumpy = lsm_is_small(tuning) && !tuning->scoring.criterion->steady && !dense;
    if (guided || (several && bumpy)) {
        LSM_TRY(lsm_polish(job, tuning, narrowest, best));
    }
    if (several && bumpy && !additive) {
        LSM_TRY(lsm_look_around(job, tuning, narrowest, best));
    }
out:
    return status;
}

lissom_status lsm_tune(const lsm_job *job, const lsm_tuning *tuning, lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    const lsm_store *store = tuning->scoring.store;
    lsm_scoring given = tuning->scoring;
    lsm_tuning ready = *tuning;
    lsm_setting start;
    lsm_store *single = NULL;

    if (!tuning->tune_bandwidths && !tuning->tune_gamma) {
        return LISSOM_OK;
    }
    if (given.criterion->start != NULL) {
        LSM_TRY(given.criterion->start(job, tuning, best));
        start = best->setting;
        given.start = &start;
    }
    /* A block holds a row's copies, so they cannot predict it. */
    LSM_TRY(given.criterion->takes_lag ? LISSOM_OK : lsm_without_copies(job, store, &single));
    if (single != NULL) {
        given.store = single;
        given.prepared = NULL;
    }
    LSM_TRY(lsm_scoring_begin(job, &given, &ready.scoring));
    /* Only a climb knows which of its fits is the last. */
    ready.kept = single == NULL && climbs(tuning) ? tuning->kept : NULL;
    LSM_TRY(search(job, &ready, best));
    if (tuning->tune_bandwidths && !isfinite(best->score)) {
        status = lsm_fail(job->error, LISSOM_ERROR_DATA,
                          "%s is not defined at any bandwidth for these %zu rows",
                          tuning->scoring.criterion->title, lsm_store_frame(store)->rows);
    }
out:
    lsm_scoring_end(&given, &ready.scoring);
    lsm_store_free(single);
    return status;
}
