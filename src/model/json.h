/* Small helpers over jansson. A NULL from any of them makes the json_pack that takes it fail. */
#ifndef LISSOM_MODEL_JSON_H
#define LISSOM_MODEL_JSON_H

#include "sample/sample.h"

#include <jansson.h>

/* JSON has no infinity and no NaN: they become null. */
json_t *lsm_json_number(double value);
json_t *lsm_json_numbers(size_t count, const double *values);

/* False unless it is an array of exactly `count` numbers. */
bool lsm_json_read_numbers(const json_t *array, size_t count, double *values);

/* Append and take over `item`. If either is NULL, both are released and the result is NULL. */
json_t *lsm_json_append(json_t *array, json_t *item);

/* The same for a member of an object. */
json_t *lsm_json_set(json_t *object, const char *key, json_t *item);

/* JSON holds only UTF-8. After these checks, a NULL from jansson means that memory ran out. */
lissom_status lsm_json_check_text(const lsm_job *job, const char *text, const char *what);
lissom_status lsm_json_check_names(const lsm_job *job, const lsm_frame *frame);

/* Refuse a part of a model, unless errno says that memory ran out: json_unpack fails alike for
 * both. */
lissom_status lsm_json_damaged(const lsm_job *job, const char *part);

/* Write out and release `root`, which is NULL if memory ran out while building it. */
lissom_status lsm_json_write(const lsm_job *job, json_t *root, size_t flags, char **text);

/* Give the status; unless it is success, the text is released and becomes NULL. */
lissom_status lsm_text_deliver(char **text, lissom_status status);

#endif
