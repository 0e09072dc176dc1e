#compdef gpureport
# Commands, flags and names come from the program itself.

local program=$words[1] command=report row action
local -a commands specs match mbegin mend expl

commands=(${(f)"$($program --help 2>/dev/null | sed -n '/^Commands/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
if (( CURRENT > 2 && ${commands[(I)${(b)words[2]}:*]} )); then
    command=$words[2]
    shift words
    (( CURRENT-- ))
elif (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then
    _describe command commands
fi

for row in ${(f)"$($program $command --help 2>/dev/null)"}; do
    [[ $row =~ '^  (-([a-zA-Z]), |    )(--[a-z0-9-]+)( ([^ ]+))? *(.*)$' ]] || continue
    local letter=$match[2] flag=$match[3] argument=$match[5] help=${match[6]//[\[\]:]/}
    case $flag:$argument in
    *:) action= ;;
    --format:*) action=":format:($($program list formats | cut -d' ' -f1 | xargs))" ;;
    --sections:*) action=":section:_values -s , section $($program list sections | cut -d' ' -f1 | xargs)" ;;
    *:*\|*) action=":choice:(${argument//|/ })" ;;
    *) action=":${argument//:/}:_files" ;;
    esac
    specs+=("*${flag}[$help]$action")
    [[ -n $letter ]] && specs+=("*-${letter}[$help]$action")
done

if [[ $command == list ]]; then
    _arguments $specs '1:list:(sections formats rules attributes)'
else
    _arguments $specs '*:input:_files'
fi
