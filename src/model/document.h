/* The text of a saved file: its format's name and version, its checksum and its size. */
#ifndef LISSOM_MODEL_DOCUMENT_H
#define LISSOM_MODEL_DOCUMENT_H

#include "model/json.h"

/* Write out and release the object `body`, which is NULL if memory ran out while building it. */
lissom_status lsm_document_write(const lsm_job *job, json_t *body, char **text);

/* The object in a text that is whole, unaltered and of a known version. Release it with
 * json_decref; it is NULL after a failure. */
lissom_status lsm_document_read(const lsm_job *job, const char *text, size_t length, json_t **body);

#endif
