/* A table of many pieces, so that threads parse it, for ThreadSanitizer to watch. */
#include "fixture.h"

enum { ROWS = 150000 };

static void threads_read_every_row_in_order(void **state)
{
    (void)state;
    char *text = NULL;
    size_t size = 0, columns[MAX_TEST_COLUMNS], count = 0;
    FILE *out = open_memstream(&text, &size);
    table *opened = NULL;
    lissom_error error;

    (void)fputs("x,note,y\n", out);
    for (size_t i = 0; i < ROWS; i++) {
        (void)fprintf(out, "%zu,%s,%zu.5\n", i, i % 1000 == 999 ? "\"a\nb\"" : "c", i % 7);
    }
    (void)fclose(out);
    assert_int_equal(open_bytes(text, size, (table_settings){.threads = 4}, &opened, &error), 0);
    assert_int_equal(read_usable(opened, columns, &count, &error), LISSOM_OK);
    assert_int_equal(table_rows(opened), ROWS);
    for (size_t i = 0; i < ROWS; i++) {
        assert_true(table_values(opened, 0)[i] == (double)i);
        assert_true(table_values(opened, 2)[i] == (double)(i % 7) + 0.5);
        assert_int_equal(table_line(opened, i), 2 + i + i / 1000);
    }
    table_free(opened);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_read_every_row_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
