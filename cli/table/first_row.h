/* Whether a first line of numbers or dates names the columns, as years and wavelengths do. */
#ifndef LISSOM_CLI_TABLE_FIRST_ROW_H
#define LISSOM_CLI_TABLE_FIRST_ROW_H

#include "table/sample.h"

typedef enum first_row { FIRST_IS_ROW, FIRST_IS_NAMES, FIRST_IS_DOUBTFUL } first_row;

/* Judge the record at `index` against those below it. False when memory runs out. */
bool first_row_judge(const sample *records, size_t index, const missing_mark *missing,
                     cells *scratch, first_row *verdict);

#endif
