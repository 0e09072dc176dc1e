#!/bin/sh
# The gpureport collector: prints what the GPU tools of this node know, for gpureport to read.
# It needs no root, writes no file and changes nothing.
#
# This text is passed as one argument through clush, pdsh and Ansible, which rewrite percent
# signs, template braces, unpaired quotes and continued lines. It must hold none of those.

[ -z "${ZSH_VERSION-}" ] || emulate sh
set +eu
export LC_ALL=C
PATH=$PATH:/usr/sbin:/sbin:/usr/lib/wsl/lib:/opt/rocm/bin
limit_s=${GPUREPORT_TIMEOUT:-20}
case $limit_s in *[!0-9]* | 0) limit_s=20 ;; esac
xid_age_s=86400
newline='
'

have() {
    command -v "$1" >/dev/null 2>&1
}

# Unlike echo, leaves backslashes alone. The octal escape is the percent sign.
text_format=$(printf '\045s')
put() {
    # shellcheck disable=SC2059
    printf "$text_format\n" "$1"
}

# Prints the pid of a command, its output and then its status, or "timeout" if that comes first.
# The timer is a pipe that sleep holds open: under pdsh, which blocks SIGCHLD, wait never returns.
supervise() {
    {
        sleep "$limit_s" &
        echo $!
    } | {
        read -r timer
        {
            /bin/sh -c 'echo $$; exec "$@"' sh "$@" </dev/null 2>&1
            echo "${newline}gpureport-status $?" && kill -KILL "$timer"
        } &
        read -r _
        echo "${newline}gpureport-status timeout"
    }
}

relay() {
    read -r tool
    while IFS= read -r line; do
        [ -z "$line" ] || put "$line"
        case $line in
        "gpureport-status timeout") kill -KILL "$tool" ;;
        "gpureport-status "*) ;;
        *) continue ;;
        esac
        return
    done 2>/dev/null
}

# Sets $output and $result. Nothing waits for the command, as timeout(1) would: a process that is
# stuck in a GPU driver cannot be killed.
run() {
    output=$( (supervise "$@" &) </dev/null 2>/dev/null | relay)
    result=${output##*gpureport-status }
    output=$(put "$output" | sed '$d')
    [ "$result" = 0 ]
}

show() {
    [ -z "$output" ] || put "$output"
}

# complain KEY TOOL: says why the last command failed. A hang is always a failure.
complain() {
    if [ "$result" = timeout ]; then
        echo "GPUREPORT_FAILED: $2 did not answer within $limit_s s"
    else
        echo "GPUREPORT_$1: $2 exited with status $result"
    fi
    owners=unknown
}

# pass KEY TOOL ARGUMENT...: prints the output of a tool as it is.
pass() {
    key=$1
    shift
    run "$@"
    show
    [ "$result" = 0 ] || complain "$key" "$1"
    [ "$result" = 0 ]
}

# nvidia_query KEY FORMAT FIELDS: a field that the driver does not know fails the whole query, so
# it is dropped and the rest are asked for again.
nvidia_query() {
    fields=$3
    until run nvidia-smi --query-gpu="$fields" --format="$2"; do
        unknown=$(show | sed -n 's/^Field "\([a-z0-9_.]*\)" is not a valid field.*/\1/p' | sed 1q)
        fewer=$(echo ",$fields," | sed "s/,$unknown,/,/; s/^,//; s/,\$//")
        [ "$fewer" != "$fields" ] || break
        fields=$fewer
    done
    show
    case $result in
    0) ;;
    14) echo "GPUREPORT_WARNING: nvidia-smi found a corrupted infoROM" ;;
    *)
        complain "$1" nvidia-smi
        return 1
        ;;
    esac
}

installed_cuda() {
    home=${CUDA_HOME:-/usr/local/cuda}
    {
        sed -n '/"cuda" *:/,/}/s/.*"version" *: *"\([0-9.]*\)".*/\1/p' "$home/version.json"
        sed -n 's/^CUDA Version //p' "$home/version.txt"
        run "$home/bin/nvcc" --version || run nvcc --version
        show | sed -n 's/.*, release \([0-9.]*\),.*/\1/p'
    } 2>/dev/null | awk -F. 'NR == 1 { print $1 "." $2 }'
}

nvidia_inventory() {
    nvidia_query FAILED csv,noheader name,memory.total,driver_version,compute_cap || return
    cuda=$(installed_cuda)
    echo "CUDA_VERSION: ${cuda:-N/A}"
}

