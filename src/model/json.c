#include "model/json.h"

#include "base/sink.h"

#include <errno.h>
#include <math.h>

json_t *lsm_json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *lsm_json_numbers(size_t count, const double *values)
{
    json_t *array = json_array();
    for (size_t i = 0; array != NULL && i < count; i++) {
        array = lsm_json_append(array, lsm_json_number(values[i]));
    }
    return array;
}

bool lsm_json_read_numbers(const json_t *array, size_t count, double *values)
{
    bool valid = json_is_array(array) && json_array_size(array) == count;
    for (size_t i = 0; valid && i < count; i++) {
        valid = json_is_number(json_array_get(array, i));
        values[i] = json_number_value(json_array_get(array, i));
    }
    return valid;
}

json_t *lsm_json_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

json_t *lsm_json_set(json_t *object, const char *key, json_t *item)
{
    if (json_object_set_new(object, key, item) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

lissom_status lsm_json_check_text(const lsm_job *job, const char *text, const char *what)
{
    errno = 0;
    json_t *string = json_string(text);
    if (string != NULL) {
        json_decref(string);
        return LISSOM_OK;
    }
    return errno == ENOMEM
               ? lsm_fail_memory(job->error)
               : lsm_fail(job->error, LISSOM_ERROR_DATA, "%s is not UTF-8, which JSON needs", what);
}

lissom_status lsm_json_check_names(const lsm_job *job, const lsm_frame *frame)
{
    lissom_status status = lsm_json_check_text(job, frame->response, "the response's name");
    for (size_t j = 0; status == LISSOM_OK && j < frame->inputs; j++) {
        status = lsm_json_check_text(job, frame->input[j].name, "an input's name");
    }
    return status;
}

lissom_status lsm_json_damaged(const lsm_job *job, const char *part)
{
    if (errno == ENOMEM) {
        return lsm_fail_memory(job->error);
    }
    return lsm_fail(job->error, LISSOM_ERROR_MODEL, "the model is damaged: its '%s' is not valid",
                    part);
}

typedef struct dump {
    const lsm_job *job;
    lsm_sink written;
} dump;

static int append_bytes(const char *bytes, size_t count, void *context)
{
    dump *self = context;
    return lsm_job_check(self->job) == LISSOM_OK && lsm_sink_append(&self->written, bytes, count)
               ? 0
               : -1;
}

lissom_status lsm_json_write(const lsm_job *job, json_t *root, size_t flags, char **text)
{
    dump self = {.job = job};
    if (root == NULL || json_dump_callback(root, append_bytes, &self, flags) != 0) {
        self.written.failed = true;
    }
    json_decref(root);
    return lsm_sink_take(job, &self.written, text);
}

lissom_status lsm_text_deliver(char **text, lissom_status status)
{
    if (status != LISSOM_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}
