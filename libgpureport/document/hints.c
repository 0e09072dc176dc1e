/* A hint that names a column which its table lacks would draw nothing, in silence. */
#include "document/document.h"

static bool names_columns(const char *hint)
{
    static const char *const hints[] = {"label", "value",  "series", "state",
                                        "parts", "select", "fold"};
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (string_equal(hints[i], hint))
            return true;
    return false;
}

static void check_table(const struct part *table, const char *section)
{
    struct buffer column = {.arena = &table->context->arena};
    for (size_t i = 0; i < table->hints.count; i++) {
        const struct hint *hint = &table->hints.items[i];
        for (struct text rest = text_of(names_columns(hint->name) ? hint->value : NULL);
             rest.size;) {
            const struct text name = text_head(rest, text_find_byte(rest, ','));
            rest = text_from(rest, name.size + 1);
            if (part_column(table, buffer_format(&column, "%.*s", TEXT_ARGS(name))) < 0)
                context_warn(
                    table->context, (struct place){0},
                    "the section %s has the hint %s=%s, but its table has no column '%.*s'",
                    section, hint->name, hint->value, TEXT_ARGS(name));
        }
    }
    buffer_release(&column);
}

void part_check_hints(const struct part *part, const char *section)
{
    if (part->block.kind == BLOCK_TABLE)
        check_table(part, section);
    for (size_t i = 0; i < part->children.count; i++)
        part_check_hints(part->children.items[i], section);
}
