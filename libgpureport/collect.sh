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
kernel_age_s=86400
kernel_kinds_max=500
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

copy_until_status() {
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
    output=$( (supervise "$@" &) </dev/null 2>/dev/null | copy_until_status)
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

# area NAME STATE: read, absent, denied or failed.
area() {
    echo "GPUREPORT_AREA: $1 $2"
    areas="$areas $1"
}

# Those that a query of GPUs covers, and any others that are named.
areas_failed() {
    for name in ecc row-remap clocks pcie fabric "$@"; do area "$name" failed; done
}

# area_of_columns NAME PATTERN: what the columns of the last CSV that match say of an area.
area_of_columns() {
    area "$1" "$(show | awk -F ', ' -v wanted="$2" '
        NR == 1 { for (i = 1; i <= NF; i++) kept[i] = $i ~ wanted; next }
        { for (i = 1; i <= NF; i++) if (kept[i]) {
            if ($i ~ /Insufficient Perm/) denied = 1
            else if ($i !~ /^\[|^N\/A/) found = 1
        } }
        END { print denied ? "denied" : found ? "read" : "absent" }')"
}

# nvidia_ask AREA ARGUMENT...: runs nvidia-smi, unless it has hung. Without an answer, says why.
nvidia_ask() {
    asked=$1
    shift
    if [ "$nvidia" = yes ]; then
        run nvidia-smi "$@" && return
        case $result:$output in
        14:*) return 0 ;;
        timeout:*) nvidia=hung && complain FAILED nvidia-smi ;;
        *"all links are in"*) return 0 ;;
        4:*) area "$asked" denied && return 1 ;;
        [23]:* | *[Ss]upport*) area "$asked" absent && return 1 ;;
        esac
    fi
    area "$asked" failed
    return 1
}

# nvidia_query KEY FORMAT FIELDS: a field that the driver does not know fails the whole query, so
# it is dropped and the rest are asked for again.
nvidia_query() {
    fields=$3
    until run nvidia-smi --query-gpu="$fields" --format="$2"; do
        unknown=$(show | sed -n 's/^Field "\([A-Za-z0-9_.]*\)" is not a valid field.*/\1/p' | sed 1q)
        # The remapped rows come and go together.
        case $unknown in remapped_rows.*) unknown='remapped_rows[a-z.]*' ;; esac
        fewer=$(echo ",$fields," | sed -e :again -e "s/,$unknown,/,/" -e "t again" -e 's/^,//; s/,$//')
        [ "$fewer" != "$fields" ] || break
        fields=$fewer
    done
    show
    case $result in
    0) ;;
    14) echo "GPUREPORT_WARNING: nvidia-smi found a corrupted infoROM" ;;
    *)
        [ "$result" != timeout ] || nvidia=hung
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

nvidia_health() {
    rows=remapped_rows.correctable,remapped_rows.uncorrectable,remapped_rows.pending
    rows=$rows,remapped_rows.failure
    wanted=index,uuid,pci.bus_id,serial,vbios_version,power.limit,persistence_mode,ecc.mode.current
    wanted=$wanted,mig.mode.current,utilization.gpu,memory.used,temperature.gpu,power.draw
    wanted=$wanted,ecc.errors.corrected.volatile.total,ecc.errors.uncorrected.volatile.total
    wanted=$wanted,ecc.errors.uncorrected.aggregate.sram.thresholdExceeded,retired_pages.pending
    wanted=$wanted,$rows,clocks_throttle_reasons.active,pcie.link.gen.max,pcie.link.width.current
    wanted=$wanted,pcie.link.width.max,c2c.mode,fabric.state,fabric.status,fabric.cliqueId
    wanted=$wanted,fabric.health.summary,gpu_recovery_action,reset_status.reset_required
    nvidia_query WARNING csv "$wanted" || {
        areas_failed
        return
    }
    area_of_columns ecc ^ecc.errors
    area_of_columns clocks ^clocks
    area_of_columns pcie ^pcie
    area_of_columns fabric ^fabric
    # Older drivers have a query of their own for remapped rows, and older GPUs retire pages.
    if [ "${fields#*remapped_rows}" = "$fields" ] && ! area_of_columns - ^retired | grep -q read; then
        nvidia_ask row-remap --query-remapped-rows="gpu_uuid,$rows" --format=csv || return
        show
    fi
    area_of_columns row-remap "^remapped|^retired"
}

