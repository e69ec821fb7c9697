/* From rows and options to a model. */
#include "model/model.h"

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
        setting->bandwidth[j] = bandwidth / lsm_axis_range(&frame->input[j]);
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

/* Find the noise and solve the pilot. Then let go of the rows, and of the summaries not in use. */
static lissom_status find_noise(const lsm_job *job, const lissom_options *options,
                                const lsm_tuning *tuning, const lsm_candidate *tuned,
                                lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_noise_wishes wishes = {.varying = wish_of(&options->variance, "constant")};
    lsm_inquiry inquiry = {.raw = self->store, .scout = lsm_scout_start(&self->spec)};

    LSM_TRY(lsm_inquire(job, &wishes, lsm_scout_borrow(&inquiry.scout, tuning, tuned), &inquiry));
    self->noise = inquiry.noise;
    self->pilot = inquiry.scout.pilot;
    self->working = inquiry.working;
    inquiry.working = NULL;
    LSM_TRY(lsm_fit_solve(job, &self->pilot.spec, self->working, &self->pilot.setting, LSM_FOR_BAND,
                          &self->pilot_fit));
out:
    lsm_inquiry_free(&inquiry);
    if (status == LISSOM_OK) {
        const lsm_summary *used[] = {self->fit->summary, self->pilot_fit->summary};
        lsm_store_keep(self->store, used, 2);
        lsm_store_keep(self->working, used, 2);
    }
    return status;
}

static lissom_status fit(lsm_job *job, const lissom_data *data, const lissom_options *options,
                         lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const char *smoother = lsm_word_or(&options->smoother, "auto");
    lsm_tuning tuning = {.spec = &self->spec};
    lsm_candidate best = {0};
    double score = 0;

    if (lsm_plugin_is_given(&options->plugin)) {
        if (options->kernel.text[0] != '\0') {
            return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                            "option 'kernel' does not apply to a plug-in");
        }
        LSM_TRY(lsm_model_plug_in(job, self, &options->plugin));
        smoother = self->plugin.smoother.name;
    }
    LSM_TRY(lsm_frame_measure(job, data, &self->frame));
    LSM_TRY(lsm_model_own_names(job, self));
    self->spec.degree = (int)options->degree;
    if (options->degree >= 0 && strcmp(smoother, "local-poly") != 0) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'degree' applies only to local-poly");
    }
    LSM_TRY(lsm_model_specify(job, self, strcmp(smoother, "auto") == 0 ? "lssvm" : smoother,
                              lsm_word_or(&options->kernel, "gauss"), &self->spec));
    LSM_TRY(read_setting(job, options, self, &tuning, &best.setting));
    LSM_TRY(
        lsm_store_create(job, &(lsm_sample){.data = data, .frame = &self->frame}, &self->store));

    tuning.scoring.store = self->store;
    LSM_TRY(lsm_tuning_request(job, &tuning,
                               &(lsm_tuning_choices){options->tune.text, options->loss.text,
                                                     options->search.text, (size_t)options->folds,
                                                     (uint64_t)options->seed}));
    self->criterion = tuning.scoring.criterion;
    LSM_TRY(lsm_tune(job, &tuning, &best));
    self->setting = best.setting;
    self->tuned = tuning.tune_bandwidths || tuning.tune_gamma;
    if (tuning.tune_bandwidths) {
        LSM_TRY(lsm_tune_at_edge(job, self->store, &self->setting, &self->at_edge));
    }
    LSM_TRY(lsm_fit_solve(job, &self->spec, self->store, &self->setting, LSM_EXACT, &self->fit));
    tuning.scoring.final = true;
    LSM_TRY(lsm_score(job, &tuning.scoring, self->fit, &score));
    self->criterion_value = self->criterion->value(&tuning.scoring, score);

    LSM_TRY(find_noise(job, options, &tuning, &best, self));
out:
    return status;
}

lissom_status lissom_fit(const lissom_data *data, const lissom_options *options,
                         lissom_model **model, lissom_error *error)
{
    lsm_call call = lsm_call_begin(options, error);
    lissom_status status = lsm_model_create(&call.job, model);
    if (status == LISSOM_OK) {
        status = fit(&call.job, data, call.options, *model);
    }
    if (status != LISSOM_OK) {
        lissom_model_free(*model);
        *model = NULL;
    }
    return lsm_call_end(&call, status);
}
