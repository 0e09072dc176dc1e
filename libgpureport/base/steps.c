#include "base/steps.h"

#include <inttypes.h>

#include "base/number.h"

struct text steps_end(struct steps_writer *steps)
{
    if (steps->repeats && steps->text.size)
        buffer_add_byte(&steps->text, steps->separator);
    if (steps->repeats)
        buffer_printf(&steps->text, "%" PRId64, steps->step);
    if (steps->repeats > 1)
        buffer_printf(&steps->text, "*%" PRId64, steps->repeats);
    steps->repeats = 0;
    return buffer_text(&steps->text);
}

void steps_add(struct steps_writer *steps, uint64_t line)
{
    const int64_t step = (int64_t)(line - steps->line);
    if (step != steps->step)
        steps_end(steps);
    steps->line = line;
    steps->step = step;
    steps->repeats++;
}

bool steps_read(struct steps_reader *steps)
{
    steps->repeats = 1;
    if (text_next(&steps->rest, steps->separator, &steps->tail) &&
        number_take_int(&steps->tail, &steps->step) &&
        (!text_skip(&steps->tail, "*") || number_take_int(&steps->tail, &steps->repeats)) &&
        steps->repeats > 0)
        return true;
    steps->rest = (struct text){0};
    steps->repeats = 0;
    return false;
}
