/*
 * The inside of lissom_model: a few tallies and settings, and the fits that follow from them.
 * A saved model holds the former, with any sums that are dear to make, and is solved again.
 */
#ifndef LISSOM_MODEL_MODEL_H
#define LISSOM_MODEL_MODEL_H

#include "band/band.h"
#include "band/bias.h"
#include "band/claims.h"
#include "model/options.h"

#include <lissom/model.h>

/* What a summary says of the solved fit. */
typedef struct lsm_traits {
    double df, sigma;  /* sigma is from the residuals, in the library's units */
    double rank, bins; /* of an approximation; otherwise 0 */
} lsm_traits;

struct lissom_model {
    lsm_pool pool;
    lsm_frame frame;
    struct lsm_grouping *groups; /* if grouped; then only the frame's names and the plug-in count */

    bool automatic;        /* the fit is to the working rows */
    size_t repeats;        /* rows that it counted as copies of others */
    lsm_ensemble ensemble; /* if the fit is an average */
    lsm_claims claims;

    lsm_spec spec;
    lsm_setting setting;
    lsm_plugin plugin; /* open only if it is the smoother */
    lsm_store *store;
    lsm_fit *fit;
    lsm_traits traits;

    const lsm_criterion *criterion; /* NULL for an average */
    double criterion_value;
    size_t lag; /* if the criterion takes one */
    bool tuned, at_edge;
    bool unsettled; /* reweighting did not converge */

    lsm_noise noise;
    lsm_recipe pilot, slope_pilot;
    lsm_store *working; /* the pilot's; `store` again if the noise is plain */
    lsm_fit *pilot_fit; /* `fit` again for an average */

    size_t ranked;                       /* the inputs, if they are ranked; otherwise 0 */
    size_t ranking[LISSOM_MAX_INPUTS];   /* the most relevant first */
    double relevance[LISSOM_MAX_INPUTS]; /* of each input */
};

lissom_status lsm_model_create(const lsm_job *job, lissom_model **self);

/* Load a plug-in, whose name then serves lsm_model_specify. It may confine the job to one thread.
 */
lissom_status lsm_model_plug_in(lsm_job *job, lissom_model *self, const lsm_plugin_source *source);

/* Begin a public call that may evaluate the model's smoother. */
lsm_call lsm_model_call(const lissom_model *self, const lissom_options *options,
                        lissom_error *error);

/* Make the frame's names the model's own. */
lissom_status lsm_model_own_names(const lsm_job *job, lissom_model *self);

/* Name the smoother and its kernel, and check that they go together. */
lissom_status lsm_model_specify(const lsm_job *job, lissom_model *self, const char *smoother,
                                const char *kernel, lsm_spec *spec);

static inline lsm_estimate lsm_model_estimate(const lissom_model *self)
{
    return (lsm_estimate){&self->spec,        self->fit,     self->store,  self->pilot_fit,
                          &self->slope_pilot, self->working, &self->noise, self->automatic};
}

/* The band that the options ask for, as yet without a slope or a process, and its correction. */
lsm_band lsm_asked_band(const lissom_options *options, const lsm_bias **bias);

/* A named smoother is exact where it can be. The automatic one does not pay for that on a basis. */
static inline lsm_accuracy lsm_model_accuracy(const lissom_model *self)
{
    enum { CHEAP_ROWS = 1000 };
    const lsm_frame *frame = &self->frame;
    const bool on_basis = lsm_frame_is_scattered(frame) ||
                          (frame->inputs > 1 && !frame->additive && frame->rows > CHEAP_ROWS);
    return self->automatic && on_basis && lsm_lssvm.gamma_is_cheap(&self->spec, self->store)
               ? LSM_FOR_BAND
               : LSM_EXACT;
}

static inline bool lsm_model_ranks_inputs(const lissom_model *self)
{
    return self->spec.smoother == &lsm_lssvm && lsm_frame_is_scattered(&self->frame);
}

/* For LS-SVM on many inputs, once the fit is solved: how much each input matters to it. */
lissom_status lsm_model_rank_inputs(const lsm_job *job, lissom_model *self);

/* Once the fit is solved: note its traits, rank its inputs and solve the pilot. */
lissom_status lsm_model_complete(const lsm_job *job, lissom_model *self);

/* Multiply the weights of a block by the robust weights that the model gives them. */
lissom_status lsm_model_weigh(const lsm_job *job, const void *model, const lsm_rows_block *block);

/* A data error unless these are the rows that were fitted, in some order. */
lissom_status lsm_model_check_rows(const lsm_job *job, const lsm_frame *fitted,
                                   const lissom_data *data);

/* In the user's units. */
double lsm_model_bandwidth(const lissom_model *self, size_t input);
double lsm_model_gamma(const lissom_model *self);
double lsm_model_sigma(const lissom_model *self);

/* Give the status; unless it is success, the model is released and becomes NULL. */
lissom_status lsm_model_deliver(lissom_model **model, lissom_status status);

#endif