# Of the error counters, which can run to thousands of lines, zeros are kept for the first link only.
nvidia_links() {
    nvidia_ask nvlink nvlink -s || return
    links=$(show | grep -E '^GPU [0-9]+: |Link [0-9]+: |all links are in')
    case $links in
    *[Ll]ink*) put "$links" && area nvlink read ;;
    *) area nvlink absent ;;
    esac
    case $links in *B/s*) ;; *) return ;; esac
    if run nvidia-smi nvlink -e; then
        show | awk '/^GPU [0-9]+: / || (/(CRC|Replay|Recovery) Errors|Total link recovery/ && (/Link 0:/ || $NF != 0))'
    elif [ "$result" = timeout ]; then
        nvidia=hung
        complain FAILED nvidia-smi
    fi
}

# It may run in a container, where systemd does not know of it. One image for a fleet also has it
# on nodes with no NVSwitch, where it exits; since Blackwell, the bus does not show the switches.
fabric_manager() {
    if grep -qs '^nv-fabricmanage' "/proc/"[0-9]*/comm; then
        echo "GPUREPORT_FABRIC_MANAGER: active"
        return
    fi
    have systemctl || return
    run systemctl is-active nvidia-fabricmanager
    case $output in active | inactive | failed) state=$output ;; *) return ;; esac
    if [ "$state" != active ]; then
        run systemctl show -p LoadState nvidia-fabricmanager
        if [ "$output" = LoadState=not-found ]; then
            state="not installed"
        elif [ -z "$nvswitch" ] && [ "$(put "$bus" | grep -c 10de:)" -le 4 ]; then
            state="found no NVSwitch"
        fi
    fi
    echo "GPUREPORT_FABRIC_MANAGER: $state"
}

nvidia_processes() {
    [ "$nvidia" = yes ] || return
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
    for query in "--showuniqueid --showbus --showuse --showtemp --showpower" "--showserial --showvbios --showmaxpower" --showcomputepartition --showpidgpus; do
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

# amd_smi_metrics OPTION...: rocm-smi has no ECC counts, so amd-smi is asked for them beside it too.
amd_smi_metrics() {
    if ! have amd-smi; then
        area ecc absent
    elif run amd-smi metric "$@" --ecc; then
        show
        case $output in *"UNCORRECTABLE_COUNT: "[0-9]*) area ecc read ;; *) area ecc absent ;; esac
    else
        [ "$result" != timeout ] || complain FAILED amd-smi
        case $output in *[Pp]ermission*) area ecc denied ;; *) area ecc failed ;; esac
    fi
}

