# shellcheck shell=bash
# Completion for topple. It asks the program for its commands, flags and choices.

# A flag that is given a wrong value names the right ones. With no input, nothing else happens.
_topple_choices() {
    "$1" "$2" "$3=?" 2>&1 | sed -n 's/.*: expected .*one of //p' | tr -d ,
}

_topple_flags() {
    "$1" "$2" --help 2>/dev/null | sed -n '/^Options:/,/^Example/s/^  \(-[a-z], \)\{0,1\}\(--[a-z-]*\).*/\2/p'
}

_topple() {
    local program=${1/#\~\//$HOME/} word=$2 before=$3 command=${COMP_WORDS[1]} words=""
    # Bash splits --mode=path at the sign.
    if [[ $word == = ]]; then
        word=""
    elif [[ $before == = ]]; then
        before=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        words="$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p') --help --version"
    elif [[ $word == -* ]]; then
        words=$(_topple_flags "$program" "$command")
    elif [[ $before == --?* && $command != new && $command != schema ]]; then
        words=$(_topple_choices "$program" "$command" "$before")
    elif ((COMP_CWORD == 2)); then
        case $command in
        new) words=$("$program" new | cut -d ' ' -f 1) ;;
        figure) words="strip strobe plot sdf" ;;
        schema) words="scene batch" ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# Where there is nothing to offer, bash completes file names.
complete -o default -F _topple topple
