#include "base/location.h"

#include "base/vector.h"

bool location_has_password_key(struct text text)
{
    static const char *const keys[] = {"password", "passwd", "pwd"};
    for (; text.size; text = text_from(text, 1))
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            if (text_starts_nocase(text, keys[i]) &&
                text_starts(text_trim_start(text_from(text, strlen(keys[i]))), "="))
                return true;
    return false;
}

bool location_is_remote(struct text text)
{
    static const char *const starts[] = {
        "host=", "hostaddr=", "dbname=", "user=", "service=", "jdbc:", "postgresql:", "postgres:"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_nocase(text, starts[i]))
            return true;
    return text_has(text, "://") || location_has_password_key(text) ||
           text_has(text_from(text, text_find_byte(text, ':')), "@");
}
