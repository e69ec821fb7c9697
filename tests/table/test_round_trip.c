/* A random table, written in a random form, reads back bit for bit and line for line. */
#include "fixture.h"

#include <iconv.h>
#include <time.h>
#include <zlib.h>

#define PICK(seed, list) (list)[draw(seed, sizeof(list) / sizeof *(list))]

typedef enum spelling {
    PLAIN,
    FORTRAN,
    UNICODE_MINUS,
    THOUSANDS,
    PERCENT,
    CURRENCY,
    SPELLINGS
} spelling;

/* A strftime format, and the seconds that it resolves; 0 for months. */
typedef struct date_form {
    const char *format;
    time_t step;
    double shift; /* what its fraction and zone add */
} date_form;

typedef struct form {
    const char *separator;
    const char *line_end;
    bool decimal_comma, quotes, title, header, notes, gaps, trailing_separator;
    bool states_separator, row_names, gzip, byte_order_mark;
    const char *encoding;
    spelling numbers;
    date_form dates; /* of the first column, if it has a format */
    size_t rows;
    size_t columns;
} form;

typedef struct written {
    char *text;
    size_t size;
    double *values; /* row by row */
    size_t *lines;
    char start[400]; /* as plain text, for a message */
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

    static const char *const encodings[] = {"UTF-8", "UTF-8", "UTF-16LE", "UTF-16BE", "CP1252"};
    static const date_form dates[] = {{"%Y-%m-%d", 86400, 0},
                                      {"%Y-%m-%d %H:%M:%S", 1, 0},
                                      {"%Y-%m-%dT%H:%M:%S.25+02:00", 1, 0.25 - 7200},
                                      {"%Y-%m", 0, 0},
                                      {"%b %Y", 0, 0},
                                      {"%d %B %Y", 86400, 0},
                                      {"%b %d, %Y", 86400, 0},
                                      {"%d.%m.%Y", 86400, 0},
                                      {"%m/%d/%Y", 86400, 0}};
    shape.states_separator = shape.separator[1] == '\0' && draw(seed, 4) == 0;
    shape.row_names = shape.header && draw(seed, 4) == 0;
    shape.gzip = draw(seed, 4) == 0;
    shape.encoding = PICK(seed, encodings);
    shape.byte_order_mark =
        strstr(shape.encoding, "16") || (shape.encoding[0] == 'U' && draw(seed, 2));
    shape.numbers = (spelling)draw(seed, SPELLINGS);
    if (shape.numbers == UNICODE_MINUS && shape.encoding[0] != 'U') {
        shape.numbers = PLAIN;
    }
    if (draw(seed, 3) == 0) {
        shape.dates = PICK(seed, dates);
    }
    return shape;
}

static void write_cell(FILE *out, const form *shape, const char *text)
{
    bool blanks = shape->separator[0] == ' ';
    bool quoted = shape->quotes || strchr(text, shape->separator[0]) || (blanks && !text[0]);
    (void)fprintf(out, quoted ? "\"%s\"" : "%s", text);
}

static double write_date(FILE *out, const form *shape, bool is_first, uint64_t *seed)
{
    /* The first is the 25th of a month, which settles the order. */
    time_t seconds = is_first ? 1616630400 : (time_t)draw(seed, 2000000000) - 500000000;
    struct tm parts;
    char text[64];
    seconds -= shape->dates.step > 0 ? seconds % shape->dates.step : 0;
    gmtime_r(&seconds, &parts);
    if (shape->dates.step == 0) {
        parts = (struct tm){.tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = 1};
    }
    assert_true(strftime(text, sizeof text, shape->dates.format, &parts) > 0);
    write_cell(out, shape, text);
    return (double)timegm(&parts) + shape->dates.shift;
}

static double write_value(FILE *out, const form *shape, bool may_be_missing, uint64_t *seed)
{
    static const char *const missing[] = {"", "NA", "N/A", "NaN", "null", "#N/A", ".", "***", "?"};
    if (may_be_missing && draw(seed, 20) == 0) {
        const char *mark = PICK(seed, missing);
        write_cell(out, shape, shape->separator[0] == ' ' && !mark[0] ? "NA" : mark);
        return NAN;
    }
    double size = ((double)draw(seed, 1000000) + 0.5) / 7001;
    bool negative = draw(seed, 2);
    char digits[40];
    (void)snprintf(digits, sizeof digits,
                   shape->numbers == FORTRAN || draw(seed, 2) ? "%.16e" : "%#.17g", size);
    if (shape->decimal_comma) {
        *strchr(digits, '.') = ',';
    }
    if (shape->numbers == FORTRAN) {
        *strchr(digits, 'e') = 'D';
    } else if (shape->numbers == THOUSANDS) {
        size_t thousands = 1 + draw(seed, 999);
        size_t units = draw(seed, 1000);
        size = (double)(1000 * thousands + units) + 0.25;
        (void)snprintf(digits, sizeof digits,
                       shape->decimal_comma ? "%zu.%03zu,25" : "%zu,%03zu.25", thousands, units);
    }
    const char *minus = shape->numbers == UNICODE_MINUS ? "\u2212" : "-";
    char text[64];
    (void)snprintf(text, sizeof text, "%s%s%s%s", negative ? minus : "",
                   shape->numbers == CURRENCY ? "$" : "", digits,
                   shape->numbers == PERCENT ? "%" : "");
    write_cell(out, shape, text);
    return negative ? -size : size;
}

