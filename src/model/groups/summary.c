/* The totals, and then each group's own summary. */
#include "model/summary.h"
#include "model/groups/groups.h"

#include <stdlib.h>

static const char STEP[] = "describing the groups";

typedef struct totals {
    size_t rows, dropped, failed;
} totals;

static totals add_up(const lsm_grouping *groups)
{
    totals sum = {.dropped = groups->rows_without};
    for (const lsm_group_fit *own = groups->each; own < groups->each + groups->count; own++) {
        sum.rows += own->used;
        sum.dropped += own->rows - own->used;
        sum.failed += own->stored == NULL;
    }
    return sum;
}

static const lsm_band_facts *band_of(const lissom_result *curve, size_t group)
{
    return curve != NULL && curve->group_bands != NULL && curve->group_bands[group].bias != NULL
               ? &curve->group_bands[group]
               : NULL;
}

lissom_status lsm_groups_summary_json(const lsm_call *call, const lissom_model *model,
                                      const lissom_result *curve, json_t **summary)
{
    lissom_status status = LISSOM_OK;
    const lsm_grouping *groups = model->groups;
    const totals sum = add_up(groups);
    json_t *list = json_array();
    lissom_model *solved = NULL;
    lissom_progress *counted = lissom_progress_begin(call->job.progress, STEP, groups->count);

    LSM_TRY(lsm_groups_check_labels(&call->job, groups));

    for (size_t g = 0; g < groups->count && list != NULL; g++) {
        const lsm_group_fit *own = &groups->each[g];
        json_t *facts = NULL;
        if (own->stored != NULL) {
            lissom_model_free(solved);
            LSM_TRY(lsm_group_outline(&call->job, groups, g, &solved));
            LSM_TRY(lsm_summary_object(call, solved, band_of(curve, g), &facts));
        } else {
            facts = json_pack("{si sI ss}", "rows", 0, "dropped", (json_int_t)own->rows, "error",
                              own->fault->message);
        }
        json_t *entry = json_pack("{ss}", "group", groups->labels[g]);
        if (json_object_update_new(entry, facts) != 0) {
            json_decref(entry);
            entry = NULL;
        }
        list = lsm_json_append(list, entry);
        lissom_progress_advance(counted, 1);
    }
    *summary =
        json_pack("{ss sI sI sI sO}", "by", groups->name, "rows", (json_int_t)sum.rows, "dropped",
                  (json_int_t)sum.dropped, "failed", (json_int_t)sum.failed, "groups", list);
out:
    lissom_progress_end(counted);
    lissom_model_free(solved);
    json_decref(list);
    return status;
}

void lsm_groups_write_caption(FILE *out, const lissom_model *model)
{
    const lsm_grouping *groups = model->groups;
    const size_t failed = add_up(groups).failed;
    fprintf(out, "One fit for each %s: %zu group%s", groups->name, groups->count,
            groups->count == 1 ? "" : "s");
    if (failed > 0) {
        fprintf(out, ", of which %zu failed", failed);
    }
}

lissom_status lsm_groups_write_text(const lsm_call *call, FILE *out, const lissom_model *model,
                                    const lissom_result *curve)
{
    lissom_status status = LISSOM_OK;
    const lsm_grouping *groups = model->groups;
    const totals sum = add_up(groups);
    lissom_model *solved = NULL;
    lissom_progress *counted = lissom_progress_begin(call->job.progress, STEP, groups->count);

    lsm_groups_write_caption(out, model);
    fprintf(out, "; %zu rows used, %zu dropped", sum.rows, sum.dropped);
    if (groups->rows_without > 0) {
        fprintf(out, " (%zu with no %s)", groups->rows_without, groups->name);
    }
    fputc('\n', out);
    for (size_t g = 0; g < groups->count; g++) {
        const lsm_group_fit *own = &groups->each[g];
        fprintf(out, "\nGroup   %s\n", groups->labels[g]);
        if (own->stored != NULL) {
            lissom_model_free(solved);
            LSM_TRY(lsm_group_outline(&call->job, groups, g, &solved));
            LSM_TRY(lsm_summary_write(call, out, solved, band_of(curve, g)));
        } else {
            fprintf(out, "Failed  %s\n        %zu row%s dropped\n", own->fault->message, own->rows,
                    own->rows == 1 ? "" : "s");
        }
        lissom_progress_advance(counted, 1);
    }
out:
    lissom_progress_end(counted);
    lissom_model_free(solved);
    return status;
}
