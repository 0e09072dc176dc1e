/* Patterns through pcre2. */
#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/limits.h"

#define HEAP_LIMIT_KIB 16384

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
};

static void fail_to_compile(struct context *context, struct place place, int error, size_t offset)
{
    PCRE2_UCHAR reason[256] = {0};

    if (error == PCRE2_ERROR_HEAP_FAILED) {
        context_out_of_memory(context);
        return;
    }
    pcre2_get_error_message(error, reason, sizeof reason);
    context_fail_at(context, -EINVAL, place, "the pattern is wrong at offset %zu: %s", offset,
                    (const char *)reason);
}

struct pattern *pattern_new(struct context *context, struct place place, const char *expression)
{
    struct pattern *pattern = ARENA_NEW(&context->arena, struct pattern);
    PCRE2_SIZE offset = 0;
    int error = 0;

    if (!pattern)
        return NULL;
    pattern->code = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED,
                                  PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C,
                                  &error, &offset, NULL);
    if (!pattern->code) {
        fail_to_compile(context, place, error, offset);
        return NULL;
    }
    /* Where executable memory is forbidden this fails, and pcre2 interprets instead. */
    (void)pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
    pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    pattern->limits = pcre2_match_context_create(NULL);
    if (!pattern->match || !pattern->limits) {
        pattern_free(pattern);
        context_out_of_memory(context);
        return NULL;
    }
    pcre2_set_match_limit(pattern->limits, LIMIT_PATTERN_STEPS);
    pcre2_set_heap_limit(pattern->limits, HEAP_LIMIT_KIB);
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
}

static int search(struct pattern *pattern, struct text line, uint32_t options)
{
    return pcre2_match(pattern->code, (PCRE2_SPTR)(line.data ? line.data : ""), line.size, 0,
                       options, pattern->match, pattern->limits);
}

enum pattern_result pattern_search(struct pattern *pattern, struct text line)
{
    int result = search(pattern, line, 0);

    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = search(pattern, line, PCRE2_NO_JIT);
    if (result >= 0)
        return PATTERN_MATCH;
    return result == PCRE2_ERROR_NOMATCH ? PATTERN_MISS : PATTERN_GAVE_UP;
}

const char *pattern_named_group(const struct pattern *pattern, uint32_t index, uint32_t *group)
{
    uint32_t count = 0, entry_size = 0;
    PCRE2_SPTR table = NULL;

    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, &table);
    if (index >= count)
        return NULL;
    const PCRE2_UCHAR *entry = table + (size_t)index * entry_size;
    *group = (uint32_t)entry[0] << 8 | entry[1];
    return (const char *)entry + 2;
}

struct text pattern_group(const struct pattern *pattern, struct text line, uint32_t group)
{
    if (group >= pcre2_get_ovector_count(pattern->match))
        return (struct text){0};
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(pattern->match) + 2 * (size_t)group;
    return span[0] == PCRE2_UNSET ? (struct text){0} : text_from(text_head(line, span[1]), span[0]);
}
