/*
 * A model's text as jansson values. jansson's own lexer (2.14) drops a character when an allocation
 * fails, and then gives a wrong number or reads past its buffer; it also nests 2,048 deep.
 */
#ifndef LISSOM_MODEL_JSON_READER_H
#define LISSOM_MODEL_JSON_READER_H

#include "model/json.h"

enum { LSM_MAX_NESTING = 16 };

/* One JSON object, perhaps after a byte-order mark. `root` is NULL after a failure. */
lissom_status lsm_json_parse(const lsm_job *job, const char *text, size_t length, json_t **root);

#endif
