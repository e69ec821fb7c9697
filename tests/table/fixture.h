/* Writing a table to a temporary file and reading it back. */
#ifndef LISSOM_TESTS_TABLE_FIXTURE_H
#define LISSOM_TESTS_TABLE_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "table/table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_TEST_COLUMNS = 16 };

/* Open the bytes as a table. The file has no name left by the time this returns. */
static inline lissom_status open_bytes(const void *bytes, size_t size, table_settings settings,
                                       table **opened, lissom_error *error)
{
    char path[] = P_tmpdir "/lissom-table-XXXXXX";
    int descriptor = mkstemp(path);
    assert_true(descriptor >= 0);
    assert_int_equal(write(descriptor, bytes, size), size);
    close(descriptor);
    lissom_status status = table_open(path, &settings, opened, error);
    unlink(path);
    return status;
}

/* Read the usable columns, and list them in `columns`. */
static inline lissom_status read_usable(table *opened, size_t *columns, size_t *count,
                                        lissom_error *error)
{
    *count = 0;
    for (size_t j = 0; j < table_columns(opened) && *count < MAX_TEST_COLUMNS; j++) {
        if (table_usable(opened, j)) {
            columns[(*count)++] = j;
        }
    }
    return table_read(opened, columns, *count, error);
}

/* The usable columns as "x: 1 2; y: 3 NA", or the error after the file's name. Free it. */
static inline char *describe(const void *bytes, size_t size, table_settings settings)
{
    char *text = NULL;
    size_t text_size = 0;
    FILE *out = open_memstream(&text, &text_size);
    table *opened = NULL;
    lissom_error error;
    size_t columns[MAX_TEST_COLUMNS];
    size_t count = 0;
    lissom_status status = open_bytes(bytes, size, settings, &opened, &error);
    if (status == LISSOM_OK) {
        status = read_usable(opened, columns, &count, &error);
    }
    if (status != LISSOM_OK) {
        assert_int_equal(status, LISSOM_ERROR_DATA);
        assert_non_null(strstr(error.message, "lissom-table-"));
        (void)fprintf(out, "error%s", strpbrk(error.message, ",:"));
        count = 0;
    }
    for (size_t j = 0; j < count; j++) {
        (void)fprintf(out, "%s%s:", j > 0 ? "; " : "", table_name(opened, columns[j]));
        for (size_t i = 0; i < table_rows(opened); i++) {
            double value = table_values(opened, columns[j])[i];
            (void)(isnan(value) ? fputs(" NA", out) : fprintf(out, " %.12g", value));
        }
    }
    table_free(opened);
    (void)fclose(out);
    return text;
}

/* An expected error need only be the start of the message. */
static inline void expect_bytes(const void *bytes, size_t size, table_settings settings,
                                const char *expected)
{
    char *found = describe(bytes, size, settings);
    if (strncmp(expected, "error", strlen("error")) == 0 && strlen(found) > strlen(expected)) {
        found[strlen(expected)] = '\0';
    }
    assert_string_equal(found, expected);
    free(found);
}

static inline void expect_with(table_settings settings, const char *text, const char *expected)
{
    expect_bytes(text, strlen(text), settings, expected);
}

static inline void expect(const char *text, const char *expected)
{
    expect_with((table_settings){0}, text, expected);
}

#endif
