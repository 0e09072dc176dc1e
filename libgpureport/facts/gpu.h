/* A physical GPU as a node's own tools describe it. Strings are interned, and NULL if unknown. */
#ifndef FACTS_GPU_H
#define FACTS_GPU_H

#include "base/number.h"
#include "base/vector.h"

enum vendor { VENDOR_NVIDIA, VENDOR_AMD, VENDOR_INTEL, VENDOR_OTHER, VENDOR_COUNT };

/* NVML's bits for why clocks are held down. The others are normal on a healthy card. */
enum slowdown {
    SLOWDOWN_HARDWARE = 0x8,
    SLOWDOWN_SOFTWARE_THERMAL = 0x20,
    SLOWDOWN_HARDWARE_THERMAL = 0x40,
    SLOWDOWN_POWER_BRAKE = 0x80
};

struct gpu_process {
    int64_t pid;
    const char *name, *user;
    const char *job, *account, *partition; /* Slurm's */
    const char *pod_uid;                   /* Kubernetes', from the process's cgroup */
    struct reading memory_mib;
};

/* What only a fuller query than the inventory line gives. */
struct gpu_detail {
    const char *uuid, *bus_id;
    uint64_t pci_slot; /* pci_slot_of(bus_id), which is equal however a tool spells the id */
    struct reading index;

    struct reading utilization; /* 0 to 100 */
    struct reading memory_used_mib, temperature_c, power_w;
    VECTOR(struct gpu_process) processes;
    bool mig_enabled;
    bool partitioned; /* an AMD card in DPX, QPX or CPX mode */
    bool is_slice;    /* a further partition of such a card; settling drops it */

    struct reading ecc_uncorrected; /* volatile: since the driver was loaded */
    struct reading pcie_width, pcie_width_max;
    uint32_t slowdown; /* enum slowdown */
    bool awake;        /* the clock reasons were read, and idling is not among them */
    bool remap_pending, remap_failed, retirement_pending;
    const char *recovery_action; /* set when the GPU asks for one, such as "Reset" */
    const char *fault;           /* set when the tool could not read it: "ERR!", "GPU is lost" */
};

struct gpu {
    const char *name, *driver, *arch;
    const char *toolkit; /* "CUDA 12.4", "ROCm 6.0.0-12568" */
    struct reading vram_mib;
    struct gpu_detail *detail; /* NULL when the log has none */
    enum vendor vendor;
    bool toolkit_from_banner; /* the highest CUDA that the driver supports, not an installed one */
    bool from_lspci;          /* no vendor tool listed it */
    bool maybe_more;          /* its probe shows only a node's first card, so gives no count */
};

/* "NVIDIA", "AMD", "Intel" or "Other". */
const char *vendor_name(enum vendor vendor);

/* The domain, bus and device of "[DOMAIN:]BUS:DEVICE[.FUNCTION]" as one number; 0 if it is none. */
uint64_t pci_slot_of(struct text bus_id);

/* Equal vendor, name, memory and arch. */
bool gpu_same_kind(const struct gpu *a, const struct gpu *b);
/* Equal in all but their details, as a node's cards usually are. */
bool gpu_alike(const struct gpu *a, const struct gpu *b);

#endif
