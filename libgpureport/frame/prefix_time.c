/* The time that a logger puts before a line. */
#include "frame/label.h"
#include "frame/prefix.h"

static bool take_shape(struct text *text, const char *shape)
{
    if (!label_has_shape(*text, shape))
        return false;
    *text = text_from(*text, strlen(shape));
    return true;
}

static bool take_month_and_day(struct text *text)
{
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    struct text rest = text_from(*text, 3);

    if (!take_shape(&rest, " 00 ") && !take_shape(&rest, "  0 ") && !take_shape(&rest, " 0 "))
        return false;
    for (const char *month = months; *month; month += 3) {
        if (memcmp(text->data, month, 3) == 0) {
            *text = rest;
            return true;
        }
    }
    return false;
}

static void take_zone(struct text *text)
{
    static const char *const zones[] = {"Z", "+00:00", "-00:00", "+0000", "-0000"};
    for (size_t i = 0; i < COUNT_OF(zones); i++)
        if (take_shape(text, zones[i]))
            return;
}

/* A comma before the fraction is dmesg's, Ansible's or a CSV's, whose readers want the time. */
bool prefix_take_time(struct text *line, struct text *time)
{
    struct text rest = *line;
    const bool is_bracketed = text_skip(&rest, "[");
    const struct text start = rest;

    if (!take_shape(&rest, "0000-00-00T") && !take_shape(&rest, "0000-00-00 "))
        take_month_and_day(&rest);
    if (!take_shape(&rest, "00:00:00") && (is_bracketed || !take_shape(&rest, "1000000000")))
        return false;
    if (take_shape(&rest, ".0"))
        while (take_shape(&rest, "0"))
            continue;
    take_zone(&rest);
    const size_t size = start.size - rest.size;
    if ((is_bracketed && !text_skip(&rest, "]")) || (rest.size && rest.data[0] != ' '))
        return false;
    *time = text_head(start, size);
    *line = rest;
    return true;
}
