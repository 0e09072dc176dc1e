/* `nvidia-smi -q -x`. It is read from its root element on, so it can declare no entities. */
#include <expat.h>

#include "base/limits.h"
#include "parse/nvidia/full_query.h"

#define ROOT "<nvidia_smi_log>"
#define VALUE_BYTES_MAX 128

enum { DEPTH_OF_ROOT = 1, DEPTH_OF_GPU };

struct document {
    struct full_query query;
    XML_Parser expat;
    struct parse *parse;
    size_t depth;
    struct text path; /* of the innermost element, until it or one inside it ends */
    size_t value_size;
    char value[VALUE_BYTES_MAX];
    bool is_whole, is_stated;
};

static struct text id_of(const XML_Char **pairs)
{
    while (pairs[0] && strcmp(pairs[0], "id") != 0)
        pairs += 2;
    return text_of(pairs[0] ? pairs[1] : NULL);
}

static void XMLCALL start_element(void *user, const XML_Char *name, const XML_Char **pairs)
{
    struct document *document = user;

    document->value_size = 0;
    document->path = (struct text){0};
    if (++document->depth > LIMIT_DEPTH)
        XML_StopParser(document->expat, XML_FALSE);
    else if (document->depth == DEPTH_OF_GPU && strcmp(name, "gpu") == 0)
        full_query_begin_gpu(document->parse, &document->query, id_of(pairs));
    else if (document->depth > DEPTH_OF_ROOT)
        document->path = tree_add(&document->query.tree, document->depth, text_of(name));
}

static void XMLCALL add_text(void *user, const XML_Char *bytes, int size)
{
    struct document *document = user;
    const struct text more = text_head((struct text){bytes, (size_t)size},
                                       sizeof document->value - document->value_size);

    memcpy(document->value + document->value_size, more.data, more.size);
    document->value_size += more.size;
}

static void XMLCALL end_element(void *user, const XML_Char *name)
{
    struct document *document = user;
    const struct branch branch = {document->path,
                                  text_trim((struct text){document->value, document->value_size})};
    (void)name;

    if (document->depth == DEPTH_OF_ROOT) {
        document->is_whole = true;
        XML_StopParser(document->expat, XML_FALSE);
    } else if (document->depth == DEPTH_OF_GPU) {
        full_query_end_gpu(document->parse, &document->query);
        full_query_read_head(document->parse, &document->query, branch);
    } else if (branch.path.size) {
        full_query_read_value(document->parse, &document->query, branch);
    }
    document->path = (struct text){0};
    document->depth--;
}

static void free_expat(void *state)
{
    XML_ParserFree(((struct document *)state)->expat);
}

static void end_document(struct parse *parse)
{
    struct document *document = parse_find_state(parse, &nvidia_xml_parser);

    if (document && !document->is_whole) {
        if (!document->is_stated)
            full_query_end_gpu(parse, &document->query);
        tool_note_garbled(parse, "nvidia-smi's XML is cut short or garbled");
    }
    parse_release(parse, &nvidia_xml_parser);
    parse_drop_state(parse, &nvidia_xml_parser);
}

/* NULL fails the context. */
static struct document *begin_document(struct parse *parse)
{
    end_document(parse);
    struct document *document = parse_state(parse, &nvidia_xml_parser, sizeof *document);
    if (!document)
        return NULL;
    /* Any byte is a character in it, so a stray one does not end the document. */
    *document = (struct document){.query = {.tool = &nvidia_xml_parser, .spelling = IN_XML},
                                  .expat = XML_ParserCreate("ISO-8859-1"),
                                  .parse = parse};
    if (!document->expat) {
        parse_drop_state(parse, &nvidia_xml_parser);
        arena_fail(&parse->context->arena);
        return NULL;
    }
    XML_SetUserData(document->expat, document);
    XML_SetElementHandler(document->expat, start_element, end_element);
    XML_SetCharacterDataHandler(document->expat, add_text);
    tool_begin_listing(parse, &nvidia_xml_parser);
    parse_hold(parse, &nvidia_xml_parser);
    return document;
}

static bool is_markup(struct text line)
{
    return line.size > 1 && line.data[0] == '<' && (is_letter(line.data[1]) || line.data[1] == '/');
}

static void feed(struct parse *parse, struct document *document, struct text line)
{
    document->is_stated = false;
    /* nvidia-smi does not escape a process's name. */
    if (text_starts(line, "<process_name>") && text_ends(line, "</process_name>"))
        return;
    if (XML_Parse(document->expat, line.data, (int)line.size, XML_FALSE) == XML_STATUS_OK)
        return;
    if (XML_GetErrorCode(document->expat) == XML_ERROR_NO_MEMORY)
        arena_fail(&parse->context->arena);
    end_document(parse);
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct document *document = parse_find_state(parse, &nvidia_xml_parser);
    const struct text from_root = text_from(line->text, text_find(line->text, ROOT));

    if (from_root.size && line->text.data[0] == '<') {
        if ((document = begin_document(parse)))
            feed(parse, document, from_root);
        return true;
    }
    if (!document)
        return text_starts(line->text, "<!DOCTYPE nvidia_smi_log ");
    if (is_markup(line->text)) {
        feed(parse, document, line->text);
        return true;
    }
    /* Other output has come between its lines, or it was cut off. */
    if (line->text.size && !document->is_stated) {
        full_query_state_gpu(parse, &document->query);
        document->is_stated = true;
    }
    return !line->text.size;
}

const struct parser nvidia_xml_parser = {
    .openers = OPENERS(STARTS(ROOT, ROOT, .telling = true),
                       STARTS("<!DOCTYPE nvidia_smi_log",
                              "<!DOCTYPE nvidia_smi_log SYSTEM \"nvsmi_device_v12.dtd\">",
                              .telling = true),
                       STARTS("<?xml *" ROOT, "<?xml version=\"1.0\" ?>" ROOT)),
    .exclusive = true,
    .line = read_line,
    .end = end_document,
    .free_state = free_expat,
};
