/*
 * NVIDIA's Xid catalog, to code 172. A code is harmless where the catalog says to ignore it or to
 * restart the application. Health tools disagree with it on 63, 92, 94 and 109; we follow them.
 */
#include "facts/xid.h"

#define HARMLESS GPUREPORT_OK, ACTION_NONE
#define RECONFIGURE GPUREPORT_WARN, ACTION_RECONFIGURE
#define SUSPECT GPUREPORT_WARN, ACTION_INSPECT
#define RESET GPUREPORT_FAIL, ACTION_RESET_GPU
#define REBOOT GPUREPORT_FAIL, ACTION_REBOOT

enum { XID_NVLINK5_FIRST = 144, XID_NVLINK5_LAST = 150 };

/* The gaps are codes that current drivers do not use. */
static const struct {
    int32_t first, last;
    struct diagnosis diagnosis;
} catalog[] = {
    {0, 0, {HARMLESS, NULL}},
    {8, 8, {HARMLESS, "a channel stalled"}},
    {11, 11, {HARMLESS, "a bad command stream"}},
    {13, 13, {HARMLESS, "graphics engine exception"}},
    {14, 14, {HARMLESS, "an injected error"}},
    {25, 25, {HARMLESS, "a bad command stream"}},
    {31, 31, {HARMLESS, "memory page fault"}},
    {32, 32, {HARMLESS, "a bad command stream"}},
    {37, 38, {HARMLESS, "context firmware error"}},
    {39, 41, {HARMLESS, "copy engine exception"}},
    {43, 43, {HARMLESS, "stopped processing"}},
    {44, 44, {HARMLESS, "a fault in a context switch"}},
    {45, 45, {HARMLESS, "preemptive cleanup"}},
    {46, 46, {RESET, "the GPU timed out"}},
    {47, 47, {SUSPECT, "video encoder exception"}},
    {48, 48, {RESET, "double-bit ECC error"}},
    {54, 54, {SUSPECT, "a power cable is not plugged in"}},
    {56, 56, {SUSPECT, "display engine error"}},
    {57, 57, {SUSPECT, "memory training failed"}},
    {58, 58, {SUSPECT, "the memory interface is unstable"}},
    {59, 59, {SUSPECT, "power controller error"}},
    {60, 60, {HARMLESS, "security engine exception"}},
    {61, 61, {SUSPECT, "power controller error"}},
    {62, 62, {RESET, "the power controller halted"}},
    {63, 63, {SUSPECT, "a row was remapped or a page retired"}},
    {64, 64, {RESET, "row remapping or page retirement failed"}},
    {65, 65, {SUSPECT, "video encoder exception"}},
    {66, 67, {HARMLESS, "the driver made a forbidden access"}},
    {68, 68, {HARMLESS, "video processor exception"}},
    {69, 69, {HARMLESS, "a bad graphics command"}},
    {70, 72, {HARMLESS, "copy engine exception"}},
    {73, 73, {SUSPECT, "video encoder exception"}},
    {74, 74, {RESET, "NVLink error"}},
    {75, 77, {HARMLESS, "copy engine exception"}},
    {78, 78, {RECONFIGURE, "a vGPU could not start"}},
    {79, 79, {REBOOT, "the GPU has fallen off the bus"}},
    {80, 80, {HARMLESS, "commands arrived damaged"}},
    {82, 82, {HARMLESS, "JPEG decoder exception"}},
    {83, 84, {HARMLESS, "video decoder exception"}},
    {85, 85, {HARMLESS, "copy engine exception"}},
    {86, 86, {HARMLESS, "optical flow engine exception"}},
    {88, 89, {HARMLESS, "video decoder exception"}},
    {92, 92, {SUSPECT, "high rate of single-bit ECC errors"}},
    {93, 93, {HARMLESS, "the InfoROM is being written too often"}},
    {94, 94, {SUSPECT, "contained memory error"}},
    {95, 95, {RESET, "uncontained memory error"}},
    {96, 98, {HARMLESS, "video decoder exception"}},
    {99, 105, {HARMLESS, "JPEG decoder exception"}},
    {106, 107, {HARMLESS, "a test message"}},
    {108, 108, {HARMLESS, "a forbidden access over NVLink"}},
    {109, 109, {HARMLESS, "context switch timeout"}},
    {110, 110, {RESET, "a security check failed"}},
    {119, 119, {RESET, "GSP timeout"}},
    {120, 120, {RESET, "GSP error"}},
    {121, 121, {HARMLESS, "a corrected error on the link to the CPU"}},
    {122, 124, {SUSPECT, "the flash memory could not be accessed"}},
    {125, 125, {SUSPECT, "InfoROM error"}},
    {126, 135, {HARMLESS, "copy engine exception"}},
    {136, 136, {RESET, "an NVLink could not be trained"}},
    {137, 137, {HARMLESS, "a forbidden access over NVLink"}},
    {139, 139, {HARMLESS, "optical flow engine exception"}},
    {140, 140, {RESET, "unrecovered ECC error"}},
    {141, 141, {HARMLESS, "an error on CUDA's fast path"}},
    {142, 142, {SUSPECT, "video encoder exception"}},
    {143, 143, {RESET, "the GPU could not be initialised"}},
    {144, 150, {SUSPECT, "NVLink error"}},
    {151, 151, {REBOOT, "encryption keys could not be rotated"}},
    {152, 153, {HARMLESS, "deep learning accelerator error"}},
    {154, 154, {SUSPECT, "the recovery action changed"}},
    {155, 155, {RESET, "software took an NVLink down"}},
    {156, 156, {RESET, "a compute unit was retired"}},
    {157, 157, {HARMLESS, "no spare compute unit is left"}},
    {158, 158, {RESET, "a fatal timeout"}},
    {159, 159, {SUSPECT, "an error on the coherent link to the CPU"}},
    {160, 160, {HARMLESS, "a memory channel was retired"}},
    {161, 161, {HARMLESS, "no spare memory channel is left"}},
    {162, 162, {HARMLESS, "power smoothing is on again"}},
    {163, 163, {SUSPECT, "power smoothing was turned off"}},
    {164, 164, {SUSPECT, "the power smoothing circuit is nearly worn out"}},
    {165, 165, {SUSPECT, "the power smoothing circuit is worn out"}},
    {166, 166, {SUSPECT, "NVLink error in confidential mode"}},
    {167, 167, {SUSPECT, "a fatal PCIe timeout"}},
    {168, 168, {SUSPECT, "errors have reduced the usable memory"}},
    {169, 169, {SUSPECT, "the security controller halted"}},
    {170, 170, {SUSPECT, "NVLink error in confidential mode"}},
    {171, 171, {RESET, "uncorrectable DRAM error"}},
    {172, 172, {RESET, "uncorrectable SRAM error"}},
};

