#include "parse/recent_cells.h"

#include "base/scan.h"
#include "facts/attribute.h"

struct key {
    lane head, tail;
    uint32_t size_and_column;
};

static inline bool is_short(struct text cell)
{
    return cell.size && cell.size <= RECENT_CELL_BYTES;
}

static inline struct key key_of(struct column column, struct text cell)
{
    return (struct key){lane_within(lane_at(cell.data), cell.size, 0),
                        lane_within(lane_at(cell.data + sizeof(lane)), cell.size, sizeof(lane)),
                        (uint32_t)cell.size << 16 | (uint32_t)column.form << 8 | column.attribute};
}

static inline struct recent_cell *place_of(struct recent_cells *recent, struct key key)
{
    return &recent->by_hash[lane_hash(key.head ^ key.tail, key.size_and_column, RECENT_CELL_BITS)];
}

static inline bool holds(const struct recent_cell *known, struct key key)
{
    return known->size_and_column == key.size_and_column &&
           lane_is_zero((lane_at(known->text) ^ key.head) |
                        (lane_at(known->text + sizeof(lane)) ^ key.tail));
}

static void remember(struct recent_cells *recent, struct column column, struct text cell,
                     const struct value *value, bool fits)
{
    const struct key key = key_of(column, cell);
    struct recent_cell *known = place_of(recent, key);

    memcpy(known->text, &key.head, sizeof(lane));
    memcpy(known->text + sizeof(lane), &key.tail, sizeof(lane));
    known->value = *value;
    known->size_and_column = key.size_and_column;
    known->fits = fits;
}

/* Returns whether it fits. */
NOT_INLINE static bool read_new(struct recent_cells *recent, const struct context *context,
                                struct column column, struct text cell, struct value *value)
{
    value_read(column, cell, value);
    const bool fits = value_fits(column, cell, value);
    if (value->lacks_text)
        map_expect(&context->strings, cell);
    else if (is_short(cell))
        remember(recent, column, cell, value, fits);
    return fits;
}

size_t recent_cells_read(struct recent_cells *recent, const struct context *context,
                         struct row_to_read row)
{
    size_t misfits = 0;

    for (size_t i = 0; i < row.count; i++) {
        if (is_short(row.cells[i])) {
            const struct key key = key_of(row.columns[i], row.cells[i]);
            const struct recent_cell *known = place_of(recent, key);
            if (holds(known, key)) {
                row.values[i] = known->value;
                misfits += !known->fits;
                continue;
            }
        }
        misfits += !read_new(recent, context, row.columns[i], row.cells[i], &row.values[i]);
    }
    return misfits;
}

void recent_cells_keep(struct recent_cells *recent, struct context *context, struct row_to_read row)
{
    for (size_t i = 0; i < row.count; i++) {
        struct value *value = &row.values[i];
        if (!value->lacks_text)
            continue;
        value_intern(context, row.columns[i], row.cells[i], value);
        /* No other GPU has its serial number. */
        if (is_short(row.cells[i]) && row.columns[i].attribute != ATTR_SERIAL)
            remember(recent, row.columns[i], row.cells[i], value,
                     value_fits(row.columns[i], row.cells[i], value));
    }
}
