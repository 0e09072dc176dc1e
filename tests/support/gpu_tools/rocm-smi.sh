#!/bin/sh
# Stands in for rocm-smi on three MI300Xs. $AMD is healthy, old, partitioned or unloaded.
if [ "${AMD:-unloaded}" = unloaded ]; then
    echo "ERROR:root:Driver not initialized (amdgpu not found in modules)" >&2
    exit 0
fi
slices=1 mode=SPX
[ "$AMD" != partitioned ] || slices=2 mode=DPX

# In a value, @ is the card's number and ? the partition's.
each() {
    index=0
    while [ $index -lt $((3 * slices)) ]; do
        printf 'GPU[%d]\t\t: %s\n' $index "$1" | sed "s/@/$((index / slices))/; s/?/$((index % slices))/"
        index=$((index + 1))
    done
}

echo "============================ ROCm System Management Interface ============================"
for option; do
    case $option in
    --showproductname)
        each "Card Series: 		AMD Instinct MI300X"
        [ "$AMD" = old ] || each "GFX Version: 		gfx942"
        ;;
    --showmeminfo)
        each "VRAM Total Memory (B): 206141652992"
        each "VRAM Total Used Memory (B): 1073741824"
        ;;
    --showdriverversion) echo "Driver version: 6.8.5" ;;
    --showuniqueid) each "Unique ID: 0xc6f877186d76b07@" ;;
    --showserial) each "Serial Number: 69225100112@" ;;
    --showvbios) each "VBIOS version: 113-M3000100-102" ;;
    --showmaxpower) each "Max Graphics Package Power (W): 750.0" ;;
    --showbus) each "PCI Bus: 0000:@B:00.?" ;;
    --showuse) each "GPU use (%): 5@" ;;
    --showtemp) each "Temperature (Sensor junction) (C): 4@.0" ;;
    --showpower) each "Current Socket Graphics Package Power (W): 13@.0" ;;
    --showcomputepartition) each "Compute Partition: $mode" ;;
    --showpidgpus)
        if [ -n "$GPU_PID" ]; then
            printf 'PID %d is using 1 DRM device(s):\n%d \n' "$GPU_PID" $((3 * slices - 1))
        else
            echo "No KFD PIDs currently running"
        fi
        ;;
    esac
done
echo "================================== End of ROCm SMI Log ==================================="
