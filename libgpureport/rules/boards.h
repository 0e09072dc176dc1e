/* How an NVIDIA GPU is attached, which mostly only its name tells. */
#ifndef RULES_BOARDS_H
#define RULES_BOARDS_H

#include "facts/device.h"

/* A module on a board that wires up all its NVLinks, where a PCIe card needs a bridge. */
bool gpu_is_sxm(const struct device *gpu);
/* Attached to its CPU by NVLink-C2C, so that its PCIe link carries no data. */
bool gpu_is_on_c2c(const struct device *gpu);

#endif
