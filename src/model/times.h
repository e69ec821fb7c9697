/* Inputs that are times: their checks, their unit, and how they are told and saved. */
#ifndef LISSOM_MODEL_TIMES_H
#define LISSOM_MODEL_TIMES_H

#include "model/json.h"
#include "model/options.h"
#include "sample/sample.h"

/* The unit that the option `time-unit` names, or else NULL. It needs an input that is a time. */
lissom_status lsm_times_asked_unit(const lsm_job *job, const lissom_options *options,
                                   const lsm_frame *frame, const lsm_time_unit **unit);

/* Check the ranges of a measured frame's times, and give them their unit. */
lissom_status lsm_times_adopt(const lsm_job *job, const lissom_options *options, lsm_frame *frame);

/* Whether a value, or NaN, can be of that kind. */
bool lsm_time_admits(lissom_time kind, double value);

/* The rule that such a value has broken, for a message. */
const char *lsm_time_rule(lissom_time kind);

/* An instant within the axis, to the detail that its data and a thousandth of its range call for.
 */
lsm_instant_text lsm_time_show(const lsm_axis *axis, double seconds);

/* The least or the greatest of the axis, exactly. */
lsm_instant_text lsm_time_show_end(const lsm_axis *axis, double seconds);

/* A point of a grid with this spacing, moved to a round instant; no two points meet. */
double lsm_time_snap(const lsm_axis *axis, double seconds, double spacing);

/* The member "time" of an input; reading takes NULL for numbers, and is false if it is unsound. */
json_t *lsm_time_json(const lsm_axis *axis);
bool lsm_time_read(json_t *json, lsm_axis *axis);

#endif
