/* Opening a saved model, or finding it among those used last. */
#ifndef LISSOM_MEX_KEPT_MODELS_H
#define LISSOM_MEX_KEPT_MODELS_H

#include "call.h"

#include <stdlib.h>

enum { KEPT_MODELS = 4 };

/* The models last used, newest first, by their saved text: opening one would solve it again. */
static struct kept {
    char *text;
    size_t length;
    lissom_model *model;
} kept[KEPT_MODELS];

static void forget_models(void)
{
    for (struct kept *entry = kept; entry < kept + KEPT_MODELS; entry++) {
        free(entry->text);
        lissom_model_free(entry->model);
        *entry = (struct kept){0};
    }
}

static void bring_forward(size_t place)
{
    const struct kept entry = kept[place];
    memmove(kept + 1, kept, place * sizeof *kept);
    kept[0] = entry;
}

/* A plug-in's function lives no longer than the call, so its model is never kept. */
static void keep_model(call *self, const char *text, size_t length)
{
    char *copy = mxIsEmpty(self->in[PLUGIN]) ? malloc(length) : NULL;
    self->model = self->own_model;
    if (copy != NULL) {
        bring_forward(KEPT_MODELS - 1);
        free(kept[0].text);
        lissom_model_free(kept[0].model);
        kept[0] = (struct kept){memcpy(copy, text, length), length, self->own_model};
        self->own_model = NULL;
    }
}

static lissom_status open_model(call *self)
{
    if (!mxIsUint8(self->in[SAVED])) {
        return refuse(self, "model", "is not one that lissom or lissom_load made");
    }
    const size_t length = mxGetNumberOfElements(self->in[SAVED]);
    const char *text = length > 0 ? mxGetData(self->in[SAVED]) : "";
    for (size_t place = 0; place < KEPT_MODELS && kept[place].model != NULL; place++) {
        if (kept[place].length == length && memcmp(kept[place].text, text, length) == 0) {
            bring_forward(place);
            self->model = kept[0].model;
            return LISSOM_OK;
        }
    }
    TRY(lissom_model_load(text, length, self->options, &self->own_model, &self->error));
    keep_model(self, text, length);
    return LISSOM_OK;
}

#endif
