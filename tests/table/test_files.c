/* Encodings, compression, column names and limits. */
#include "fixture.h"

#include <zlib.h>

static void encodings_become_utf8(void **state)
{
    (void)state;
    expect("\xef\xbb\xbfx,y\n1,2\n", "x: 1; y: 2");
    expect("x,µm\n1,2\n", "x: 1; µm: 2");
    expect("x;Gr\xf6\xdf\x65\n1;2\n", "x: 1; Größe: 2");
    expect_with((table_settings){.encoding = "CP1251"}, "x,\xec\n1,2\n", "x: 1; м: 2");
    expect_with((table_settings){.encoding = "runes"}, "x\n1\n", "error: the encoding 'runes'");
    expect("PK\3\4 and so on", "error: it is a workbook");

    static const char wide[] = "\xff\xfex\0\t\0y\0\n\0\x31\0\t\0\x32\0";
    expect_bytes(wide, sizeof wide - 1, (table_settings){0}, "x: 1; y: 2");
    expect_bytes(wide, sizeof wide - 2, (table_settings){0}, "error: it is not valid UTF-16");
    expect_bytes(wide + 2, sizeof wide - 3, (table_settings){0}, "error: it starts with NUL");
}

static void gzip_is_read_whole_or_refused(void **state)
{
    (void)state;
    unsigned char text[] = "x,y\n1,2\n3,4\n";
    unsigned char packed[128];
    z_stream stream = {.next_in = text,
                       .avail_in = sizeof text - 1,
                       .next_out = packed,
                       .avail_out = sizeof packed};
    assert_int_equal(deflateInit2(&stream, 6, Z_DEFLATED, 15 + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    expect_bytes(packed, stream.total_out, (table_settings){0}, "x: 1 3; y: 2 4");
    expect_bytes(packed, stream.total_out - 9, (table_settings){0}, "error: the gzip data is cut");
}

static void a_dash_is_standard_input(void **state)
{
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "x\n5\n", 4), 4);
    close(ends[1]);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);

    table *opened = NULL;
    assert_int_equal(table_open("-", &(table_settings){0}, &opened, NULL), LISSOM_OK);
    assert_int_equal(table_read(opened, (size_t[]){0, 0}, 2, NULL), LISSOM_OK);
    assert_true(table_rows(opened) == 1 && table_values(opened, 0)[0] == 5);
    table_free(opened);
}

static void a_missing_file_is_named(void **state)
{
    (void)state;
    table *opened = NULL;
    lissom_error error;
    assert_int_equal(table_open("no/such.csv", &(table_settings){0}, &opened, &error),
                     LISSOM_ERROR_DATA);
    assert_non_null(strstr(error.message, "no/such.csv: cannot open"));
    assert_null(opened);
}

static void columns_are_found_by_name_or_number(void **state)
{
    (void)state;
    static const char text[] = "length,b,c,d,e\n Time ,t,T,t,AÑO\n1,2,3,4,5\n";
    static const char *const wanted[] = {"time ", "2", "T", "Length", "año"};
    static const size_t expected[] = {0, 1, 2, 0, 4};
    table *opened = NULL;
    lissom_error error;
    size_t column = 0;
    assert_int_equal(open_bytes(text, strlen(text), (table_settings){0}, &opened, NULL), LISSOM_OK);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        assert_int_equal(table_find(opened, wanted[i], &column, NULL), LISSOM_OK);
        assert_int_equal(column, expected[i]);
    }
    assert_int_equal(table_find(opened, "t", &column, &error), LISSOM_ERROR_DATA);
    assert_non_null(strstr(error.message, "columns 2 and 4 are both named 't'"));
    assert_int_equal(table_find(opened, "6", &column, &error), LISSOM_ERROR_DATA);
    assert_non_null(strstr(error.message, "the columns are 'Time', 't', 'T', 't'"));
    table_free(opened);
}

static void expect_repeated(const char *start, const char *part, int times, const char *expected)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    (void)fputs(start, out);
    for (int i = 0; i < times; i++) {
        (void)fputs(part, out);
    }
    (void)fclose(out);
    expect(text, expected);
    free(text);
}

static void limits_are_enforced(void **state)
{
    (void)state;
    static const char rows[] = "x,n\n1,a\n2,b\n3,c\n4,d\n5,e\n6,";
    expect_repeated("", "1,", 20001, "error, line 1: more columns than the limit");
    expect_repeated("", "0123456789", 200000, "error, line 1: the line is longer");
    expect_repeated(rows, "abcdefghij", 100000, "x: 1 2 3 4 5 6");
    expect_repeated(rows, "abcdefghij", 200000, "error, line 7: the line is longer");
    expect_repeated("x,n\n1,a\n2,\"b\n", "3,c\n", 500000, "error, line 3: a quoted cell is not");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodings_become_utf8),
        cmocka_unit_test(gzip_is_read_whole_or_refused),
        cmocka_unit_test(a_dash_is_standard_input),
        cmocka_unit_test(a_missing_file_is_named),
        cmocka_unit_test(columns_are_found_by_name_or_number),
        cmocka_unit_test(limits_are_enforced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
