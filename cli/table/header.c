/*
 * The first clean row has values, and no word where its column holds values. The header is the
 * record above it with the most words over such columns. All below the header is data, so a
 * damaged first row is reported and never passed over as a title.
 */
#include "table/header.h"

#include "table/first_row.h"

#include <stdlib.h>

#define NONE ((size_t)-1)

typedef struct search {
    const sample *sample;
    const missing_mark *missing;
    cells *cells;
    int *leaning;       /* for each column: values less words, in the records that have a value */
    size_t filled;      /* the most cells that such a record fills */
    bool first_counts;  /* the first column runs 0, 1, 2 or 1, 2, 3 */
    bool first_quoted;  /* its last cell is in quotes */
    bool out_of_memory; /* a failed split leaves fewer cells, which is safe until it is reported */
} search;

static void split(search *self, span text)
{
    self->out_of_memory |= !cells_split(self->cells, text, self->sample->separator);
}

static cell cell_at(const search *self, size_t index)
{
    return cell_read(cells_at(self->cells, index), self->missing);
}

static void survey_columns(search *self)
{
    const sample *records = self->sample;
    size_t rows = 0;
    double previous = 0;
    for (size_t i = 0; i < records->count; i++) {
        const sample_record *entry = &records->records[i];
        if (entry->count != records->width || entry->values == 0) {
            continue;
        }
        split(self, entry->place.text);
        for (size_t j = 0; j < entry->filled; j++) {
            cell_kind kind = cell_at(self, j).kind;
            /* Values weigh a little more, so that they win a tie. */
            self->leaning[j] += kind == CELL_WORD ? -4 : kind == CELL_MISSING ? 0 : 5;
        }
        double first = cell_at(self, 0).with_point;
        self->first_counts =
            rows++ == 0 ? first == 0 || first == 1 : self->first_counts && first == previous + 1;
        previous = first;
        self->first_quoted = *span_trim(entry->place.text).start == '"';
        self->filled = entry->filled > self->filled ? entry->filled : self->filled;
    }
}

static bool has_table_width(const search *self, const sample_record *entry)
{
    return entry->count >= self->filled && entry->filled <= self->sample->width;
}

/* Whether the record could name every column but a first one of row names. */
static bool omits_first(const search *self, const sample_record *entry)
{
    bool could_be_title = entry->count == 1;
    return entry->count + 1 == self->filled && entry->values == 0 &&
           (self->first_quoted ||
            (!could_be_title && (self->first_counts || self->leaning[0] < 0)));
}

static size_t words_over_values(search *self, const sample_record *entry)
{
    size_t shift = omits_first(self, entry);
    size_t words = 0;
    split(self, entry->place.text);
    for (size_t j = 0; j < entry->filled && j + shift < self->sample->width; j++) {
        words += self->leaning[j + shift] > 0 && cell_at(self, j).kind == CELL_WORD;
    }
    return words;
}

/* pandas names the columns of an array 0, 1, ..., after an empty cell over its index. */
static bool is_numbered_header(search *self, const sample_record *entry)
{
    split(self, entry->place.text);
    bool numbered = entry->count > 1 && span_size(cells_at(self->cells, 0)) == 0;
    for (size_t j = 1; numbered && j < entry->count; j++) {
        numbered = cell_at(self, j).with_point == (double)(j - 1);
    }
    return numbered && self->leaning[0] != 0;
}

static size_t first_clean_row(search *self)
{
    for (size_t i = 0; i < self->sample->count; i++) {
        const sample_record *entry = &self->sample->records[i];
        if (entry->values > 0 && has_table_width(self, entry) &&
            words_over_values(self, entry) == 0) {
            return i;
        }
    }
    return self->sample->count;
}

/* How much a record looks like the header; 0 if it cannot be. */
static size_t header_rank(search *self, const sample_record *entry)
{
    if (entry->place.fault != RECORD_SOUND) {
        return 0;
    }
    if (has_table_width(self, entry) || omits_first(self, entry)) {
        size_t words = words_over_values(self, entry);
        /* "time,1,2" and pandas's "0,1,target" are names, but "1.5,oops" is a damaged row. */
        cell first = cell_at(self, 0);
        bool is_row = first.kind == CELL_NUMBER &&
                      (first.with_point != 0 || cell_at(self, 1).with_point != 1);
        return words > 0 && !is_row ? 1 + words : 0;
    }
    /* Names that do not match the rows lead to an error; with blanks they are likelier a title. */
    return self->sample->separator != BLANKS && entry->filled > 1 && entry->values == 0;
}

static bool follows_directly(const sample_record *entry)
{
    return entry[-1].line + entry[-1].place.lines == entry->line;
}

