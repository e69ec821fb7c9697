/* Stretches of UTF-8 text, growing buffers, and the reader's messages. */
#ifndef LISSOM_CLI_TABLE_TEXT_H
#define LISSOM_CLI_TABLE_TEXT_H

#include <lissom/status.h>
#include <stdbool.h>

/* Text that something else owns; `end` is one past its last byte. */
typedef struct span {
    const char *start;
    const char *end;
} span;

/* Owned bytes. Once reserved, there is always room for one more than `capacity`. */
typedef struct buffer {
    char *bytes;
    size_t size;
    size_t capacity;
} buffer;

/* The start of some text, cut and cleaned so that it can stand in a one-line message. */
typedef struct excerpt {
    char text[64];
} excerpt;

static inline size_t span_size(span text)
{
    return (size_t)(text.end - text.start);
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

span span_of(const char *text);

/* Without the spaces around it, no-break spaces and NUL padding among them. */
span span_trim(span text);

bool span_is_ascii(span text);

/* Whether the texts are equal but for the case of ASCII letters, in any locale. */
bool span_matches(span text, const char *word);

/* The same for any word of a list that ends in NULL. */
bool span_matches_any(span text, const char *const *words);

/* As span_matches, but for letters of any script; slower. */
bool span_matches_letters(span text, const char *word);

/* Remove one word of the list from the start, or the end, of the text; false if none is there. */
bool span_take_prefix(span *text, const char *const *words);
bool span_take_suffix(span *text, const char *const *words);

excerpt span_excerpt(span text);

/* Both return false when memory runs out. */
bool buffer_reserve(buffer *self, size_t capacity);
bool buffer_append(buffer *self, span text);

span buffer_span(const buffer *self);

/* Remove the bytes before `start`. */
void buffer_drop_to(buffer *self, const char *start);

/* Write "FILE: message", or "FILE, line N: message" for a line above 0. */
void table_report(lissom_error *error, const char *file, size_t line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Report a failure and give its status. */
#define TABLE_BAD_DATA(...) (table_report(__VA_ARGS__), LISSOM_ERROR_DATA)
#define TABLE_NO_MEMORY(error, file)                                                               \
    (table_report(error, file, 0, "not enough memory to read it"), LISSOM_ERROR_MEMORY)

#endif
