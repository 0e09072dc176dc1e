#include "rules/policy/range.h"

#include "base/number.h"
#include "rules/policy/version.h"

struct term {
    unsigned accepts;
    double bound;
    struct text unit;
};

static bool read_flag(struct text word, double *value)
{
    const bool is_set = text_is_nocase(word, "yes") || text_is_nocase(word, "true");

    *value = is_set;
    return is_set || text_is_nocase(word, "no") || text_is_nocase(word, "false");
}

static bool read_term(struct text text, struct term *term)
{
    *term = (struct term){range_take_sign(&text), .bound = 0};
    if (read_flag(text, &term->bound))
        return true;
    if (!number_take(&text, &term->bound))
        return false;
    term->unit = text_trim(text);
    return !term->unit.size ||
           (!is_digit(term->unit.data[0]) && !strchr(".-+<>=", term->unit.data[0]) &&
            !text_has(term->unit, " "));
}

static bool has_sign(struct text range)
{
    return range.size && strchr("<>=!", range.data[0]);
}

bool range_is_valid(struct text range, enum value_type type)
{
    struct term term;
    size_t plain = 0, terms = 0;

    if (type == TYPE_TEXT)
        return !has_sign(range) || version_range_is_valid(range) || text_starts(range, "!=") ||
               text_starts(range, "=");
    if (type == TYPE_FLAG)
        return read_flag(range, &term.bound);
    for (struct text text; text_next(&range, ',', &text); terms++) {
        if (!read_term(text, &term))
            return false;
        plain += term.accepts == SAME;
    }
    return terms == 1 || !plain; /* ">=1,000" is no pair of terms */
}

struct text range_unit(struct text range)
{
    struct term term = {0};

    for (struct text text; !term.unit.size && text_next(&range, ',', &text);)
        read_term(text, &term);
    return term.unit;
}

bool range_holds_number(struct text range, double value)
{
    struct term term;

    for (struct text text; text_next(&range, ',', &text);)
        if (!read_term(text, &term) || !(term.accepts & (value < term.bound   ? BELOW
                                                         : value > term.bound ? ABOVE
                                                                              : SAME)))
            return false;
    return true;
}

bool range_holds_text(struct text range, struct text value)
{
    if (has_sign(range) && version_range_is_valid(range) && !text_starts(range, "="))
        return version_range_holds(range, value);

    const bool is_exact = text_skip(&range, "="), is_negated = !is_exact && text_skip(&range, "!=");
    range = text_trim(range);
    if (!is_exact && text_chop(&range, "*"))
        value = text_head(value, range.size);
    bool is_equal = range.size == value.size;
    for (size_t i = 0; is_equal && i < range.size; i++)
        is_equal = to_lower(range.data[i]) == to_lower(value.data[i]);
    return is_equal != is_negated;
}
