#!/bin/sh
# Stands in for `amd-smi static` and `amd-smi metric` on three MI300Xs.
for index in 0 1 2; do
    echo "GPU: $index"
    if [ "$1" = static ]; then
        printf '    ASIC:\n        MARKET_NAME: AMD Instinct MI300X\n'
        printf '        TARGET_GRAPHICS_VERSION: gfx942\n'
        printf '    BUS:\n        BDF: 0000:%db:00.0\n' $index
        printf '    VBIOS:\n        VERSION: 022.040.003.043\n    LIMIT:\n        SOCKET_POWER: 750 W\n'
        printf '    DRIVER:\n        NAME: amdgpu\n        VERSION: 6.8.5\n'
        printf '    VRAM:\n        TYPE: HBM\n        SIZE: 196592 MB\n\n'
    else
        printf '    USAGE:\n        GFX_ACTIVITY: 5%d %%\n' $index
        printf '    ECC:\n        TOTAL_UNCORRECTABLE_COUNT: %d\n\n' $((index == 1 ? ${AMD_ECC:-0} : 0))
    fi
done
