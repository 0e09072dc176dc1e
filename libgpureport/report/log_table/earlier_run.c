#include "report/log_table/earlier_run.h"

#include "frame/engine/rows.h"
#include "parse/dispatch.h"

int earlier_run_start(struct earlier_run *run)
{
    *run =
        (struct earlier_run){.facts = {&run->context, .probing_arena.parent = &run->context.arena}};
    run->sink = (struct sink){.entry = dispatch_entry, .user = dispatch_new(&run->facts)};
    return context_status(&run->context);
}

int earlier_run_row(void *user, const struct log_row *row)
{
    struct earlier_run *run = user;
    if (!run->rows && !context_status(&run->context))
        run->rows = engine_rows_new(&run->context, &run->sink);
    if (run->rows && !context_status(&run->context))
        engine_rows_read(run->rows, row);
    return 0;
}

int earlier_run_end_input(void *user)
{
    struct earlier_run *run = user;
    if (run->rows && !context_status(&run->context) && engine_rows_end(run->rows) == 0)
        dispatch_end_input(run->sink.user);
    engine_rows_free(run->rows);
    run->rows = NULL;
    return 0;
}

void earlier_run_free(struct earlier_run *run)
{
    engine_rows_free(run->rows);
    run->rows = NULL;
    dispatch_free(run->sink.user);
    arena_free(&run->facts.probing_arena);
    arena_free(&run->context.arena);
}
