#include "base/map.h"

/* Open addressing over indexes into `entries`, which keeps them dense and in order. */
struct map_slot {
    uint32_t hash;
    uint32_t entry; /* its index plus one; 0 is a free slot */
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 32);
}

uint64_t text_hash(struct text text)
{
    uint64_t hash = text.size, word = 0;
    if (text.size < sizeof word) {
        for (size_t i = 0; i < text.size; i++)
            word = word << 8 | (unsigned char)text.data[i];
    } else {
        for (size_t at = 0; at + sizeof word < text.size; at += sizeof word) {
            memcpy(&word, text.data + at, sizeof word);
            hash = mix(hash, word);
        }
        memcpy(&word, text.data + text.size - sizeof word, sizeof word);
    }
    return mix(mix(hash, word), 0);
}

/* The key's slot, or the free one where it would go. */
static struct map_slot *find_slot(const struct map *map, struct text key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct map_slot *slot = &map->slots[at & (map->slot_count - 1)];
        if (!slot->entry ||
            (slot->hash == hash && text_same_name(map->entries.items[slot->entry - 1].key, key)))
            return slot;
    }
}

static bool grow(struct arena *arena, struct map *map)
{
    const size_t count = map->slot_count ? map->slot_count * 4 : 16;
    struct map_slot *slots = arena_resize(arena, NULL, count * sizeof *slots);
    if (!slots)
        return false;
    memset(slots, 0, count * sizeof *slots);
    for (size_t i = 0; i < map->slot_count; i++) {
        if (!map->slots[i].entry)
            continue;
        size_t at = map->slots[i].hash;
        while (slots[at & (count - 1)].entry)
            at++;
        slots[at & (count - 1)] = map->slots[i];
    }
    arena_release(arena, map->slots);
    map->slots = slots;
    map->slot_count = count;
    return true;
}

void map_expect(const struct map *map, struct text key)
{
    if (map->slot_count)
        __builtin_prefetch(&map->slots[(uint32_t)text_hash(key) & (map->slot_count - 1)]);
}

void *map_get(const struct map *map, struct text key)
{
    if (!map->slot_count)
        return NULL;
    const struct map_slot *slot = find_slot(map, key, (uint32_t)text_hash(key));
    return slot->entry ? map->entries.items[slot->entry - 1].value : NULL;
}

struct map_entry *map_add(struct arena *arena, struct map *map, struct text key)
{
    if (map->entries.count * 4 >= map->slot_count * 3 && !grow(arena, map))
        return NULL;
    const uint32_t hash = (uint32_t)text_hash(key);
    struct map_slot *slot = find_slot(map, key, hash);
    if (slot->entry)
        return &map->entries.items[slot->entry - 1];

    const char *copy = arena_copy(arena, key.data, key.size);
    struct map_entry *entry = copy ? VECTOR_ADD(arena, &map->entries) : NULL;
    if (!entry)
        return NULL;
    entry->key = (struct text){copy, key.size};
    *slot = (struct map_slot){hash, (uint32_t)map->entries.count};
    return entry;
}

void *map_ensure(struct arena *arena, struct map *map, struct text key, size_t size)
{
    void *value = map_get(map, key);
    if (value)
        return value;
    /* The value comes first, so that a failure leaves no entry without one. */
    value = arena_alloc(arena, size);
    struct map_entry *entry = value ? map_add(arena, map, key) : NULL;
    return entry ? entry->value = value : NULL;
}
