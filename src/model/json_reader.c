#include "model/json_reader.h"

#include "base/pool.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <string.h>

enum { MAX_NUMBER_LENGTH = 63, MAX_INTEGER_LENGTH = 18 };

typedef struct reader {
    const lsm_job *job;
    const char *start, *at, *end;
    locale_t locale;      /* "C", whatever the program's */
    lsm_list strings;     /* a stack of bytes: the keys above this value, then its own text */
    lissom_status status; /* a NULL value with no failure here means that memory ran out */
} reader;

static json_t *refuse(reader *self, const char *cause)
{
    const size_t place = (size_t)(self->at - self->start);
    self->status = self->at == self->end
                       ? lsm_fail(self->job->error, LISSOM_ERROR_MODEL,
                                  "this is not a whole model: it is cut off after %zu bytes", place)
                       : lsm_fail(self->job->error, LISSOM_ERROR_MODEL,
                                  "the model is damaged at byte %zu: %s", place + 1, cause);
    return NULL;
}

/* The next byte, or 0 at the end. */
static char peek(const reader *self)
{
    return (char)(self->at < self->end ? *self->at : 0);
}

static bool take(reader *self, char wanted)
{
    const bool found = peek(self) == wanted;
    self->at += found;
    return found;
}

static bool take_word(reader *self, const char *word)
{
    while (*word != '\0' && take(self, *word)) {
        word++;
    }
    return *word == '\0';
}

static bool take_digits(reader *self)
{
    const char *first = self->at;
    while (peek(self) >= '0' && peek(self) <= '9') {
        self->at++;
    }
    return self->at > first;
}

static void skip_space(reader *self)
{
    while (peek(self) == ' ' || peek(self) == '\n' || peek(self) == '\r' || peek(self) == '\t') {
        self->at++;
    }
}

static bool take_mark(reader *self, char wanted)
{
    skip_space(self);
    return take(self, wanted);
}

static json_t *read_number(reader *self)
{
    const char *first = self->at;
    char copy[MAX_NUMBER_LENGTH + 1];

    take(self, '-');
    bool valid = take(self, '0') || take_digits(self);
    const char *integer_end = self->at;
    valid = valid && (!take(self, '.') || take_digits(self));
    if (valid && (take(self, 'e') || take(self, 'E'))) {
        self->at += peek(self) == '+' || peek(self) == '-';
        valid = take_digits(self);
    }
    const size_t length = (size_t)(self->at - first);
    if (!valid || length > MAX_NUMBER_LENGTH || self->at == self->end) {
        return refuse(self, "a value is not valid");
    }
    memcpy(copy, first, length);
    copy[length] = '\0';
    if (self->at == integer_end && length <= MAX_INTEGER_LENGTH) {
        return json_integer(strtoll(copy, NULL, 10));
    }
    const double number = strtod_l(copy, NULL, self->locale);
    return isfinite(number) ? json_real(number) : refuse(self, "a number is too large");
}

/* The four digits after \u, or 0. */
static unsigned read_code_unit(reader *self)
{
    char digits[5] = "";
    for (size_t k = 0; k < 4; k++) {
        if (peek(self) == '\0' || strchr("0123456789abcdefABCDEF", peek(self)) == NULL) {
            return 0;
        }
        digits[k] = *self->at++;
    }
    return (unsigned)strtoul(digits, NULL, 16);
}

/* The character that follows a backslash, or 0. */
static unsigned read_escape(reader *self)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    for (size_t k = 0; letters[k] != '\0'; k++) {
        if (take(self, letters[k])) {
            return (unsigned char)meanings[k];
        }
    }
    const unsigned high = take(self, 'u') ? read_code_unit(self) : 0;
    if (high >> 10 != 0xD800 >> 10) {
        return high;
    }
    const unsigned low = take_word(self, "\\u") ? read_code_unit(self) : 0;
    return low >> 10 == 0xDC00 >> 10 ? 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF) : 0;
}

static bool push_character(reader *self, unsigned code)
{
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    const size_t more = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    unsigned char bytes[sizeof leads];

    for (size_t k = more; k > 0; k--, code >>= 6) {
        bytes[k] = (unsigned char)(0x80 | (code & 0x3F));
    }
    bytes[0] = (unsigned char)(leads[more] | code);
    return lsm_list_append(&self->strings, bytes, more + 1);
}

