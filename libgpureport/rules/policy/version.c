/* Reads and compares dotted versions. */
#include "rules/policy/version.h"

#include "base/number.h"
#include "base/vector.h"

struct version {
    int64_t parts[6];
    size_t count;
};

unsigned range_take_sign(struct text *term)
{
    static const struct comparison {
        const char *sign;
        unsigned accepts;
    } comparisons[] = {
        {">=", SAME | ABOVE}, {"<=", BELOW | SAME}, {"!=", BELOW | ABOVE}, {"==", SAME},
        {">", ABOVE},         {"<", BELOW},         {"=", SAME},           {"", SAME},
    };
    const struct comparison *comparison = comparisons;

    *term = text_trim(*term);
    while (!text_skip(term, comparison->sign))
        comparison++;
    *term = text_trim(*term);
    return comparison->accepts;
}

/* Takes a leading "CUDA" or "ROCm"; empty if there is neither. */
static struct text take_family(struct text *text)
{
    const bool named = text_starts_nocase(*text, "CUDA") || text_starts_nocase(*text, "ROCm");
    const struct text family = text_head(*text, named ? 4 : 0);
    *text = text_trim(text_from(*text, family.size));
    return family;
}

static bool take_version(struct text *text, struct version *version)
{
    struct text rest = *text;

    version->count = 0;
    while (version->count < COUNT_OF(version->parts) && rest.size && is_digit(rest.data[0]) &&
           number_take_int(&rest, &version->parts[version->count])) {
        version->count++;
        *text = rest;
        if (!text_skip(&rest, ".") && !(version->count >= 3 && text_skip(&rest, "-")))
            break;
    }
    return version->count > 0;
}

static bool read_term(struct text term, unsigned *accepts, struct version *bound)
{
    *accepts = range_take_sign(&term);
    return take_version(&term, bound) &&
           (term.size == 0 || text_is(term, ".*") || text_is(term, ".x"));
}

static unsigned compare(const struct version *version, const struct version *bound)
{
    for (size_t i = 0; i < version->count && i < bound->count; i++)
        if (version->parts[i] != bound->parts[i])
            return version->parts[i] < bound->parts[i] ? BELOW : ABOVE;
    return SAME;
}

bool version_range_is_valid(struct text range)
{
    struct version bound;
    struct text term;
    unsigned accepts = 0;

    take_family(&range);
    if (range.size == 0)
        return false;
    while (text_next(&range, ',', &term))
        if (!read_term(term, &accepts, &bound))
            return false;
    return true;
}

bool version_range_holds(struct text range, struct text version)
{
    const struct text wanted = take_family(&range), family = take_family(&version);
    struct version actual, bound;
    struct text term;
    unsigned accepts = 0;

    if (wanted.size && family.size && to_lower(wanted.data[0]) != to_lower(family.data[0]))
        return false;
    if (!take_version(&version, &actual))
        return false;
    while (text_next(&range, ',', &term))
        if (!read_term(term, &accepts, &bound) || !(accepts & compare(&actual, &bound)))
            return false;
    return true;
}

struct text version_of_toolkit(struct text toolkit)
{
    /* nvcc stops at the minor number where version.json goes on; ROCm may add a build number. */
    size_t dots_left = text_starts(toolkit, "CUDA") ? 1 : 2;

    for (size_t i = 0; i < toolkit.size; i++)
        if (toolkit.data[i] == '-' || (toolkit.data[i] == '.' && dots_left-- == 0))
            return text_head(toolkit, i);
    return toolkit;
}
