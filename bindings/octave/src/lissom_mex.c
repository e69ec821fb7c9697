/*
 * The gateway from Octave and MATLAB to the library:
 *
 *     [...] = lissom_mex(command, saved, plugin, options, data, at)
 *
 * `saved` is a model's JSON as uint8; `plugin` a path or {name, function}; `options` a cell of
 * names and values; `data` and `at` the structs of private/make_data.m. Any of them may be empty.
 * The host's errors do not return, so one is raised only when all else has been released.
 *
 * This is the one file to compile; its parts are the headers beside it.
 */
#include "arguments.h"
#include "commands.h"

static lissom_status run(call *self, const struct command *command)
{
    TRY(read_options(self, command->needs_model ? LISSOM_STAGE_BAND : LISSOM_STAGE_FIT));
    TRY(read_data(self, self->in[DATA], &self->data));
    TRY(read_data(self, self->in[AT], &self->at));
    if (command->needs_data && self->data == NULL) {
        return refuse(self, "X", "and 'y' are needed: a model from a file holds no rows");
    }
    if (command->needs_model) {
        TRY(open_model(self));
    }
    return command->run(self);
}

static lissom_status run_and_release(call *self, const struct command *command)
{
    struct sigaction hosts, own = {.sa_handler = note_interrupt};
    sigset_t interrupt, hosts_mask;
    sigemptyset(&own.sa_mask);
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigaction(SIGINT, &own, &hosts);
    /* Octave blocks it here and waits for it on another thread, where no handler would run. */
    pthread_sigmask(SIG_UNBLOCK, &interrupt, &hosts_mask);
    const lissom_status status = run(self, command);
    sigaction(SIGINT, &hosts, NULL);

    if (self->progress != NULL) {
        fputs(lissom_progress_erase(self->progress), stderr);
    }
    lissom_progress_free(self->progress);
    lissom_text_free(self->text);
    lissom_result_free(self->result);
    lissom_model_free(self->own_model);
    lissom_data_free(self->at);
    lissom_data_free(self->data);
    lissom_options_free(self->options);
    if (interrupted) {
        interrupted = 0;
        raise(SIGINT);
    }
    pthread_sigmask(SIG_SETMASK, &hosts_mask, NULL);
    return status;
}

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[])
{
    static const char *const identifiers[] = {"",
                                              "lissom:usage",
                                              "lissom:data",
                                              "lissom:model",
                                              "lissom:numeric",
                                              "lissom:memory",
                                              "lissom:cancelled"};
    const char *name = nrhs == ARGUMENTS && nlhs <= MOST_RESULTS ? text_or_null(prhs[0]) : NULL;
    call self = {.in = prhs, .wanted = nlhs > 0 ? nlhs : 1};
    lissom_status status = refuse(&self, "lissom_mex", "is not for direct use; see help lissom");

    mexAtExit(forget_models);
    for (size_t k = 0; name != NULL && k < sizeof commands / sizeof commands[0]; k++) {
        if (strcmp(commands[k].name, name) == 0) {
            status = run_and_release(&self, &commands[k]);
        }
    }
    /* Octave stops at its next statement. An error could be caught, and the interrupt with it. */
    if (status != LISSOM_OK && !octave_is_interrupted()) {
        mexErrMsgIdAndTxt(identifiers[status], "%s", self.error.message);
    }
    for (int k = 0; k < self.wanted; k++) {
        plhs[k] = self.out[k] != NULL ? self.out[k] : matrix_of(0, 0, NULL);
    }
}
