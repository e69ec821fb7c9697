/* A group's model between the calls that use it: solved, or as text. */
#include "model/document.h"
#include "model/groups/groups.h"

/* In bytes: what all solved groups may take, and about what an average of a few rows does. */
static const double ROOM = 64e6, LEAST_BULK = 5e5;

/* About what a fit and its summary take: a few matrices with a row for each node. */
static double bulk_of(const lsm_fit *fit)
{
    const lsm_summary *summary = fit->summary;
    return 3.0 * sizeof(double) * (double)summary->nodes.rows *
           (double)(fit->rank + summary->nodes.columns + summary->cell_size);
}

static lissom_status write_text(const lsm_job *job, const lissom_model *model, json_t **string)
{
    lissom_status status = LISSOM_OK;
    json_t *body = NULL;
    char *text = NULL;

    *string = NULL;
    LSM_TRY(lsm_model_to_json(job, model, &body));
    LSM_TRY(lsm_document_write(job, body, &text));
    *string = json_string_nocheck(text);
    status = *string != NULL ? LISSOM_OK : lsm_fail_memory(job->error);
out:
    free(text);
    return status;
}

lissom_status lsm_group_keep(const lsm_job *job, lsm_grouping *self, size_t group,
                             lissom_model *model)
{
    lsm_group_fit *own = &self->each[group];
    const double bulk = LEAST_BULK + bulk_of(model->fit) +
                        (model->pilot_fit != model->fit ? bulk_of(model->pilot_fit) : 0);

    own->used = model->frame.rows;
    own->robust = model->noise.robust.function != NULL;
    own->traits = model->traits;
    if (own->stored == NULL && bulk * (double)self->count <= ROOM) {
        own->solved = model;
        return LISSOM_OK;
    }
    json_decref(own->stored);
    const lissom_status status = write_text(job, model, &own->stored);
    lissom_model_free(model);
    return status;
}

lissom_status lsm_group_text(const lsm_job *job, const lsm_group_fit *self, json_t **text)
{
    *text = json_incref(self->stored);
    return self->solved != NULL ? write_text(job, self->solved, text) : LISSOM_OK;
}

/* The results of all groups share their columns, and a file may be forged. */
static bool is_as_listed(const lsm_grouping *self, size_t group, const lissom_model *model)
{
    const lsm_frame *frame = &model->frame,
                    *first = self->first != NULL ? &self->first->frame : frame;
    return frame->inputs == first->inputs && frame->additive == first->additive &&
           frame->rows == self->each[group].used &&
           (model->noise.robust.function != NULL) == self->each[group].robust;
}

lissom_status lsm_group_model(const lsm_job *job, const lsm_grouping *self, size_t group,
                              lsm_depth depth, lissom_model **model)
{
    lissom_status status = LISSOM_OK;
    json_t *text = NULL, *body = NULL;

    *model = NULL;
    LSM_TRY(lsm_group_text(job, &self->each[group], &text));
    LSM_TRY(lsm_document_read(job, json_string_value(text), json_string_length(text), &body));
    LSM_TRY(lsm_model_from_json(job, body, &self->options, depth, model));
    LSM_TRY(is_as_listed(self, group, *model) ? LISSOM_OK : lsm_groups_damaged(job));
    if (depth == LSM_OUTLINE) {
        (*model)->traits = self->each[group].traits;
    }
out:
    json_decref(body);
    json_decref(text);
    return lsm_model_deliver(model, status);
}

lissom_status lsm_group_borrow(const lsm_job *job, const lsm_grouping *self, size_t group,
                               lsm_depth depth, lissom_model **model)
{
    *model = self->each[group].solved;
    return *model != NULL ? LISSOM_OK : lsm_group_model(job, self, group, depth, model);
}

void lsm_group_give_back(const lsm_grouping *self, size_t group, lissom_model *model)
{
    lissom_model_free(model != self->each[group].solved ? model : NULL);
}
