/* The NVIDIA driver's kernel messages, behind whatever prefix dmesg or syslog gave them. */
#include "parse/gpu/parsers.h"
#include "parse/gpu/probe.h"

#define XID_FALLEN_OFF_THE_BUS 79

/* The first bus id among the words, without its function, as Xid lines give it. */
static struct text bus_id_in(struct text rest)
{
    struct text word;
    while (text_next_word(&rest, &word)) {
        text_skip(&word, "PCI:");
        text_chop(&word, ":");
        if (pci_slot_of(word))
            return text_head(word, text_find_byte(word, '.'));
    }
    return (struct text){0};
}

/* "Xid (PCI:0000:17:00): 79, pid=..."; old drivers leave out "PCI:". */
static bool split_xid(struct text message, int64_t *code, struct text *gpu)
{
    if (!text_skip(&message, "Xid (") || !text_split(message, "):", gpu, &message))
        return false;
    text_skip(gpu, "PCI:");
    *gpu = text_head(*gpu, text_find_byte(*gpu, ' '));
    message = text_trim_start(message);
    return number_take_int(&message, code) && *code > 0 && *code <= INT32_MAX;
}

static bool xid_line(struct parse *parse, const struct line *line)
{
    struct text prefix, message, gpu;
    if (!text_split(line->text, "NVRM: ", &prefix, &message))
        return false;
    int64_t code;
    if (!split_xid(text_trim_start(message), &code, &gpu)) {
        if (!text_has(message, "fallen off the bus"))
            return false;
        code = XID_FALLEN_OFF_THE_BUS;
        gpu = bus_id_in(message);
    }
    struct node *node = parse_node(parse);
    if (node)
        facts_add_xid(parse->facts, node, (int32_t)code, gpu);
    return true;
}

const struct parser xid_parser = {.needs = MARK_CAPITAL_V, .sees_all = true, .line = xid_line};
