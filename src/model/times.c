#include "model/times.h"

#include <string.h>

lissom_status lsm_times_asked_unit(const lsm_job *job, const lissom_options *options,
                                   const lsm_frame *frame, const lsm_time_unit **unit)
{
    bool applies = false;
    for (size_t j = 0; j < frame->inputs; j++) {
        applies = applies || frame->input[j].time != LISSOM_TIME_NONE;
    }
    *unit = lsm_time_unit_find(options->time_unit.text);
    return *unit == NULL || applies
               ? LISSOM_OK
               : lsm_fail(job->error, LISSOM_ERROR_USAGE,
                          "option 'time-unit' needs an input that holds dates or times");
}

bool lsm_time_admits(lissom_time kind, double value)
{
    return kind == LISSOM_TIME_NONE || isnan(value) ||
           (kind == LISSOM_TIME_OF_DAY ? value >= 0 && value <= LSM_DAY
                                       : lsm_instant_is_valid(value));
}

const char *lsm_time_rule(lissom_time kind)
{
    return kind == LISSOM_TIME_OF_DAY
               ? "a time of day is from 0 to 86400 seconds"
               : "a time is in seconds since 1970, within the years 0 to 9999";
}

static bool admits_range(const lsm_axis *axis)
{
    return lsm_time_admits(axis->time, axis->min) && lsm_time_admits(axis->time, axis->max);
}

lissom_status lsm_times_adopt(const lsm_job *job, const lissom_options *options, lsm_frame *frame)
{
    const lsm_time_unit *unit = NULL;
    const lissom_status status = lsm_times_asked_unit(job, options, frame, &unit);
    for (lsm_axis *axis = frame->input; axis < frame->input + frame->inputs; axis++) {
        if (!admits_range(axis)) {
            return lsm_fail(job->error, LISSOM_ERROR_DATA, "column '%s' runs from %g to %g, but %s",
                            axis->name, axis->min, axis->max, lsm_time_rule(axis->time));
        }
        if (axis->time != LISSOM_TIME_NONE) {
            axis->unit = unit != NULL ? unit : lsm_time_unit_find("day");
        }
    }
    return status;
}

/* The ends are all that a model knows of how finely its times were given. */
static lsm_detail detail_of_ends(const lsm_axis *axis)
{
    return lsm_detail_of(axis->max, lsm_detail_of(axis->min, LSM_TO_DAY));
}

/* That of the ends, but fine enough for `needed` seconds, and no finer than `enough` asks. */
static lsm_detail detail_between(const lsm_axis *axis, double needed, double enough)
{
    const lsm_detail own = detail_of_ends(axis);
    const lsm_detail least = lsm_detail_within(needed), most = lsm_detail_within(enough);
    return own < least ? least : own > most ? most : own;
}

lsm_instant_text lsm_time_show(const lsm_axis *axis, double seconds)
{
    const double range = lsm_axis_range(axis);
    return lsm_instant_show(seconds, axis->time, detail_between(axis, range / 50, range / 1000));
}

lsm_instant_text lsm_time_show_end(const lsm_axis *axis, double seconds)
{
    return lsm_instant_show(seconds, axis->time, detail_of_ends(axis));
}

/* Hourly rows get hours, not days: a grid of midnights would hide a daily cycle. */
double lsm_time_snap(const lsm_axis *axis, double seconds, double spacing)
{
    const double round = lsm_instant_round(seconds, detail_between(axis, spacing, spacing / 100));
    return spacing < 1e-9 ? seconds : fmin(fmax(round, axis->min), axis->max);
}

json_t *lsm_time_json(const lsm_axis *axis)
{
    return json_pack("{ss ss ss ss}", "kind", lsm_time_kinds[axis->time].name, "unit",
                     axis->unit->name, "from", lsm_time_show_end(axis, axis->min).text, "to",
                     lsm_time_show_end(axis, axis->max).text);
}

bool lsm_time_read(json_t *json, lsm_axis *axis)
{
    const char *kind = NULL, *unit = NULL;
    if (json == NULL || json_unpack(json, "{ss ss}", "kind", &kind, "unit", &unit) != 0) {
        return json == NULL;
    }
    for (int known = 0; known < LSM_TIME_KINDS; known++) {
        if (strcmp(kind, lsm_time_kinds[known].name) == 0) {
            axis->time = (lissom_time)known;
        }
    }
    axis->unit = lsm_time_unit_find(unit);
    return axis->time != LISSOM_TIME_NONE && axis->unit != NULL && admits_range(axis);
}
