/* The tallies in a saved model. */
#include "model/format.h"
#include "model/packed.h"

#include <math.h>
#include <string.h>

enum { MAX_TALLIES = 8 };

/* In the order of lsm_form. */
static const char *const form_names[] = {"cells", "distinct", "series", "bins", "axes"};

static bool has_levels(lsm_form form)
{
    return form == LSM_CELLS || form == LSM_BINS;
}

static json_t *list_json(const lsm_list *list)
{
    return lsm_packed_json(list->count * list->size / sizeof(double), list->items);
}

static json_t *axes_json(const lsm_axes *axes)
{
    return json_pack("{ss sf sf so so so}", "form", form_names[LSM_AXES], "count", axes->count,
                     "squares", axes->squares, "cuts", list_json(&axes->cuts), "segments",
                     list_json(&axes->segments), "pairs", list_json(&axes->pairs));
}

/* Whether each point is one row of weight 1, so that its y and x say all. */
static bool has_plain_rows(const lsm_tally *tally)
{
    bool plain = tally->points.count > 0;
    for (size_t i = 0; plain && i < tally->points.count; i++) {
        const lsm_point *point = lsm_list_at(&tally->points, i);
        plain = point->count == 1 && point->weight == 1 && point->scatter == 0;
    }
    return plain;
}

static json_t *rows_json(const lsm_tally *tally)
{
    lsm_list rows = {.size = (1 + tally->inputs) * sizeof(double)};
    if (lsm_list_extend(&rows, tally->points.count) == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < rows.count; i++) {
        const lsm_point *point = lsm_list_at(&tally->points, i);
        double *row = lsm_list_at(&rows, i);
        row[0] = point->mean;
        memcpy(row + 1, point->x, tally->inputs * sizeof *row);
    }
    json_t *json = list_json(&rows);
    free(rows.items);
    return json;
}

static json_t *tally_json(const lsm_tally *tally)
{
    const bool plain = has_plain_rows(tally);
    json_t *levels = json_array();
    for (size_t j = 0; has_levels(tally->grain.form) && j < tally->inputs; j++) {
        levels = lsm_json_append(levels, json_integer(tally->grain.level[j]));
    }
    return json_pack("{ss sf so so so}", "form", form_names[tally->grain.form], "rho",
                     tally->grain.rho, "levels", levels, plain ? "rows" : "points",
                     plain ? rows_json(tally) : list_json(&tally->points), "cells",
                     list_json(&tally->cells));
}

json_t *lsm_tallies_json(const lsm_store *store)
{
    json_t *tallies = json_array();
    for (size_t i = 0; lsm_store_kept(store, i) != NULL; i++) {
        const lsm_tally *tally = lsm_store_kept(store, i);
        tallies = lsm_json_append(tallies, tally->grain.form == LSM_AXES ? axes_json(&tally->axes)
                                                                         : tally_json(tally));
    }
    return tallies;
}

static lissom_status read_list(const lsm_job *job, const json_t *json, lsm_list *list)
{
    return lsm_packed_read(job, json, "tallies", list);
}

static lissom_status read_rows(const lsm_job *job, const json_t *json, lsm_tally *tally)
{
    lissom_status status = LISSOM_OK;
    lsm_list rows = {.size = (1 + tally->inputs) * sizeof(double)};

    LSM_TRY(read_list(job, json, &rows));
    if (lsm_list_extend(&tally->points, rows.count) == NULL) {
        LSM_TRY(lsm_fail_memory(job->error));
    }
    for (size_t i = 0; i < rows.count; i++) {
        lsm_point *point = lsm_list_at(&tally->points, i);
        const double *row = lsm_list_at(&rows, i);
        *point = (lsm_point){.count = 1, .weight = 1, .mean = row[0]};
        memcpy(point->x, row + 1, tally->inputs * sizeof *row);
    }
out:
    free(rows.items);
    return status;
}

