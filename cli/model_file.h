/* Reading the text of a saved model, within the limit on its size. */
#ifndef LISSOM_CLI_MODEL_FILE_H
#define LISSOM_CLI_MODEL_FILE_H

#include <lissom/model.h>

/* Read `path` ("-" is standard input). Free `text`, also after a failure. No message names it. */
lissom_status model_file_read(const char *path, char **text, size_t *length, lissom_error *error);

/* Read and open it. Every message names the file. */
lissom_status model_file_load(const char *path, const lissom_options *options, lissom_model **model,
                              lissom_error *error);

#endif
