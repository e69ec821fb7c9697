#include "table/sample.h"

#include "table/date.h"

#include <math.h>
#include <string.h>

/* Each record votes for its width. Those with values outvote any titles; ties go to the later. */
static size_t usual_width(const sample *self)
{
    size_t width = 0;
    size_t most = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (self->records[i].count == width) {
            continue;
        }
        size_t votes = 0;
        for (size_t j = 0; j < self->count; j++) {
            if (self->records[j].count == self->records[i].count) {
                votes += self->records[j].values > 0 ? SAMPLE_RECORDS : 1;
            }
        }
        if (votes >= most) {
            most = votes;
            width = self->records[i].count;
        }
    }
    return width;
}

static bool take_with(sample *self, span head, char separator, const missing_mark *missing,
                      cells *scratch)
{
    self->head = head;
    self->separator = separator;
    self->count = 0;
    for (size_t line = 0; head.start < head.end && self->count < SAMPLE_RECORDS;) {
        sample_record entry = {.place = record_first(head, separator), .line = line};
        head.start = entry.place.next;
        line += entry.place.lines;
        if (record_is_comment(entry.place.text)) {
            continue;
        }
        if (!cells_split(scratch, entry.place.text, separator)) {
            return false;
        }
        entry.count = scratch->count;
        entry.filled = scratch->filled;
        for (size_t i = 0; i < entry.filled; i++) {
            cell_kind kind = cell_read(cells_at(scratch, i), missing).kind;
            entry.values += kind == CELL_NUMBER || kind == CELL_DATE;
            entry.words += kind == CELL_WORD;
            entry.glued += kind == CELL_DATE && !date_fills(cells_at(scratch, i));
        }
        if (entry.filled > 0) {
            self->records[self->count++] = entry;
        }
    }
    self->width = usual_width(self);
    return true;
}

/*
 * From 0 to 2: the share of records that have the usual width, plus the share of their cells
 * that are not words. A wrong separator gives ragged rows, or pieces of numbers glued together.
 */
static double likeness_to_table(const sample *self)
{
    size_t regular = 0;
    size_t words = 0;
    for (size_t i = 0; i < self->count; i++) {
        const sample_record *entry = &self->records[i];
        if (entry->count == self->width && entry->place.fault == RECORD_SOUND) {
            regular++;
            words += entry->words + entry->glued;
        }
    }
    if (self->width < 2 || regular == 0) {
        return 0;
    }
    double clean = 1 - (double)words / (double)(regular * self->width);
    return (double)regular / (double)self->count + clean;
}

/* A one-word header over lines such as 1,5: one column, saved with decimal commas. */
static bool is_one_column_of_fractions(const sample *self, const missing_mark *missing)
{
    if (self->count < 2 || self->records[0].count != 1 || self->records[0].words != 1 ||
        self->records[1].line != self->records[0].line + 1) {
        return false;
    }
    span name = self->records[0].place.text;
    if (memchr(name.start, ' ', span_size(name)) != NULL) {
        return false;
    }
    for (size_t i = 1; i < self->count; i++) {
        cell whole = cell_read(span_trim(self->records[i].place.text), missing);
        if (whole.kind != CELL_MISSING && isnan(whole.with_comma)) {
            return false;
        }
    }
    return memchr(self->head.start, ',', span_size(self->head)) != NULL;
}

/* A name over lines such as 2020-01-31 10:00 or March 5, 2021: one column, not several. */
static bool is_one_column_of_dates(const sample *self, const missing_mark *missing)
{
    if (self->count < 2 || self->records[0].count == self->width) {
        return false;
    }
    for (size_t i = 1; i < self->count; i++) {
        span whole = span_trim(self->records[i].place.text);
        if (!date_fills(whole) && cell_read(whole, missing).kind != CELL_MISSING) {
            return false;
        }
    }
    return true;
}

static bool occurs(span head, char separator)
{
    return memchr(head.start, separator, span_size(head)) != NULL ||
           (separator == BLANKS && memchr(head.start, '\t', span_size(head)) != NULL);
}

bool sample_take(sample *self, span head, char separator, const missing_mark *missing,
                 cells *scratch)
{
    if (separator != 0) {
        return take_with(self, head, separator, missing, scratch);
    }
    /* In the order that settles ties: the later ones also occur within cells. */
    static const char candidates[] = {'\t', ';', '|', ',', BLANKS};
    double best = 0;
    separator = ',';
    self->separator = 0;
    for (size_t i = 0; i < sizeof candidates; i++) {
        if (!occurs(head, candidates[i])) {
            continue;
        }
        if (!take_with(self, head, candidates[i], missing, scratch)) {
            return false;
        }
        double likeness = likeness_to_table(self);
        /* Splitting at blanks hides empty cells and cuts up text, so it must be clearly better. */
        if (likeness * (candidates[i] == BLANKS ? 0.9 : 1) > best) {
            best = likeness;
            separator = candidates[i];
        }
    }
    if (self->separator != separator && !take_with(self, head, separator, missing, scratch)) {
        return false;
    }
    if ((separator == ',' && is_one_column_of_fractions(self, missing)) ||
        is_one_column_of_dates(self, missing)) {
        return take_with(self, head, ';', missing, scratch);
    }
    return true;
}
