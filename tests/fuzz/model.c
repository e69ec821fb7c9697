/*
 * Any bytes as a saved model. A text that parses is sealed with a true checksum, so that the checks
 * behind it are reached, and a model that opens is evaluated.
 */
#include "model/document.h"
#include "model/json_reader.h"
#include "model/packed.h"

#include <lissom/lissom.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static const lsm_job job = {.threads = 1};

static lissom_options *options_with(const char *name, const char *value)
{
    lissom_options *options = NULL;
    if (lissom_options_create(&options, NULL) != LISSOM_OK ||
        lissom_options_set(options, "threads", "1", NULL) != LISSOM_OK ||
        lissom_options_set(options, "grid", "3", NULL) != LISSOM_OK ||
        lissom_options_set(options, name, value, NULL) != LISSOM_OK) {
        abort();
    }
    return options;
}

/* The size chooses the band. */
static void evaluate(const lissom_model *model, size_t size)
{
    static const char *const requests[][2] = {{"interval", "simultaneous"},
                                              {"interval", "pointwise"},
                                              {"interval", "prediction"},
                                              {"deriv", "1"},
                                              {"bias", "none"},
                                              {"bias", "double-smooth"},
                                              {"bias", "undersmooth"}};
    const char *const *request = requests[size % (sizeof requests / sizeof *requests)];
    lissom_options *options = options_with(request[0], request[1]);
    lissom_result *curve = NULL, *terms = NULL;
    char *summary = NULL, *saved = NULL;

    lissom_model_curve(model, NULL, options, &curve, NULL);
    lissom_model_terms(model, NULL, options, &terms, NULL);
    lissom_model_summary(model, curve, size % 2 ? LISSOM_FORMAT_TEXT : LISSOM_FORMAT_JSON, NULL,
                         &summary, NULL);
    lissom_model_save(model, NULL, &saved, NULL);
    lissom_text_free(saved);
    lissom_text_free(summary);
    lissom_result_free(terms);
    lissom_result_free(curve);
    lissom_options_free(options);
}

static bool open_and_evaluate(const char *text, size_t size)
{
    lissom_model *model = NULL;
    const lissom_status status = lissom_model_load(text, size, NULL, &model, NULL);
    if (status == LISSOM_OK) {
        evaluate(model, size);
    }
    lissom_model_free(model);
    return status == LISSOM_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    json_t *root = NULL;
    char *sealed = NULL;

    if (open_and_evaluate((const char *)bytes, size) ||
        lsm_json_parse(&job, (const char *)bytes, size, &root) != LISSOM_OK) {
        return 0;
    }
    json_object_del(root, "checksum");
    if (lsm_document_write(&job, root, &sealed) == LISSOM_OK) {
        open_and_evaluate(sealed, strlen(sealed));
    }
    lissom_text_free(sealed);
    return 0;
}

static size_t draw(unsigned *state, size_t count)
{
    return (size_t)rand_r(state) % count;
}

static json_t *other_number(unsigned *state, const json_t *json)
{
    static const double extremes[] = {0, -1, 1, 2, 3, 44, 1e-300, 1e-13, 1e-6, 1e9, 1e18, 1e300};
    const double own = json_number_value(json);
    const double number = draw(state, 2) ? extremes[draw(state, sizeof extremes / sizeof *extremes)]
                                         : ldexp(own, (int)draw(state, 25) - 12);
    return json_is_integer(json) && fabs(number) <= 1e18 ? json_integer((json_int_t)number)
                                                         : json_real(number);
}

static json_t *other_word(unsigned *state)
{
    static const char *const words[] = {
        "lssvm",    "average",      "local-poly", "nadaraya-watson", "priestley-chao",
        "gauss",    "gauss4",       "rbf",        "linear",          "matern32",
        "matern52", "epanechnikov", "tricube",    "cells",           "series",
        "bins",     "distinct",     "axes",       "block-cv",        "huber"};
    return json_string(words[draw(state, sizeof words / sizeof *words)]);
}

static json_t *changed(unsigned *state, json_t *json);

/* A group's model or a packed list is changed inside; any other string is a word. */
static json_t *other_string(unsigned *state, const json_t *json)
{
    lsm_list values = {.size = sizeof(double)};
    json_t *inner = NULL, *other = NULL;
    char *text = NULL;

    if (lsm_json_parse(&job, json_string_value(json), json_string_length(json), &inner) ==
        LISSOM_OK) {
        json_object_del(inner, "checksum");
        lsm_document_write(&job, changed(state, inner), &text);
        other = json_string(text);
    } else if (lsm_packed_read(&job, json, "", &values) == LISSOM_OK && values.count > 0) {
        double *value = lsm_list_at(&values, draw(state, values.count));
        inner = json_real(*value);
        other = other_number(state, inner);
        *value = json_number_value(other);
        json_decref(other);
        other = lsm_packed_json(values.count, values.items);
    }
    json_decref(inner);
    free(text);
    free(values.items);
    return other != NULL ? other : other_word(state);
}

/* A changed form of `json`, as a new reference: one value at the end of a random walk differs. */
static json_t *changed(unsigned *state, json_t *json)
{
    if (json_object_size(json) > 0) {
        void *at = json_object_iter(json);
        for (size_t k = draw(state, json_object_size(json)); k > 0; k--) {
            at = json_object_iter_next(json, at);
        }
        json_object_iter_set_new(json, at, changed(state, json_object_iter_value(at)));
    } else if (json_array_size(json) > 0) {
        const size_t k = draw(state, json_array_size(json)), how = draw(state, 16);
        (void)(how == 0   ? json_array_remove(json, k)
               : how == 1 ? json_array_append_new(json, json_deep_copy(json_array_get(json, k)))
                          : json_array_set_new(json, k, changed(state, json_array_get(json, k))));
    } else {
        return json_is_number(json)   ? other_number(state, json)
               : json_is_string(json) ? other_string(state, json)
                                      : json_boolean(!json_is_true(json));
    }
    return json_incref(json);
}

/* Most changes of bytes break the syntax or touch a late digit, so half are changes of values. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    json_t *root = NULL;
    if (draw(&seed, 2) || lsm_json_parse(&job, (const char *)bytes, size, &root) != LISSOM_OK) {
        return LLVMFuzzerMutate(bytes, size, room);
    }
    json_decref(changed(&seed, root));
    size = json_dumpb(root, (char *)bytes, room, JSON_COMPACT);
    json_decref(root);
    return lsm_min(size, room);
}
