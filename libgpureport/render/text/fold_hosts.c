/* Cuts the host lists that would fill a screen. Sections word their lines, so it looks in those. */
#include "base/hostlist.h"
#include "render/text/terminal.h"

enum { LONGEST_LIST = 120, LONGEST_LIST_OF_TROUBLE = 400, CUT_LIST = 48 };

/* 0 unless the word is a host list just as we fold one, which no figure from a log is by chance. */
static size_t count_hosts(const struct terminal *terminal, struct text word)
{
    const size_t *known = map_get(&terminal->host_counts, word);
    struct arena scratch = {.parent = terminal->output->scratch};
    struct buffer folded = {.arena = &scratch};
    string_vector names = {0};

    if (known)
        return *known;
    if (!hostlist_expand(&scratch, word, &names))
        hostlist_fold(&folded, names.items, names.count);
    const bool is_list = names.count > 1 && text_equal(buffer_text(&folded), word);
    arena_free(&scratch);
    return is_list ? names.count : 0;
}

/* The table's "command", with the row's cells for each {COL}; by default the section alone. */
static void write_command(const struct terminal *terminal, struct buffer *out)
{
    const char *hinted = terminal->row ? part_hint(terminal->table, "command") : NULL;
    struct text rest = text_of(hinted), before, key;

    buffer_add_string(out, "gpureport ");
    if (!hinted) {
        buffer_printf(out, "-s %s", terminal->section->key);
        return;
    }
    while (text_split(rest, "{", &before, &rest)) {
        buffer_add(out, before);
        if (!text_split(rest, "}", &key, &rest))
            break;
        for (size_t i = 0; i < terminal->row->table->columns.count; i++)
            if (text_is(key, terminal->row->table->columns.items[i]->key))
                cell_write_display(out, row_cell(terminal->row, i));
    }
    buffer_add(out, rest);
}

static void write_cut_list(const struct terminal *terminal, struct buffer *out, struct text list,
                           size_t count)
{
    const size_t comma = text_find_last(text_head(list, CUT_LIST), ',');

    buffer_add(out, text_head(list, comma == TEXT_NOT_FOUND ? text_find_byte(list, ',') : comma));
    buffer_printf(out, ",... (%zu in all: ", count);
    write_command(terminal, out);
    buffer_add_byte(out, ')');
}

void fold_host_lists(struct terminal *terminal, struct buffer *out, struct text line,
                     bool needs_attention)
{
    const size_t longest = needs_attention ? LONGEST_LIST_OF_TROUBLE : LONGEST_LIST;
    const char *written = line.data;

    for (struct text rest = line, word; line.size > longest && text_next_word(&rest, &word);) {
        while (word.size && strchr(".;)", word.data[word.size - 1]))
            word.size--;
        const size_t count =
            word.size > longest && text_has(word, ",") ? count_hosts(terminal, word) : 0;
        if (!count)
            continue;
        buffer_add(out, (struct text){written, (size_t)(word.data - written)});
        write_cut_list(terminal, out, word, count);
        written = word.data + word.size;
    }
    buffer_add(out, text_from(line, line.size ? (size_t)(written - line.data) : 0));
}
