#include "table/text.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

/* No-break, narrow no-break, thin and ideographic spaces, and a stray byte-order mark. */
static const char *const wide_spaces[] = {"\u00a0", "\u202f", "\u2009", "\u3000", "\ufeff", NULL};

span span_of(const char *text)
{
    return (span){text, text + strlen(text)};
}

static bool is_padding(char c)
{
    return is_blank(c) || c == '\0' || c == '\x1a'; /* DOS ends a file with Ctrl-Z. */
}

span span_trim(span text)
{
    while (text.start < text.end) {
        if (is_padding(text.start[0])) {
            text.start++;
        } else if (is_padding(text.end[-1])) {
            text.end--;
        } else if (!span_take_prefix(&text, wide_spaces) && !span_take_suffix(&text, wide_spaces)) {
            break;
        }
    }
    return text;
}

bool span_is_ascii(span text)
{
    unsigned char bits = 0;
#pragma omp simd reduction(| : bits)
    for (size_t i = 0; i < span_size(text); i++) {
        bits |= (unsigned char)text.start[i];
    }
    return bits < 0x80;
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool span_matches(span text, const char *word)
{
    while (text.start < text.end && *word != '\0' && lower_case(*text.start) == lower_case(*word)) {
        text.start++;
        word++;
    }
    return text.start == text.end && *word == '\0';
}

bool span_matches_any(span text, const char *const *words)
{
    while (*words != NULL && !span_matches(text, *words)) {
        words++;
    }
    return *words != NULL;
}

/* Take one character, as a capital; WEOF at the end of the text or at a bad byte. */
static wint_t take_capital(span *text)
{
    wchar_t letter = 0;
    mbstate_t state = {0};
    size_t size = mbrtowc(&letter, text->start, span_size(*text), &state);
    if (size == 0 || size > span_size(*text)) {
        return WEOF;
    }
    text->start += size;
    return towupper((wint_t)letter);
}

bool span_matches_letters(span text, const char *word)
{
    if (span_matches(text, word)) {
        return true;
    }
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (unicode == (locale_t)0) {
        return false;
    }
    locale_t previous = uselocale(unicode);
    span other = span_of(word);
    bool same = true;
    while (same && span_size(text) > 0) {
        wint_t letter = take_capital(&text);
        same = letter != WEOF && letter == take_capital(&other);
    }
    uselocale(previous);
    freelocale(unicode);
    return same && span_size(other) == 0;
}

bool span_take_prefix(span *text, const char *const *words)
{
    for (; *words != NULL && text->start < text->end; words++) {
        if (**words != *text->start) {
            continue;
        }
        size_t size = strlen(*words);
        if (size <= span_size(*text) && memcmp(text->start, *words, size) == 0) {
            text->start += size;
            return true;
        }
    }
    return false;
}

bool span_take_suffix(span *text, const char *const *words)
{
    /* No word ends in a digit, and most cells do. */
    for (; *words != NULL && text->start < text->end && !is_digit(text->end[-1]); words++) {
        size_t size = strlen(*words);
        if (size <= span_size(*text) && memcmp(text->end - size, *words, size) == 0) {
            text->end -= size;
            return true;
        }
    }
    return false;
}

excerpt span_excerpt(span text)
{
    excerpt shown = {{0}};
    size_t size = span_size(text);
    if (size >= sizeof shown.text) {
        size = sizeof shown.text - sizeof "...";
        while (size > 0 && ((unsigned char)text.start[size] & 0xc0U) == 0x80U) {
            size--; /* Cut between characters. */
        }
        memcpy(shown.text + size, "...", sizeof "...");
    }
    for (size_t i = 0; i < size; i++) {
        shown.text[i] = text.start[i];
        if ((unsigned char)text.start[i] < ' ') {
            shown.text[i] = ' ';
        }
    }
    return shown;
}

bool buffer_reserve(buffer *self, size_t capacity)
{
    if (self->bytes != NULL && capacity <= self->capacity) {
        return true;
    }
    capacity += capacity / 2;
    char *bytes = realloc(self->bytes, capacity + 1);
    if (bytes == NULL) {
        return false;
    }
    self->bytes = bytes;
    self->capacity = capacity;
    return true;
}

bool buffer_append(buffer *self, span text)
{
    if (!buffer_reserve(self, self->size + span_size(text))) {
        return false;
    }
    memcpy(self->bytes + self->size, text.start, span_size(text));
    self->size += span_size(text);
    return true;
}

span buffer_span(const buffer *self)
{
    return (span){self->bytes, self->bytes + self->size};
}

void buffer_drop_to(buffer *self, const char *start)
{
    self->size -= (size_t)(start - self->bytes);
    memmove(self->bytes, start, self->size);
}

void table_report(lissom_error *error, const char *file, size_t line, const char *format, ...)
{
    if (error == NULL) {
        return;
    }
    /* A long path loses its start, to leave room for the cause. */
    enum { MAX_PATH_SHOWN = 160 };
    size_t hidden = strlen(file) > MAX_PATH_SHOWN ? strlen(file) - MAX_PATH_SHOWN : 0;
    const char *dots = hidden > 0 ? "..." : "";
    size_t room = sizeof error->message;
    int used = line > 0
                   ? snprintf(error->message, room, "%s%s, line %zu: ", dots, file + hidden, line)
                   : snprintf(error->message, room, "%s%s: ", dots, file + hidden);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message + used, room - (size_t)used, format, arguments);
    va_end(arguments);
    error->row = LISSOM_NO_ROW;
    error->after_row = 0;
}
