/* Words one row for symptoms that differ in a name or a number. */
#include "facts/finding.h"

static bool is_word_byte(char c)
{
    return is_letter(c) || is_digit(c);
}

/* Takes a word, which may be an address, a path or a version, or else one byte. */
static struct text next_token(struct text *rest)
{
    size_t size = 0;
    while (size < rest->size &&
           (is_word_byte(rest->data[size]) ||
            (size > 0 && size + 1 < rest->size && strchr(".-_:/", rest->data[size]) &&
             is_word_byte(rest->data[size + 1]))))
        size++;
    const struct text token = text_head(*rest, size ? size : 1);
    *rest = text_from(*rest, token.size);
    return token;
}

static bool has_digit(struct text text)
{
    for (size_t i = 0; i < text.size; i++)
        if (is_digit(text.data[i]))
            return true;
    return false;
}

void finding_write_shape(struct buffer *out, const char *text, const char *node)
{
    for (struct text rest = text_of(text); rest.size;) {
        const struct text token = next_token(&rest);
        const bool varies = has_digit(token) || text_equal(token, text_of(node));
        buffer_add(out, varies ? TEXT("0") : token); /* no fixed word can be mistaken for it */
    }
}

/* Replaces the words in which `other` differs by '*', so that no node is given another's figure. */
static void keep_common_words(struct buffer *common, struct buffer *spare, struct text other)
{
    buffer_clear(spare);
    for (struct text rest = buffer_text(common); rest.size;) {
        const struct text token = next_token(&rest);
        buffer_add(spare, text_equal(token, next_token(&other)) ? token : TEXT("*"));
    }
    buffer_clear(common);
    buffer_add(common, buffer_text(spare));
}

static const char *shared_message(struct arena *arena, const struct finding *finding)
{
    const struct symptom *first = &finding->symptoms.items[0];
    struct buffer common = {.arena = arena}, spare = {.arena = arena};
    bool same_detail = first->detail != NULL;

    buffer_add_string(&common, first->summary);
    for (size_t i = 1; i < finding->symptoms.count; i++) {
        const struct symptom *symptom = &finding->symptoms.items[i];
        if (!string_equal(symptom->summary, first->summary))
            keep_common_words(&common, &spare, text_of(symptom->summary));
        same_detail = same_detail && string_equal(symptom->detail, first->detail);
    }
    if (same_detail)
        buffer_printf(&common, " (%s)", first->detail);
    buffer_release(&spare);
    return buffer_string(&common);
}

static int compare_symptoms(const void *left, const void *right)
{
    const struct symptom *a = left, *b = right;
    const int order = string_compare_natural(a->node, b->node);
    return order ? order : string_compare_natural(a->message, b->message);
}

void finding_summarize(struct arena *arena, struct finding *finding)
{
    const char *previous = NULL;

    if (finding->symptoms.count == 0)
        return;
    VECTOR_SORT(&finding->symptoms, compare_symptoms);
    for (size_t i = 0; i < finding->symptoms.count; i++) {
        const char *node = finding->symptoms.items[i].node;
        if (!string_equal(node, previous))
            VECTOR_PUSH(arena, &finding->nodes, node);
        previous = node;
    }
    finding->message = shared_message(arena, finding);
}
