/* A node's GPU or network port, whichever sources speak of it, and how GPUs are told apart. */
#ifndef FACTS_DEVICE_H
#define FACTS_DEVICE_H

#include "base/vector.h"
#include "facts/observation.h"

enum vendor { VENDOR_NVIDIA, VENDOR_AMD, VENDOR_INTEL, VENDOR_OTHER, VENDOR_COUNT };
enum gpu_mode {
    MODE_UNKNOWN,
    MODE_EXCLUSIVE,
    MODE_SHARED,
    MODE_MIG,
    MODE_FRACTIONAL,
    MODE_PARTITIONED
};

struct device {
    struct node *node;
    struct observations observed;
    const struct gpu_use *use; /* its owners and samples; never NULL, see gpu_use_of() */

    /* What it is matched by. */
    const char *port; /* "mlx5_0/1"; NULL for a GPU, which has the rest */
    const char *uuid;
    uint64_t pci_slot;
    struct reading index;
    uint32_t listing;  /* the last of its node's listings that named it */
    float guessed_mib; /* a size that may be its total memory, or what is used or free */

    enum vendor vendor : 8;
    enum gpu_mode mode : 8;
    bool from_lspci : 1;       /* no vendor tool listed it */
    bool maybe_more : 1;       /* its probe shows only a node's first card, so gives no count */
    bool maybe_repeat : 1;     /* the bare rows up to its own may be those of several runs */
    bool from_later_input : 1; /* than the first that listed its node's GPUs, which lacked it */
    bool probed : 1;           /* the node's own tools list it */
    bool listed : 1;           /* it is there now, and not only in the history */
    bool stale : 1;            /* its source fell silent on it and went on with others */
    bool allocated : 1;        /* can be so with no holding, where the owner has no name */
    bool owners_known : 1;     /* if it is not allocated, it is free */
    bool exporter_owners : 1;  /* ... on the word of its exporter */
};

typedef VECTOR(struct device *) device_vector;

/* Two of a port's states: the one in which it carries traffic, and that of a broken adapter. */
#define PORT_ACTIVE "Active"
#define PORT_UNREADABLE "Unreadable"

/* What a source says about which GPU it means. Strings are interned; zero is unknown. */
struct identity {
    enum vendor vendor;
    const char *uuid;
    uint64_t pci_slot;
    struct reading index;
    /* With a listing, a GPU that it has not named yet will do, by preference one with these. */
    uint32_t listing;
    const char *name, *arch;
};

/* The device that it means, by UUID, slot, index and then position; or NULL. */
struct device *device_match(const device_vector *devices, const struct identity *identity);
/* Takes on what the identity knows. */
void device_identify(struct arena *arena, struct device *device, const struct identity *identity,
                     struct origin origin);
struct identity device_identity(const struct device *device);

static inline const char *device_text(const struct device *device, enum attribute_id attribute)
{
    return observed_text(&device->observed, attribute);
}

static inline struct reading device_number(const struct device *device, enum attribute_id attribute)
{
    return observed_number(&device->observed, attribute);
}

/* "gpu3", by its index or else its place in the node's list; or a port's name. */
void device_write_subject(struct buffer *out, const struct device *device);

/* The shortest that tells it apart: a GPU's index, else its bus id or UUID; or a port's name. */
void device_write_label(struct buffer *out, const struct device *device);
/* As people read it everywhere: "GPU 3 [0000:5d:00]", by index and then bus id or UUID. */
void device_write_name(struct buffer *out, const struct device *device);

/* The name as every driver version spells it; empty if it is unknown or was cut short. */
struct text gpu_model(const struct device *gpu);
/* Whether its name holds the model as whole words: an A100 is no A10. NULL is any model. */
bool gpu_is_of_model(const struct device *gpu, const char *model);
/* The installed toolkit, or else the highest CUDA that the driver supports; or NULL. */
const struct observation *gpu_toolkit(const struct device *gpu);
const char *gpu_toolkit_name(const struct device *gpu);
/* Equal vendor, name, memory and arch. */
bool gpu_same_kind(const struct device *a, const struct device *b);

/* "NVIDIA", "AMD", "Intel" or "Other". */
const char *vendor_name(enum vendor vendor);
/* The domain, bus and device of "[DOMAIN:]BUS:DEVICE[.FUNCTION]" as one number; 0 if it is none. */
uint64_t pci_slot_of(struct text bus_id);

#endif
