/* Tells the name of an NVIDIA or Gaudi card from other text. */
#include "parse/nvidia/names.h"

#include "base/vector.h"

static bool starts_with_any(struct text text, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count && text.size; i++)
        if (text.data[0] == starts[i][0] && text_starts(text, starts[i]))
            return true;
    return false;
}

bool nvidia_has_brand(struct text text)
{
#define BRAND(brand, model) brand
    static const char *const brands[] = {NVIDIA_BRANDS(BRAND)};
    return starts_with_any(text, brands, COUNT_OF(brands));
}

bool nvidia_is_name(struct text text)
{
    if (!nvidia_has_brand(text))
        return false;
    bool has_model = text_has(text, "TITAN");
    for (size_t i = 1; i < text.size; i++) {
        const char c = text.data[i];
        if (text.data[i - 1] == ' ' && c >= 'a' && c <= 'z' &&
            !text_starts(text_from(text, i), "with "))
            return false;
        if (!is_letter(c) && !is_digit(c) && c != ' ' && c != '-' && c != '(' && c != ')')
            return false;
        has_model |= is_digit(c);
    }
    return has_model;
}

bool nvidia_is_card(struct text text)
{
    static const char *const families[] = {"GeForce ", "Quadro ", "GRID ", "TITAN ", "RTX ", "HL-"};
    if (!nvidia_is_name(text))
        return false;
    text_skip(&text, "NVIDIA ");
    text_skip(&text, "Tesla ");
    /* A40, GB200 */
    size_t letters = 0;
    while (letters < text.size && text.data[letters] >= 'A' && text.data[letters] <= 'Z')
        letters++;
    return ((letters == 1 || letters == 2) && letters < text.size &&
            is_digit(text.data[letters])) ||
           starts_with_any(text, families, COUNT_OF(families));
}
