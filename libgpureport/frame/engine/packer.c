#include "frame/engine/packer.h"

#define NULL_TEXT UINT32_MAX

/* After it come the size and bytes of each text whose bit is set in `changed`. */
struct record {
    uint64_t line;
    uint8_t changed, kind;
    bool node_implied, is_stderr, continues, ok, ignored;
    uint8_t padding;
};

void packer_cut(struct packer *packer)
{
    for (size_t i = 0; i < PACKER_TEXTS; i++)
        packer->last_size[i] = SIZE_MAX;
}

/* Every row of an export comes here. Unrolled for its caller's texts, most of which are empty. */
ALWAYS_INLINE bool pack(struct packer *packer, struct record record, const struct text *texts,
                        size_t count)
{
    struct buffer *block = &packer->block;
    size_t most = sizeof record;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        most += sizeof(uint32_t) + texts[i].size;
    if (block->capacity - block->size <= most && !buffer_reserve(block, most))
        return false;

    size_t at = block->size + sizeof record;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        const struct text text = texts[i];
        const size_t marked_size = text.data ? text.size + 1 : 0; /* NULL is not the empty text */
        if (marked_size == packer->last_size[i] &&
            (!text.data ||
             text_same_name(text, (struct text){block->data + packer->last_at[i], text.size})))
            continue;
        const uint32_t size = text.data ? (uint32_t)text.size : NULL_TEXT;
        record.changed |= (uint8_t)(1U << i);
        memcpy(block->data + at, &size, sizeof size);
        packer->last_at[i] = at += sizeof size;
        packer->last_size[i] = marked_size;
        if (text.data)
            memcpy(block->data + at, text.data, text.size);
        at += text.size;
    }
    memcpy(block->data + block->size, &record, sizeof record);
    block->size = at;
    return true;
}

bool packer_add_entry(struct packer *packer, const struct entry *entry)
{
    const struct text texts[] = {entry->text,  entry->node,  entry->time,
                                 entry->actor, entry->label, entry->note};
    const struct record record = {entry->place.line,
                                  0,
                                  (uint8_t)entry->kind,
                                  entry->node_implied,
                                  entry->is_stderr,
                                  entry->continues,
                                  entry->ok,
                                  entry->ignored,
                                  0};
    return pack(packer, record, texts, COUNT_OF(texts));
}

bool packer_add_row(struct packer *packer, const struct log_row *row)
{
    const struct text texts[] = {row->message,     row->node_id, row->timestamp, row->label,
                                 row->action_name, row->level,   row->exit_code, row->duration_ms};
    return pack(packer, (struct record){.line = row->place.line}, texts, COUNT_OF(texts));
}

int packed_send(struct text block, const char *source, const struct sink *target)
{
    struct entry entry = {.place.source = source};
    struct log_row row = {.place.source = source};
    struct text *const of_entry[PACKER_TEXTS] = {&entry.text,  &entry.node,  &entry.time,
                                                 &entry.actor, &entry.label, &entry.note};
    struct text *const of_row[] = {&row.message,   &row.node_id,     &row.timestamp,
                                   &row.label,     &row.action_name, &row.level,
                                   &row.exit_code, &row.duration_ms};
    struct text *const *texts = target->row ? of_row : of_entry;
    int error = 0;
    for (size_t at = 0; !error && at < block.size;) {
        struct record record;
        memcpy(&record, block.data + at, sizeof record);
        at += sizeof record;
        for (size_t i = 0; record.changed >> i; i++) {
            if (!(record.changed >> i & 1))
                continue;
            uint32_t size;
            memcpy(&size, block.data + at, sizeof size);
            at += sizeof size;
            *texts[i] = size == NULL_TEXT ? (struct text){0} : (struct text){block.data + at, size};
            at += texts[i]->size;
        }
        entry.place.line = row.place.line = record.line;
        entry.kind = (enum entry_kind)record.kind;
        entry.node_implied = record.node_implied;
        entry.is_stderr = record.is_stderr;
        entry.continues = record.continues;
        entry.ok = record.ok;
        entry.ignored = record.ignored;
        error = target->row ? target->row(target->user, &row) : target->entry(target->user, &entry);
    }
    return error;
}
