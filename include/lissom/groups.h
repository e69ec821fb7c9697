/*
 * One fit for each group of rows.
 *
 * lissom_fit gives a grouped model when its data have groups. The calls of model.h take one, except
 * lissom_model_rows, and their results gain a first column that holds each row's group number.
 * Points that have groups are each evaluated in their own, which is found by its label; other
 * points, and grids, are evaluated in every fitted group in turn.
 */
#ifndef LISSOM_GROUPS_H
#define LISSOM_GROUPS_H

#include <lissom/model.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LISSOM_MAX_GROUPS 100000

/**
 * Row i belongs to the group labels[numbers[i * stride]], or to none where that number is NaN.
 * The name (NULL gives "group") and the labels (UTF-8, all different) are copied.
 */
LISSOM_API lissom_status lissom_data_set_groups(lissom_data *data, const char *name,
                                                const char *const *labels, size_t count,
                                                const double *numbers, ptrdiff_t stride,
                                                lissom_error *error);

/** How many groups a model has, failed ones among them; 0 if it is not grouped. */
LISSOM_API size_t lissom_model_groups(const lissom_model *model);

/** The name of the column of groups, and one group's label; NULL if there is none such. */
LISSOM_API const char *lissom_model_groups_name(const lissom_model *model);
LISSOM_API const char *lissom_model_group_label(const lissom_model *model, size_t group);

/**
 * LISSOM_OK if the group was fitted, and else why not. A group that fails does not stop the others;
 * lissom_fit fails only if all do.
 */
LISSOM_API lissom_status lissom_model_group_status(const lissom_model *model, size_t group,
                                                   lissom_error *error);

/** One group's model, as an ordinary one of its own. Release it with lissom_model_free. */
LISSOM_API lissom_status lissom_model_group(const lissom_model *model, size_t group,
                                            const lissom_options *options, lissom_model **own,
                                            lissom_error *error);

#ifdef __cplusplus
}
#endif

#endif