/* No more rows than the frame has, each with a weight, inside the box; a series in its order. */
static bool is_sound(const lsm_tally *tally, const lsm_frame *frame)
{
    double rows = 0;
    bool sound = true;
    for (size_t i = 0; i < tally->points.count; i++) {
        const lsm_point *point = lsm_list_at(&tally->points, i);
        rows += point->count;
        sound = sound && point->count >= 1 && point->weight > 0 && point->scatter >= 0;
        if (i > 0 && tally->grain.form == LSM_SERIES) {
            sound = sound &&
                    ((const lsm_point *)lsm_list_at(&tally->points, i - 1))->x[0] <= point->x[0];
        }
        for (size_t j = 0; j < tally->inputs; j++) {
            sound = sound && point->x[j] >= 0 && point->x[j] <= 1;
        }
    }
    for (size_t i = 0; i < tally->cells.count; i++) {
        const lsm_cell *cell = lsm_list_at(&tally->cells, i);
        rows += cell->count;
        sound = sound && tally->grain.form == LSM_CELLS && cell->count >= 1 && cell->moments[0] > 0;
    }
    return sound && rows >= 2 && rows <= (double)frame->rows;
}

static lissom_status read_axes(const lsm_job *job, const json_t *json, const lsm_frame *frame,
                               lsm_tally *tally)
{
    lissom_status status = LISSOM_OK;
    lsm_axes *axes = &tally->axes;

    *tally = lsm_tally_start(frame->inputs, (lsm_grain){.form = LSM_AXES});
    axes->count = json_number_value(json_object_get(json, "count"));
    axes->squares = json_number_value(json_object_get(json, "squares"));
    LSM_TRY(read_list(job, json_object_get(json, "cuts"), &axes->cuts));
    LSM_TRY(read_list(job, json_object_get(json, "segments"), &axes->segments));
    LSM_TRY(read_list(job, json_object_get(json, "pairs"), &axes->pairs));
    status = lsm_axes_are_sound(axes, frame) ? LISSOM_OK : lsm_json_damaged(job, "tallies");
out:
    return status;
}

static lissom_status read_tally(const lsm_job *job, const json_t *json, const lsm_frame *frame,
                                lsm_tally *tally)
{
    lissom_status status = LISSOM_OK;
    const json_t *levels = json_object_get(json, "levels");
    const char *form = json_string_value(json_object_get(json, "form"));
    lsm_grain grain = {.form = LSM_CELLS, .rho = json_number_value(json_object_get(json, "rho"))};
    double level[LSM_CELL_INPUTS];

    const bool on_axes = frame->additive && frame->inputs > 1;
    if (on_axes && form != NULL && strcmp(form, form_names[LSM_AXES]) == 0) {
        return read_axes(job, json, frame, tally);
    }
    while (form != NULL && grain.form <= LSM_BINS && strcmp(form, form_names[grain.form]) != 0) {
        grain.form++;
    }
    const size_t count = has_levels(grain.form) ? frame->inputs : 0;
    if (form == NULL || fabs(grain.rho) >= 1 || grain.form > LSM_BINS ||
        count > (on_axes ? 0 : LSM_CELL_INPUTS) || !lsm_json_read_numbers(levels, count, level)) {
        return lsm_json_damaged(job, "tallies");
    }
    for (size_t j = 0; j < count; j++) {
        if (level[j] < 0 || level[j] > LSM_MAX_LEVEL) {
            return lsm_json_damaged(job, "tallies");
        }
        grain.level[j] = (int)level[j];
    }
    *tally = lsm_tally_start(frame->inputs, grain);
    const json_t *points = json_object_get(json, "points");
    LSM_TRY(points != NULL ? read_list(job, points, &tally->points)
                           : read_rows(job, json_object_get(json, "rows"), tally));
    LSM_TRY(read_list(job, json_object_get(json, "cells"), &tally->cells));
    status = is_sound(tally, frame) ? LISSOM_OK : lsm_json_damaged(job, "tallies");
out:
    return status;
}

lissom_status lsm_tallies_read(const lsm_job *job, const json_t *json, const lsm_frame *frame,
                               lsm_store **store)
{
    lissom_status status = LISSOM_OK;
    const size_t count = json_array_size(json);
    lsm_tally tallies[MAX_TALLIES] = {{0}};

    if (count == 0 || count > MAX_TALLIES) {
        return lsm_json_damaged(job, "tallies");
    }
    for (size_t i = 0; i < count; i++) {
        LSM_TRY(read_tally(job, json_array_get(json, i), frame, &tallies[i]));
    }
    LSM_TRY(lsm_store_adopt(job, frame, tallies, count, store));
out:
    for (size_t i = 0; i < count; i++) {
        lsm_tally_free(&tallies[i]);
    }
    return status;
}