nvidia_details() {
    wanted=index,uuid,pci.bus_id,utilization.gpu,memory.used,temperature.gpu,power.draw
    wanted=$wanted,mig.mode.current,ecc.errors.uncorrected.volatile.total,retired_pages.pending
    wanted=$wanted,remapped_rows.pending,remapped_rows.failure,clocks_throttle_reasons.active
    wanted=$wanted,pcie.link.width.current,pcie.link.width.max,gpu_recovery_action
    wanted=$wanted,reset_status.reset_required
    nvidia_query WARNING csv "$wanted" || return

    if [ -z "$cuda" ]; then
        run nvidia-smi
        [ "$result" != timeout ] || {
            complain FAILED nvidia-smi
            return
        }
        show | sed -n 's/.*CUDA.* Version: *\([0-9][0-9.]*\).*/GPUREPORT_DRIVER_CUDA: \1/p'
    fi
    if run nvidia-smi --query-compute-apps=gpu_uuid,pid,used_memory,process_name --format=csv,noheader,nounits; then
        # A program can put its arguments into its name, so only the first word is kept.
        processes=$(show | awk -F ', ' '/^GPU-/ && $2 ~ /^[0-9]+$/ {
            split($4, words, " "); sub(/.*\//, "", words[1])
            print $1, $2, ($3 ~ /^[0-9]/ ? $3 + 0 : "-"), (words[1] ~ /^\[/ ? "" : words[1]) }')
        owners=${owners:-listed}
    else
        [ "$result" != timeout ] || complain FAILED nvidia-smi
        owners=unknown
    fi
}

installed_rocm() {
    sed 1q "${ROCM_PATH:-/opt/rocm}/.info/version" 2>/dev/null
}

# One key/value block for each card.
rocm_inventory() {
    text=
    for query in --showproductname "--showmeminfo vram" --showdriverversion; do
        # shellcheck disable=SC2086 # a query may be two words
        run rocm-smi $query
        text=$text$newline$output
        case $text in *"GPU["*) [ "$result" = timeout ] || continue ;; esac
        show
        [ "$result" = 0 ] || complain FAILED rocm-smi
        echo "AMD_GPU:"
        return 1
    done
    put "$text" | awk -v rocm="$(installed_rocm)" '
        function value() { v = $0; sub(/.*:[ \t]+/, "", v); sub(/[ \t\r]+$/, "", v); return v }
        /^Driver version:/ { driver = value() }
        /^GPU\[[0-9]+\]/ {
            card = substr($0, 5) + 0; if (card >= cards) cards = card + 1
            seen[card] = 1
            if (tolower($0) ~ /card series:/) name[card] = value()
            if (/VRAM Total Memory/) size[card] = value()
            if (/GFX Version:/) arch[card] = value()
        }
        END {
            for (card = 0; card < cards; card++) if (card in seen) {
                print "AMD_GPU: true"
                print "GPU_NAME: " name[card]
                print "VRAM_BYTES: " size[card]
                print "DRIVER_VERSION: " driver
                print "ROCM_VERSION: " rocm
                print "GFX_ARCH: " arch[card]
            }
        }'
    put "$text" | grep -e "^GPU.*Used Memory"
    return 0
}

# rocm-smi exits 2 if a card lacks any one sensor, so only a hang counts as a failure here.
rocm_details() {
    for query in "--showuniqueid --showbus --showuse --showtemp --showpower" --showcomputepartition --showpidgpus; do
        # shellcheck disable=SC2086 # a query may be several words
        run rocm-smi $query
        [ "$result" != timeout ] || {
            complain FAILED rocm-smi
            return
        }
        show | grep -e "^GPU"
    done
    case $result:$output in
    0:*"DRM device"* | 0:*"No KFD PIDs"*) owners=${owners:-listed} ;;
    *) owners=unknown ;;
    esac
    processes=$processes$newline$(show | awk '
        /^[0-9 ]+$/ && pid { for (i = 1; i <= NF; i++) print $i, pid, "-" }
        { pid = /^PID [0-9]+ is using/ ? $2 : "" }')
    # Before ROCm 6.1.1 only rocminfo knows the architecture.
    case $text in *"GFX Version"*) return ;; esac
    run rocminfo && show | grep -E "^ *(Name|Uuid|Marketing Name):" | sed "s/ *\$//"
}

amd_smi_inventory() {
    owners=unknown
    pass FAILED amd-smi static --asic --board --bus --driver --vram || return
    echo "ROCM_VERSION: $(installed_rocm)"
}

# Without pciutils, the same lines as from lspci -n.
sysfs_devices() {
    for device in /sys/bus/pci/devices/*; do
        read -r class <"$device/class" && read -r vendor <"$device/vendor" &&
            read -r model <"$device/device" &&
            echo "${device##*/} ${class#0x}: ${vendor#0x}:${model#0x}"
    done 2>/dev/null | sed 's/\( [0-9a-f]\{4\}\)..:/\1:/'
}

# Sets $bus to the display and accelerator devices, or to why they are unknown.
scan_bus() {
    bus=
    if have lspci && { run lspci -D -nn || [ "$result" = timeout ]; }; then
        [ "$result" = 0 ] || {
            bus="GPUREPORT_WARNING: lspci did not answer within $limit_s s"
            return
        }
    else
        output=$(sysfs_devices)
        [ -n "$output" ] || return
    fi
    bus=$(show | grep -E '^[^ ]+ (VGA compatible controller|3D controller|Display controller|Processing accelerators|(Class )?(0300|0302|0380|1200):|[^:]*\[(0300|0302|0380|1200)\])')
    bus=${bus:-No GPU detected via lspci}
}