static void encode(written *made, const char *encoding)
{
    iconv_t converter = iconv_open(encoding, "UTF-8");
    size_t room = 2 * made->size;
    char *bytes = malloc(room);
    char *from = made->text;
    char *to = bytes;
    assert_int_equal(iconv(converter, &from, &made->size, &to, &room), 0);
    iconv_close(converter);
    free(made->text);
    made->text = bytes;
    made->size = (size_t)(to - bytes);
}

static void compress_text(written *made)
{
    z_stream stream = {.next_in = (Bytef *)made->text, .avail_in = (uInt)made->size};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 15 + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, made->size);
    char *bytes = malloc(stream.avail_out);
    stream.next_out = (Bytef *)bytes;
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    free(made->text);
    made->text = bytes;
    made->size = stream.total_out;
}

static void write_header(FILE *out, const form *shape)
{
    if (shape->row_names) {
        (void)fprintf(out, "\"\"%s", shape->separator);
    }
    for (size_t j = 0; j < shape->columns + shape->notes; j++) {
        (void)fprintf(out, "%sName%zu", j > 0 ? shape->separator : "", j);
    }
    (void)fputs(shape->line_end, out);
}

static written write_table(const form *shape, uint64_t *seed)
{
    written made = {.values = calloc(shape->rows * shape->columns, sizeof(double)),
                    .lines = calloc(shape->rows, sizeof(size_t))};
    FILE *out = open_memstream(&made.text, &made.size);
    size_t line =
        1 + (size_t)shape->title + (size_t)shape->header + (size_t)shape->states_separator;
    (void)fputs(shape->byte_order_mark ? "\ufeff" : "", out);
    if (shape->states_separator) {
        (void)fprintf(out, "sep=%s%s", shape->separator, shape->line_end);
    }
    if (shape->title) {
        (void)fprintf(out, "Gr\u00f6\u00dfen%s", shape->line_end);
    }
    if (shape->header) {
        write_header(out, shape);
    }
    for (size_t i = 0; i < shape->rows; i++) {
        made.lines[i] = line++;
        if (shape->row_names) {
            (void)fprintf(out, "\"%zu\"%s", i + 1, shape->separator);
        }
        for (size_t j = 0; j < shape->columns; j++) {
            (void)fputs(j > 0 ? shape->separator : "", out);
            made.values[i * shape->columns + j] =
                j == 0 && shape->dates.format ? write_date(out, shape, i == 0, seed)
                                              : write_value(out, shape, i > 0 && j > 0, seed);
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
    (void)snprintf(made.start, sizeof made.start, "%s", made.text);
    encode(&made, shape->encoding);
    if (shape->gzip) {
        compress_text(&made);
    }
    return made;
}

static void check_round_trip(uint64_t seed, size_t rows)
{
    table_settings settings = {.threads = 1 + seed % 4, .missing = "?"};
    form shape = draw_form(&seed, rows);
    written made = write_table(&shape, &seed);
    table *opened = NULL;
    lissom_error error;
    size_t columns[MAX_TEST_COLUMNS] = {0};
    size_t count = 0;
    if (open_bytes(made.text, made.size, settings, &opened, &error) != LISSOM_OK ||
        read_usable(opened, columns, &count, &error) != LISSOM_OK) {
        fail_msg("%s\n%s", error.message, made.start);
    }
    if (count != shape.columns || table_rows(opened) != rows) {
        fail_msg("%zu rows and %zu columns in\n%s", table_rows(opened), count, made.start);
    }
    if (shape.header) {
        size_t named = 0;
        assert_int_equal(table_find(opened, " NAME1 ", &named, NULL), LISSOM_OK);
        assert_int_equal(named, columns[1]);
    }
    for (size_t i = 0; i < rows; i++) {
        assert_int_equal(table_line(opened, i), made.lines[i]);
        for (size_t j = 0; j < count; j++) {
            double expected = made.values[i * count + j];
            double found = table_values(opened, columns[j])[i];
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