amd_smi_inventory() {
    owners=unknown
    pass FAILED amd-smi static --asic --board --bus --driver --vram || return
    echo "ROCM_VERSION: $(installed_rocm)"
    # Releases name these options differently, and one that is unknown fails the whole command.
    run amd-smi static --vbios --limit && show
    [ "$result" != timeout ] || complain FAILED amd-smi
    [ "$result" != timeout ]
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
    nvswitch=$(show | grep '0680.*10de:')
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

# Reads a kernel log, and prints "COUNT<tab>KIND<tab>LINE" for the latest line of each kind. Lines
# are of one kind only if they tell of the same device, code and severity.
# shellcheck disable=SC2016 # the dollars are for awk
kernel_filter='
    /^gpureport-/ { said = $0; next }
    /^-- |^Hint: |^No journal/ { next }
    { lines++ }
    !/NVRM: .*(Xid \(|fallen off the bus|RmInitAdapter failed|rm_init_adapter failed)|SXid \(/ &&
        !/PCIe Bus Error: severity=Uncorrect|AER: .*(Uncorrect|can.t recover)/ &&
        !/amdgpu .*(PCI error: detected callback, state\([23]|hardware error|[Pp]oison|threshold)/ &&
        !/amdgpu .*(GPU reset|ASIC reset failed|GPU Recovery Failed|Fatal error during|device lost)/ { next }
    /^\[ *[0-9]+\.[0-9]+\]/ && substr($0, 2) + age < now + 0 { next }
    {
        line = substr($0, 1, 500); gsub(/\t/, " ", line); sub(/\] [^ ]+ kernel: /, "] ", line)
        kind = line; sub(/^\[[^]]*\] */, "", kind); sub(/^.* kernel: /, "", kind)
        if (match(kind, /S?Xid \([^)]*\): *[0-9]+/)) {
            rest = substr(kind, RSTART + RLENGTH); kind = substr(kind, RSTART, RLENGTH)
            if (match(rest, / (Fatal|Non-?fatal|Severity [0-9]|Data |previous Xid [0-9]+)/))
                kind = kind substr(rest, RSTART, RLENGTH)
        } else {
            head = ""
            while (match(kind, /[0-9a-f]+:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f]/)) {
                head = head substr(kind, RSTART, RLENGTH) " "
                kind = substr(kind, 1, RSTART - 1) substr(kind, RSTART + RLENGTH)
            }
            gsub(/0x[0-9a-fA-F]+|[1-9][0-9]*/, "N", kind); kind = head kind
        }
        if (!(kind in count)) { if (kinds == most) { cut = 1; next }; order[++kinds] = kind }
        count[kind]++; latest[kind] = line
    }
    END {
        for (i = 1; i <= kinds; i++) print count[order[i]] "\t" order[i] "\t" latest[order[i]]
        print cut ? "gpureport-cut" : said ? said : lines ? "gpureport-read" : "gpureport-empty"
    }'

# filter_kernel_log COMMAND: adds to $messages. What became of it is then the last word of $output.
filter_kernel_log() {
    # shellcheck disable=SC2016 # the arguments of the inner shell
    run /bin/sh -c "{ $1; } 2>/dev/null"' | awk -v now="$1" -v age="$2" -v most="$3" "$4"' sh "$uptime_s" "$kernel_age_s" "$kernel_kinds_max" "$kernel_filter" || output=gpureport-cut
    messages=$messages$newline$output
}

# Gives a line that has only the seconds since boot a date too.
date_kernel_lines() {
    booted_s=$(sed -n 's/^btime //p' "/proc/stat")
    while read -r count stamp_s line; do
        when=
        if [ -n "$booted_s" ] && [ "$stamp_s" != - ] && [ "$stamp_s" -le $((uptime_s + kernel_age_s)) ]; then
            when=$(date -u -Iseconds -d "@$((booted_s + stamp_s))")
        fi
        case $stamp_s in -) stamp= ;; *) stamp=$(put "$line" | sed 's/\].*/] /') line=${line#*] } ;; esac
        [ "$count" = 1 ] || line="message repeated $count times: $line"
        put "$stamp${when:+[$when] }$line"
    done
} 2>/dev/null

