/* What GPU tools, and the shells and scripts that run them, print when they cannot list GPUs. */
#include "parse/parsers.h"
#include "parse/probe/tool.h"

#define MESSAGE_BYTES_MAX 200

/* Beside the kinds of remark. */
enum { SAYS_BUS_IS_EMPTY = REMARK_COUNT, SAYS_TOOL_IS_MISSING };

#define SAYS(vendor, kind) .meaning = {VENDOR_##vendor, REMARK_##kind}
/* Another program could print it. */
#define SAYS_IN_BLOCK(vendor, kind) .meaning = {VENDOR_##vendor, REMARK_##kind, true}
#define MESSAGE(start, rest, ...) STARTS(start, start rest, __VA_ARGS__)
/* How bash, dash, zsh, csh, env, timeout, sudo, srun, Ansible, Docker and Ubuntu say it. */
#define TOOL_IS_MISSING                                                                            \
    .pattern = "^(?=\\[Errno 2] |.*(?:(?:not found\\.?|No such file or directory)$|command not "   \
               "found: |' not found, |executable file not found))"                                 \
               ".*?(?<![\\w./-])((?:[\\w./-]*/"                                                    \
               ")?(?:(?:nvidia|rocm|amd|xpu|hl)-smi|rocminfo|lspci))(?![\\w./-])",                 \
    .meaning = {0, SAYS_TOOL_IS_MISSING}

static const struct opener messages[] = {
    MESSAGE("NVIDIA-SMI has failed", " because it couldn't communicate", SAYS(NVIDIA, FAILURE),
            .telling = true),
    MESSAGE("NVIDIA-SMI couldn't find", " libnvidia-ml.so library", SAYS(NVIDIA, FAILURE)),
    MESSAGE("Failed to initialize NVML", ": Unknown Error", SAYS(NVIDIA, FAILURE), .telling = true),
    MESSAGE("Failed to properly shut down NVML", ": Function Not Found", SAYS(NVIDIA, FAILURE)),
    MESSAGE("No devices were found", "", SAYS(NVIDIA, FAILURE), .telling = true),
    MESSAGE("No devices found.", "", SAYS_IN_BLOCK(NVIDIA, FAILURE)),
    MESSAGE("Unable to determine the device handle", " for GPU0: Unknown Error",
            SAYS(NVIDIA, FAILURE), .telling = true),
    MESSAGE("Unable to determine the number of GPUs", "", SAYS(NVIDIA, FAILURE)),
    MESSAGE("WARNING: infoROM is corrupted", " at gpu 0000:17:00.0", SAYS(NVIDIA, WARNING)),
    MESSAGE("Field \"", "x\" is not a valid field to query.",
            .pattern = "is not a valid field to query", SAYS(NVIDIA, BAD_QUERY), .telling = true),
    MESSAGE("No NVIDIA GPU", "", SAYS(NVIDIA, ABSENCE), .telling = true),
    /* Under dash the script that prints this also does so where there is no nvidia-smi. */
    MESSAGE("nvidia-smi query failed", "", SAYS(NVIDIA, ABSENCE)),
    MESSAGE("ERROR:root:Driver not initialized", " (amdgpu not found in modules)",
            SAYS(AMD, FAILURE)),
    MESSAGE("ERROR:root:ROCm SMI returned", " 8 (the expected value is 0)", SAYS(AMD, FAILURE)),
    MESSAGE("ERROR:root:Unable to get devices, driver not", " initialized", SAYS(AMD, FAILURE)),
    MESSAGE("ERROR:root:Unable to detect any GPU devices", "", SAYS(AMD, FAILURE)),
    MESSAGE("ROCk module is NOT loaded", ", possibly no GPU devices", SAYS(AMD, FAILURE)),
    MESSAGE("Unable to open /dev/kfd", " read-write", SAYS(AMD, FAILURE)),
    MESSAGE("WARNING: No AMD GPUs specified", "", SAYS(AMD, ABSENCE)),
    MESSAGE("No AMD GPU", "", SAYS(AMD, ABSENCE)),
    MESSAGE("Error: Level Zero Initialization Error", "", SAYS(INTEL, FAILURE)),
    MESSAGE("No device discovered", "", SAYS_IN_BLOCK(INTEL, ABSENCE)),
    MESSAGE("No GPU detected via lspci", "", .meaning = {0, SAYS_BUS_IS_EMPTY}),
    MESSAGE("bash: ", "line 1: nvidia-smi: command not found", TOOL_IS_MISSING, .telling = true),
    MESSAGE("sh: ", "1: rocm-smi: not found", TOOL_IS_MISSING, .telling = true),
    MESSAGE("/bin/sh: ", "1: /usr/bin/lspci: not found", TOOL_IS_MISSING, .telling = true),
    MESSAGE("[Errno 2] ", "No such file or directory: b'nvidia-smi'", TOOL_IS_MISSING),
    HOLDS("not found", "mksh: nvidia-smi: not found", TOOL_IS_MISSING),
    HOLDS("such file or directory", "env: 'nvidia-smi': No such file or directory",
          TOOL_IS_MISSING),
    {0},
};

/* The cause, without the tool's advice: "GPU is lost.  Reboot the system to recover this GPU". */
static struct text first_sentence(struct text line)
{
    return text_head(text_head(line, text_find(line, ". ")), MESSAGE_BYTES_MAX);
}

static void say_tool_is_missing(struct parse *parse, struct text program)
{
    struct buffer message = {.arena = &parse->context->arena};
    enum vendor vendor = VENDOR_OTHER;

    tool_vendor(program, &vendor);
    buffer_printf(&message, "%.*s: command not found", TEXT_ARGS(program));
    tool_remark(parse, vendor, REMARK_ABSENCE, buffer_text(&message));
    buffer_release(&message);
}

static bool message_line(struct parse *parse, const struct line *line)
{
    struct match match;

    if (!parse_match(parse, messages, line->text, &match) ||
        (match.opener->meaning[2] && !tool_in_block(parse)))
        return false;
    const int *meaning = match.opener->meaning;
    if (meaning[1] == SAYS_TOOL_IS_MISSING)
        say_tool_is_missing(parse, match.groups[1]);
    else if (meaning[1] != SAYS_BUS_IS_EMPTY)
        tool_remark(parse, (enum vendor)meaning[0], (enum remark_kind)meaning[1],
                    first_sentence(line->text));
    else if (tool_probing(parse))
        parse_node(parse)->bus_scanned = true;
    return true;
}

const struct parser tool_message_parser = {.openers = messages, .line = message_line};
