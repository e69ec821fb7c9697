/* From rows and options to a model. */
#include "base/vector.h"
#include "model/estimate.h"
#include "model/groups/groups.h"
#include "model/times.h"
#include "sample/frame.h"
#include "sample/glimpse.h"
#include "sample/repeats.h"
#include "tune/loss.h"
#include "tune/serial.h"

#include <lissom/tally.h>
#include <math.h>
#include <string.h>

/* Take what the user fixed, in the library's units, and note what is left to tune. */
static lissom_status read_setting(const lsm_job *job, const lissom_options *options,
                                  const lissom_model *self, lsm_tuning *tuning,
                                  lsm_setting *setting)
{
    const lsm_smoother *smoother = self->spec.smoother;
    const lsm_frame *frame = &self->frame;
    const lsm_numbers *given = &options->bandwidth;

    if (given->count > 1 && given->count != frame->inputs) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'bandwidth': %zu values were given for %zu input%s", given->count,
                        frame->inputs, frame->inputs == 1 ? "" : "s");
    }
    for (size_t j = 0; given->count > 0 && j < frame->inputs; j++) {
        const double bandwidth = given->values[given->count > 1 ? j : 0];
        setting->bandwidth[j] =
            bandwidth * lsm_axis_unit(&frame->input[j]) / lsm_axis_range(&frame->input[j]);
        if (setting->bandwidth[j] < 1e-100 || setting->bandwidth[j] > 1e100) {
            return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                            "option 'bandwidth': %g is out of all proportion to the range of '%s'",
                            bandwidth, frame->input[j].name);
        }
    }
    if (smoother->gamma_unit != NULL) {
        setting->gamma = options->gamma * smoother->gamma_unit(&self->spec, frame);
        tuning->tune_gamma = options->gamma == 0;
    } else if (options->gamma > 0) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE, "option 'gamma' does not apply to %s",
                        smoother->name);
    }
    tuning->tune_bandwidths =
        given->count == 0 &&
        (smoother->own_bandwidths == NULL ||
         !smoother->own_bandwidths(&self->spec, frame, !tuning->tune_gamma, setting->bandwidth));
    tuning->shared = lsm_word_is(&options->bandwidths, "shared");
    return LISSOM_OK;
}

static lsm_wish wish_of(const lsm_word *word, const char *never)
{
    return strcmp(lsm_word_or(word, "auto"), "auto") == 0 ? LSM_IF_FOUND
           : lsm_word_is(word, never)                     ? LSM_NEVER
                                                          : LSM_ALWAYS;
}

/* An option that only a named smoother has means lssvm, unless the automatic one is asked by name.
 */
static lissom_status read_automatic(const lsm_job *job, const lissom_options *options,
                                    bool *automatic)
{
    const bool specific = options->kernel.text[0] != '\0' || options->bandwidth.count > 0 ||
                          options->gamma > 0 || options->tune.text[0] != '\0' ||
                          options->bandwidths.text[0] != '\0' || options->search.text[0] != '\0' ||
                          options->lag >= 0;
    *automatic =
        lsm_word_is(&options->smoother, "auto") ||
        (options->smoother.text[0] == '\0' && !specific && !lsm_plugin_is_given(&options->plugin));
    if (*automatic && specific) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'smoother': auto takes no kernel, bandwidth, gamma, criterion, "
                        "search or lag; use lssvm");
    }
    return LISSOM_OK;
}

static lissom_status read_wishes(const lsm_job *job, const lissom_options *options, bool automatic,
                                 lsm_noise_wishes *wishes)
{
    const lsm_weight_function *function = lsm_weight_function_find(options->robust.text);
    if (function == NULL && lsm_word_is(&options->tune, lsm_robust_cv.name)) {
        if (lsm_word_is(&options->robust, "none")) {
            return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                            "option 'robust': none does not go with tuning by robust-cv");
        }
        function = &lsm_myriad;
    }
    *wishes = (lsm_noise_wishes){
        .varying = wish_of(&options->variance, "constant"),
        .serial = wish_of(&options->correlation, "none"),
        .outliers =
            function != NULL ? LSM_ALWAYS
            : strcmp(lsm_word_or(&options->robust, automatic ? "auto" : "none"), "auto") == 0
                ? LSM_IF_FOUND
                : LSM_NEVER,
        .trusts_runs = automatic,
        .robust = {.function = function, .constant = options->robust_constant}};
    if (options->robust_constant > 0 && (function == NULL || function->most == 0)) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'robust-constant' needs 'robust' to be huber or myriad");
    }
    return LISSOM_OK;
}

