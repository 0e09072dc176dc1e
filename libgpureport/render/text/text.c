/* The plain text report: a banner, then each section's blocks with a blank line between them. */
#include "base/options.h"
#include "base/unicode.h"
#include "render/plain.h"
#include "render/text/terminal.h"

enum { BANNER_WIDTH = 80, TITLE_CENTRE = 37 };

static void write_blank_line(struct terminal *terminal)
{
    terminal_write(terminal, TEXT(""), INK_PLAIN);
}

static void write_rule(struct terminal *terminal)
{
    buffer_repeat(&terminal->line, '=', BANNER_WIDTH);
    terminal_end_line(terminal, INK_PLAIN);
}

static void write_paragraph(struct terminal *terminal, const struct part *paragraph)
{
    struct text rest = text_trim_end(text_of(paragraph->title)), line;
    const char *indent = part_hint_is(paragraph, "indent", "yes") ? "  " : "";
    const char line_end = part_hint_is(paragraph, "view", "pre") ? '\n' : '\0';
    while (text_next(&rest, line_end, &line)) {
        buffer_add_string(&terminal->line, indent);
        buffer_add(&terminal->line, line);
        terminal_end_line(terminal, ink_of(&paragraph->block));
    }
}

static void write_fields(struct terminal *terminal, const struct part *group)
{
    for (size_t i = 0; i < group->columns.count; i++) {
        const struct part *field = group->columns.items[i];
        if (!part_is_plain(field))
            continue;
        buffer_printf(&terminal->line, "%s: ", field->title);
        buffer_add(&terminal->line, terminal_cell(terminal, &field->value));
        terminal_end_line(terminal, ink_of(&field->block));
    }
}

static void write_group(struct terminal *terminal, const struct part *group, bool is_section)
{
    const char *heading = part_hint(group, "heading");
    if (heading || (is_section && group->title)) {
        buffer_printf(&terminal->line, "[%s]", heading ? heading : group->title);
        terminal_end_line(terminal, INK_BOLD);
    } else if (group->title) {
        terminal_write(terminal, text_of(group->title), INK_BOLD);
    }
    write_fields(terminal, group);
    bool first = !part_has_plain_column(group);
    for (size_t i = 0; i < group->children.count; i++) {
        const struct part *child = group->children.items[i];
        if (!part_has_plain_content(child))
            continue;
        if (!first && (!part_hint_is(child, "tight", "yes") ||
                       (terminal->section && part_hint(child, "fold"))))
            write_blank_line(terminal);
        first = false;
        if (child->block.kind == BLOCK_GROUP)
            write_group(terminal, child, false);
        else if (child->block.kind == BLOCK_TABLE)
            terminal_write_table(terminal, child);
        else
            write_paragraph(terminal, child);
    }
}

static void write_banner(struct terminal *terminal, struct text title)
{
    const size_t half = unicode_width(title) / 2;
    write_rule(terminal);
    buffer_repeat(&terminal->line, ' ', half < TITLE_CENTRE ? TITLE_CENTRE - half : 0);
    for (size_t i = 0; i < title.size; i++) {
        const char c = title.data[i];
        buffer_add_byte(&terminal->line, (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c));
    }
    terminal_end_line(terminal, INK_BOLD);
    write_rule(terminal);
    write_blank_line(terminal);
}

/* A section that another program reads: its lines, with no heading, note or gap. */
static void write_bare(struct terminal *terminal, const struct part *group)
{
    terminal->colour = false;
    for (size_t i = 0; i < group->children.count; i++) {
        const struct part *child = group->children.items[i];
        if (!part_has_plain_content(child))
            continue;
        if (child->block.kind == BLOCK_TABLE)
            terminal_write_table(terminal, child);
        else if (child->block.kind == BLOCK_PARAGRAPH)
            write_paragraph(terminal, child);
    }
}

/* Returns whether there was one. */
static bool write_footers(struct terminal *terminal, const struct document *document)
{
    bool any = false;

    for (size_t i = 0; i < document->sections.count; i++) {
        const struct part *group = terminal->section = document->sections.items[i].group;
        for (size_t j = 0; j < group->children.count; j++) {
            const struct part *child = group->children.items[j];
            if (child->block.kind != BLOCK_GROUP || !part_hint_is(child, "view", "footer"))
                continue;
            write_blank_line(terminal);
            write_group(terminal, child, true);
            any = true;
        }
    }
    return any;
}

static void render_text(const struct document *document, struct output *output)
{
    struct terminal terminal = {output,
                                {.arena = output->scratch},
                                {.arena = output->scratch},
                                .colour = option_bool(document->context, "text.color", false)};
    const bool folds = !option_bool(document->context, "text.long", false) && document->may_fold;
    const struct text title = text_of(document->title);
    if (!title.size && document->sections.count == 1 &&
        part_hint_is(document->sections.items[0].group, "view", "bare")) {
        write_bare(&terminal, document->sections.items[0].group);
        return;
    }
    if (title.size)
        write_banner(&terminal, title);
    for (size_t i = 0; i < document->notices.count; i++) {
        buffer_printf(&terminal.line, "Note: %s", document->notices.items[i]);
        terminal_end_line(&terminal, INK_YELLOW);
    }
    for (size_t i = 0; i < document->sections.count; i++) {
        const struct part *group = document->sections.items[i].group;
        if (!section_is_plain(&document->sections.items[i]))
            continue;
        if (i || document->notices.count)
            write_blank_line(&terminal);
        terminal.section = folds ? group : NULL;
        write_group(&terminal, group, true);
        if (!part_has_plain_content(group))
            terminal_write(&terminal, TEXT("(nothing in the input)"), INK_PLAIN);
    }
    if (!(folds && write_footers(&terminal, document)) && title.size) {
        write_blank_line(&terminal);
        write_rule(&terminal);
    }
}

const struct renderer text_renderer = {
    .name = "text",
    .summary = "For a terminal or a job's log",
    .extension = ".txt",
    .options = (const char *const[]){"color", "long", NULL},
    .render = render_text,
};
