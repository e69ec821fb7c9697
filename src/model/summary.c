/* The summary in words. */
#include "model/summary.h"

#include "base/sink.h"
#include "model/times.h"

#include "model/groups/groups.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What follows a bandwidth: " days", or nothing for an input of numbers. */
static lsm_word unit_of_bandwidth(const lsm_axis *axis)
{
    lsm_word unit = {""};
    if (axis->unit != NULL) {
        snprintf(unit.text, sizeof unit.text, " %ss", axis->unit->name);
    }
    return unit;
}

/* Three digits, but 1830 days and not 1.83e+03. */
static int digits_of_bandwidth(const lissom_model *model, size_t input)
{
    const double bandwidth = lsm_model_bandwidth(model, input);
    return model->frame.input[input].unit != NULL && bandwidth >= 999.5 && bandwidth < 1e6
               ? (int)log10(bandwidth + 0.5) + 1
               : 3;
}

static void write_caption(FILE *out, const lissom_model *model)
{
    const size_t inputs = model->frame.inputs;
    if (model->criterion == NULL) {
        fprintf(out, "%s, %.1f degrees of freedom", model->spec.smoother->title, model->traits.df);
        return;
    }
    if (model->frame.additive) {
        fprintf(out, "Additive %s, %s kernel, gamma %.3g", model->spec.smoother->title,
                model->spec.kernel, lsm_model_gamma(model));
        return;
    }
    fprintf(out, "%s, ", model->spec.smoother->title);
    if (model->plugin.smoother.name == NULL) {
        fprintf(out, "%s kernel, ", model->spec.kernel);
    }
    fputs(inputs > 1 ? "bandwidths " : "bandwidth ", out);
    for (size_t j = 0; j < inputs; j++) {
        fprintf(out, "%s%.*g%s", j > 0 ? " / " : "", digits_of_bandwidth(model, j),
                lsm_model_bandwidth(model, j), unit_of_bandwidth(&model->frame.input[j]).text);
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
    for (const lsm_axis *axis = frame->input; axis < frame->input + frame->inputs; axis++) {
        if (axis->time != LISSOM_TIME_NONE) {
            fprintf(out, "        %s runs from %s to %s\n", axis->name,
                    lsm_time_show_end(axis, axis->min).text,
                    lsm_time_show_end(axis, axis->max).text);
        }
    }
}

static void write_average(FILE *out, const lissom_model *model)
{
    const lsm_ensemble *ensemble = &model->ensemble;
    double straight = 0, warped = 0;

    for (const lsm_member *own = ensemble->members; own < ensemble->members + ensemble->count;
         own++) {
        straight += own->kind == LSM_LINE ? own->weight : 0;
        warped += own->warp.count > 0 ? own->weight : 0;
    }
    /*
     * A warp that leaves the curve as good as straight adds no detail. Without noise, rounding
     * picks the members, and a line within so narrow a band says all.
     */
    const bool is_line = warped > 0.75 && !model->claims.not_straight &&
                         (model->traits.df < 3 || model->noise.row_sigma < 0.01);
    fputs("Curve   ", out);
    write_caption(out, model);
    fprintf(out, "\n        the evidence %s\n",
            straight > 0.5  ? "favours a straight or flat line"
            : is_line       ? "allows a straight line"
            : warped > 0.75 ? "favours more detail in some places than in others"
                            : "allows one smoothness throughout");
}

static void write_trends(FILE *out, const lissom_model *model, double sign)
{
    enum { MOST_SHOWN = 6 };
    const lsm_axis *axis = &model->frame.input[0];
    /* Enough digits to tell apart a thousandth of the range. */
    const int digits = (int)fmin(
        15, 3.5 + fmax(0, log10(fmax(fabs(axis->min), fabs(axis->max)) / lsm_axis_range(axis))));
    size_t seen = 0;

    for (const lsm_trend *trend = model->claims.trends;
         trend < model->claims.trends + model->claims.count; trend++) {
        if (trend->sign == sign && seen++ == 0) {
            fprintf(out, "        clearly %s for %s in ", sign > 0 ? "rising" : "falling",
                    axis->name);
        }
        if (trend->sign == sign && seen <= MOST_SHOWN && axis->time != LISSOM_TIME_NONE) {
            fprintf(out, "%s[%s, %s]",
                    seen == 1  ? ""
                    : seen % 2 ? ", "
                               : ",\n            ",
                    lsm_time_show(axis, lsm_axis_unscale(axis, trend->from)).text,
                    lsm_time_show(axis, lsm_axis_unscale(axis, trend->to)).text);
        } else if (trend->sign == sign && seen <= MOST_SHOWN) {
            fprintf(out, "%s[%.*g, %.*g]", seen > 1 ? ", " : "", digits + 1,
                    lsm_axis_unscale(axis, trend->from), digits + 1,
                    lsm_axis_unscale(axis, trend->to));
        }
    }
    if (seen > 0) {
        fputs(seen > MOST_SHOWN ? " and more\n" : "\n", out);
    }
}

static void write_claims(FILE *out, const lissom_model *model)
{
    enum { MANY_TRENDS = 8 };
    const lsm_claims *claims = &model->claims;
    fprintf(out, "Shape   the data %s (at %g%%)\n",
            claims->not_straight ? "rule out any straight line"
            : claims->not_flat   ? "rule out a flat line, but not a sloping one"
                                 : "do not rule out a flat line",
            100 * LSM_CLAIM_LEVEL);
    write_trends(out, model, 1);
    write_trends(out, model, -1);
    if (claims->count == 0) {
        fputs("        no range shows a clear rise or fall\n", out);
    }
    if (claims->count >= MANY_TRENDS) {
        fputs("        these many rises and falls are taken as part of the curve, not as noise; "
              "for the trend\n"
              "        beneath a cycle, give ",
              out);
        fputs(model->noise.series_points > 0 ? "a wide bandwidth\n" : "--correlation serial\n",
              out);
    }
}

static void write_curve(FILE *out, const lissom_model *model)
{
    fputs("Curve   ", out);
    write_caption(out, model);
    fprintf(out, "\n        %.1f degrees of freedom, ", model->traits.df);
    if (model->tuned) {
        fprintf(out, "tuned by %s (%.6g)\n", model->criterion->title, model->criterion_value);
    } else {
        fprintf(out, "parameters as given (%s %.6g)\n", model->criterion->title,
                model->criterion_value);
    }
    if (model->criterion->takes_lag) {
        fprintf(out, "        lag %zu: each block leaves out %zu value%s of %s\n", model->lag,
                2 * model->lag + 1, model->lag > 0 ? "s" : "", model->frame.input[0].name);
    }
    for (const lsm_axis *axis = model->frame.input; axis < model->frame.input + model->frame.inputs;
         axis++) {
        if (axis->width > 0) {
            fprintf(out,
                    "        the long tail of %s is drawn in; its bandwidth is that at its mean\n",
                    axis->name);
        }
    }
    if (model->at_edge) {
        fputs("        a bandwidth is as narrow as the spacing of the data allows\n", out);
    }
    if (model->traits.bins > 0) {
        fprintf(out, "        approximated with %.0f bins\n", model->traits.bins);
    } else if (model->traits.rank > 0) {
        fprintf(out, "        approximated with %.0f basis functions\n", model->traits.rank);
    }
}

static void write_variance(FILE *out, const lissom_model *model)
{
    const lsm_frame *frame = &model->frame;
    const lsm_variance *variance = &model->noise.variance;
    double lowest = 0, highest = 0;

    for (const lsm_variance_term *term = variance->terms; term < variance->terms + variance->count;
         term++) {
        double least = INFINITY, most = -INFINITY;
        for (size_t k = 0; k < term->count; k++) {
            least = fmin(least, term->log_variance[k]);
            most = fmax(most, term->log_variance[k]);
        }
        lowest += least;
        highest += most;
    }
    const double sigma =
        (model->noise.scale_is_local ? model->noise.robust.scale : model->noise.row_sigma) *
        frame->unit * sqrt(frame->weight_unit);
    char low[32], high[32];
    snprintf(low, sizeof low, "%.3g", sigma * exp(lowest / 2));
    snprintf(high, sizeof high, "%.3g", sigma * exp(highest / 2));
    if (variance->count == 0 || lsm_noise_is_faint(&model->noise)) {
        fprintf(out, "Noise   constant, with a standard deviation of %.4g", lsm_model_sigma(model));
    } else if (strcmp(low, high) == 0) {
        fprintf(out, "Noise   free to change, but its standard deviation is %s throughout", low);
    } else {
        fputs("Noise   changes with ", out);
        for (size_t k = 0; k < variance->count; k++) {
            fprintf(out, "%s%s", k > 0 ? ", " : "", frame->input[variance->terms[k].input].name);
        }
        fprintf(out, ": its standard deviation runs from %s to %s", low, high);
    }
    fputs(frame->weighted ? " at weight 1\n" : "\n", out);
}

static void write_noise(FILE *out, const lissom_model *model)
{
    const lsm_noise *noise = &model->noise;
    const lsm_robust *robust = &noise->robust;

    write_variance(out, model);
    if (noise->series_points > 0 && lsm_noise_is_faint(noise)) {
        fputs("        taken as serially correlated, but too faint to measure a correlation\n",
              out);
    } else if (noise->series_points > 0) {
        fprintf(out, "        serially correlated: %.2f between neighbours among %zu %s of %s\n",
                noise->lag_one, noise->neighbours,
                noise->neighbours < model->frame.rows ? "groups" : "values",
                model->frame.input[0].name);
        fputs("        wiggles of that kind are taken as noise, not as part of the curve\n", out);
    }
    if (robust->function != NULL) {
        fprintf(out, "        outliers: %zu row%s set aside by %s weights", noise->aside,
                noise->aside == 1 ? "" : "s", robust->function->name);
        if (robust->function->most > 0) {
            fprintf(out, " (constant %.3g)", robust->constant);
        }
        fputs(model->unsettled ? "; the reweighting did NOT converge\n" : "\n", out);
    }
}

static void write_band(FILE *out, const lissom_model *model, const lsm_band_facts *band)
{
    const char *object = band->slope != LSM_NO_SLOPE ? "slope" : "curve";
    if (band->slope != LSM_NO_SLOPE) {
        fprintf(out, "Slope   of %s along %s%s%s\n", model->frame.response,
                model->frame.input[band->slope].name, band->slope_unit != NULL ? ", per " : "",
                band->slope_unit != NULL ? band->slope_unit->name : "");
    }
    if (band->interval != LSM_NO_INTERVAL) {
        fprintf(out, "Band    %g%% %s: meant to hold ", 100 * band->level,
                lsm_interval_names[band->interval]);
    }
    if (band->interval == LSM_PREDICTION) {
        fprintf(out, "any one new row%s\n", model->frame.weighted ? " of weight 1" : "");
    } else if (band->interval != LSM_NO_INTERVAL) {
        fprintf(out,
                band->interval == LSM_SIMULTANEOUS ? "the whole true %s at once\n"
                                                   : "the true %s at any one point\n",
                object);
        fprintf(out, "        %.3g standard errors each way, %s\n", band->critical,
                band->bias->title);
    }
    if (band->outside > 0) {
        fprintf(out, "Points  %zu outside the range of the data\n", band->outside);
    }
    if (band->unsupported > 0) {
        fprintf(out, "Points  %zu with too little data nearby for this smoother (NA)\n",
                band->unsupported);
    }
}

static void write_terms(FILE *out, const lissom_model *model, const lsm_term_facts *terms)
{
    size_t width = strlen("input"), unit_width = 0;
    for (size_t j = 0; j < terms->count; j++) {
        width = lsm_max(width, strlen(model->frame.input[j].name));
        unit_width = lsm_max(unit_width, strlen(unit_of_bandwidth(&model->frame.input[j]).text));
    }
    fprintf(out, "Terms   %-*s  bandwidth%*s     df  does its %g%% band rule out no effect?\n",
            (int)width, "input", (int)unit_width, "", 100 * terms->level);
    for (size_t j = 0; j < terms->count; j++) {
        const lsm_axis *axis = &model->frame.input[j];
        fprintf(out, "        %-*s  %9.*g%-*s  %5.1f  %s\n", (int)width, axis->name,
                digits_of_bandwidth(model, j), lsm_model_bandwidth(model, j), (int)unit_width,
                unit_of_bandwidth(axis).text, terms->df[j], terms->effect[j] ? "yes" : "no");
    }
}

static void write_relevance(FILE *out, const lissom_model *model)
{
    fputs("Inputs  by relevance: the share of the curve's variance that involves each\n", out);
    for (const size_t *j = model->ranking; j < model->ranking + model->ranked; j++) {
        fprintf(out, "        %5.1f%%  %s\n", 100 * model->relevance[*j],
                model->frame.input[*j].name);
    }
}

static void write_text(FILE *out, const lissom_model *model, const lsm_band_facts *band,
                       const lsm_term_facts *terms)
{
    write_data(out, &model->frame);
    if (model->repeats > 0) {
        fprintf(out, "        %zu are exact copies of others, and are counted once\n",
                model->repeats);
    }
    (model->criterion != NULL ? write_curve : write_average)(out, model);
    if (model->claims.made) {
        write_claims(out, model);
    }
    if (terms->count > 0) {
        write_terms(out, model, terms);
    }
    if (model->ranked > 0) {
        write_relevance(out, model);
    }
    write_noise(out, model);
    if (band != NULL) {
        write_band(out, model, band);
    }
}

lissom_status lsm_summary_write(const lsm_call *call, FILE *out, const lissom_model *model,
                                const lsm_band_facts *band)
{
    lsm_term_facts terms = {0};
    const lissom_status status = lsm_terms_judge(call, model, band, &terms);
    if (status == LISSOM_OK) {
        write_text(out, model, band, &terms);
    }
    return status;
}

lissom_status lsm_summary_object(const lsm_call *call, const lissom_model *model,
                                 const lsm_band_facts *band, json_t **summary)
{
    lsm_term_facts terms = {0};
    lissom_status status = lsm_json_check_names(&call->job, &model->frame);
    if (status == LISSOM_OK) {
        status = lsm_terms_judge(call, model, band, &terms);
    }
    *summary = status == LISSOM_OK ? lsm_summary_json(model, band, &terms) : NULL;
    return status;
}

lissom_status lissom_model_summary(const lissom_model *model, const lissom_result *curve,
                                   lissom_format format, const lissom_options *options, char **text,
                                   lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_model_call(model, options, error);
    const lsm_band_facts *band = curve != NULL && curve->band.bias != NULL ? &curve->band : NULL;
    const bool grouped = model->groups != NULL;
    lsm_sink written = {0};

    *text = NULL;
    if (format == LISSOM_FORMAT_JSON) {
        json_t *summary = NULL;
        status = grouped ? lsm_groups_summary_json(&call, model, curve, &summary)
                         : lsm_summary_object(&call, model, band, &summary);
        status =
            status != LISSOM_OK ? status : lsm_json_write(&call.job, summary, JSON_INDENT(2), text);
        return lsm_text_deliver(text, lsm_call_end(&call, status));
    }
    FILE *out = lsm_sink_stream(&written);
    if (out == NULL) {
        return lsm_call_end(&call, lsm_fail_memory(error));
    }
    if (format == LISSOM_FORMAT_CAPTION) {
        (grouped ? lsm_groups_write_caption : write_caption)(out, model);
    } else {
        status = grouped ? lsm_groups_write_text(&call, out, model, curve)
                         : lsm_summary_write(&call, out, model, band);
    }
    fclose(out);
    if (status == LISSOM_OK) {
        status = lsm_sink_take(&call.job, &written, text);
    }
    free(written.bytes.items);
    return lsm_text_deliver(text, lsm_call_end(&call, status));
}
