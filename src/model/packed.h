/* Long lists of numbers in JSON: their little-endian doubles, as one string of base64. */
#ifndef LISSOM_MODEL_PACKED_H
#define LISSOM_MODEL_PACKED_H

#include "model/json.h"

/* NULL if memory runs out. */
json_t *lsm_packed_json(size_t count, const double *values);

/* These two also take a plain list. Reading is false unless there are `count` finite numbers. */
size_t lsm_packed_count(const json_t *json);
bool lsm_packed_read(const json_t *json, size_t count, double *values);

#endif