# Also says which tool the GPUs on the bus are missing.
show_bus() {
    [ -z "$bus" ] || put "$bus"
    case $bus in *NVIDIA* | *10de:*) have nvidia-smi || echo "nvidia-smi: command not found" ;; esac
    case $bus in *Instinct*) have rocm-smi || have amd-smi || echo "rocm-smi: command not found" ;; esac
}

has_work() {
    case $1:$bus in
    nvidia-smi:*[!0-9a-f]10de:* | rocm-smi:*[!0-9a-f]1002:* | amd-smi:*[!0-9a-f]1002:*) have "$1" ;;
    xpu-smi:*[!0-9a-f]8086:* | hl-smi:*[!0-9a-f]1da3:*) have "$1" ;;
    *) return 1 ;;
    esac
}

# One image for a mixed fleet has every tool on every node, and they fail where the GPUs are of
# another make. With no GPU on the bus they all run, since the GPUs may have dropped off it.
should_run() {
    has_work "$1" && return
    for other in nvidia-smi rocm-smi amd-smi xpu-smi hl-smi; do
        has_work $other && return 1
    done
    have "$1"
}

# The first line of each code and GPU, where the kernel log is readable.
recent_xids() {
    run /bin/sh -c "{ dmesg || journalctl -k -b -q --no-pager --since -${xid_age_s}s; } | grep NVRM"
    read -r uptime_s _ 2>/dev/null </proc/uptime
    show | awk -v now="${uptime_s:-0}" -v age="$xid_age_s" '
        /NVRM: .*(Xid \(|fallen off the bus)/ {
            if (/^\[ *[0-9]+\.[0-9]+\]/ && substr($0, 2) + age < now + 0) next
            kind = $0; sub(/.*NVRM: /, "", kind); sub(/,.*/, "", kind)
            if (!seen[kind]++) print
        }'
}

# Reads "GPU PID MEMORY NAME" lines. Jobs and pods are named in the path of a cgroup.
describe_processes() {
    last_job='' job_id=''
    while read -r gpu pid memory name; do
        [ -n "$pid" ] || continue
        [ -n "$name" ] || read -r name _ <"/proc/$pid/comm"
        uid=$(awk '/^Uid:/ { print $2 }' "/proc/$pid/status")
        user=${uid:+$(id -nu "$uid")}
        # From Slurm 26.05 it is a SLUID, which squeue turns into the id of the job.
        job=$(sed -n 's|.*/job_\([0-9][0-9]*\).*|\1|p;s|.*slurmstepd\.scope/\(s[0-9A-Z]\{13\}\).*|\1|p' "/proc/$pid/cgroup" | sed 1q)
        pod=$(sed -n 's|.*pod\([0-9a-f]\{8\}[-_][-_0-9a-f]\{27\}\).*|\1|p' "/proc/$pid/cgroup" | sed 'y/_/-/;1q')
        if [ "$job" != "$last_job" ]; then
            last_job=$job
            slurm='' job_id=''
            if [ -n "$job" ] && [ -z "$slurm_hung" ] && have squeue; then
                run squeue -h -j "$job" -O Partition:200,Account:200,JobID:40 &&
                    slurm=$(show | awk 'NR == 1 { print "partition=" $1, "account=" ($2 == "(null)" ? "" : $2) }')
                case $job in s*) job_id=$(show | awk 'NR == 1 && $3 ~ /^[0-9]+$/ { print $3 }') ;; esac
                [ "$result" != timeout ] || slurm_hung=yes
            fi
        fi
        put "GPUREPORT_PROCESS: gpu=$gpu pid=$pid memory_mib=${memory#-} user=${user:-$uid} job=${job_id:-$job} pod=$pod ${slurm:-partition= account=} name=$name"
    done 2>/dev/null
}

main() {
    echo "===== GPU INFO ====="
    echo "GPUREPORT_NODE: ${SLURMD_NODENAME:-$(uname -n)}"
    echo "GPUREPORT_FORMAT: 1"
    echo "GPUREPORT_TIME: $(date -u -Iseconds 2>/dev/null)"
    owners='' processes='' slurm='' slurm_hung='' nvidia='' amd=''

    scan_bus
    should_run nvidia-smi && nvidia_inventory && nvidia=yes
    if should_run rocm-smi; then
        rocm_inventory && amd=rocm
    elif should_run amd-smi; then
        amd_smi_inventory && amd=amdsmi
    fi
    should_run xpu-smi && owners=unknown && pass FAILED xpu-smi discovery --dump 1,2,8,11,16
    should_run hl-smi && owners=unknown && pass FAILED hl-smi --query-aip=name,memory.total,index --format=csv,noheader,nounits

    [ -z "$nvidia" ] || nvidia_details
    case $amd in
    rocm) rocm_details ;;
    amdsmi) pass WARNING amd-smi metric --usage --power --temperature --mem-usage --ecc ;;
    esac
    echo "GPUREPORT_OWNERS: ${owners:-unknown}"
    put "$processes" | describe_processes
    recent_xids
    show_bus
    echo "GPUREPORT_END: complete"
}

main </dev/null
