#!/bin/sh
# Stands in for `lspci -D -nn`, with the cards of the other stand-ins whose variables are set.
echo "0000:00:00.0 Host bridge [0600]: Intel Corporation Device [8086:09a2] (rev 20)"
echo "0000:03:00.0 VGA compatible controller [0300]: ASPEED Technology, Inc. ASPEED Graphics Family [1a03:2000] (rev 52)"
for bus in ${NVIDIA:+0a 1a}; do
    echo "0000:$bus:00.0 3D controller [0302]: NVIDIA Corporation GH100 [H100 SXM5 80GB] [10de:2330] (rev a1)"
done
[ -z "$NVSWITCH" ] || echo "0000:07:00.0 Bridge [0680]: NVIDIA Corporation GH100 [H100 NVSwitch] [10de:22a3] (rev a1)"
for bus in ${AMD:+0b 1b 2b} ${AMD_SMI:+0b 1b 2b}; do
    echo "0000:$bus:00.0 Processing accelerators [1200]: Advanced Micro Devices, Inc. [AMD/ATI] Aqua Vanjaram [Instinct MI300X] [1002:74a1]"
done
for bus in ${INTEL:+0c 1c}; do
    echo "0000:$bus:00.0 Display controller [0380]: Intel Corporation Ponte Vecchio XT (2 Tile) [8086:0bd5] (rev 2f)"
done
for bus in ${GAUDI:+0d 1d}; do
    echo "0000:$bus:00.0 Processing accelerators [1200]: Habana Labs Ltd. Gaudi2 AI Training Accelerator [1da3:1020] (rev 01)"
done
