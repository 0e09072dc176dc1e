# bash completion for gpureport. Commands, flags and names come from the program itself.

_gpureport_names() {
    "$1" list "$2" 2>/dev/null | sed -n 's/^\([a-z][a-z0-9-]*\) .*/\1/p'
}

_gpureport() {
    local program=$1 current=$2 previous=$3 command=report words='' done_part='' help
    local commands
    commands=$("$program" --help 2>/dev/null | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
        command=${COMP_WORDS[1]}
    fi
    help=$("$program" "$command" --help 2>/dev/null)

    case $previous in
    -f | --format) words=$(_gpureport_names "$program" formats) ;;
    -s | --sections)
        words=$(_gpureport_names "$program" sections)
        [[ $current == *,* ]] && done_part=${current%,*},
        ;;
    list) words='sections formats rules attributes' ;;
    # The help names a flag's choices as a|b|c.
    --[a-z]*) words=$(sed -n "s/^ .*  *${previous//[^a-z0-9-]/} \([a-z]*|[a-z|]*\).*/\1/p" <<<"$help" | tr '|' ' ') ;;
    esac
    if [[ -z $words && $current == -* ]]; then
        words=$(sed -n 's/^  \(-., \|    \)\(--[a-z0-9-]*\).*/\2/p' <<<"$help")
    elif [[ -z $words ]] && ((COMP_CWORD == 1)); then
        words=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -P "$done_part" -W "$words" -- "${current#"$done_part"}")
}

complete -o default -F _gpureport gpureport
