/* A Slurm node's state, in any of its spellings, and the status that users see for it. */
#include "facts/slurm/state.h"

#include "base/vector.h"

/* In the order that scontrol prints them. */
enum flag {
    BLOCKED,
    CLOUD,
    COMPLETING,
    DRAIN,
    DYNAMIC_FUTURE,
    DYNAMIC_NORM,
    EXTERNAL,
    INVALID_REG,
    FAIL,
    MAINTENANCE,
    POWER_DOWN,
    POWER_UP,
    POWERED_DOWN,
    POWERING_UP,
    POWERING_DOWN,
    REBOOT_REQUESTED,
    REBOOT_ISSUED,
    RESERVED,
    RESUME,
    NOT_RESPONDING,
    PLANNED,
    FLAG_COUNT
};

#define BIT(flag) (UINT32_C(1) << (flag))
#define NAMED(flag) [flag] = #flag

#define OFFLINE_FLAGS                                                                              \
    (BIT(DRAIN) | BIT(FAIL) | BIT(NOT_RESPONDING) | BIT(INVALID_REG) | BIT(REBOOT_ISSUED) |        \
     BIT(MAINTENANCE))

static const char *const flag_names[FLAG_COUNT] = {
    NAMED(BLOCKED),        NAMED(CLOUD),        NAMED(COMPLETING),    NAMED(DRAIN),
    NAMED(DYNAMIC_FUTURE), NAMED(DYNAMIC_NORM), NAMED(EXTERNAL),      NAMED(INVALID_REG),
    NAMED(FAIL),           NAMED(MAINTENANCE),  NAMED(POWER_DOWN),    NAMED(POWER_UP),
    NAMED(POWERED_DOWN),   NAMED(POWERING_UP),  NAMED(POWERING_DOWN), NAMED(REBOOT_REQUESTED),
    NAMED(REBOOT_ISSUED),  NAMED(RESERVED),     NAMED(RESUME),        NAMED(NOT_RESPONDING),
    NAMED(PLANNED),
};

/* The bases in the order of their enum, then the words that sinfo prints in place of one. */
static const struct word {
    const char *name, *short_name;
    struct slurm_state state;
} words[] = {
    {"UNKNOWN", "unk", {SLURM_BASE_UNKNOWN, 0}},
    {"IDLE", "idle", {SLURM_BASE_IDLE, 0}},
    {"MIXED", "mix", {SLURM_BASE_MIXED, 0}},
    {"ALLOCATED", "alloc", {SLURM_BASE_ALLOCATED, 0}},
    {"DOWN", "down", {SLURM_BASE_DOWN, 0}},
    {"ERROR", "err", {SLURM_BASE_ERROR, 0}},
    {"FUTURE", "futr", {SLURM_BASE_FUTURE, 0}},
    {"blocked", "block", {SLURM_BASE_IDLE, BIT(BLOCKED)}},
    {"completing", "comp", {SLURM_BASE_IDLE, BIT(COMPLETING)}},
    {"drained", "drain", {SLURM_BASE_IDLE, BIT(DRAIN)}},
    {"draining", "drng", {SLURM_BASE_ALLOCATED, BIT(DRAIN)}},
    {"fail", "fail", {SLURM_BASE_IDLE, BIT(FAIL)}},
    {"failing", "failg", {SLURM_BASE_ALLOCATED, BIT(FAIL)}},
    {"invalid_reg", "inval", {SLURM_BASE_UNKNOWN, BIT(INVALID_REG)}},
    {"maintenance", "maint", {SLURM_BASE_IDLE, BIT(MAINTENANCE)}},
    {"planned", "plnd", {SLURM_BASE_IDLE, BIT(PLANNED)}},
    {"power_down", "pow_dn", {SLURM_BASE_IDLE, BIT(POWER_DOWN)}},
    {"powered_down", "powered_down", {SLURM_BASE_IDLE, BIT(POWERED_DOWN)}},
    {"powering_down", "powering_down", {SLURM_BASE_IDLE, BIT(POWERING_DOWN)}},
    {"powering_up", "pow_up", {SLURM_BASE_IDLE, BIT(POWERING_UP)}},
    {"reboot", "boot", {SLURM_BASE_IDLE, BIT(REBOOT_REQUESTED)}},
    {"reserved", "resv", {SLURM_BASE_IDLE, BIT(RESERVED)}},
};

