/* The catalog of the kernel's messages about GPUs, behind whatever prefix they were given. */
#include "facts/xid.h"
#include "parse/kernel/stamp.h"
#include "parse/parsers.h"

#define MESSAGE_BYTES_MAX 400

enum message {
    XID,
    FALLEN_OFF_THE_BUS,
    SXID_FATAL,
    SXID_NONFATAL,
    INIT_FAILED,
    PCIE_FATAL,
    PCIE_UNRECOVERED,
    PCIE_NONFATAL,
    RAS_UNCORRECTABLE,
    RAS_POISON,
    RAS_CORRECTABLE,
    BAD_PAGE_LIMIT,
    RESET_BEGUN,
    RESET_FAILED,
    DEVICE_LOST
};

#define FAILS(action, meaning)                                                                     \
    {                                                                                              \
        GPUREPORT_FAIL, ACTION_##action, meaning                                                   \
    }
#define WARNS(meaning)                                                                             \
    {                                                                                              \
        GPUREPORT_WARN, ACTION_INSPECT, meaning                                                    \
    }

static const struct {
    enum event_kind kind;
    struct diagnosis diagnosis; /* an Xid's is in its own catalog */
} events[] = {
    [XID] = {.kind = EVENT_XID},
    [FALLEN_OFF_THE_BUS] = {.kind = EVENT_XID},
    [SXID_FATAL] = {EVENT_SXID, SXID_IS_FATAL},
    [SXID_NONFATAL] = {EVENT_SXID, SXID_IS_NONFATAL},
    [INIT_FAILED] = {EVENT_KERNEL_ERROR, FAILS(REBOOT, "the driver could not start a GPU")},
    [PCIE_FATAL] = {EVENT_KERNEL_ERROR, FAILS(REBOOT, "fatal PCIe error")},
    [PCIE_UNRECOVERED] = {EVENT_KERNEL_ERROR, FAILS(REBOOT, "no recovery from a PCIe error")},
    [PCIE_NONFATAL] = {EVENT_KERNEL_ERROR, WARNS("uncorrected PCIe error")},
    [RAS_UNCORRECTABLE] = {EVENT_KERNEL_ERROR, FAILS(RESET_GPU, "uncorrectable hardware error")},
    [RAS_POISON] = {EVENT_KERNEL_ERROR, WARNS("contained memory error")},
    [RAS_CORRECTABLE] = {EVENT_KERNEL_ERROR, {GPUREPORT_OK, ACTION_NONE, "corrected error"}},
    [BAD_PAGE_LIMIT] = {EVENT_KERNEL_ERROR, FAILS(REPLACE, "too many bad memory pages")},
    [RESET_BEGUN] = {EVENT_KERNEL_ERROR, WARNS("the driver reset a GPU")},
    [RESET_FAILED] = {EVENT_KERNEL_ERROR, FAILS(REBOOT, "a GPU reset failed")},
    [DEVICE_LOST] = {EVENT_KERNEL_ERROR, FAILS(REBOOT, "the GPU has fallen off the bus")},
};

/* A pattern's groups: the whole message, the device, the code and the words after that. */
enum { WHOLE = 1, DEVICE, CODE, WORDS };
/* As in struct event. */
enum { INFERRED = 1, NEEDS_GPU = 2 };

/* A quote ends a message inside JSON. */
#define MEANS(expression, ...) .pattern = "(" expression "[^\"]*)", .meaning = {__VA_ARGS__}
#define BUS_ID "((?:[[:xdigit:]]{4,8}:)?[[:xdigit:]]{2}:[[:xdigit:]]{2})(?:\\.[0-7])?"
#define SXID "SXid \\(PCI:" BUS_ID "\\): *([1-9]\\d{0,8}), +"
/* i915 is left out: it mostly drives the display of a CPU. */
#define GPU_DRIVER "\\b(?:nvidia|nvidia-nvswitch|amdgpu|habanalabs|xe) " BUS_ID ": (?:AER: )?"
#define UNCORRECTED "Uncorrect(?:ed|able) "
#define AMDGPU "amdgpu " BUS_ID ": .*?"
#define SOME "\\b[1-9]\\d* (?:new )?"

