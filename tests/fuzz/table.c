/* Any bytes as a table: it is read, or refused with a message. The size chooses the settings. */
#include "table/table.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_READ = 8 };

static void require(bool holds)
{
    if (!holds) {
        abort();
    }
}

static table_settings settings_for(size_t size)
{
    static const table_settings choices[16] = {
        {.decimal = ','},      {.decimal = '.'},         {.has_skip = true, .skip = 1},
        {.missing = "-99.99"}, {.encoding = "UTF-16LE"}, {.encoding = "windows-1252"},
        {.dates = DATES_DMY},  {.dates = DATES_MDY},     {.dates = DATES_YMD}};
    table_settings settings = choices[size % (sizeof choices / sizeof *choices)];
    settings.threads = 1;
    return settings;
}

static lissom_status read_columns(table *opened, lissom_error *error)
{
    size_t columns[MAX_READ], count = 0, found = 0, labelled = MAX_READ, labels = 0;
    for (size_t j = 0; j < table_columns(opened) && count < MAX_READ; j++) {
        require(table_find(opened, table_name(opened, j), &found, error) != LISSOM_OK ||
                found < table_columns(opened));
        if (table_usable(opened, j)) {
            columns[count++] = j;
        } else if (labelled == MAX_READ) {
            table_take_labels(opened, j);
            labelled = count;
            columns[count++] = j;
        }
    }
    const lissom_status status = table_read(opened, columns, count, error);
    table_labels(opened, &labels);
    for (size_t i = 0; status == LISSOM_OK && i < table_rows(opened); i++) {
        require(table_line(opened, i) > (i > 0 ? table_line(opened, i - 1) : 0));
        for (size_t k = 0; k < count; k++) {
            const volatile double *values = table_values(opened, columns[k]);
            const double value = values[i]; /* for AddressSanitizer to check */
            require(k != labelled || !(value >= (double)labels));
        }
    }
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const int file = memfd_create("table", 0);
    const table_settings settings = settings_for(size);
    char path[32];
    table *opened = NULL;
    lissom_error error = {.message = ""};

    require(file >= 0 && write(file, bytes, size) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    lissom_status status = table_open(path, &settings, &opened, &error);
    if (status == LISSOM_OK) {
        status = read_columns(opened, &error);
    }
    require(status == LISSOM_OK || (status == LISSOM_ERROR_DATA && strstr(error.message, path)));
    table_free(opened);
    close(file);
    return 0;
}