# The ring buffer wraps, and the journal may be closed to this user, which it shows by printing
# nothing. Of each kind of line, the one that has more of them is believed.
kernel_log() {
    messages='' uptime_s=$(sed 's/\..*//' "/proc/uptime" 2>/dev/null)
    journal="journalctl -k -b -q --no-pager -o short-monotonic"
    ! have dmesg || filter_kernel_log "dmesg && echo gpureport-read || echo gpureport-denied"
    ! have journalctl || filter_kernel_log "$journal --since -${kernel_age_s}s | grep . || $journal -n 1"
    put "$messages" | awk -F '\t' '
        NF == 3 && $1 + 0 > count[$2] + 0 { if (!count[$2]) order[++kinds] = $2; count[$2] = $1; line[$2] = $3 }
        END { for (i = 1; i <= kinds; i++) {
            text = line[order[i]]; stamp = "-"
            if (text ~ /^\[ *[0-9]+\.[0-9]+\] /) { stamp = text; sub(/^\[ */, "", stamp); sub(/\..*/, "", stamp) }
            print count[order[i]], stamp, text
        } }' | date_kernel_lines
    case $messages in
    *gpureport-cut*) area kernel-log failed ;;
    *gpureport-read*) area kernel-log read ;;
    *gpureport-*) area kernel-log denied ;;
    *) area kernel-log absent ;;
    esac
}

# A file of a sick adapter can hang its reader too.
network() {
    class="/sys/class/infiniband"
    set -- "$class"/*/ports/*/state
    if [ -e "$1" ]; then
        run grep -sH . "$class"/*/ports/*/state "$class"/*/ports/*/phys_state "$class"/*/ports/*/rate "$class"/*/ports/*/link_layer "$class"/*/fw_ver
        show | sed 's|^.*/class/infiniband/|/sys/class/infiniband/|'
    elif have ibstat; then
        run ibstat
        # With no adapter, old releases fail on a default name.
        case $result:$output in timeout:* | *State:*) ;; *) result=0 output= ;; esac
        show | grep -E "^CA |^ibpanic|Port [0-9]+:|Firmware|[Ss]tate:|Rate:|Link layer:"
    else
        result=0 output=
    fi
    case $result:$output in
    timeout:*) area network failed ;;
    *[Ss]tate:*) area network read ;;
    0:*) area network absent ;;
    *) area network denied ;;
    esac
}

describe_system() {
    echo "GPUREPORT_KERNEL: $(uname -r)"
    sed -n 's/^PRETTY_NAME=/GPUREPORT_OS: /p' /etc/os-release 2>/dev/null | sed 's/"\(.*\)"$/\1/'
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
    echo "GPUREPORT_FORMAT: 2"
    echo "GPUREPORT_TIME: $(date -u -Iseconds 2>/dev/null)"
    areas='' owners='' processes='' slurm='' slurm_hung='' nvidia='' nvswitch='' amd=''
    describe_system

    scan_bus
    if should_run nvidia-smi; then
        if nvidia_inventory; then nvidia=yes; else areas_failed nvlink; fi
    fi
    if should_run rocm-smi; then
        rocm_inventory && amd=rocm
    elif should_run amd-smi; then
        amd_smi_inventory && amd=amdsmi
    fi
    should_run xpu-smi && owners=unknown && pass FAILED xpu-smi discovery --dump 1,2,8,11,16
    should_run hl-smi && owners=unknown && pass FAILED hl-smi --query-aip=name,memory.total,index --format=csv,noheader,nounits

    if [ "$nvidia" = yes ]; then
        nvidia_health
        nvidia_links
        nvidia_processes
    fi
    case $nvidia$bus in yes* | *10de:*) fabric_manager ;; esac
    case $amd in
    rocm)
        rocm_details
        amd_smi_metrics
        ;;
    amdsmi) amd_smi_metrics --usage --power --temperature --mem-usage ;;
    esac
    echo "GPUREPORT_OWNERS: ${owners:-unknown}"
    put "$processes" | describe_processes
    kernel_log
    network
    show_bus
    # What no tool spoke of, such as the NVLinks of a node with no NVIDIA GPU.
    for name in ecc row-remap clocks pcie nvlink fabric; do
        case " $areas " in *" $name "*) ;; *) area $name absent ;; esac
    done
    echo "GPUREPORT_END: complete"
}

main </dev/null
