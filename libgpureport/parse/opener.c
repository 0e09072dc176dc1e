#include "parse/opener.h"

#include "parse/parsers.h"

bool opener_fits(const struct opener *opener, struct text line)
{
    const char *words = opener->words;

    if (opener->anywhere)
        return text_has(line, words);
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
