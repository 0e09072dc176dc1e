#include "facts/gpu_use.h"

#include "facts/facts.h"

const struct gpu_use gpu_unused;

struct gpu_use *gpu_use_of(struct facts *facts, struct device *gpu)
{
    if (gpu->use != &gpu_unused)
        return (struct gpu_use *)gpu->use;
    struct gpu_use *use = ARENA_NEW(&facts->context->arena, struct gpu_use);
    if (use)
        gpu->use = use;
    return use ? use : &facts->spare_use;
}
