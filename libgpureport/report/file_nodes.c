#include "report/file_nodes.h"

#include "facts/identity.h"
#include "frame/label.h"

struct folder {
    struct text node;          /* once it is known to be one node's */
    VECTOR(struct text) named; /* until then, the nodes that its files were taken for */
};

/* The files of one name. */
struct namesakes {
    const char *first;
    unsigned count;
};

static struct text folder_of(struct text path)
{
    const size_t slash = text_find_last(path, '/');
    return text_head(path, slash == TEXT_NOT_FOUND ? 0 : slash);
}

/* Takes the last folder off a path. */
static struct text take_folder(struct text *path)
{
    struct text name = {0};

    while (path->size && (!name.size || text_is(name, "."))) {
        name = text_from(*path, text_find_last(*path, '/') + 1);
        *path = folder_of(*path);
    }
    return text_is(name, ".") || text_is(name, "..") ? TEXT("") : name;
}

static bool looks_like_node(struct text name)
{
    return label_is_typical(name) && !label_is_topic(name);
}

/* The nearest folders that tell two files apart, or the node's that both are in. */
static void find_telling_folders(const char *a, const char *b, struct text *of_a, struct text *of_b)
{
    struct text rest_a = folder_of(text_of(a)), rest_b = folder_of(text_of(b));

    do {
        *of_a = take_folder(&rest_a);
        *of_b = take_folder(&rest_b);
    } while (of_a->size && text_equal(*of_a, *of_b) && !looks_like_node(*of_a));
}

static struct folder *find_folder(struct context *context, struct file_nodes *files,
                                  const char *path)
{
    return map_ensure(&context->arena, &files->by_folder, folder_of(text_of(path)),
                      sizeof(struct folder));
}

static void give_folder(struct context *context, struct file_nodes *files, const struct sink *sink,
                        const char *path, const char *reading, struct text node)
{
    struct folder *folder = find_folder(context, files, path);

    if (!folder || folder->node.size || !node.size)
        return;
    folder->node = node;
    for (size_t i = 0; i < folder->named.count && !context_status(context); i++)
        sink->entry(sink->user, &(struct entry){.kind = ENTRY_RENAME,
                                                .place = {reading, 0},
                                                .node = folder->named.items[i],
                                                .text = node});
}

/* gpu01 or rack1, unlike run1, out or a date. */
static bool is_place(struct text folder)
{
    return looks_like_node(folder) && (!label_is_device(folder) || text_starts(folder, "gpu"));
}

/* A name with no digit is a host's too, if the file is named as fan-out tools and loops name them.
 */
static bool is_named_after_node(struct text name, struct text folder)
{
    const struct text ending = text_of(name.data + name.size);

    if (label_is_topic(name))
        return false;
    return label_is_typical(name) || !ending.size ||
           (!is_place(folder) && (text_starts(ending, ".log") || text_starts(ending, ".out") ||
                                  text_starts(ending, ".err")));
}

struct text file_node(struct context *context, struct file_nodes *files, const struct sink *sink,
                      const char *path, bool in_subfolder)
{
    const struct text name = label_of_file(text_of(path));
    struct namesakes *namesakes =
        map_ensure(&context->arena, &files->by_name, name, sizeof *namesakes);
    struct folder *folder = find_folder(context, files, path);
    struct text rest = folder_of(text_of(path)), own = take_folder(&rest), other;

    if (!namesakes || !folder)
        return name;
    const bool is_second = namesakes->first && !text_equal(folder_of(text_of(namesakes->first)),
                                                           folder_of(text_of(path)));
    if (!namesakes->first)
        namesakes->first = path;
    if (is_second)
        find_telling_folders(path, namesakes->first, &own, &other);

    /* rack1/node01 and rack2/node01 may be two machines. */
    if (is_named_after_node(name, own))
        return is_second && is_place(own) && !text_equal(own, other)
                   ? text_of(arena_printf(&context->arena, "%.*s" HOMONYM_MARK "%u",
                                          TEXT_ARGS(name), ++namesakes->count + 1))
                   : name;
    if (is_second && !label_is_topic(own) && !label_is_topic(other)) {
        give_folder(context, files, sink, namesakes->first, path, other);
        give_folder(context, files, sink, path, path, own);
    } else if (in_subfolder && label_is_topic(name) && is_place(own)) {
        give_folder(context, files, sink, path, path, own);
    }
    if (!folder->node.size && !is_second)
        VECTOR_PUSH(&context->arena, &folder->named, name);
    return folder->node.size ? folder->node : name;
}