static lissom_status choose_smoother(lsm_job *job, const lissom_options *options,
                                     lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const char *smoother = lsm_word_or(&options->smoother, "auto");

    if (lsm_plugin_is_given(&options->plugin)) {
        if (options->kernel.text[0] != '\0') {
            return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                            "option 'kernel' does not apply to a plug-in");
        }
        LSM_TRY(lsm_model_plug_in(job, self, &options->plugin));
        smoother = self->plugin.smoother.name;
    }
    self->spec.degree = (int)options->degree;
    if (options->degree >= 0 && strcmp(smoother, "local-poly") != 0) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'degree' applies only to local-poly");
    }
    LSM_TRY(lsm_model_specify(job, self, strcmp(smoother, "auto") == 0 ? "lssvm" : smoother,
                              lsm_word_or(&options->kernel, "gauss"), &self->spec));
out:
    return status;
}

/* A lag with serial noise stands for block-cv. Empty if none is named. */
static const char *named_criterion(const lissom_options *options)
{
    const bool implied = options->lag >= 0 && lsm_word_is(&options->correlation, "serial");
    return lsm_word_or(&options->tune, implied ? lsm_block_cv.name : "");
}

/* Unless a criterion was named, tuning allows for the correlation that the user declared. */
static void allow_for_series(const lissom_options *options, const lsm_inquiry *inquiry,
                             lsm_tuning *tuning)
{
    const lsm_noise *noise = &inquiry->noise;
    if (named_criterion(options)[0] == '\0' && lsm_word_is(&options->correlation, "serial")) {
        tuning->scoring.criterion = &lsm_serial_cp;
        tuning->scoring.serial.df =
            fmin(inquiry->fitted.fit->df, (double)noise->series_points / 10);
        tuning->scoring.serial.rho = noise->rho;
        tuning->scoring.serial.points = (double)noise->series_points;
        tuning->scoring.serial.variance =
            lsm_square(noise->sigma) * lsm_variance_mean(&noise->variance);
    }
}

/* Solve the pilot. Then let go of the rows, and of the summaries that are not in use. */
static lissom_status settle(const lsm_job *job, const lsm_inquiry *inquiry, lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const bool averaged = self->spec.smoother == &lsm_average;

    if (!averaged) {
        self->pilot = inquiry->scout.pilot;
        self->slope_pilot = inquiry->scout.slope_pilot;
    }
    LSM_TRY(lsm_model_complete(job, self));
    if (!averaged) {
        const lsm_summary *used[] = {self->fit->summary, self->pilot_fit->summary};
        lsm_store_keep(self->store, used, 2);
        lsm_store_keep(self->working, used, 2);
    }
out:
    return status;
}

static lissom_status make_claims(const lsm_job *job, lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_estimate estimate = lsm_model_estimate(self);
    lsm_footing curve = {0}, slope = {0};

    LSM_TRY(lsm_bias_auto.prepare(job, &estimate, LSM_NO_SLOPE, &curve));
    LSM_TRY(lsm_bias_auto.prepare(job, &estimate, 0, &slope));
    LSM_TRY(lsm_claims_make(job, self->frame.input, curve.process, slope.process, &self->claims));
out:
    lsm_footing_free(&curve);
    lsm_footing_free(&slope);
    return status;
}

/* Where most rows are copies of others, the automatic smoother counts each set of them once. */
static lissom_status open_rows(const lsm_job *job, const lissom_data *data, lissom_model *self,
                               lsm_repeats *repeats, lsm_inquiry *inquiry)
{
    lissom_status status = LISSOM_OK;
    lsm_sample rows = {.data = data, .frame = &self->frame};
    lsm_store *single = NULL;

    LSM_TRY(lsm_store_create(job, &rows, &inquiry->raw));
    if (self->automatic) {
        LSM_TRY(lsm_without_copies(job, inquiry->raw, &single));
    }
    if (single != NULL) {
        LSM_TRY(lsm_repeats_find(job, &rows, repeats));
        self->repeats = repeats->count;
        rows.adjust = lsm_without_repeats;
        rows.context = repeats;
        lsm_store_free(inquiry->raw);
        LSM_TRY(lsm_store_create(job, &rows, &inquiry->raw));
    }
    if (data->stream != NULL) {
        data->stream->raw = inquiry->raw;
    }
out:
    lsm_store_free(single);
    return status;
}

