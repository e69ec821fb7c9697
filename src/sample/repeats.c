#include "sample/repeats.h"

#include "base/index.h"

#include <math.h>

lissom_status lsm_repeats_find(const lsm_job *job, lsm_pool *pool, const lissom_data *data,
                               lsm_repeats *self)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = data->inputs;
    lsm_index seen = lsm_index_start(inputs + 2);

    *self = (lsm_repeats){.repeats = LSM_NEW(pool, bool, data->rows)};
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t row = 0; row < data->rows; row++) {
        double key[LISSOM_MAX_INPUTS + 2],
            sum = key[inputs] = lsm_data_value(&data->response, row) + 0.0;
        key[inputs + 1] = data->weights.values != NULL ? lsm_data_value(&data->weights, row) : 1;
        for (size_t j = 0; j < inputs; j++) {
            sum += key[j] = lsm_data_value(&data->input[j], row) + 0.0;
        }
        if (isnan(sum) || !(key[inputs + 1] > 0)) {
            continue;
        }
        self->repeats[row] = lsm_index_find(&seen, inputs + 2, key) != LSM_ABSENT;
        self->count += self->repeats[row];
        if (!self->repeats[row] && lsm_index_add(&seen, key) == LSM_ABSENT) {
            LSM_TRY(lsm_fail_memory(job->error));
        }
    }
out:
    lsm_index_free(&seen);
    return status;
}

lissom_status lsm_without_repeats(const lsm_job *job, const void *repeats,
                                  const lsm_rows_block *block)
{
    const lsm_repeats *self = repeats;
    (void)job;
    for (size_t i = 0; i < block->x.rows; i++) {
        block->w[i] = self->repeats[block->row[i]] ? 0 : block->w[i];
    }
    return LISSOM_OK;
}
