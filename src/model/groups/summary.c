/* The totals, and then each group's own summary. */
#include "model/summary.h"
#include "base/sink.h"
#include "model/groups/groups.h"

#include <stdlib.h>

typedef struct totals {
    size_t rows, dropped, failed;
} totals;

static totals add_up(const lsm_grouping *groups)
{
    totals sum = {.dropped = groups->rows_without};
    for (const lsm_group_fit *own = groups->each; own < groups->each + groups->count; own++) {
        sum.rows += own->used;
        sum.dropped += own->rows - own->used;
        sum.failed += own->fault != NULL;
    }
    return sum;
}

static const lsm_band_facts *band_of(const lissom_result *curve, size_t group)
{
    return curve != NULL && curve->group_bands != NULL && curve->group_bands[group].bias != NULL
               ? &curve->group_bands[group]
               : NULL;
}

typedef struct describing {
    const lsm_call *call;
    const lsm_grouping *groups;
    const lissom_result *curve;
    bool in_words;
    json_t **parts; /* a group's object, or its words as a string; NULL for a failed one */
} describing;

static lissom_status words_of(const lsm_call *call, const lissom_model *model,
                              const lsm_band_facts *band, json_t **words)
{
    lsm_sink written = {0};
    FILE *out = lsm_sink_stream(&written);
    if (out == NULL) {
        return lsm_fail_memory(call->job.error);
    }
    const lissom_status status = lsm_summary_write(call, out, model, band);
    fclose(out);
    *words = written.failed ? NULL : json_stringn_nocheck(written.bytes.items, written.bytes.count);
    free(written.bytes.items);
    return status;
}

static lissom_status describe_group(const lsm_job *job, void *context, size_t group)
{
    lissom_status status = LISSOM_OK;
    const describing *self = context;
    const lsm_grouping *groups = self->groups;
    const lsm_depth depth = lsm_summary_needs_fit(groups->first) ? LSM_SOLVED : LSM_OUTLINE;
    lsm_call call = *self->call;
    lissom_model *model = NULL;

    if (groups->each[group].fault != NULL) {
        return LISSOM_OK;
    }
    call.job = *job;
    LSM_TRY(lsm_group_borrow(job, groups, group, depth, &model));
    LSM_TRY((self->in_words ? words_of : lsm_summary_object)(
        &call, model, band_of(self->curve, group), &self->parts[group]));
    status = self->parts[group] != NULL ? LISSOM_OK : lsm_fail_memory(job->error);
out:
    lsm_group_give_back(groups, group, model);
    return status;
}

static lissom_status describe_all(describing *self)
{
    const lsm_job *job = &self->call->job;
    self->parts = calloc(self->groups->count, sizeof(json_t *));
    return self->parts != NULL ? lsm_job_count(job, "describing the groups", self->groups->count,
                                               describe_group, self)
                               : lsm_fail_memory(job->error);
}

static void free_parts(describing *self)
{
    for (size_t g = 0; self->parts != NULL && g < self->groups->count; g++) {
        json_decref(self->parts[g]);
    }
    free((void *)self->parts);
}

lissom_status lsm_groups_summary_json(const lsm_call *call, const lissom_model *model,
                                      const lissom_result *curve, json_t **summary)
{
    lissom_status status = LISSOM_OK;
    const lsm_grouping *groups = model->groups;
    const totals sum = add_up(groups);
    describing work = {.call = call, .groups = groups, .curve = curve};
    json_t *list = json_array();

    LSM_TRY(lsm_groups_check_labels(&call->job, groups));
    LSM_TRY(describe_all(&work));
    for (size_t g = 0; g < groups->count && list != NULL; g++) {
        const lsm_group_fit *own = &groups->each[g];
        json_t *entry = json_pack("{ss}", "group", groups->labels[g]);
        json_t *facts = own->fault == NULL
                            ? work.parts[g]
                            : json_pack("{si sI ss}", "rows", 0, "dropped", (json_int_t)own->rows,
                                        "error", own->fault->message);
        work.parts[g] = NULL;
        if (json_object_update_new(entry, facts) != 0) {
            json_decref(entry);
            entry = NULL;
        }
        list = lsm_json_append(list, entry);
    }
    *summary =
        json_pack("{ss sI sI sI sO}", "by", groups->name, "rows", (json_int_t)sum.rows, "dropped",
                  (json_int_t)sum.dropped, "failed", (json_int_t)sum.failed, "groups", list);
out:
    free_parts(&work);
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
    describing work = {.call = call, .groups = groups, .curve = curve, .in_words = true};

    LSM_TRY(describe_all(&work));
    lsm_groups_write_caption(out, model);
    fprintf(out, "; %zu rows used, %zu dropped", sum.rows, sum.dropped);
    if (groups->rows_without > 0) {
        fprintf(out, " (%zu with no %s)", groups->rows_without, groups->name);
    }
    fputc('\n', out);
    for (size_t g = 0; g < groups->count; g++) {
        const lsm_group_fit *own = &groups->each[g];
        fprintf(out, "\nGroup   %s\n", groups->labels[g]);
        if (own->fault == NULL) {
            fputs(json_string_value(work.parts[g]), out);
        } else {
            fprintf(out, "Failed  %s\n        %zu row%s dropped\n", own->fault->message, own->rows,
                    own->rows == 1 ? "" : "s");
        }
    }
out:
    free_parts(&work);
    return status;
}
