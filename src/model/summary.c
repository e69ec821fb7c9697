/* The summary in words. */
#include "model/summary.h"

#include <stdio.h>
#include <stdlib.h>

static void write_caption(FILE *out, const lissom_model *model)
{
    const size_t inputs = model->frame.inputs;
    fprintf(out, "%s, %s kernel, bandwidth%s ", model->spec.smoother->title, model->spec.kernel,
            inputs > 1 ? "s" : "");
    for (size_t j = 0; j < inputs; j++) {
        fprintf(out, "%s%.3g", j > 0 ? " / " : "", lsm_model_bandwidth(model, j));
    }
    if (model->spec.smoother->gamma_unit != NULL) {
        fprintf(out, ", gamma %.3g", lsm_model_gamma(model));
    }
    if (model->spec.degree >= 0) {
        fprintf(out, ", degree %d", model->spec.degree);
    }
}

static void write_data(FILE *out, const lsm_frame *frame)
{
    fprintf(out, "Data    %s against ", frame->response);
    for (size_t j = 0; j < frame->inputs; j++) {
        fprintf(out, "%s%s", j > 0 ? ", " : "", frame->input[j].name);
    }
    fprintf(out, ": %zu rows used, %zu dropped%s\n", frame->rows, frame->dropped,
            frame->dropped > 0 ? " (a missing value or a weight of 0)" : "");
}

static void write_curve(FILE *out, const lissom_model *model)
{
    fputs("Curve   ", out);
    write_caption(out, model);
    fprintf(out, "\n        %.1f degrees of freedom, ", model->fit->df);
    if (model->tuned) {
        fprintf(out, "tuned by %s (%.6g)\n", model->criterion->title, model->criterion_value);
    } else {
        fprintf(out, "parameters as given (%s %.6g)\n", model->criterion->title,
                model->criterion_value);
    }
    if (model->at_edge) {
        fputs("        a bandwidth is as narrow as the spacing of the data allows\n", out);
    }
    if (model->fit->approximate) {
        fprintf(out, "        approximated with %zu basis functions\n", model->fit->rank);
    }
}

static void write_band(FILE *out, const lissom_model *model, const lsm_band_facts *band)
{
    if (band->interval == LSM_SIMULTANEOUS) {
        fprintf(out, "Band    %g%% simultaneous: meant to hold the whole true curve at once\n",
                100 * band->level);
    } else if (band->interval == LSM_POINTWISE) {
        fprintf(out, "Band    %g%% pointwise%s: meant to hold the true value at any one point\n",
                100 * band->level, model->frame.inputs > 1 ? " (there are several inputs)" : "");
    }
    if (band->interval != LSM_NO_INTERVAL) {
        fprintf(out, "        %.3g standard errors each way, %s the bias of smoothing\n",
                band->tube.critical, band->bias[0] == 'n' ? "with no room for" : "allowing for");
    }
    if (band->outside > 0) {
        fprintf(out, "Points  %zu outside the range of the data\n", band->outside);
    }
}

static void write_text(FILE *out, const lissom_model *model, const lsm_band_facts *band)
{
    write_data(out, &model->frame);
    write_curve(out, model);
    fprintf(out, "Noise   standard deviation %.4g%s, taken as constant and independent\n",
            lsm_model_sigma(model), model->frame.weighted ? " at weight 1" : "");
    if (band != NULL) {
        write_band(out, model, band);
    }
}

lissom_status lissom_model_summary(const lissom_model *model, const lissom_result *curve,
                                   lissom_format format, char **text, lissom_error *error)
{
    lsm_call call = lsm_call_begin(NULL, error);
    const lsm_band_facts *band = curve != NULL && curve->band.bias != NULL ? &curve->band : NULL;
    size_t length = 0;

    *text = NULL;
    if (format == LISSOM_FORMAT_JSON) {
        return lsm_call_end(
            &call, lsm_json_write(&call.job, lsm_summary_json(model, band), JSON_INDENT(2), text));
    }
    FILE *out = open_memstream(text, &length);
    if (out == NULL) {
        return lsm_call_end(&call, lsm_fail_memory(error));
    }
    if (format == LISSOM_FORMAT_CAPTION) {
        write_caption(out, model);
    } else {
        write_text(out, model, band);
    }
    const bool failed = ferror(out) != 0;
    if (fclose(out) != 0 || failed || *text == NULL) {
        free(*text);
        *text = NULL;
        return lsm_call_end(&call, lsm_fail_memory(error));
    }
    return lsm_call_end(&call, LISSOM_OK);
}
