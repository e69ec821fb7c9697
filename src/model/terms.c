/* The terms of an additive model, each centred, with a band of its own. */
#include "model/terms.h"

#include "band/maximum.h"
#include "base/vector.h"
#include "model/groups/groups.h"
#include "model/places.h"
#include "smoother/additive/additive.h"

#include <stdio.h>
#include <string.h>

enum { DEFAULT_STEPS = 200, FEWEST_PROBES = 24, MOST_PROBES = 512, PROBES_PER_DF = 6 };

typedef struct request {
    const lissom_model *model;
    const lsm_bias *bias;
    lsm_band band; /* without a process */
    double df[LISSOM_MAX_INPUTS];
} request;

typedef struct term {
    lsm_footing footing;
    const lsm_fit *fit;
    lsm_band band;
    lsm_matrix probes; /* where the band's maximum is sought */
} term;

/* Half lie evenly over the range, and half among the nodes, which show where the rows crowd. */
static lissom_status place_probes(const lsm_job *job, const request *asked, size_t input,
                                  term *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_matrix nodes = asked->model->fit->summary->nodes;
    const size_t steps =
        (size_t)lsm_clamp(PROBES_PER_DF * asked->df[input], FEWEST_PROBES, MOST_PROBES);
    lsm_pool *pool = &self->footing.pool;
    const lsm_matrix sorted = lsm_matrix_new(pool, nodes.rows, 1);
    size_t distinct = 0;

    self->probes = lsm_matrix_new(pool, 2 * steps, nodes.columns);
    LSM_TRY(lsm_pool_check(pool, job));
    lsm_copy(lsm_columns(nodes, input, 1), sorted);
    lsm_sort(sorted.rows, sorted.values);
    for (size_t i = 0; i < sorted.rows; i++) {
        sorted.values[distinct] = sorted.values[i];
        distinct += distinct == 0 || sorted.values[i] > sorted.values[distinct - 1];
    }
    for (size_t k = 0; k < steps; k++) {
        LSM_AT(self->probes, k, input) = (double)k / (double)(steps - 1);
        LSM_AT(self->probes, steps + k, input) =
            sorted.values[(2 * k + 1) * distinct / (2 * steps)];
    }
out:
    return status;
}

/* Free the term's footing also after a failure. */
static lissom_status open_term(const lsm_job *job, const request *asked, size_t input, term *self)
{
    lissom_status status = LISSOM_OK;
    lsm_estimate estimate = lsm_model_estimate(asked->model);
    lsm_band *band = &self->band;

    *self = (term){.band = asked->band};
    LSM_TRY(lsm_additive_term(job, &self->footing.pool, estimate.fit, input, &self->fit));
    LSM_TRY(lsm_additive_term(job, &self->footing.pool, estimate.pilot, input, &estimate.pilot));
    estimate.fit = self->fit;
    if (band->interval == LSM_NO_INTERVAL) {
        goto out;
    }
    LSM_TRY(asked->bias->prepare(job, &estimate, LSM_NO_SLOPE, &self->footing));
    band->process = self->footing.process;
    if (band->interval != LSM_SIMULTANEOUS) {
        return lsm_band_calibrate(job, band);
    }
    const lsm_maximum maximum = {band->process, LSM_NO_SLOPE, band->level, band->process->nu,
                                 band->seed};
    LSM_TRY(place_probes(job, asked, input, self));
    LSM_TRY(lsm_maximum_at(job, &maximum, self->probes, &band->tube.critical));
out:
    return status;
}

enum { FIT, SE, LOWER, UPPER, FOUND_COLUMNS };

/* As for the whole curve, a band centred on a less biased estimate is stretched to hold the fit. */
static lissom_status evaluate(const lsm_job *job, const term *self, lsm_matrix points,
                              lsm_matrix found)
{
    lissom_status status = LISSOM_OK;
    double *fit = lsm_column(found, FIT), *se = lsm_column(found, SE);
    double *lower = lsm_column(found, LOWER), *upper = lsm_column(found, UPPER);

    LSM_TRY(lsm_fit_values(job, self->fit, points, LSM_NO_SLOPE, fit));
    if (self->band.interval == LSM_NO_INTERVAL) {
        goto out;
    }
    LSM_TRY(lsm_band_evaluate(job, &self->band, points, lower, se));
    for (size_t i = 0; i < points.rows; i++) {
        const double centre = lower[i], half = self->band.tube.critical * se[i];
        lower[i] = fmin(fit[i], centre - half);
        upper[i] = fmax(fit[i], centre + half);
    }
out:
    return status;
}

static bool serves_terms(const lsm_bias *bias)
{
    return bias == &lsm_bias_auto || bias == &lsm_bias_none;
}

typedef struct judging {
    request asked;
    lsm_term_facts *facts;
} judging;