static size_t best_header(search *self, size_t clean_row)
{
    enum { TWO_WORDS = 3 };
    size_t best = NONE;
    size_t best_rank = 0;
    for (size_t i = 0; i < clean_row; i++) {
        const sample_record *entry = &self->sample->records[i];
        size_t rank = header_rank(self, entry);
        /* Of equals the later wins, unless it may be a row with a stray word. */
        if (rank > best_rank || (rank > 0 && rank == best_rank && entry->values == 0 &&
                                 (rank >= TWO_WORDS || !follows_directly(entry)))) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

/* Whether every cell is in brackets or is a sign that stands for a unit, or for none. */
static bool is_units(search *self, const sample_record *entry)
{
    static const char *const signs[] = {"", "-", "%", "$", "\u20ac", "\u00a3", NULL};
    bool units = entry->values == 0;
    split(self, entry->place.text);
    for (size_t j = 0; units && j < entry->filled; j++) {
        span unit = cells_at(self->cells, j);
        units = span_matches_any(unit, signs) ? entry->count > 1
                                              : *unit.start == '(' || *unit.start == '[';
    }
    return units;
}

static void start_rows_below(header *found, const sample_record *entry)
{
    found->rows = entry->place.next;
    found->lines = entry->line + entry->place.lines;
}

static void take_header(search *self, size_t index, header *found)
{
    const sample_record *entry = &self->sample->records[index];
    found->names = entry->place.text;
    found->omits_first = omits_first(self, entry);
    start_rows_below(found, entry);
    if (index + 1 < self->sample->count && follows_directly(entry + 1) &&
        is_units(self, entry + 1)) {
        start_rows_below(found, entry + 1);
    } else if (index > 0 && follows_directly(entry) && entry[-1].values == 0 &&
               entry[-1].count == entry->count) {
        if (is_units(self, entry)) {
            found->names = entry[-1].place.text;
        } else {
            found->aliases = entry[-1].place.text;
        }
    }
}

/* numpy and gnuplot put the names in the last comment above the rows. */
static span names_in_comment(search *self, span above)
{
    span names = span_of("");
    while (above.start < above.end) {
        record line = record_first_line(above);
        if (record_is_comment(line.text) && *line.text.start == '#') {
            names = span_trim((span){line.text.start + 1, line.text.end});
        }
        above.start = line.next;
    }
    split(self, names);
    return self->cells->filled == self->sample->width && cell_at(self, 0).kind == CELL_WORD
               ? names
               : span_of("");
}

/* Where a table without names starts. Rows that are short, broken or all missing are still rows. */
static size_t first_row_at(const search *self, size_t clean_row)
{
    const sample_record *records = self->sample->records;
    size_t first = clean_row;
    while (first > 0 &&
           (records[first - 1].words == 0 || has_table_width(self, &records[first - 1]) ||
            (records[first - 1].values > 0 && self->sample->separator != BLANKS &&
             follows_directly(&records[first])))) {
        first--;
    }
    return first;
}

static void take_no_header(search *self, size_t clean_row, header *found)
{
    const sample_record *first = &self->sample->records[first_row_at(self, clean_row)];
    found->rows = first->place.text.start;
    found->lines = first->line;
    found->names = names_in_comment(self, (span){self->sample->head.start, found->rows});
}

static size_t first_of_usual_width(const sample *records)
{
    size_t index = 0;
    while (records->records[index].count != records->width) {
        index++;
    }
    return index;
}

/* No line has words over values: the names are numbers, or there are none. */
static size_t header_of_numbers(search *self, size_t clean_row, header_choice choice, header *found)
{
    if (choice == HEADER_YES) {
        return first_row_at(self, clean_row);
    }
    if (is_numbered_header(self, &self->sample->records[clean_row])) {
        return clean_row;
    }
    first_row verdict = FIRST_IS_ROW;
    if (first_row_at(self, clean_row) == clean_row) {
        self->out_of_memory |=
            !first_row_judge(self->sample, clean_row, self->missing, self->cells, &verdict);
    }
    found->is_doubtful = verdict == FIRST_IS_DOUBTFUL;
    return verdict == FIRST_IS_NAMES ? clean_row : NONE;
}

bool header_find(header *self, const sample *records, header_choice choice,
                 const missing_mark *missing, cells *scratch)
{
    search state = {.sample = records, .missing = missing, .cells = scratch};
    state.leaning = calloc(records->width, sizeof *state.leaning);
    if (state.leaning == NULL) {
        return false;
    }
    survey_columns(&state);
    *self = (header){.names = span_of(""), .aliases = span_of("")};

    size_t clean_row = first_clean_row(&state);
    size_t index = best_header(&state, clean_row);
    if (choice == HEADER_NO) {
        clean_row = clean_row < records->count ? clean_row : first_of_usual_width(records);
        index = NONE;
    } else if (index == NONE && clean_row == records->count) {
        index = first_of_usual_width(records);
    } else if (index == NONE) {
        index = header_of_numbers(&state, clean_row, choice, self);
    }
    if (index == NONE) {
        take_no_header(&state, clean_row, self);
        self->is_doubtful &= span_size(self->names) == 0;
    } else {
        take_header(&state, index, self);
    }
    free(state.leaning);
    return !state.out_of_memory;
}
