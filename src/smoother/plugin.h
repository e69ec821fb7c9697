/* A user's smoother, behind the interface of the library's own. */
#ifndef LISSOM_SMOOTHER_PLUGIN_H
#define LISSOM_SMOOTHER_PLUGIN_H

#include "smoother/smoother.h"

#include <limits.h>
#include <lissom/plugin.h>

/* Where a plug-in comes from: a path, or else a descriptor. All zero for none. May be copied. */
typedef struct lsm_plugin_source {
    char path[PATH_MAX];
    lissom_plugin descriptor; /* its name is kept below */
    char name[64];
} lsm_plugin_source;

/* Starts as {0}, and must not move once it is open. */
typedef struct lsm_plugin {
    lsm_smoother smoother; /* first, so that a spec's smoother leads back here */
    lsm_plugin_source source;
    void *library;
} lsm_plugin;

static inline bool lsm_plugin_is_given(const lsm_plugin_source *self)
{
    return self->path[0] != '\0' || self->descriptor.rows != NULL;
}

/* Whether a value of the option `smoother` is a path rather than a name. */
bool lsm_plugin_is_path(const char *text);

/* Neither loads any code, nor changes the source on failure. */
lissom_status lsm_plugin_from_path(lsm_plugin_source *self, const char *path, lissom_error *error);
lissom_status lsm_plugin_from_descriptor(lsm_plugin_source *self, const lissom_plugin *descriptor,
                                         lissom_error *error);

/* Close it after its fits, also after a failure. */
lissom_status lsm_plugin_open(const lsm_job *job, const lsm_plugin_source *source,
                              lsm_plugin *self);
void lsm_plugin_close(lsm_plugin *self);

/* Keep a job on its caller's thread if the plug-in is open and needs that. */
void lsm_plugin_confine(const lsm_plugin *self, lsm_job *job);

/* The `open` of its smoother. */
lissom_status lsm_plugin_open_fit(const lsm_job *job, const lsm_spec *spec, lsm_store *store,
                                  const lsm_setting *setting, lsm_accuracy accuracy, lsm_fit **fit);

#endif