static lissom_status judge_term(const lsm_job *job, void *context, size_t input)
{
    lissom_status status = LISSOM_OK;
    const judging *self = context;
    term own;

    LSM_TRY(open_term(job, &self->asked, input, &own));
    const lsm_matrix found = lsm_matrix_new(&own.footing.pool, own.probes.rows, FOUND_COLUMNS);
    LSM_TRY(lsm_pool_check(&own.footing.pool, job));
    LSM_TRY(evaluate(job, &own, own.probes, found));
    self->facts->df[input] = self->asked.df[input];
    self->facts->critical[input] = own.band.tube.critical;
    for (size_t i = 0; i < found.rows; i++) {
        /* Without noise, the band of an idle term is rounding about rounding. */
        self->facts->effect[input] |=
            fmax(LSM_AT(found, i, LOWER), -LSM_AT(found, i, UPPER)) > sqrt(LSM_RESOLUTION);
    }
out:
    lsm_footing_free(&own.footing);
    return status;
}

lissom_status lsm_terms_judge(const lsm_call *call, const lissom_model *model,
                              const lsm_band_facts *band, lsm_term_facts *facts)
{
    lissom_status status = LISSOM_OK;
    const lsm_job *job = &call->job;
    judging work = {{.model = model,
                     .bias = band != NULL && serves_terms(band->bias) ? band->bias : &lsm_bias_auto,
                     .band = {.interval = LSM_SIMULTANEOUS,
                              .level = band != NULL ? band->level : call->options->level,
                              .slope = LSM_NO_SLOPE,
                              .seed = band != NULL ? band->seed : 0}},
                    facts};

    *facts = (lsm_term_facts){.level = work.asked.band.level};
    if (!model->frame.additive) {
        return LISSOM_OK;
    }
    facts->count = model->frame.inputs;
    LSM_TRY(lsm_additive_df(job, model->fit, work.asked.df));
    LSM_TRY(lsm_job_for(job, facts->count, judge_term, &work));
out:
    return status;
}

static lissom_status read_request(const lsm_job *job, const lissom_options *options, request *self)
{
    self->band = lsm_asked_band(options, &self->bias);
    if (!self->model->frame.additive) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "only a model fitted with the option 'additive' has terms");
    }
    if (self->band.interval == LSM_PREDICTION) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'interval': a term has no prediction interval");
    }
    if (!serves_terms(self->bias)) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'bias': terms take auto or none, not %s", self->bias->name);
    }
    if (options->deriv > 0 || options->along.text[0] != '\0' || options->tube_terms > 0) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE, "option '%s' does not apply to terms",
                        options->tube_terms > 0 ? "tube-terms"
                        : options->deriv > 0    ? "deriv"
                                                : "along");
    }
    return lsm_additive_df(job, self->model->fit, self->df);
}

static lissom_status add_columns(const lsm_job *job, const request *asked, size_t input,
                                 const lsm_places *places, lissom_result *terms)
{
    static const char *const endings[FOUND_COLUMNS] = {"fit", "se", "lower", "upper"};
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = &asked->model->frame;
    const size_t length = strlen(frame->input[input].name) + sizeof "_lower";
    double *x = lsm_result_add_input(terms, &frame->input[input]);
    term own;

    LSM_TRY(open_term(job, asked, input, &own));
    const lsm_matrix found = lsm_matrix_new(&own.footing.pool, places->points.rows, FOUND_COLUMNS);
    char *name = LSM_NEW(&own.footing.pool, char, length);
    LSM_TRY(lsm_pool_check(&own.footing.pool, job));
    LSM_TRY(lsm_pool_check(&terms->pool, job));
    memcpy(x, lsm_column(places->given, input), places->rows * sizeof *x);
    LSM_TRY(evaluate(job, &own, places->points, found));
    for (size_t k = 0; k < FOUND_COLUMNS; k++) {
        snprintf(name, length, "%s_%s", frame->input[input].name, endings[k]);
        double *values = lsm_result_add(terms, name);
        LSM_TRY(lsm_pool_check(&terms->pool, job));
        for (size_t i = 0; i < found.rows && (k == FIT || own.band.process != NULL); i++) {
            values[places->row[i]] = frame->unit * LSM_AT(found, i, k);
        }
    }
out:
    lsm_footing_free(&own.footing);
    return status;
}

lissom_status lissom_model_terms(const lissom_model *model, const lissom_data *at,
                                 const lissom_options *options, lissom_result **terms,
                                 lissom_error *error)
{
    if (model->groups != NULL) {
        return lsm_groups_terms(model, at, options, terms, error);
    }

    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_model_call(model, options, error);
    const lsm_job *job = &call.job;
    const size_t steps = call.options->grid > 0 ? (size_t)call.options->grid : DEFAULT_STEPS;
    request asked = {.model = model};
    lsm_places places = {0};

    *terms = NULL;
    LSM_TRY(read_request(job, call.options, &asked));
    LSM_TRY(at != NULL ? lsm_places_gather(job, &model->frame, at, 0, &places)
                       : lsm_places_diagonal(job, &model->frame, steps, &places));
    LSM_TRY(lsm_result_create(job, places.rows, terms));
    for (size_t j = 0; j < model->frame.inputs; j++) {
        LSM_TRY(add_columns(job, &asked, j, &places, *terms));
    }
out:
    lsm_pool_free(&places.pool);
    return lsm_result_deliver(terms, lsm_call_end(&call, status));
}

int lissom_model_is_additive(const lissom_model *model)
{
    return model->frame.additive;
}
