/* A random table, written in a random form, reads back bit for bit and line for line. */
#include "fixture.h"

typedef struct form {
    const char *separator;
    const char *line_end;
    bool decimal_comma, quotes, title, header, notes, gaps, trailing_separator;
    size_t rows;
    size_t columns;
} form;

typedef struct written {
    char *text;
    size_t size;
    double *values; /* row by row */
    size_t *lines;
} written;

/* Knuth's linear congruential generator; a number below `limit`. */
static size_t draw(uint64_t *seed, size_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33U) % limit;
}

static form draw_form(uint64_t *seed, size_t rows)
{
    static const char *const separators[] = {",", ", ", ";", "\t", "|", "   "};
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    form shape = {.rows = rows};
    shape.separator = separators[draw(seed, 6)];
    shape.line_end = line_ends[draw(seed, 3)];
    shape.columns = 2 + draw(seed, 4);
    shape.quotes = draw(seed, 3) == 0;
    shape.decimal_comma = draw(seed, 2) && (shape.quotes || shape.separator[0] != ',');
    shape.header = draw(seed, 4) > 0;
    shape.title = shape.header && draw(seed, 2);
    shape.notes = draw(seed, 2);
    shape.gaps = draw(seed, 2);
    shape.trailing_separator = draw(seed, 4) == 0;
    return shape;
}

static double write_value(FILE *out, const form *shape, bool may_be_missing, uint64_t *seed)
{
    double value = ((double)draw(seed, 2000000) - 1e6 + 0.5) / 7001;
    char text[40];
    (void)snprintf(text, sizeof text, draw(seed, 2) ? "%#.17g" : "%.16e", value);
    if (shape->decimal_comma) {
        *strchr(text, '.') = ',';
    }
    if (may_be_missing && draw(seed, 20) == 0) {
        value = NAN;
        (void)snprintf(text, sizeof text, "%s", shape->separator[0] == ' ' ? "NA" : "");
    }
    (void)fprintf(out, shape->quotes ? "\"%s\"" : "%s", text);
    return value;
}

static void write_header(FILE *out, const form *shape)
{
    for (size_t j = 0; j < shape->columns + shape->notes; j++) {
        (void)fprintf(out, "%sname%zu", j > 0 ? shape->separator : "", j);
    }
    (void)fputs(shape->line_end, out);
}

static written write_table(const form *shape, uint64_t *seed)
{
    written made = {.values = calloc(shape->rows * shape->columns, sizeof(double)),
                    .lines = calloc(shape->rows, sizeof(size_t))};
    FILE *out = open_memstream(&made.text, &made.size);
    size_t line = 1 + (size_t)shape->title + (size_t)shape->header;
    if (shape->title) {
        (void)fprintf(out, "Measurements%s", shape->line_end);
    }
    if (shape->header) {
        write_header(out, shape);
    }
    for (size_t i = 0; i < shape->rows; i++) {
        made.lines[i] = line++;
        for (size_t j = 0; j < shape->columns; j++) {
            (void)fputs(j > 0 ? shape->separator : "", out);
            made.values[i * shape->columns + j] = write_value(out, shape, i > 0 && j > 0, seed);
        }
        if (shape->notes && draw(seed, 3) == 0) {
            (void)fprintf(out, "%s\"a,;\"\"%s1,2\"", shape->separator, shape->line_end);
            line++;
        } else if (shape->notes) {
            (void)fprintf(out, "%s%s", shape->separator, draw(seed, 2) ? "note" : "\"a note\"");
        }
        (void)fprintf(out, "%s%s", shape->trailing_separator ? shape->separator : "",
                      shape->line_end);
        if (shape->gaps && draw(seed, 4) == 0) {
            (void)fprintf(out, "%s%s", draw(seed, 2) ? "" : "# a, \"remark", shape->line_end);
            line++;
        }
    }
    (void)fclose(out);
    return made;
}

static void check_round_trip(uint64_t seed, size_t rows)
{
    table_settings settings = {.threads = 1 + seed % 4};
    form shape = draw_form(&seed, rows);
    written made = write_table(&shape, &seed);
    table *opened = NULL;
    lissom_error error;
    size_t columns[MAX_TEST_COLUMNS];
    size_t count = 0;
    if (open_bytes(made.text, made.size, settings, &opened, &error) != LISSOM_OK ||
        read_usable(opened, columns, &count, &error) != LISSOM_OK) {
        fail_msg("%s\n%.400s", error.message, made.text);
    }
    if (count != shape.columns || table_rows(opened) != rows) {
        fail_msg("%zu rows and %zu columns in\n%.400s", table_rows(opened), count, made.text);
    }
    for (size_t i = 0; i < rows; i++) {
        assert_int_equal(table_line(opened, i), made.lines[i]);
        for (size_t j = 0; j < count; j++) {
            double expected = made.values[i * count + j];
            double found = table_values(opened, j)[i];
            assert_true(isnan(expected) ? isnan(found) : found == expected);
        }
    }
    table_free(opened);
    free(made.text);
    free(made.values);
    free(made.lines);
}

static void small_tables_read_back(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        check_round_trip(seed, 1 + seed % 30);
    }
}

static void tables_of_many_pieces_read_back(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 24; seed++) {
        check_round_trip(seed, 20000);
    }
}

static void the_first_fault_is_reported_whatever_the_threads(void **state)
{
    (void)state;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    (void)fputs("x,y\r\n", out);
    for (int line = 2; line <= 300000; line++) {
        (void)fputs(line >= 123456 && line % 64 == 0 ? "1,oops\r\n" : "1,2.5\r\n", out);
    }
    (void)fclose(out);
    for (size_t threads = 1; threads <= 4; threads++) {
        expect_with((table_settings){.threads = threads}, text,
                    "error, line 123456: column 'y': 'oops'");
    }
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_tables_read_back),
        cmocka_unit_test(tables_of_many_pieces_read_back),
        cmocka_unit_test(the_first_fault_is_reported_whatever_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
