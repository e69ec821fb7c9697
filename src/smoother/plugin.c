/* Finding, checking and loading a plug-in. */
#include "smoother/plugin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static const char SYMBOL[] = "lissom_smoother_plugin";
static const char NAME_CHARACTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";

bool lsm_plugin_is_path(const char *text)
{
    const char *ending = strrchr(text, '.');
    return strchr(text, '/') != NULL ||
           (ending != NULL && (strcmp(ending, ".so") == 0 || strcmp(ending, ".dylib") == 0));
}

lissom_status lsm_plugin_from_path(lsm_plugin_source *self, const char *path, lissom_error *error)
{
    /* Without a slash the loader would search the system's folders, and not this one. */
    const char *folder = strchr(path, '/') != NULL ? "" : "./";
    if (strlen(folder) + strlen(path) >= sizeof self->path) {
        return lsm_fail(error, LISSOM_ERROR_USAGE, "option 'smoother': the path is too long");
    }
    *self = (lsm_plugin_source){0};
    snprintf(self->path, sizeof self->path, "%s%s", folder, path);
    return LISSOM_OK;
}

lissom_status lsm_plugin_from_descriptor(lsm_plugin_source *self, const lissom_plugin *descriptor,
                                         lissom_error *error)
{
    if (descriptor == NULL) {
        return lsm_fail(error, LISSOM_ERROR_USAGE, "the plug-in's descriptor is NULL");
    }
    if (descriptor->version != LISSOM_PLUGIN_VERSION) {
        return lsm_fail(error, LISSOM_ERROR_USAGE,
                        "the plug-in is written for version %d of the interface, and this release "
                        "has version %d",
                        descriptor->version, LISSOM_PLUGIN_VERSION);
    }
    const char *name = descriptor->name != NULL ? descriptor->name : "";
    const size_t length = strspn(name, NAME_CHARACTERS);
    if (length == 0 || length >= sizeof self->name || name[length] != '\0') {
        return lsm_fail(error, LISSOM_ERROR_USAGE,
                        "a plug-in's name must be 1 to %zu letters, digits and \"-_.\"",
                        sizeof self->name - 1);
    }
    if (lsm_smoother_find(name) != NULL) {
        return lsm_fail(error, LISSOM_ERROR_USAGE,
                        "plug-in '%s': that is the name of a built-in smoother", name);
    }
    if (descriptor->rows == NULL) {
        return lsm_fail(error, LISSOM_ERROR_USAGE, "plug-in '%s' has no function 'rows'", name);
    }
    *self = (lsm_plugin_source){.descriptor = *descriptor};
    self->descriptor.name = NULL;
    memcpy(self->name, name, length);
    return LISSOM_OK;
}

static lissom_status check(const lsm_job *job, lsm_spec *spec, const lsm_frame *frame)
{
    const size_t most = ((const lsm_plugin *)spec->smoother)->source.descriptor.max_inputs;
    spec->kernel = "own";
    return most == 0 || frame->inputs <= most
               ? LISSOM_OK
               : lsm_fail(job->error, LISSOM_ERROR_USAGE,
                          "plug-in '%s' takes at most %zu input%s, not %zu", spec->smoother->name,
                          most, most == 1 ? "" : "s", frame->inputs);
}

static lissom_status load(const lsm_job *job, const char *path, lsm_plugin *self)
{
    self->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (self->library == NULL) {
        return lsm_fail(job->error, LISSOM_ERROR_DATA, "cannot load the plug-in: %s", dlerror());
    }
    const lissom_plugin *descriptor = dlsym(self->library, SYMBOL);
    if (descriptor == NULL) {
        return lsm_fail(job->error, LISSOM_ERROR_DATA, "%s is not a plug-in: it does not define %s",
                        path, SYMBOL);
    }
    /* Here the file is at fault, not the call. */
    return lsm_plugin_from_descriptor(&self->source, descriptor, job->error) == LISSOM_OK
               ? LISSOM_OK
               : LISSOM_ERROR_DATA;
}

lissom_status lsm_plugin_open(const lsm_job *job, const lsm_plugin_source *source, lsm_plugin *self)
{
    self->source = *source;
    self->smoother = (lsm_smoother){.name = self->source.name,
                                    .title = self->source.name,
                                    .criterion = "aicc",
                                    .check = check,
                                    .open = lsm_plugin_open_fit};
    return source->path[0] != '\0' ? load(job, source->path, self) : LISSOM_OK;
}

void lsm_plugin_close(lsm_plugin *self)
{
    if (self->library != NULL) {
        dlclose(self->library);
    }
}

void lsm_plugin_confine(const lsm_plugin *self, lsm_job *job)
{
    if (lsm_plugin_is_given(&self->source) && !self->source.descriptor.thread_safe) {
        job->threads = 1;
    }
}