/* "GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)". Releases reword it. */
static const struct diagnosis *find_recovery(struct text words)
{
    static const struct diagnosis recoveries[] = {
        {HARMLESS, "the GPU needs no recovery"},
        {RESET, "the GPU needs a reset"},
        {REBOOT, "the node needs a reboot"},
        {RESET, "the GPU's peer-to-peer traffic must be drained"},
        {RESET, "the GPU must be drained and reset"},
        {GPUREPORT_FAIL, ACTION_INSPECT, "the GPU asks for a recovery"},
    };
    const int64_t other = (int64_t)COUNT_OF(recoveries) - 1;
    struct text before, after;
    int64_t action;

    if (!text_split(words, " to 0x", &before, &after) || !number_take_int(&after, &action))
        return NULL;
    return &recoveries[action >= 0 && action < other ? action : other];
}

struct diagnosis xid_diagnose(int32_t code, struct text words)
{
    const struct diagnosis *recovery = code == XID_RECOVERY_ACTION ? find_recovery(words) : NULL;

    if (recovery)
        return *recovery;
    if (code >= XID_NVLINK5_FIRST && code <= XID_NVLINK5_LAST && text_has(words, " Fatal"))
        return (struct diagnosis){RESET, "fatal NVLink error"};
    for (size_t i = 0; i < COUNT_OF(catalog) && catalog[i].first <= code; i++)
        if (code <= catalog[i].last)
            return catalog[i].diagnosis;
    return (struct diagnosis){SUSPECT, NULL};
}
