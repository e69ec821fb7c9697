/* How R holds a model: an external pointer, and the saved text that outlasts it in a file. */
#ifndef LISSOM_R_HANDLE_H
#define LISSOM_R_HANDLE_H

#include "session.h"

#include <R_ext/Rdynload.h>

void handle_register(DllInfo *package);

/*
 * A list of the `handle`, the `saved` text and the `outline` of the model that `make` gives. The
 * request's "handle" is refilled if there is one. The handle keeps the request's "options" alive,
 * since a user's smoother is among them.
 */
SEXP handle_make(session *self, lissom_status (*make)(session *self, lissom_model **model));

/* The model of the request's "handle". */
const lissom_model *handle_model(const session *self);

#endif