static const struct suffix {
    char mark;
    enum flag flag;
} suffixes[] = {
    {'*', NOT_RESPONDING}, {'~', POWERED_DOWN}, {'#', POWERING_UP},      {'%', POWERING_DOWN},
    {'!', POWER_DOWN},     {'$', MAINTENANCE},  {'@', REBOOT_REQUESTED}, {'^', REBOOT_ISSUED},
    {'-', PLANNED},        {'+', COMPLETING},
};

/* Takes the marks off the end of the word, and returns their flags. */
static uint32_t take_suffixes(struct text *word)
{
    uint32_t flags = 0;
    while (word->size && !is_letter(word->data[word->size - 1])) {
        size_t i = 0;
        while (i < COUNT_OF(suffixes) && suffixes[i].mark != word->data[word->size - 1])
            i++;
        if (i == COUNT_OF(suffixes))
            break;
        flags |= BIT(suffixes[i].flag);
        word->size--;
    }
    return flags;
}

static const struct word *find_word(struct text text)
{
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_is_nocase(text, words[i].name) || text_is_nocase(text, words[i].short_name))
            return &words[i];
    return NULL;
}

static uint32_t flags_named(struct text name)
{
    const uint32_t marks = take_suffixes(&name);
    for (int flag = 0; flag < FLAG_COUNT; flag++)
        if (text_is_nocase(name, flag_names[flag]))
            return marks | BIT(flag);
    const struct word *alias = find_word(name);
    return alias ? marks | alias->state.flags : marks;
}

bool slurm_state_parse(struct text text, struct slurm_state *state)
{
    uint32_t flags = take_suffixes(&text);
    struct text part = {0};
    text_next(&text, '+', &part);
    flags |= take_suffixes(&part);
    const struct word *word = find_word(part);
    if (!word)
        return false;
    while (text_next(&text, '+', &part))
        flags |= flags_named(part);
    *state = (struct slurm_state){word->state.base, word->state.flags | flags};
    return true;
}

void slurm_state_write(struct buffer *out, struct slurm_state state)
{
    buffer_add_string(out, words[state.base].name);
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        if (state.flags & BIT(flag)) {
            buffer_add_byte(out, '+');
            buffer_add_string(out, flag_names[flag]);
        }
    }
}

void slurm_state_keep_reservation(struct slurm_state *state, struct slurm_state old)
{
    if (slurm_state_is_allocated(*state))
        state->flags |= old.flags & BIT(RESERVED);
}

enum slurm_status slurm_state_status(struct slurm_state state, bool exhausted)
{
    const bool up = state.base == SLURM_BASE_IDLE || slurm_state_is_allocated(state);
    if (!up || (state.flags & OFFLINE_FLAGS))
        return SLURM_OFFLINE;
    if (state.flags & (BIT(RESERVED) | BIT(BLOCKED)))
        return SLURM_RESERVED;
    if (slurm_state_is_empty(state))
        return SLURM_IDLE;
    return exhausted ? SLURM_BUSY : SLURM_RUNNING;
}

bool slurm_state_is_drained(struct slurm_state state)
{
    return state.base == SLURM_BASE_DOWN || state.flags & (BIT(DRAIN) | BIT(FAIL));
}

bool slurm_state_is_allocated(struct slurm_state state)
{
    return state.base == SLURM_BASE_MIXED || state.base == SLURM_BASE_ALLOCATED;
}

bool slurm_state_defers_jobs(struct slurm_state state)
{
    return state.flags & (BIT(COMPLETING) | BIT(POWERING_DOWN));
}

bool slurm_state_is_empty(struct slurm_state state)
{
    return state.base == SLURM_BASE_IDLE && !(state.flags & BIT(COMPLETING));
}

const char *slurm_status_name(enum slurm_status status)
{
    static const char *const names[SLURM_STATUS_COUNT] = {"Idle", "Running", "Busy", "Offline",
                                                          "Reserved"};
    return names[status];
}
