/* Words that stand where a node's name could, in a heading or as a file's name, and are none. */
#include "frame/label.h"

bool label_is_device(struct text label)
{
    static const char *const kinds[] = {"gpu",  "card", "cuda", "nvidia", "device", "dev",  "hl",
                                        "eth",  "eno",  "ens",  "ib",     "bond",   "port", "sda",
                                        "sdb",  "nvme", "cpu",  "numa",   "socket", "rank", "step",
                                        "test", "run",  "pass", "round",  "phase",  "out",  "day",
                                        "week", "try",  "sweep"};
    size_t letters = 0;

    while (letters < label.size && is_letter(label.data[letters]))
        letters++;
    const struct text number = text_from(label, letters);
    if (!label_has_shape(number, number.size == 1 ? "0" : "0n0"))
        return false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_is_nocase(text_head(label, letters), kinds[i]))
            return true;
    return false;
}

bool label_is_topic(struct text label)
{
    static const char *const topics[] = {
        "smi",    "dmesg",  "lspci",  "ibstat", "nvlink",  "journal", "messages", "syslog",
        "kern",   "stdout", "stderr", "out",    "err",     "output",  "log",      "logs",
        "gpu",    "gpus",   "health", "query",  "collect", "metrics", "checks",   "report",
        "before", "after",  "old",    "new",    "nvidia",  "rocminfo"};

    for (size_t i = 0; i < COUNT_OF(topics); i++)
        if (text_is_nocase(label, topics[i]))
            return true;
    return text_has(label, "-smi") || text_has(label, "_smi");
}

struct text label_of_file(struct text path)
{
    static const char *const endings[] = {".gz",   ".zst",  ".log",    ".txt", ".out",   ".csv",
                                          ".json", ".prom", ".stdout", ".err", ".stderr"};
    struct text name = text_from(path, text_find_last(path, '/') + 1);
    const size_t rotated = text_find(name, ".log.");

    if (rotated != TEXT_NOT_FOUND && label_has_shape(text_from(name, rotated), ".log.0"))
        name = text_head(name, rotated);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (name.size > strlen(endings[i]))
            text_chop(&name, endings[i]);
    /* gpu01.dmesg and gpu01_smi are gpu01's. */
    for (size_t at = 1; at < name.size; at++)
        if ((name.data[at] == '.' || name.data[at] == '_') && is_digit(name.data[at - 1]) &&
            label_is_typical(text_head(name, at)) && label_is_topic(text_from(name, at + 1)))
            return text_head(name, at);
    return name;
}
