/* Reading the text of a saved model, within the limit on its size. */
#ifndef LISSOM_CLI_MODEL_FILE_H
#define LISSOM_CLI_MODEL_FILE_H

#include <lissom/model.h>

/* Read `path` ("-" is standard input) and open it. Every message names the file. */
lissom_status model_file_load(const char *path, const lissom_options *options, lissom_model **model,
                              lissom_error *error);

#endif
