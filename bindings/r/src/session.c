#include "session.h"

#include "arguments.h"

#include <locale.h>
#include <setjmp.h>
#include <string.h>
#include <time.h>

static const double POLL_SECONDS = 0.05;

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

static SEXP poll_interrupt(void *context)
{
    (void)context;
    R_CheckUserInterrupt();
    return R_NilValue;
}

static int on_progress(const char *step, void *context)
{
    session *self = context;
    struct timespec clock;
    (void)step;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (now >= self->next_poll) {
        self->next_poll = now + POLL_SECONDS;
        session_call_back(poll_interrupt, NULL);
    }
    return self->jumping;
}

void session_check(session *self, lissom_status status)
{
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
    SEXP call = PROTECT(Rf_lang5(Rf_install("raise_failure"), cause, code, row, self->request));
    Rf_eval(call, R_FindNamespace(PROTECT(Rf_mkString("lissom"))));
    UNPROTECT(5);
}

static SEXP begin(void *context)
{
    session *self = context;
    innermost = self;
    session_check(self, lissom_options_create(&self->options, &self->error));
    lissom_options_set_progress(self->options, on_progress, self);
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
