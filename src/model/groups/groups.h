/*
 * A grouped model: a list of ordinary ones. The public calls hand such a model on to these.
 *
 * A fit keeps its groups solved as far as a fixed room allows. The others, and those of a file, are
 * kept as their saved text, a few kilobytes, and are solved for a curve, terms or residuals.
 * Opening and most summaries solve none.
 */
#ifndef LISSOM_MODEL_GROUPS_GROUPS_H
#define LISSOM_MODEL_GROUPS_GROUPS_H

#include "model/format.h"
#include "model/model.h"
#include "sample/partition.h"

#include <lissom/groups.h>
#include <stdio.h>

/* It has one of the first three. */
typedef struct lsm_group_fit {
    lissom_model *solved;
    json_t *stored;       /* a string */
    lissom_error *fault;  /* why the fit failed; from malloc, since threads share no pool */
    lissom_status status; /* and how */
    size_t rows, used;    /* all that it had, and those in its fit */
    bool robust;
    lsm_traits traits;
} lsm_group_fit;

typedef struct lsm_grouping {
    const char *name;
    size_t count;
    const char **labels;
    lsm_group_fit *each;
    size_t rows_without;    /* those that had no group */
    lissom_options options; /* those that open a group: only its smoother */
    lissom_model *first;    /* the outline of the first that was fitted, with the names of all */
} lsm_grouping;

/* Make a new model a grouped one, with room for its labels and members. A plug-in may confine the
 * job to one thread. */
lissom_status lsm_groups_open(lsm_job *job, const lissom_options *options, const char *name,
                              size_t count, lissom_model *self);
void lsm_groups_close(lsm_grouping *self);

/* Take over a group's model, also on failure, and keep it solved or as text. One from a file
 * becomes text, so that lsm_group_model checks it. */
lissom_status lsm_group_keep(const lsm_job *job, lsm_grouping *self, size_t group,
                             lissom_model *model);

/* The text of a group that was fitted, as a new reference to a string. */
lissom_status lsm_group_text(const lsm_job *job, const lsm_group_fit *self, json_t **text);

/* A new model from that text; an outline gets its traits. The caller frees it. */
lissom_status lsm_group_model(const lsm_job *job, const lsm_grouping *self, size_t group,
                              lsm_depth depth, lissom_model **model);

/* The same, or the solved one if that is kept. Give it back also after a failure. */
lissom_status lsm_group_borrow(const lsm_job *job, const lsm_grouping *self, size_t group,
                               lsm_depth depth, lissom_model **model);
void lsm_group_give_back(const lsm_grouping *self, size_t group, lissom_model *model);

/* Note why a group has no model. */
lissom_status lsm_group_fail(const lsm_job *job, lsm_group_fit *self, lissom_status status,
                             const lissom_error *fault);

/* Once the members are there: take their names, or fail as the first one did if all have. */
lissom_status lsm_groups_settle(const lsm_job *job, lissom_model *self);

/* The options for a public call on one group, within the job of its task. */
lissom_options lsm_group_options(const lissom_options *options, const lsm_job *job);

/* Put a group's label into a failure of its own. */
void lsm_group_blame(const lsm_grouping *self, size_t group, lissom_error *error);

lissom_status lsm_groups_fit(lsm_job *job, const lissom_data *data, const lissom_options *options,
                             lissom_model *self);

/* Each stands for the public call of that name. */
lissom_status lsm_groups_curve(const lissom_model *model, const lissom_data *at,
                               const lissom_options *options, lissom_result **curve,
                               lissom_error *error);
lissom_status lsm_groups_terms(const lissom_model *model, const lissom_data *at,
                               const lissom_options *options, lissom_result **terms,
                               lissom_error *error);
lissom_status lsm_groups_residuals(const lissom_model *model, const lissom_data *data,
                                   const lissom_options *options, lissom_result **residuals,
                                   lissom_error *error);

/* Its summary in each form. `curve` may be NULL; a NULL `summary` means that memory ran out. */
lissom_status lsm_groups_summary_json(const lsm_call *call, const lissom_model *model,
                                      const lissom_result *curve, json_t **summary);
lissom_status lsm_groups_write_text(const lsm_call *call, FILE *out, const lissom_model *model,
                                    const lissom_result *curve);
void lsm_groups_write_caption(FILE *out, const lissom_model *model);

/* As lsm_model_to_json and lsm_model_from_json. JSON holds only labels that pass the check. */
lissom_status lsm_groups_to_json(const lsm_job *job, const lissom_model *model, json_t **json);
lissom_status lsm_groups_from_json(const lsm_job *job, json_t *json, const lissom_options *options,
                                   lissom_model **model);
lissom_status lsm_groups_damaged(const lsm_job *job);
lissom_status lsm_groups_check_labels(const lsm_job *job, const lsm_grouping *self);

#endif
