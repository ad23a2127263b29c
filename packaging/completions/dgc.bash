# shellcheck shell=bash
# shellcheck disable=SC2207 # macOS's bash has no mapfile.

_dgc_options() {
    local model='--trust --mode --allow-tool --model --base-url --api-key-env --think --output-format'
    echo -h --help --version
    [[ $1 == clean || $1 == stop ]] || echo --sandbox --network
    case $1 in
    review) echo "$model" --staged --base --commit ;;
    run) echo --trust --keep --timeout --dry-run ;;
    doctor) echo --json --exercise ;;
    clean) echo --dry-run ;;
    manifests | stop) ;;
    *) echo "$model" --engine -p --prompt -c --continue --resume --classic ;;
    esac
}

# Fails for an option that takes no value.
_dgc_values() {
    case $1 in
    --sandbox) if [[ ${COMP_WORDS[1]} == run ]]; then echo on read-only; else echo on off read-only; fi ;;
    --network) echo on off ;;
    --mode) echo default acceptEdits confined plan auto ;;
    --think) echo default off low medium high xhigh ;;
    --engine) echo claude codex gemini dgc ;;
    --output-format) echo text json ;;
    --api-key-env) compgen -e ;;
    --base | --commit) git for-each-ref --format='%(refname:short)' 2>/dev/null || true ;;
    --allow-tool | --model | --base-url | -p | --prompt | --timeout) ;;
    *) return 1 ;;
    esac
}

# Completes the command after `dgc run`. Fails while the cursor is still among dgc's options.
_dgc_command() {
    local i=2
    while ((i < COMP_CWORD)) && [[ ${COMP_WORDS[i]} == -* && ${COMP_WORDS[i]} != -- ]]; do
        if [[ ${COMP_WORDS[i + 1]} == = ]]; then
            ((i += 2))
        elif _dgc_values "${COMP_WORDS[i]}" >/dev/null; then
            ((i += 1))
        fi
        ((i += 1))
    done
    if ((i < COMP_CWORD)) && [[ ${COMP_WORDS[i]} == -- ]]; then
        ((i += 1))
    elif ((i > COMP_CWORD)) || [[ ${COMP_WORDS[i]} == -* ]]; then
        return 1
    fi
    if declare -F _command_offset >/dev/null; then
        _command_offset "$i"
    elif ((i == COMP_CWORD)); then
        COMPREPLY=($(compgen -c -- "${COMP_WORDS[i]}"))
    else
        compopt -o default 2>/dev/null || true
    fi
}

_dgc() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} choices choice
    COMPREPLY=()
    if [[ ${COMP_WORDS[1]} == run ]] && ((COMP_CWORD > 1)) && _dgc_command; then
        return
    fi
    # bash makes three words of OPTION=VALUE.
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=
    if ! choices=$(_dgc_values "$option"); then
        choices=$(_dgc_options "${COMP_WORDS[1]}")
        ((COMP_CWORD > 1)) || choices="review run stop doctor clean manifests $(_dgc_options '')"
    fi
    # Not `compgen -W`, which would run a $(...) in the name of a branch. For the same reason such a
    # name is quoted on its way to the command line.
    for choice in $choices; do
        [[ $choice != "$word"* ]] || COMPREPLY+=("$(printf %q "$choice")")
    done
}

complete -F _dgc dgc
