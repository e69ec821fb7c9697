/* One call from R: it owns the library's handles, so that no error or interrupt leaks them. */
#ifndef LISSOM_R_SESSION_H
#define LISSOM_R_SESSION_H

#define R_NO_REMAP
#include <Rinternals.h>
#include <jansson.h>
#include <lissom/lissom.h>
#include <stdbool.h>

typedef struct session session;

struct session {
    SEXP (*work)(session *self);
    SEXP request; /* a named list */
    lissom_options *options;
    lissom_data *data, *at; /* the request's "data" and "at", or NULL */
    lissom_result *result;
    char *text;
    json_t *json;
    lissom_error error;
    SEXP jump;    /* where R was going when a callback stopped it */
    bool jumping; /* whether that has happened */
    lissom_progress *progress;
    session *outer; /* a user's smoother may call the package in turn */
};

/* Converts the request's "options", "data" and "at", does the work, and releases everything. */
SEXP session_run(SEXP (*work)(session *self), SEXP request);

/* After each call of the library: resumes a held jump, or raises a failure as an R error. */
void session_check(session *self, lissom_status status);

/*
 * Runs R code from a callback of the library. An error or an interrupt is held back until the
 * library has returned, and the answer is then false.
 */
bool session_call_back(SEXP (*code)(void *context), void *context);

/* The element of that name, or R's NULL. */
SEXP list_field(SEXP list, const char *name);

const char *text_from_r(SEXP strings, R_xlen_t index);
SEXP text_to_r(const char *text);

#endif
