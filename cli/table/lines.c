#include "table/lines.h"

static line_run *runs_of(const line_map *self)
{
    return (line_run *)(void *)self->runs.bytes;
}

static size_t run_count(const line_map *self)
{
    return self->runs.size / sizeof(line_run);
}

static bool add_run(line_map *self, line_run run)
{
    return buffer_append(&self->runs, (span){(char *)&run, (char *)(&run + 1)});
}

bool line_map_turn(line_map *self, size_t row, size_t line)
{
    line_run *last = row > 0 ? &runs_of(self)[run_count(self) - 1] : NULL;
    bool is_second = last != NULL && last->row + 1 == row;
    self->step = is_second ? line - last->line : 1;
    self->next_line = line + self->step;
    if (is_second) {
        last->step = self->step;
        return true;
    }
    return add_run(self, (line_run){row, line, 1});
}

bool line_map_append(line_map *self, const line_map *other, size_t first_row, size_t first_line)
{
    for (size_t i = 0; i < run_count(other); i++) {
        line_run run = runs_of(other)[i];
        if (!add_run(self, (line_run){first_row + run.row, first_line + run.line, run.step})) {
            return false;
        }
    }
    return true;
}

size_t line_runs_find(line_run (*run_at)(void *context, size_t index), void *context, size_t count,
                      size_t row)
{
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (run_at(context, middle).row <= row) {
            low = middle;
        } else {
            high = middle;
        }
    }
    const line_run run = run_at(context, low);
    return run.line + (row - run.row) * run.step;
}

static line_run held_run(void *runs, size_t index)
{
    return ((const line_run *)runs)[index];
}

size_t line_map_find(const line_map *self, size_t row)
{
    return line_runs_find(held_run, runs_of(self), run_count(self), row);
}
