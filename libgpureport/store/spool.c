/* A spooled row is its cells' sizes, then their bytes, then zeros up to a whole word. */
#include "store/spool.h"

#include <endian.h>

#include "base/limits.h"
#include "base/number.h"
#include "base/unicode.h"
#include "store/format1.h"

#define MEMORY_BYTES (4 * MIB)
#define CHUNK_BYTES (MIB / 4)
#define NULL_SIZE UINT32_MAX
#define HEADER_BYTES (COLUMN_COUNT * sizeof(uint32_t))

struct spool *spool_new(struct context *context, const char *folder)
{
    struct spool *spool = ARENA_NEW(&context->arena, struct spool);
    const struct buffer empty = {.arena = &context->arena};
    if (spool)
        *spool = (struct spool){.context = context,
                                .folder = folder,
                                .digest = digest_start(),
                                .pending = empty,
                                .places = {empty, .separator = ' '},
                                .logged_time = empty,
                                .time = empty};
    return spool;
}

void spool_free(struct spool *spool)
{
    if (!spool)
        return;
    spill_close(&spool->file);
    buffer_release(&spool->pending);
}

/* How many bytes at the start are ASCII other than NUL, which is nearly all of any log. */
static size_t plain_size(struct text text)
{
    const uint64_t ones = UINT64_MAX / 255;
    size_t at = 0;
    for (uint64_t word = 0; at + sizeof word <= text.size; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        if ((word | (word - ones)) & ones << 7)
            break;
    }
    while (at < text.size && (signed char)text.data[at] > 0)
        at++;
    return at;
}

void storable_write(struct buffer *out, struct text text)
{
    while (text.size) {
        const size_t plain = plain_size(text);
        buffer_add(out, text_head(text, plain));
        text = text_from(text, plain);
        if (text.size) {
            const uint32_t code_point = unicode_next(&text);
            unicode_write(out, code_point ? code_point : UNICODE_REPLACEMENT);
        }
    }
}

static void write_time(struct spool *spool, struct text logged)
{
    struct timestamp time;
    buffer_clear(&spool->time);
    if (timestamp_parse(logged, DATE_ORDER_UNKNOWN, &time) != TIMESTAMP_OK)
        return;
    timestamp_write_local(&spool->time, time);
    spool->time_us = time.utc_us + time.offset_s * MICROSECONDS_PER_SECOND;
    const int64_t fraction_us = time.utc_us % MICROSECONDS_PER_SECOND;
    if (fraction_us > 0)
        buffer_printf(&spool->time, ".%06d", (int)fraction_us);
}

static struct text stored_time(struct spool *spool, struct text logged)
{
    if (!text_equal(logged, buffer_text(&spool->logged_time))) {
        buffer_clear(&spool->logged_time);
        buffer_add(&spool->logged_time, logged);
        write_time(spool, logged);
    }
    if (!spool->time.size)
        return (struct text){0};
    time_span_add(&spool->current.times, spool->time_us);
    return buffer_text(&spool->time);
}

static struct text stored_integer(struct text text, int64_t max)
{
    int64_t value = 0;
    return number_parse_int(text, &value) && value <= max && value >= -max ? text
                                                                           : (struct text){0};
}

static int fail_file(struct spool *spool, int number)
{
    return context_fail_errno(spool->context, number,
                              "nothing was stored: cannot keep a temporary file (see TMPDIR) in",
                              spool->folder);
}

static int write_pending(struct spool *spool)
{
    int number = spool->file.is_open ? 0 : spill_open(&spool->file, spool->folder);
    if (!number)
        number = spill_append(&spool->file, buffer_text(&spool->pending));
    buffer_clear(&spool->pending);
    return number ? fail_file(spool, number) : 0;
}

static size_t padding_after(size_t size)
{
    return (DIGEST_WORD_BYTES - size % DIGEST_WORD_BYTES) % DIGEST_WORD_BYTES;
}

/* Appends the row to `pending`. */
static int write_row(struct spool *spool, const struct log_row *row)
{
    const struct text cells[COLUMN_COUNT] = {stored_time(spool, row->timestamp),
                                             row->node_id.data ? row->node_id : TEXT(""),
                                             row->label,
                                             row->action_name,
                                             row->level.data ? row->level : TEXT("INFO"),
                                             row->message,
                                             stored_integer(row->exit_code, INT32_MAX),
                                             stored_integer(row->duration_ms, INT64_MAX)};
    struct buffer *out = &spool->pending;
    const size_t start = out->size;
    uint32_t sizes[COLUMN_COUNT];
    buffer_repeat(out, '\0', HEADER_BYTES);
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        const size_t before = out->size;
        storable_write(out, cells[i]);
        sizes[i] = htole32(cells[i].data ? (uint32_t)(out->size - before) : NULL_SIZE);
    }
    buffer_repeat(out, '\0', padding_after(out->size));
    if (out->size - start > LIMIT_RECORD_BYTES)
        context_fail_at(spool->context, -E2BIG, row->place, "the row is over the limit of %zu MiB",
                        LIMIT_RECORD_BYTES / MIB);
    if (context_status(spool->context))
        return context_status(spool->context);

    memcpy(out->data + start, sizes, sizeof sizes);
    return 0;
}

