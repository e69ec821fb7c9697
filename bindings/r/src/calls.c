/* What R can call: tasks by name, each with a named list as its request. */
#include "handle.h"
#include "values.h"
#include "whole_file.h"

#include <string.h>
#include <time.h>

/* R cannot see the memory of models, so it is made to collect them after this much fitting. */
static const clock_t COLLECT_AFTER = 4 * CLOCKS_PER_SEC;

static lissom_status fit_model(session *self, lissom_model **model)
{
    return lissom_fit(self->data, self->options, model, &self->error);
}

static lissom_status load_model(session *self, lissom_model **model)
{
    SEXP bytes = list_field(self->request, "bytes");
    return lissom_model_load((const char *)RAW(bytes), (size_t)Rf_xlength(bytes), self->options,
                             model, &self->error);
}

static lissom_status take_group(session *self, lissom_model **model)
{
    const size_t group = (size_t)Rf_asInteger(list_field(self->request, "group"));
    return lissom_model_group(R_ExternalPtrAddr(list_field(self->request, "whole")), group,
                              self->options, model, &self->error);
}

static SEXP fit(session *self)
{
    static clock_t spent;
    if (spent > COLLECT_AFTER) {
        spent = 0;
        R_gc();
    }
    const clock_t start = clock();
    SEXP made = handle_make(self, fit_model);
    spent += clock() - start;
    return made;
}

static SEXP load(session *self)
{
    return handle_make(self, load_model);
}

static SEXP group(session *self)
{
    return handle_make(self, take_group);
}

static SEXP curve(session *self)
{
    session_check(self, lissom_model_curve(handle_model(self), self->at, self->options,
                                           &self->result, &self->error));
    return result_to_r(self->result);
}

static SEXP terms(session *self)
{
    session_check(self, lissom_model_terms(handle_model(self), self->at, self->options,
                                           &self->result, &self->error));
    return result_to_r(self->result);
}

static SEXP residuals(session *self)
{
    session_check(self, lissom_model_residuals(handle_model(self), self->data, self->options,
                                               &self->result, &self->error));
    return result_to_r(self->result);
}

static int rows_in(const session *self, const char *view)
{
    return Rf_length(list_field(list_field(self->request, view), "rows"));
}

/* A column for each point. */
static SEXP rows(session *self)
{
    SEXP matrix = PROTECT(Rf_allocMatrix(REALSXP, rows_in(self, "data"),
                                         rows_in(self, self->at != NULL ? "at" : "data")));
    session_check(self, lissom_model_rows(handle_model(self), self->data, self->at, self->options,
                                          REAL(matrix), &self->error));
    UNPROTECT(1);
    return matrix;
}

/* LS-SVM's b, then each row's alpha. */
static SEXP dual(session *self)
{
    SEXP solution = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)rows_in(self, "data") + 1));
    session_check(self, lissom_model_dual(handle_model(self), self->data, self->options,
                                          REAL(solution) + 1, REAL(solution), &self->error));
    UNPROTECT(1);
    return solution;
}

static const char *describe(session *self, lissom_format format)
{
    lissom_text_free(self->text);
    self->text = NULL;
    session_check(self, lissom_model_summary(handle_model(self), self->result, format,
                                             self->options, &self->text, &self->error));
    return self->text;
}

/* The band is described too if the request's "band" is true. */
static SEXP summary(session *self)
{
    if (Rf_asLogical(list_field(self->request, "band")) == TRUE) {
        curve(self);
    }
    SEXP forms = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"text", "caption", "fields", ""}));
    SET_VECTOR_ELT(forms, 0, text_to_r(describe(self, LISSOM_FORMAT_TEXT)));
    SET_VECTOR_ELT(forms, 1, text_to_r(describe(self, LISSOM_FORMAT_CAPTION)));
    self->json = json_loads(describe(self, LISSOM_FORMAT_JSON), 0, NULL);
    if (self->json == NULL) {
        Rf_error("there is not enough memory for the summary");
    }
    SET_VECTOR_ELT(forms, 2, json_to_r(self->json));
    UNPROTECT(1);
    return forms;
}

static const struct {
    const char *name;
    SEXP (*work)(session *self);
} tasks[] = {{"fit", fit},     {"load", load},   {"group", group},
             {"curve", curve}, {"terms", terms}, {"residuals", residuals},
             {"rows", rows},   {"dual", dual},   {"summary", summary}};

static SEXP run(SEXP task, SEXP request)
{
    for (size_t i = 0; i < sizeof tasks / sizeof tasks[0]; i++) {
        if (strcmp(tasks[i].name, text_from_r(task, 0)) == 0) {
            return session_run(tasks[i].work, request);
        }
    }
    Rf_error("there is no such task");
}

static SEXP is_open(SEXP handle)
{
    if (TYPEOF(handle) != EXTPTRSXP) {
        Rf_error("the model is damaged: it has no handle");
    }
    return Rf_ScalarLogical(R_ExternalPtrAddr(handle) != NULL);
}

/* NULL, or the cause of a failure. */
static SEXP write_file(SEXP path, SEXP text)
{
    SEXP content = STRING_ELT(text, 0);
    const int cause = write_whole_file(Rf_translateChar(STRING_ELT(path, 0)), CHAR(content),
                                       (size_t)Rf_xlength(content));
    return cause != 0 ? Rf_mkString(strerror(cause)) : R_NilValue;
}

void R_init_lissom(DllInfo *package)
{
    static const R_CallMethodDef calls[] = {{"run", (DL_FUNC)run, 2},
                                            {"is_open", (DL_FUNC)is_open, 1},
                                            {"write_file", (DL_FUNC)write_file, 2},
                                            {"option_table", (DL_FUNC)option_table_to_r, 0},
                                            {NULL, NULL, 0}};
    R_registerRoutines(package, NULL, calls, NULL, NULL);
    R_useDynamicSymbols(package, FALSE);
    handle_register(package);
}