/* Put the string whose opening quote was taken on the stack, as UTF-8. */
static bool push_string(reader *self)
{
    for (;;) {
        const char *first = self->at;
        while ((unsigned char)peek(self) >= ' ' && peek(self) != '"' && peek(self) != '\\') {
            self->at++;
        }
        if (!lsm_list_append(&self->strings, first, (size_t)(self->at - first))) {
            return false;
        }
        if (take(self, '"')) {
            return true;
        }
        const unsigned code = take(self, '\\') ? read_escape(self) : 0;
        if (code == 0) {
            refuse(self, "a string is not valid");
            return false;
        }
        if (!push_character(self, code)) {
            return false;
        }
    }
}

static json_t *read_string(reader *self)
{
    const size_t base = self->strings.count;
    if (!push_string(self)) {
        return NULL;
    }
    errno = 0;
    json_t *string = json_stringn(lsm_list_at(&self->strings, base), self->strings.count - base);
    self->strings.count = base;
    return string != NULL || errno == ENOMEM ? string : refuse(self, "a string is not UTF-8");
}

static json_t *read_value(reader *self, int depth);

static bool read_member(reader *self, int depth, json_t *object)
{
    const size_t base = self->strings.count;
    if (!take_mark(self, '"')) {
        refuse(self, "a key is missing");
        return false;
    }
    if (!push_string(self)) {
        return false;
    }
    const size_t length = self->strings.count - base;
    json_t *value = json_object_getn(object, lsm_list_at(&self->strings, base), length) != NULL
                        ? refuse(self, "a key comes twice")
                    : take_mark(self, ':') ? read_value(self, depth)
                                           : refuse(self, "a colon is missing");
    self->strings.count = base;
    return json_object_setn_new_nocheck(object, lsm_list_at(&self->strings, base), length, value) ==
           0;
}

/* The object or array whose opening bracket was taken. */
static json_t *read_items(reader *self, int depth, char closing)
{
    self->status = lsm_job_check(self->job);
    if (self->status != LISSOM_OK) {
        return NULL;
    }
    if (depth > LSM_MAX_NESTING) {
        self->status = lsm_fail(self->job->error, LISSOM_ERROR_MODEL,
                                "the model is nested deeper than the limit of %d", LSM_MAX_NESTING);
        return NULL;
    }
    json_t *items = closing == '}' ? json_object() : json_array();
    if (items == NULL || take_mark(self, closing)) {
        return items;
    }
    bool read = true;
    do {
        read = closing == '}' ? read_member(self, depth, items)
                              : json_array_append_new(items, read_value(self, depth)) == 0;
    } while (read && take_mark(self, ','));
    if (read && take(self, closing)) {
        return items;
    }
    json_decref(items);
    return read ? refuse(self, "a comma or a closing bracket is missing") : NULL;
}

static json_t *read_word(reader *self, const char *word, json_t *meaning)
{
    return take_word(self, word) ? meaning : refuse(self, "a value is not valid");
}

static json_t *read_value(reader *self, int depth)
{
    skip_space(self);
    return take(self, '{')     ? read_items(self, depth + 1, '}')
           : take(self, '[')   ? read_items(self, depth + 1, ']')
           : take(self, '"')   ? read_string(self)
           : peek(self) == 't' ? read_word(self, "true", json_true())
           : peek(self) == 'f' ? read_word(self, "false", json_false())
           : peek(self) == 'n' ? read_word(self, "null", json_null())
                               : read_number(self);
}

lissom_status lsm_json_parse(const lsm_job *job, const char *text, size_t length, json_t **root)
{
    reader self = {.job = job, .start = text, .at = text, .strings = {.size = 1}};

    *root = NULL;
    if (length == 0) {
        return lsm_fail(job->error, LISSOM_ERROR_MODEL, "this is not a Lissom model: it is empty");
    }
    self.end = text + length;
    self.at = take_word(&self, "\xEF\xBB\xBF") ? self.at : text;
    if (!take_mark(&self, '{')) {
        return lsm_fail(job->error, LISSOM_ERROR_MODEL, "this is not a Lissom model");
    }
    self.locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (self.locale == NULL) {
        return lsm_fail_memory(job->error);
    }
    *root = read_items(&self, 1, '}');
    skip_space(&self);
    if (*root != NULL && self.at < self.end) {
        json_decref(*root);
        *root = refuse(&self, "text follows its end");
    }
    freelocale(self.locale);
    free(self.strings.items);
    return *root != NULL || self.status != LISSOM_OK ? self.status : lsm_fail_memory(job->error);
}
