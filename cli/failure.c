#include "failure.h"

#include <stdarg.h>
#include <stdio.h>

void describe_failure(lissom_error *error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
    error->row = LISSOM_NO_ROW;
    error->after_row = 0;
}

void locate_failure(lissom_error *error, const char *place)
{
    const lissom_error cause = *error;
    describe_failure(error, "%s: %s", place, cause.message);
}
