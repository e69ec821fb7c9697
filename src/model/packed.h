/* Long lists of numbers in JSON: their little-endian doubles, as one string of base64. */
#ifndef LISSOM_MODEL_PACKED_H
#define LISSOM_MODEL_PACKED_H

#include "model/json.h"

/* NULL if memory runs out. */
json_t *lsm_packed_json(size_t count, const double *values);

/*
 * Fill an empty list whose items are made of doubles, from a packed or a plain one. Unless those
 * are whole items of finite numbers, the model's `part` is refused.
 */
lissom_status lsm_packed_read(const lsm_job *job, const json_t *json, const char *part,
                              lsm_list *list);

#endif
