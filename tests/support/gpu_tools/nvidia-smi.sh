#!/bin/sh
# Stands in for nvidia-smi on two H100s. $NVIDIA is healthy, old, sick, mismatch or hanging.
# $SAYS is FIELD=VALUE for GPU 1, and $HANGS_ON the start of the arguments that get no answer.
uuid=GPU-9531985d-5d9d-c9f8-1818-e811892f902
case $NVIDIA in
hanging) exec sleep 60 ;;
mismatch)
    echo "Failed to initialize NVML: Driver/library version mismatch"
    exit 18
    ;;
old) driver=470.256.02 ;;
*) driver=580.95.05 ;;
esac

case $* in "${HANGS_ON:-nothing}"*) exec sleep 60 ;; esac

cell() {
    case $NVIDIA:$query:$2 in
    old:--query-gpu:remapped_rows.*) return 1 ;;
    *) [ "$1:$2" != "1:${SAYS%=*}" ] || { echo "${SAYS#*=}" && return; } ;;
    esac
    case $NVIDIA:$1:$2 in
    old:*:compute_cap | old:*:*thresholdExceeded | old:*:fabric.* | old:*:gpu_recovery_action) return 1 ;;
    old:*:reset_status.*) echo No ;;
    sick:1:ecc.errors.uncorrected.volatile.*) echo 2 ;;
    sick:1:remapped_rows.pending) echo Yes ;;
    sick:1:clocks_*) echo 0x0000000000000048 ;;
    sick:1:pcie.link.width.current) echo 8 ;;
    sick:1:gpu_recovery_action) echo Reset ;;
    *:name) echo "NVIDIA H100 80GB HBM3" ;;
    *:memory.total) echo "81559 MiB" ;;
    *:driver_version) echo "$driver" ;;
    *:compute_cap) echo 9.0 ;;
    *:index) echo "$1" ;;
    *:uuid | *:gpu_uuid) echo "$uuid$1" ;;
    *:pci.bus_id) echo "00000000:$1A:00.0" ;;
    *:utilization.gpu) echo "$(($1 * 97)) %" ;;
    *:memory.used) echo "$(($1 * 61000)) MiB" ;;
    *:temperature.gpu) echo "$((30 + $1 * 37))" ;;
    *:power.draw) echo "$((70 + $1 * 520)).25 W" ;;
    *:mig.mode.current) echo Disabled ;;
    *:serial) echo "165082400113$1" ;;
    *:vbios_version) echo 96.00.99.00.0D ;;
    *:power.limit) echo "700.00 W" ;;
    *:persistence_mode | *:ecc.mode.current) echo Enabled ;;
    *:pcie.link.gen.max) echo 5 ;;
    *:fabric.state) echo Completed ;;
    *:fabric.status) echo Success ;;
    *:*thresholdExceeded) echo No ;;
    *:ecc.* | *:fabric.cliqueId | *:remapped_rows.*correctable) echo 0 ;;
    *:retired_pages.pending) echo "[N/A]" ;;
    *:remapped_rows.*) echo No ;;
    *:clocks_throttle_reasons.active) echo 0x0000000000000001 ;;
    *:pcie.link.width.*) echo 16 ;;
    *:gpu_recovery_action) echo None ;;
    *) return 1 ;;
    esac
}

row() {
    row=
    IFS=,
    for field in $fields; do
        value=$(cell "$1" "$field") || {
            echo "Field \"$field\" is not a valid field to query."
            exit 2
        }
        row="${row:+$row, }$value"
    done
    echo "$row"
}

link() {
    case $1:$2:$3:$SAYS in
    -s:1:7:link=*) echo "${SAYS#*=}" ;;
    -s:*) echo 26.562 GB/s ;;
    -e:1:7:recoveries=*) echo "Recovery Errors: ${SAYS#*=}" ;;
    *) echo "Recovery Errors: 0" ;;
    esac
}

query=${1%%=*}
case $1 in
nvlink)
    for gpu in 0 1; do
        echo "GPU $gpu: NVIDIA H100 80GB HBM3 (UUID: $uuid$gpu)"
        for number in 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17; do
            printf '\t Link %s: ' $number
            link "$2" $gpu $number
        done
    done
    ;;
--query-gpu=* | --query-remapped-rows=*)
    fields=${1#*=}
    rows=$(row 0 && row 1) || {
        echo "$rows"
        exit 2
    }
    [ "$2" != --format=csv ] || echo "$fields" | sed 's/,/, /g'
    echo "$rows"
    ;;
--query-compute-apps=*)
    [ -z "$GPU_PID" ] || echo "${uuid}1, $GPU_PID, 60990, /usr/bin/python3 train.py --token=hunter2"
    ;;
*) echo "| NVIDIA-SMI $driver    Driver Version: $driver    CUDA Version: 13.0     |" ;;
esac