static const struct opener messages[] = {
    HOLDS("NVRM: ", "NVRM: Xid (PCI:0000:17:00): 79, pid=1, GPU has fallen off the bus.",
          MEANS("NVRM: +Xid \\((?:PCI:)?([^ )]*)[^)]*\\): *([1-9]\\d{0,8})\\b([^\"]*)", XID)),
    HOLDS("NVRM: ", "NVRM: GPU 0000:17:00.0: GPU has fallen off the bus.",
          MEANS("NVRM: (?:.*?\\b" BUS_ID ")?.*fallen off the bus", FALLEN_OFF_THE_BUS, INFERRED)),
    HOLDS("NVRM: ", "NVRM: GPU 0000:17:00.0: RmInitAdapter failed! (0x24:0x72:1568)",
          MEANS("NVRM: (?:GPU " BUS_ID ": )?RmInitAdapter failed", INIT_FAILED)),
    HOLDS("NVRM: ", "NVRM: GPU 0000:17:00.0: rm_init_adapter failed, device minor number 2",
          MEANS("NVRM: (?:GPU " BUS_ID ": )?rm_init_adapter failed", INIT_FAILED, INFERRED)),

    HOLDS("SXid (", "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 20034, Fatal, Link 3 Fault Up",
          MEANS(SXID "Fatal", SXID_FATAL)),
    HOLDS("SXid (", "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 20034, Severity 1 Engine",
          MEANS(SXID "Severity 1", SXID_FATAL, INFERRED)),
    HOLDS("SXid (", "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 22013, Data {0x0}",
          MEANS(SXID "(?:Severity |Data )", SXID_NONFATAL, INFERRED)),
    HOLDS("SXid (", "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 22013, Non-fatal, Link 3",
          MEANS(SXID, SXID_NONFATAL)),

    HOLDS("PCIe Bus Error", "nvidia 0000:17:00.0: PCIe Bus Error: severity=Uncorrected (Fatal)",
          MEANS(GPU_DRIVER "PCIe Bus Error: severity=" UNCORRECTED "\\(Fatal", PCIE_FATAL)),
    HOLDS("PCIe Bus Error", "xe 0000:17:00.0: PCIe Bus Error: severity=Uncorrected (Non-Fatal)",
          MEANS(GPU_DRIVER "PCIe Bus Error: severity=" UNCORRECTED, PCIE_NONFATAL)),
    HOLDS("PCIe Bus Error", "vfio-pci 0000:17:00.0: PCIe Bus Error: severity=Uncorrected (Fatal)",
          MEANS(BUS_ID ": (?:AER: )?PCIe Bus Error: severity=" UNCORRECTED "\\(Fatal", PCIE_FATAL,
                NEEDS_GPU)),
    HOLDS("(Fatal) error",
          "pcieport 0000:16:01.0: AER: Uncorrected (Fatal) error received: 0000:17:00.0",
          MEANS("AER: (?:Multiple )?" UNCORRECTED "\\(Fatal\\) error [a-z :]+ " BUS_ID, PCIE_FATAL,
                INFERRED | NEEDS_GPU)),
    HOLDS("can't recover", "nvidia 0000:17:00.0: AER: can't recover (no error_detected callback)",
          MEANS(GPU_DRIVER "can't recover", PCIE_UNRECOVERED)),

    HOLDS("amdgpu ", "amdgpu 0000:17:00.0: amdgpu: PCI error: detected callback, state(2)!!",
          MEANS(AMDGPU "PCI error: detected callback, state\\([23]", PCIE_FATAL, INFERRED)),
    HOLDS("amdgpu ", "amdgpu 0000:17:00.0: {1}uncorrectable hardware error(ERREVENT_ATHUB) found",
          MEANS(AMDGPU "uncorrectable hardware error ?\\(", RAS_UNCORRECTABLE)),
    HOLDS("amdgpu ", "amdgpu 0000:17:00.0: 2 uncorrectable hardware errors detected in total",
          MEANS(AMDGPU SOME "uncorrectable hardware errors detected in total", RAS_UNCORRECTABLE,
                INFERRED)),
    HOLDS("amdgpu ", "amdgpu 0000:17:00.0: 1 new uncorrectable hardware errors detected in umc",
          MEANS(AMDGPU SOME "uncorrectable hardware errors", RAS_UNCORRECTABLE)),
    HOLDS("amdgpu ", "amdgpu 0000:17:00.0: 1 new deferred hardware errors detected in umc block",
          MEANS(AMDGPU "(?:" SOME "deferred hardware errors(?! detected in total)|"
                       "[Pp]oison (?:is )?consum)",
                RAS_POISON)),
    HOLDS("amdgpu ", "amdgpu 0000:17:00.0: 1 new correctable hardware errors detected in umc",
          MEANS(AMDGPU SOME "correctable hardware errors(?! detected in total)", RAS_CORRECTABLE)),
    HOLDS("amdgpu ", "amdgpu 0000:17:00.0: amdgpu: Saved bad pages 129 reaches threshold value 128",
          MEANS(AMDGPU "(?:bad pages \\d+ reaches|RAS records:\\d+ exceed) threshold",
                BAD_PAGE_LIMIT)),
    HOLDS("amdgpu ", "amdgpu 0000:17:00.0: amdgpu: GPU reset begin!",
          MEANS(AMDGPU "GPU reset begin", RESET_BEGUN)),
    HOLDS("amdgpu ", "amdgpu 0000:17:00.0: amdgpu: GPU reset(2) failed",
          MEANS(AMDGPU "GPU reset\\(\\d+\\) failed", RESET_FAILED)),
    HOLDS("amdgpu ", "amdgpu 0000:17:00.0: amdgpu: GPU reset end with ret = -62",
          MEANS(AMDGPU "(?:GPU reset end with ret = -|ASIC reset failed|GPU Recovery Failed)",
                RESET_FAILED, INFERRED)),
    HOLDS("amdgpu ", "amdgpu 0000:17:00.0: amdgpu: Fatal error during GPU init",
          MEANS(AMDGPU "Fatal error during GPU init", INIT_FAILED)),
    HOLDS("amdgpu ", "amdgpu 0000:17:00.0: amdgpu: device lost from bus!",
          MEANS(AMDGPU "device lost from bus", DEVICE_LOST)),
    {0},
};

