#include "rules/boards.h"

static bool is_any_of(const struct device *gpu, const char *const *models)
{
    while (*models && !gpu_is_of_model(gpu, *models))
        models++;
    return *models != NULL;
}

#define IS_ANY_OF(gpu, ...) is_any_of(gpu, (const char *const[]){__VA_ARGS__, NULL})

/* Since Hopper it is the cards that are marked. A lone GH200 has no peer to link to. */
bool gpu_is_sxm(const struct device *gpu)
{
    return text_has(text_of(device_text(gpu, ATTR_NAME)), "SXM") ||
           (IS_ANY_OF(gpu, "H100", "H200", "H800", "H20", "B100", "B200", "B300", "GB200",
                      "GB300") &&
            !IS_ANY_OF(gpu, "PCIe", "NVL", "CNX"));
}

bool gpu_is_on_c2c(const struct device *gpu)
{
    const char *mode = device_text(gpu, ATTR_C2C_MODE);

    return mode ? text_is_nocase(text_of(mode), "Enabled")
                : IS_ANY_OF(gpu, "GH200", "GB200", "GB300", "GB10");
}