/* Takes a row off `rest`, unless only part of one is there. */
static bool next_row(struct text *rest, struct text *cells)
{
    uint32_t sizes[COLUMN_COUNT];
    if (rest->size < sizeof sizes)
        return false;
    memcpy(sizes, rest->data, sizeof sizes);
    size_t at = sizeof sizes;
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        const uint32_t size = le32toh(sizes[i]);
        cells[i] = size == NULL_SIZE ? (struct text){0} : (struct text){rest->data + at, size};
        if (cells[i].size > rest->size - at)
            return false;
        at += cells[i].size;
    }
    at += padding_after(at);
    if (at > rest->size)
        return false;
    *rest = text_from(*rest, at);
    return true;
}

static void count_row(struct spool *spool, size_t start)
{
    struct text row = text_from(buffer_text(&spool->pending), start), cells[COLUMN_COUNT];
    digest_add(&spool->digest, row);
    if (next_row(&row, cells))
        spool->current.content += row_content(cells);
    spool->current.given_count++;
}

/* Puts the row of their places in front of the rows that have none yet. */
static int add_places(struct spool *spool)
{
    struct buffer *rows = &spool->pending, *places = &spool->places.text;
    const size_t end = rows->size;
    steps_end(&spool->places);
    buffer_printf(places, "\n%s", spool->source);
    if (write_row(spool, &(struct log_row){.node_id = TEXT("cli"),
                                           .label = TEXT(PLACES_LABEL),
                                           .level = TEXT("DEBUG"),
                                           .message = buffer_text(places)}))
        return context_status(spool->context);
    const size_t size = rows->size - end;
    buffer_clear(places);
    buffer_add(places, text_from(buffer_text(rows), end));
    if (context_status(spool->context))
        return context_status(spool->context);
    memmove(rows->data + spool->chunk_at + size, rows->data + spool->chunk_at,
            end - spool->chunk_at);
    memcpy(rows->data + spool->chunk_at, places->data, size);
    spool->current.row_count++;
    return 0;
}

static int end_chunk(struct spool *spool)
{
    if (spool->source && add_places(spool))
        return context_status(spool->context);
    spool->current.size += spool->pending.size - spool->chunk_at;
    spool->source = NULL;
    spool->places.line = 0;
    spool->places.repeats = 0;
    buffer_clear(&spool->places.text);
    const bool spills = spool->pending.size >= (spool->file.is_open ? CHUNK_BYTES : MEMORY_BYTES);
    const int error = spills ? write_pending(spool) : 0;
    spool->chunk_at = spool->pending.size;
    return error;
}

static int keep_row(struct spool *spool, const struct log_row *row)
{
    struct steps_writer *places = &spool->places;
    if (row->line_steps.size)
        steps_end(places);
    steps_add(places, row->place.line);
    if (row->line_steps.size) {
        steps_end(places);
        buffer_printf(&places->text, ",%.*s", TEXT_ARGS(row->line_steps));
    }
    spool->source = row->place.source ? row->place.source : spool->source;
    spool->current.row_count++;
    return spool->pending.size - spool->chunk_at < CHUNK_BYTES ? 0 : end_chunk(spool);
}

int spool_add(struct spool *spool, const struct log_row *row)
{
    const size_t start = spool->pending.size;
    if (write_row(spool, row))
        return context_status(spool->context);
    count_row(spool, start);
    return keep_row(spool, row);
}

int spool_count(struct spool *spool, const struct log_row *row)
{
    const size_t start = spool->pending.size;
    if (write_row(spool, row))
        return context_status(spool->context);
    count_row(spool, start);
    spool->pending.size = start;
    return 0;
}

int spool_keep(struct spool *spool, const struct log_row *row)
{
    return write_row(spool, row) ? context_status(spool->context) : keep_row(spool, row);
}

int spool_end_input(struct spool *spool, spooled_inputs *inputs)
{
    if (spool->current.row_count == 0 || end_chunk(spool))
        return context_status(spool->context);
    struct spooled_input input = spool->current;
    digest_finish(spool->digest, input.digest);
    VECTOR_PUSH(&spool->context->arena, inputs, input);
    spool->current = (struct spooled_input){.offset = input.offset + input.size};
    spool->digest = digest_start();
    return context_status(spool->context);
}

static int take_rows(struct text *rest, spool_row_fn take, void *user)
{
    struct text cells[COLUMN_COUNT];
    int error = 0;
    while (!error && next_row(rest, cells))
        error = take(user, cells);
    return error;
}

static int replay_file(struct spool *spool, const struct spooled_input *input, spool_row_fn take,
                       void *user)
{
    struct buffer *chunk = &spool->pending;
    for (uint64_t done = 0; done < input->size;) {
        const size_t wanted = input->size - done < CHUNK_BYTES ? input->size - done : CHUNK_BYTES;
        if (!buffer_reserve(chunk, wanted))
            return context_status(spool->context);
        const int number =
            spill_read(&spool->file, input->offset + done, chunk->data + chunk->size, wanted);
        if (number)
            return fail_file(spool, number);
        done += wanted;
        chunk->size += wanted;
        struct text rest = buffer_text(chunk);
        if (take_rows(&rest, take, user))
            return context_status(spool->context);
        memmove(chunk->data, rest.data, rest.size);
        chunk->size = rest.size;
    }
    return 0;
}

int spool_replay(struct spool *spool, const struct spooled_input *input, spool_row_fn take,
                 void *user)
{
    if (spool->file.is_open)
        return write_pending(spool) ? context_status(spool->context)
                                    : replay_file(spool, input, take, user);
    struct text rest =
        text_head(text_from(buffer_text(&spool->pending), input->offset), input->size);
    return take_rows(&rest, take, user);
}
