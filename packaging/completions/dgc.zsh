#compdef dgc

_dgc_refs() {
    compadd "$@" - ${(f)"$(git for-each-ref --format='%(refname:short)' 2>/dev/null)"}
}

local subcommand modes='on off read-only'
local -a specs model
local trust="--trust[trust the project's set-up as it is now]"
model=(
    $trust
    '--mode=[the permission mode]:mode:(default acceptEdits confined plan auto)'
    '*--allow-tool=[add an allow rule]:rule: '
    '--model=[the model to ask]:name: '
    '--base-url=[the endpoint of the model]:URL: '
    '--api-key-env=[the variable with its key]:variable:_parameters -g "*export*"'
    '--think=[how hard the model thinks]:level:(default off low medium high xhigh)'
    '--output-format=[what one turn or a review prints]:format:(text json)'
)

if (( CURRENT > 2 )) && [[ $words[2] != -* ]]; then
    subcommand=$words[2]
    shift words
    (( CURRENT-- ))
fi

case $subcommand in
review)
    specs=(
        $model
        '(--base --commit)--staged[only what is staged]'
        '(--staged --commit)--base=[all since the branch left a ref]:ref:_dgc_refs'
        '(--staged --base)--commit=[that commit]:ref:_dgc_refs'
    ) ;;
run)
    # _arguments loses its place after a `--`, so the start of the command is found here.
    local -i start=2
    while (( start < CURRENT )) && [[ $words[start] == -* && $words[start] != -- ]]; do
        [[ $words[start] == --(sandbox|network|timeout) ]] && (( start++ ))
        (( start++ ))
    done
    if (( start < CURRENT )) || [[ $start == $CURRENT && $words[start] != -* ]]; then
        [[ $words[start] == -- ]] && (( start++ ))
        words=("${(@)words[start,-1]}")
        (( CURRENT -= start - 1 ))
        _normal
        return
    fi
    modes='on read-only'
    specs=(
        $trust
        "--keep[use the project's kept boundary]"
        '--timeout=[end the command after that long]:seconds: '
        '--dry-run[print the launch, and run nothing]'
    ) ;;
doctor)
    specs=(
        '(--exercise)--json[report as JSON]'
        '(--json)--exercise[try the tools, with no model]'
    ) ;;
clean) specs=('--dry-run[only list]') ;;
manifests|stop) ;;
*)
    specs=(
        $model
        "--engine=[hand turns to a vendor's CLI]:engine:(claude codex gemini dgc)"
        '(-p --prompt)'{-p,--prompt=}'[run one turn]::prompt: '
        '(-c --continue --resume)'{-c,--continue}"[go on with the project's last conversation]"
        '(-c --continue)--resume=[go on with a saved conversation]::id:( )'
        '--classic[use line mode, not the full screen]'
    )
    (( CURRENT > 2 )) || specs+=('1:subcommand:((
        review\:"a read-only review"
        run\:"one command, confined"
        stop\:"end the kept boundaries of the project"
        doctor\:"check that the sandbox works"
        clean\:"list what is stored, and free that of gone projects"
        manifests\:"print what the kubernetes backend needs"))') ;;
esac

[[ $subcommand == (clean|stop) ]] || specs+=(
    "--sandbox=[confine commands and hooks]:mode:($modes)"
    '--network=[let confined commands use the network]:state:(on off)'
)

_arguments -S $specs \
    '(- *)'{-h,--help}'[show the options]' \
    '(- *)--version[show the version]'
