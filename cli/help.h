/* --help and --version, in the layout from which help2man makes the man page. */
#ifndef LISSOM_CLI_HELP_H
#define LISSOM_CLI_HELP_H

#include <stdio.h>

void help_print(FILE *stream);
void help_print_version(FILE *stream);

#endif