/* Xid 45 names the Xid that led to it, whose own line may have left the ring buffer. */
static void add_cause(struct parse *parse, struct node *node, struct event event, struct text words)
{
    struct text before, after;
    int64_t cause;

    if (!text_split(words, "caused by previous Xid ", &before, &after) ||
        !number_take_int(&after, &cause) || cause <= 0 || cause > INT32_MAX)
        return;
    event.code = (int32_t)cause;
    event.diagnosis = xid_diagnose(event.code, (struct text){0});
    event.inferred = true;
    node_add_event(parse->facts, node, &event);
}

/* rsyslog and the collector fold a run of lines into "message repeated 5 times: ...". */
static uint64_t count_repeats(struct text line)
{
    struct text before;
    int64_t count;

    return text_split(line, "message repeated ", &before, &line) &&
                   number_take_int(&line, &count) && text_starts(line, " times: ") && count > 0 &&
                   count <= UINT32_MAX
               ? (uint64_t)count
               : 1;
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct match match;
    struct node *node = parse_match(parse, messages, line->text, &match) ? parse_node(parse) : NULL;
    if (!node)
        return false;

    const int *meaning = match.opener->meaning;
    struct buffer text = {.arena = &parse->context->arena};
    int64_t code = meaning[0] == FALLEN_OFF_THE_BUS ? XID_FALLEN_OFF_THE_BUS : 0;
    number_parse_int(match.groups[CODE], &code);
    buffer_add(&text, text_head(match.groups[WHOLE], MESSAGE_BYTES_MAX));

    struct event event = {.kind = events[meaning[0]].kind,
                          .code = (int32_t)code,
                          .diagnosis = events[meaning[0]].diagnosis,
                          .device_id = parse_intern(parse, match.groups[DEVICE]),
                          .text = buffer_string(&text),
                          .stamp = kernel_stamp_of(parse, line->text),
                          .origin = parse->origin,
                          .inferred = meaning[1] & INFERRED,
                          .needs_gpu = meaning[1] & NEEDS_GPU};
    event.count = count_repeats(line->text);
    if (event.stamp.time_s)
        event.origin.time_s = event.stamp.time_s;
    if (event.kind == EVENT_XID)
        event.diagnosis = xid_diagnose(event.code, match.groups[WORDS]);
    node_add_event(parse->facts, node, &event);
    add_cause(parse, node, event, match.groups[WORDS]);
    buffer_release(&text);
    return !event.needs_gpu;
}

const struct parser kernel_parser = {.openers = messages, .sees_all = true, .line = read_line};
