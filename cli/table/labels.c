#include "table/labels.h"

#include "table/source.h"

#include <lissom/groups.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define QUOTED(value) #value
#define AS_TEXT(value) QUOTED(value)

typedef struct label {
    const char *text; /* It follows the label, in the same allocation. */
    size_t number;
    double value;
} label;

static label **entries_of(const label_set *self)
{
    return (label **)(void *)self->entries.bytes;
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(((const label *)a)->text, ((const label *)b)->text);
}

static int by_value_or_words(const void *a, const void *b)
{
    const label *one = *(label *const *)a, *other = *(label *const *)b;
    const int order = (one->value > other->value) - (one->value < other->value);
    return order != 0 ? order : strverscmp(one->text, other->text);
}

bool label_is_missing(span text, const missing_mark *missing)
{
    /* No usual spelling of a missing value is longer. */
    enum { LONGEST = 4 };
    if (missing->text != NULL) {
        return span_size(text) == 0 || span_matches(text, missing->text);
    }
    return span_size(text) <= LONGEST && cell_read(text, missing).kind == CELL_MISSING;
}

static lissom_status add_label(label_set *self, const char *text, const char **cause)
{
    if (self->count == LISSOM_MAX_GROUPS) {
        *cause = "is one group too many; the limit is " AS_TEXT(LISSOM_MAX_GROUPS);
        return LISSOM_ERROR_DATA;
    }
    const size_t size = strlen(text) + 1;
    label *own = malloc(sizeof *own + size);
    if (own == NULL ||
        !buffer_append(&self->entries, (span){(const char *)&own, (const char *)(&own + 1)})) {
        free(own);
        return LISSOM_ERROR_MEMORY;
    }
    char *copy = memcpy(own + 1, text, size);
    *own = (label){.text = copy, .number = self->count};
    self->last = self->count++;
    if (!is_utf8((buffer){copy, size, size})) {
        *cause = "is not UTF-8 text; name the file's encoding with --encoding";
        return LISSOM_ERROR_DATA;
    }
    return tsearch(own, &self->tree, by_bytes) != NULL ? LISSOM_OK : LISSOM_ERROR_MEMORY;
}

lissom_status label_set_add(label_set *self, const char *text, double *number, const char **cause)
{
    lissom_status status = LISSOM_OK;
    if (self->count == 0 || strcmp(entries_of(self)[self->last]->text, text) != 0) {
        label *const *found = tfind(&(label){.text = text}, &self->tree, by_bytes);
        if (found != NULL) {
            self->last = (*found)->number;
        } else {
            status = add_label(self, text, cause);
        }
    }
    *number = (double)self->last;
    return status;
}

bool label_set_sort(label_set *self, size_t rows, double *numbers)
{
    label **entries = entries_of(self);
    size_t *place = calloc(self->count + 1, sizeof *place);
    self->texts = calloc(self->count + 1, sizeof *self->texts);
    if (place == NULL || self->texts == NULL) {
        free(place);
        return false;
    }
    bool all_numbers = true;
    for (size_t k = 0; k < self->count; k++) {
        const cell read = cell_read(span_of(entries[k]->text), &(missing_mark){NULL, NAN});
        entries[k]->value = isnan(read.with_point) ? read.with_comma : read.with_point;
        all_numbers = all_numbers && read.kind == CELL_NUMBER;
    }
    for (size_t k = 0; k < self->count && !all_numbers; k++) {
        entries[k]->value = 0;
    }
    if (self->count > 0) {
        qsort(entries, self->count, sizeof(label *), by_value_or_words);
    }
    for (size_t k = 0; k < self->count; k++) {
        place[entries[k]->number] = k;
        self->texts[k] = entries[k]->text;
    }
    for (size_t row = 0; row < rows; row++) {
        numbers[row] = isnan(numbers[row]) ? NAN : (double)place[(size_t)numbers[row]];
    }
    free(place);
    return true;
}

static void keep_label(void *own)
{
    (void)own;
}

void label_set_free(label_set *self)
{
    tdestroy(self->tree, keep_label);
    for (size_t k = 0; k < self->count; k++) {
        free(entries_of(self)[k]);
    }
    free(self->entries.bytes);
    free((void *)self->texts);
}
