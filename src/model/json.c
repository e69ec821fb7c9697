#include "model/json.h"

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

lissom_status lsm_json_write(const lsm_job *job, json_t *root, size_t flags, char **text)
{
    *text = root != NULL ? json_dumps(root, flags) : NULL;
    json_decref(root);
    return *text != NULL ? LISSOM_OK
                         : lsm_fail(job->error, LISSOM_ERROR_MEMORY,
                                    "out of memory, or a column's name is not UTF-8");
}
