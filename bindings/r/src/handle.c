#include "handle.h"

#include "values.h"

#include <R_ext/Altrep.h>

/*
 * Saving costs more than many fits, so the text is a string that is written when first read, as
 * saveRDS does. It comes back as an ordinary string. Its first datum is the request that saves it,
 * and its second the text once written.
 */
static R_altrep_class_t lazy_text;

static SEXP save_model(session *self)
{
    session_check(self,
                  lissom_model_save(handle_model(self), self->options, &self->text, &self->error));
    return text_to_r(self->text);
}

static SEXP written(SEXP text)
{
    if (Rf_isNull(R_altrep_data2(text))) {
        R_set_altrep_data2(text, session_run(save_model, R_altrep_data1(text)));
    }
    return R_altrep_data2(text);
}

static R_xlen_t text_length(SEXP text)
{
    (void)text;
    return 1;
}

static SEXP text_element(SEXP text, R_xlen_t index)
{
    return STRING_ELT(written(text), index);
}

static void set_text_element(SEXP text, R_xlen_t index, SEXP value)
{
    SET_STRING_ELT(written(text), index, value);
}

static void *text_address(SEXP text, Rboolean writable)
{
    (void)writable;
    return (void *)STRING_PTR_RO(written(text));
}

void handle_register(DllInfo *package)
{
    lazy_text = R_make_altstring_class("lazy_text", "lissom", package);
    R_set_altrep_Length_method(lazy_text, text_length);
    R_set_altvec_Dataptr_method(lazy_text, text_address);
    R_set_altstring_Elt_method(lazy_text, text_element);
    R_set_altstring_Set_elt_method(lazy_text, set_text_element);
}

static void release(SEXP handle)
{
    lissom_model_free(R_ExternalPtrAddr(handle));
    R_ClearExternalPtr(handle);
}

SEXP handle_make(session *self, lissom_status (*make)(session *self, lissom_model **model))
{
    SEXP made = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"handle", "saved", "outline", ""}));
    SEXP saving = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"handle", ""}));
    SEXP handle = list_field(self->request, "handle");
    if (Rf_isNull(handle)) {
        handle = R_MakeExternalPtr(NULL, R_NilValue, R_NilValue);
    }
    SET_VECTOR_ELT(made, 0, handle);
    SET_VECTOR_ELT(saving, 0, handle);
    R_SetExternalPtrProtected(handle, list_field(self->request, "options"));
    R_RegisterCFinalizer(handle, release);

    lissom_model *model = NULL;
    const lissom_status status = make(self, &model);
    R_SetExternalPtrAddr(handle, model);
    session_check(self, status);
    SET_VECTOR_ELT(made, 1, R_new_altrep(lazy_text, saving, R_NilValue));
    SET_VECTOR_ELT(made, 2, outline_to_r(model));
    UNPROTECT(2);
    return made;
}

const lissom_model *handle_model(const session *self)
{
    return R_ExternalPtrAddr(list_field(self->request, "handle"));
}
