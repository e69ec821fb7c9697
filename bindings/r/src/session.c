#include "session.h"

#include "arguments.h"

#include <locale.h>
#include <setjmp.h>
#include <string.h>
#include <unistd.h>

static const double POLL_SECONDS = 0.1;

/* A model outlives the call that fitted it, so its callbacks find the present call here. */
static session *innermost;

SEXP list_field(SEXP list, const char *name)
{
    SEXP names = Rf_getAttrib(list, R_NamesSymbol);
    for (R_xlen_t i = 0; i < Rf_xlength(names); i++) {
        if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0) {
            return VECTOR_ELT(list, i);
        }
    }
    return R_NilValue;
}

const char *text_from_r(SEXP strings, R_xlen_t index)
{
    return Rf_translateCharUTF8(STRING_ELT(strings, index));
}

SEXP text_to_r(const char *text)
{
    return text != NULL ? Rf_ScalarString(Rf_mkCharCE(text, CE_UTF8)) : R_NilValue;
}

static void hold_jump(void *landing, Rboolean jumping)
{
    if (jumping) {
        longjmp(*(jmp_buf *)landing, 1);
    }
}

bool session_call_back(SEXP (*code)(void *context), void *context)
{
    session *const self = innermost;
    if (self->jumping) {
        return false;
    }
    /* The library works in the C locale, and R code expects the user's. */
    const locale_t plain = uselocale(LC_GLOBAL_LOCALE);
    jmp_buf landing;
    if (setjmp(landing) == 0) {
        R_UnwindProtect(code, context, hold_jump, &landing, self->jump);
    } else {
        self->jumping = true;
    }
    uselocale(plain);
    return !self->jumping;
}

/* Calls a function of the package. */
static SEXP evaluate(SEXP call)
{
    PROTECT(call);
    SEXP value = Rf_eval(call, R_FindNamespace(PROTECT(Rf_mkString("lissom"))));
    UNPROTECT(2);
    return value;
}

static void show(const char *text)
{
    if (text[0] != '\0') {
        REprintf("%s", text);
    }
}

/* R starts a new line when it is interrupted, so the bar is erased before it looks. */
static SEXP look_up(void *progress)
{
    show(lissom_progress_erase(progress));
    R_CheckUserInterrupt();
    const char *place = text_from_r(evaluate(Rf_lang1(Rf_install("place_of_bar"))), 0);
    if (strcmp(place, "none") != 0) {
        const int descriptor = strcmp(place, "console") == 0 ? LISSOM_CONSOLE : STDERR_FILENO;
        show(lissom_progress_draw(progress, descriptor));
    }
    return R_NilValue;
}

static void watch(lissom_progress *progress, void *context)
{
    (void)context;
    if (!session_call_back(look_up, progress)) {
        lissom_progress_stop(progress);
    }
}

void session_check(session *self, lissom_status status)
{
    if (self->progress != NULL) {
        show(lissom_progress_erase(self->progress));
    }
    if (self->jumping) {
        R_ContinueUnwind(self->jump);
    }
    if (status == LISSOM_OK) {
        return;
    }
    const lissom_error *error = &self->error;
    const bool has_row = error->row != LISSOM_NO_ROW;
    SEXP cause = PROTECT(text_to_r(error->message + (has_row ? error->after_row : 0)));
    SEXP code = PROTECT(Rf_ScalarInteger((int)status));
    SEXP row = PROTECT(Rf_ScalarReal(has_row ? (double)error->row + 1 : NA_REAL));
    evaluate(Rf_lang5(Rf_install("raise_failure"), cause, code, row, self->request));
    UNPROTECT(3);
}

static SEXP begin(void *context)
{
    session *self = context;
    innermost = self;
    session_check(self, lissom_options_create(&self->options, &self->error));
    session_check(self, lissom_progress_create(&self->progress, &self->error));
    lissom_progress_watch(self->progress, watch, NULL, POLL_SECONDS);
    lissom_options_set_progress(self->options, self->progress);
    set_options(self, list_field(self->request, "options"));
    view_columns(self, list_field(self->request, "data"), &self->data);
    view_columns(self, list_field(self->request, "at"), &self->at);
    return self->work(self);
}

static void end(void *context)
{
    session *self = context;
    json_decref(self->json);
    lissom_text_free(self->text);
    lissom_result_free(self->result);
    lissom_data_free(self->at);
    lissom_data_free(self->data);
    lissom_options_free(self->options);
    lissom_progress_free(self->progress);
    innermost = self->outer;
}

SEXP session_run(SEXP (*work)(session *self), SEXP request)
{
    session self = {.work = work, .request = request, .outer = innermost};
    self.jump = PROTECT(R_MakeUnwindCont());
    SEXP value = R_ExecWithCleanup(begin, &self, end, &self);
    UNPROTECT(1);
    return value;
}
