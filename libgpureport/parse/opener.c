#include "parse/opener.h"

#include "parse/parsers.h"

/* Searches for the first byte that is no space, since a line has many of those. */
static bool holds(struct text line, const char *words)
{
    const size_t skipped = words[0] == ' ' && words[1];

    for (size_t at = skipped;; at++) {
        const size_t distance = text_find_byte(text_from(line, at), words[skipped]);
        if (distance == TEXT_NOT_FOUND)
            return false;
        at += distance;
        size_t same = 0;
        while (words[same] && at - skipped + same < line.size &&
               line.data[at - skipped + same] == words[same])
            same++;
        if (!words[same])
            return true;
    }
}

bool opener_fits(const struct opener *opener, struct text line)
{
    const char *words = opener->words;

    if (opener->anywhere)
        return holds(line, words);
    for (size_t i = 0; words[i]; i++) {
        if (words[i] == '*')
            return text_has(text_from(line, i), words + i + 1);
        if (i == line.size ||
            !(words[i] == '0' ? is_hex_digit(line.data[i]) : words[i] == line.data[i]))
            return false;
    }
    return true;
}

bool openers_tell_output(struct text line)
{
    for (size_t i = 0; i < parser_count; i++)
        for (const struct opener *opener = parsers[i]->openers; opener && opener->words; opener++)
            if (opener->telling && opener_fits(opener, line))
                return true;
    return false;
}
