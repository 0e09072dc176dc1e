/* What GPU tools, and the shells and scripts that run them, print when they cannot list GPUs. */
#include "parse/gpu/parsers.h"
#include "parse/gpu/probe.h"

#define MESSAGE_BYTES_MAX 200

static const struct message {
    const char *start;
    enum vendor vendor;
    enum remark_kind kind;
    bool needs_block; /* another program could print it */
} messages[] = {
    {"NVIDIA-SMI has failed", VENDOR_NVIDIA, REMARK_FAILURE, false},
    {"NVIDIA-SMI couldn't find", VENDOR_NVIDIA, REMARK_FAILURE, false},
    {"Failed to initialize NVML", VENDOR_NVIDIA, REMARK_FAILURE, false},
    {"Failed to properly shut down NVML", VENDOR_NVIDIA, REMARK_FAILURE, false},
    {"No devices were found", VENDOR_NVIDIA, REMARK_FAILURE, false},
    {"No devices found.", VENDOR_NVIDIA, REMARK_FAILURE, true},
    {"Unable to determine the device handle", VENDOR_NVIDIA, REMARK_FAILURE, false},
    {"Unable to determine the number of GPUs", VENDOR_NVIDIA, REMARK_FAILURE, false},
    {"WARNING: infoROM is corrupted", VENDOR_NVIDIA, REMARK_WARNING, false},
    {"No NVIDIA GPU", VENDOR_NVIDIA, REMARK_ABSENCE, false},
    /* Under dash the script that prints this also does so where there is no nvidia-smi. */
    {"nvidia-smi query failed", VENDOR_NVIDIA, REMARK_ABSENCE, false},
    {"ERROR:root:Driver not initialized", VENDOR_AMD, REMARK_FAILURE, false},
    {"ERROR:root:ROCm SMI returned", VENDOR_AMD, REMARK_FAILURE, false},
    {"ERROR:root:Unable to get devices, driver not", VENDOR_AMD, REMARK_FAILURE, false},
    {"ERROR:root:Unable to detect any GPU devices", VENDOR_AMD, REMARK_FAILURE, false},
    {"ROCk module is NOT loaded", VENDOR_AMD, REMARK_FAILURE, false},
    {"Unable to open /dev/kfd", VENDOR_AMD, REMARK_FAILURE, false},
    {"WARNING: No AMD GPUs specified", VENDOR_AMD, REMARK_ABSENCE, false},
    {"No AMD GPU", VENDOR_AMD, REMARK_ABSENCE, false},
    {"Error: Level Zero Initialization Error", VENDOR_INTEL, REMARK_FAILURE, false},
    {"No device discovered", VENDOR_INTEL, REMARK_ABSENCE, true},
};

/* The cause, without the tool's advice: "GPU is lost.  Reboot the system to recover this GPU". */
static struct text first_sentence(struct text line)
{
    return text_head(text_head(line, text_find(line, ". ")), MESSAGE_BYTES_MAX);
}

static bool message_line(struct parse *parse, const struct line *line)
{
    const struct text text = line->text;

    if (text.size < 10 || (text.data[0] == 'n' && !text_starts(text, "nvidia-smi ")) ||
        text_starts(text, "NVIDIA "))
        return false;
    if (text_starts(text, "No GPU detected via lspci")) {
        struct gpu_evidence *evidence = probe_evidence(parse);
        if (evidence)
            evidence->bus_scanned = true;
        return true;
    }
    if (text_starts(text, "Field \"") && text_has(text, "is not a valid field to query")) {
        probe_remark(parse, VENDOR_NVIDIA, REMARK_BAD_QUERY, first_sentence(text));
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        const struct message *message = &messages[i];
        if (message->start[0] != text.data[0] || message->start[1] != text.data[1] ||
            !text_starts(text, message->start) || (message->needs_block && !probe_in_block(parse)))
            continue;
        probe_remark(parse, message->vendor, message->kind, first_sentence(text));
        return true;
    }
    return false;
}

const struct parser tool_message_parser = {
    .first_bytes = "EFNRUWn",
    .opens_as = STARTS("NVIDIA-SMI", "nvidia-smi", "Failed", "Field", "No A", "No G", "No N",
                       "No d", "Unable", "WARNING", "ERROR", "Error", "ROCk"),
    .line = message_line};

/* How bash, dash, zsh, csh, env, timeout, sudo, srun, Ansible, Docker and Ubuntu say it. */
static bool says_not_found(struct text line)
{
    return text_ends(line, "not found") || text_ends(line, "not found.") ||
           text_ends(line, "No such file or directory") || text_has(line, "command not found: ") ||
           text_has(line, "' not found, ") || text_starts(line, "[Errno 2] ") ||
           text_has(line, "executable file not found");
}

static bool is_path_byte(char c)
{
    return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.' || c == '/';
}

static struct text take_path(struct text *rest)
{
    while (rest->size && !is_path_byte(rest->data[0]))
        *rest = text_from(*rest, 1);
    size_t size = 0;
    while (size < rest->size && is_path_byte(rest->data[size]))
        size++;
    const struct text path = text_head(*rest, size);
    *rest = text_from(*rest, size);
    return path;
}

static bool missing_tool_line(struct parse *parse, const struct line *line)
{
    if (!says_not_found(line->text))
        return false;
    for (struct text rest = line->text; rest.size;) {
        const struct text program = take_path(&rest);
        enum vendor vendor;
        if (!probe_vendor_of_tool(program, &vendor))
            continue;
        struct buffer message = {.arena = &parse->context->arena};
        buffer_printf(&message, "%.*s: command not found", TEXT_ARGS(program));
        probe_remark(parse, vendor, REMARK_ABSENCE, buffer_text(&message));
        buffer_release(&message);
        return true;
    }
    return false;
}

const struct parser missing_tool_parser = {
    .first_bytes = "-/.[COabcdefhklnprstxz",
    .last_bytes = "dy.:ion'H",
    .line = missing_tool_line,
};
