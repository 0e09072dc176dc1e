/* The words by which frames tell a node's label from the output of a tool. */
#include "frame/label.h"

#include "base/limits.h"
#include "frame/ssh.h"
#include "parse/opener.h"

#define PROMPT_BYTES_MAX 160

/* Programs, log levels and drivers that begin their messages as a fan-out tool begins a line. */
static const char *const speakers[] = {
    "amdgpu",   "bash",       "dash",     "error",   "info",       "ksh",        "kernel",
    "note",     "nvrm",       "sh",       "sinfo",   "srun",       "scontrol",   "squeue",
    "sudo",     "slurmstepd", "ssh",      "warn",    "zsh",        "lspci",      "pcilib",
    "warning",  "timeout",    "modprobe", "dmesg",   "cat",        "debug",      "debug1",
    "ls",       "grep",       "python3",  "nvidia",  "nvidia-smi", "nvidia-uvm", "nvidia-modeset",
    "rocm-smi", "rocminfo",   "amd-smi",  "xpu-smi", "ash",        "mksh",       "csh",
    "tcsh",     "fish",       "rbash",
};
static const char *const speaker_prefixes[] = {"nvidia-nvswitch", "mlx5_"};

static bool is_spelled_with(struct text text, const char *punctuation)
{
    for (size_t i = 0; i < text.size; i++) {
        const char c = text.data[i];
        if (!is_letter(c) && !is_digit(c) && (c == '\0' || i == 0 || !strchr(punctuation, c)))
            return false;
    }
    return text.size > 0;
}

bool label_is_name(struct text text)
{
    return text.size <= LIMIT_NODE_NAME_BYTES && is_spelled_with(text, "-._:@");
}

bool label_is_set(struct text text)
{
    return is_spelled_with(text, "-._:@[],/");
}

bool label_is_typical(struct text text)
{
    size_t digits = 0, small_letters = 0, dots = 0, dashes = 0;
    if (!label_is_set(text))
        return false;
    for (size_t i = 0; i < text.size; i++) {
        const char c = text.data[i];
        if (c == ':')
            return false;
        digits += is_digit(c);
        small_letters += c >= 'a' && c <= 'z';
        dots += c == '.';
        dashes += c == '-';
    }
    if (is_digit(text.data[0]))
        return dots >= 3;
    /* Brackets with no range or list in them hold a process id, as in "systemd[1]". */
    const struct text range = text_from(text, text_find_byte(text, '['));
    if (range.size && !text_has(range, "-") && !text_has(range, ","))
        return false;
    return digits > 0 && (small_letters > 0 || dashes > 0 || (digits > 1 && !text_has(text, "_")));
}

bool label_has_shape(struct text text, const char *shape)
{
    for (size_t i = 0; shape[i]; i++)
        if (i == text.size ||
            !(shape[i] == '0' ? is_digit(text.data[i]) : shape[i] == text.data[i]))
            return false;
    return true;
}

bool line_opens_probe(struct text text)
{
    while (text.size && (text.data[0] == '=' || is_blank(text.data[0])))
        text = text_from(text, 1);
    if (!text_skip(&text, "GPU INFO"))
        return false;
    text = text_trim(text);
    return text.size == 0 || text.data[0] == ':' || text.data[0] == '=';
}

bool line_is_output(struct text text)
{
    /* After "00:1e.0 3D controller: " comes the vendor, which is no row of nvidia-smi's. */
    return !text_starts(text, "NVIDIA Corp") && openers_tell_output(text);
}

bool line_ends_in_value(struct text text)
{
    size_t digits = 0;
    while (digits < text.size && is_digit(text.data[text.size - 1 - digits]))
        digits++;
    text.size -= digits;
    return digits ? text_ends(text, ".") && text.size > 1 && is_digit(text.data[text.size - 2])
                  : text_ends(text, " MiB") || text_ends(text, ")") || text_ends(text, "INFO:");
}

bool line_is_prompt(struct text line, struct text *command)
{
    if (text_starts(line, "$ ") || (text_starts(line, "+ ") && text_has(line, "-smi "))) {
        *command = text_from(line, 2);
        return true;
    }
    const struct text head = text_head(line, PROMPT_BYTES_MAX);
    const size_t at =
        line.size && !is_blank(line.data[0]) ? text_find_byte(head, '@') : TEXT_NOT_FOUND;
    if (at == TEXT_NOT_FOUND)
        return false;
    struct text user = text_head(line, at);
    const bool is_bracketed = text_skip(&user, "[");
    /* The blank that follows the sign. */
    const size_t end = is_bracketed ? text_find_byte(head, ']') + 2 : text_find_byte(head, ' ');
    if (!label_is_name(user) || end <= at || end >= line.size || line.data[end] != ' ' ||
        (line.data[end - 1] != '$' && line.data[end - 1] != '#'))
        return false;
    *command = text_from(line, end + 1);
    return true;
}