static lissom_status fit(lsm_job *job, const lissom_data *data, const lissom_options *options,
                         lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    lsm_tuning tuning = {.spec = &self->spec};
    lsm_inquiry inquiry = {0};
    lsm_repeats repeats = {0};
    lsm_noise_wishes wishes;

    LSM_TRY(read_automatic(job, options, &self->automatic));
    LSM_TRY(read_wishes(job, options, self->automatic, &wishes));
    LSM_TRY(lsm_frame_measure(job, data, &self->frame));
    LSM_TRY(lsm_times_adopt(job, options, &self->frame));
    LSM_TRY(lsm_frame_steady(job, data, &self->frame));
    self->frame.additive = options->additive;
    if (self->automatic) {
        LSM_TRY(lsm_frame_bend(job, data, &self->frame));
    }
    LSM_TRY(lsm_model_own_names(job, self));
    LSM_TRY(choose_smoother(job, options, self));
    if (self->spec.smoother == &lsm_priestley_chao && wishes.outliers != LSM_NEVER) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'robust' does not apply to priestley-chao, which weights a row by "
                        "its spacing alone");
    }
    LSM_TRY(read_setting(job, options, self, &tuning, &self->setting));
    LSM_TRY(open_rows(job, data, self, &repeats, &inquiry));
    tuning.scoring.store = inquiry.raw;
    LSM_TRY(lsm_tuning_request(job, &tuning,
                               &(lsm_tuning_choices){named_criterion(options), options->loss.text,
                                                     options->search.text, (size_t)options->folds,
                                                     (uint64_t)options->seed, (long)options->lag}));

    inquiry.scout = lsm_scout_start(&self->spec, self->automatic);
    LSM_TRY(lsm_inquire(job, &wishes, &inquiry));
    self->noise = inquiry.noise;
    self->working = inquiry.working;
    allow_for_series(options, &inquiry, &tuning);
    LSM_TRY(self->automatic ? lsm_automatic_solve(job, &inquiry, self)
                            : lsm_estimate_solve(job, &tuning, &inquiry, self));
    LSM_TRY(settle(job, &inquiry, self));
    if (self->spec.smoother == &lsm_average) {
        LSM_TRY(make_claims(job, self));
    }
out:
    inquiry.working = self->working != NULL ? NULL : inquiry.working;
    lsm_inquiry_free(&inquiry);
    lsm_repeats_free(&repeats);
    if (inquiry.raw != self->store && inquiry.raw != self->working) {
        lsm_store_free(inquiry.raw);
    }
    return status;
}

lissom_status lissom_fit(const lissom_data *data, const lissom_options *options,
                         lissom_model **model, lissom_error *error)
{
    lsm_call call = lsm_call_begin(options, error);
    lissom_status status = lsm_model_create(&call.job, model);
    if (status == LISSOM_OK) {
        status = (data->groups.name != NULL ? lsm_groups_fit : fit)(&call.job, data, call.options,
                                                                    *model);
    }
    return lsm_model_deliver(model, lsm_call_end(&call, status));
}

static lissom_status check_streamed(const lsm_job *job, const lissom_data *columns,
                                    const lissom_options *options)
{
    const lsm_criterion *criterion = lsm_criterion_find(named_criterion(options));
    const lsm_loss *loss = lsm_loss_find(options->loss.text);

    if (columns->groups.name != NULL) {
        return lsm_fail_streamed(job, "a fit by groups", "fit each group alone");
    }
    if (columns->inputs > LSM_CELL_INPUTS && !options->additive) {
        return lsm_fail_streamed(job, "a fit of more than 3 inputs", "make it additive");
    }
    if (lsm_plugin_is_given(&options->plugin)) {
        return lsm_fail_streamed(job, "a plug-in", "use a built-in smoother");
    }
    if (criterion != NULL && (criterion->refits || criterion->takes_lag || criterion == &lsm_loo)) {
        return lsm_fail_streamed(job, "cross-validation", "tune by reml, gcv or aicc");
    }
    if (!lsm_loss_is_square(&(lsm_scoring){.loss = loss})) {
        return lsm_fail_streamed(job, "a loss other than the square", "leave out option 'loss'");
    }
    if (columns->inputs > 1 && lsm_word_is(&options->correlation, "serial")) {
        return lsm_fail_streamed(job, "serial correlation with several inputs", "use one input");
    }
    return LISSOM_OK;
}

lissom_status lissom_tallies_serve(const lissom_data *columns, const lissom_options *options,
                                   lissom_error *error)
{
    lsm_call call = lsm_call_begin(options, error);
    return lsm_call_end(&call, check_streamed(&call.job, columns, call.options));
}