bool label_split(struct text line, struct text *label, struct text *text)
{
    const size_t blank = text_find_byte(line, ' ');
    struct text word = text_head(line, blank);
    if (!text_chop(&word, ":") || word.size == 0)
        return false;
    *label = word;
    *text = text_from(line, word.size + 2);
    return true;
}

bool label_from_collector(struct text text, struct text *name)
{
    if (!text_skip(&text, "GPUREPORT_NODE:"))
        return false;
    *name = text_trim(text);
    return label_is_name(*name);
}

bool label_is_expected_on(struct text line)
{
    struct text command;
    return line.size > 0 && !line_is_prompt(line, &command);
}

/* `docker pull` reports on each layer under twelve hex digits. */
static bool is_layer(struct text label)
{
    for (size_t i = 0; i < label.size; i++)
        if (!is_hex_digit(label.data[i]))
            return false;
    return label.size == 12;
}

bool label_is_speaker(struct text label)
{
    for (size_t i = 0; i < COUNT_OF(speakers); i++)
        if (label.size && to_lower(label.data[0]) == speakers[i][0] &&
            text_is_nocase(label, speakers[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(speaker_prefixes); i++)
        if (text_starts(label, speaker_prefixes[i]))
            return true;
    return is_layer(label);
}

/* As in "GPU: NVIDIA A40" or "name: Tesla T4". */
static bool is_key(struct text label)
{
    static const char *const keys[] = {"name",  "model",  "product", "device", "devices", "card",
                                       "cards", "gpus",   "type",    "vendor", "stdout",  "stderr",
                                       "msg",   "output", "found",   "driver"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_is_nocase(label, keys[i]))
            return true;
    return text_starts_nocase(label, "GPU") && label.size < 12 && !label_is_typical(label);
}

bool label_precedes_output(struct text label, struct text text)
{
    return line_is_output(text) && !label_is_speaker(label) && !is_key(label) &&
           (!is_digit(label.data[0]) || label_is_typical(label));
}

void label_tally_line(struct label_tally *tally, struct text line)
{
    if (tally->typical == 0)
        tally->preamble = tally->lines;
    tally->lines += label_is_expected_on(line);
}

void label_tally_bare(struct label_tally *tally, struct text line)
{
    if (tally->bare_count < COUNT_OF(tally->bare))
        tally->bare[tally->bare_count++] = line;
}

static bool has_bare_output(const struct label_tally *tally)
{
    for (size_t i = 0; i < tally->bare_count; i++)
        if (label_is_expected_on(tally->bare[i]) && line_is_output(tally->bare[i]))
            return true;
    return false;
}

void label_tally_add(struct label_tally *tally, struct text label, struct text text)
{
    const bool speaker = label_is_speaker(label);
    const bool typical = label_is_typical(label);
    if (line_opens_probe(text) || ssh_is_failure(text))
        tally->certain |= typical || !speaker;
    if (!tally->labelled_output)
        tally->labelled_output = label_precedes_output(label, text);
    /* A host's name is in small letters unless it is a typical one: "GPU_NAME" is a key. */
    if (speaker || !(typical || (label.data[0] >= 'a' && label.data[0] <= 'z')))
        return;

    const size_t slots = COUNT_OF(tally->recent);
    bool repeated = false;
    for (size_t i = 0; i < slots; i++)
        repeated |= text_equal(tally->recent[i], label);
    tally->repeats += repeated;
    tally->typical += typical;
    tally->changes += typical && !repeated;
    tally->recent[tally->labels++ % slots] = label;
}

enum frame_match label_tally_match(const struct label_tally *tally)
{
    if (tally->certain)
        return FRAME_CERTAIN;
    /* Keys neither look like nodes nor come round again so soon. */
    const size_t convincing = tally->typical > tally->repeats ? tally->typical : tally->repeats;
    if (tally->labels && tally->labels * 10 >= tally->lines * 9 && convincing * 2 >= tally->labels)
        return FRAME_LIKELY;
    /* After a preamble it takes several nodes, closer together than ifconfig's "eth0: " lines. */
    const bool mostly_typical = tally->typical * 3 >= (tally->lines - tally->preamble) * 2;
    return (tally->changes >= 2 && mostly_typical) ||
                   (tally->labelled_output && !has_bare_output(tally))
               ? FRAME_MAYBE
               : FRAME_NO;
}
