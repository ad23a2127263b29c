# The words of the command after `dgc run`, one on each line. Fails until the cursor is in it.
function __dgc_command
    set -l words (commandline -opc)
    test "$words[2]" = run; or return
    set -e words[1..2]
    while set -q words[1]
        switch $words[1]
            case --
                string join \n -- $words[2..]
                return 0
            case --sandbox --network --timeout
                set -q words[2]; or return 1
                set words $words[3..]
            case '-*'
                set -e words[1]
            case '*'
                string join \n -- $words
                return 0
        end
    end
    string match -qr '^[^-]' -- (commandline -ct)
end

# Whether dgc's own options are being typed, for one of these subcommands. "shell" stands for none.
function __dgc_in
    __dgc_command >/dev/null; and return 1
    set -l subcommand (commandline -opc)[2]
    contains -- "$subcommand" review run stop doctor clean manifests; or set subcommand shell
    test "$argv" = any; or contains -- $subcommand $argv
end

function __dgc_complete_command
    complete -C (string join ' ' -- (string escape -- (__dgc_command)) (commandline -ct))
end

function __dgc_refs
    git for-each-ref --format='%(refname:short)' 2>/dev/null
end

complete -c dgc -f
complete -c dgc -n '__dgc_command >/dev/null' -a '(__dgc_complete_command)'

set -l first 'test (count (commandline -opc)) = 1'
complete -c dgc -n $first -a review -d 'A read-only review'
complete -c dgc -n $first -a run -d 'One command, confined'
complete -c dgc -n $first -a stop -d 'End the kept boundaries of the project'
complete -c dgc -n $first -a doctor -d 'Check that the sandbox works'
complete -c dgc -n $first -a clean -d 'List what is stored, and free that of gone projects'
complete -c dgc -n $first -a manifests -d 'Print what the kubernetes backend needs'

complete -c dgc -n '__dgc_in any; and not __dgc_in clean stop' -l sandbox -xa 'on read-only' -d 'Confine commands and hooks'
complete -c dgc -n '__dgc_in any; and not __dgc_in run clean stop' -l sandbox -xa off -d 'Confine commands and hooks'
complete -c dgc -n '__dgc_in any; and not __dgc_in clean stop' -l network -xa 'on off' -d 'Let confined commands use the network'
complete -c dgc -n '__dgc_in any' -s h -l help -d 'Show the options'
complete -c dgc -n '__dgc_in any' -l version -d 'Show the version'
complete -c dgc -n '__dgc_in shell review run' -l trust -d "Trust the project's set-up as it is now"

complete -c dgc -n '__dgc_in shell review' -l mode -xa 'default acceptEdits confined plan auto' -d 'The permission mode'
complete -c dgc -n '__dgc_in shell review' -l allow-tool -x -d 'Add an allow rule'
complete -c dgc -n '__dgc_in shell review' -l model -x -d 'The model to ask'
complete -c dgc -n '__dgc_in shell review' -l base-url -x -d 'The endpoint of the model'
complete -c dgc -n '__dgc_in shell review' -l api-key-env -xa '(set -nx)' -d 'The variable with its key'
complete -c dgc -n '__dgc_in shell review' -l think -xa 'default off low medium high xhigh' -d 'How hard the model thinks'
complete -c dgc -n '__dgc_in shell review' -l output-format -xa 'text json' -d 'What one turn or a review prints'

complete -c dgc -n '__dgc_in shell' -l engine -xa 'claude codex gemini dgc' -d "Hand turns to a vendor's CLI"
complete -c dgc -n '__dgc_in shell' -s p -l prompt -x -d 'Run one turn'
complete -c dgc -n '__dgc_in shell' -s c -l continue -d "Go on with the project's last conversation"
complete -c dgc -n '__dgc_in shell' -l resume -d 'Go on with a saved conversation'
complete -c dgc -n '__dgc_in shell' -l classic -d 'Use line mode, not the full screen'

complete -c dgc -n '__dgc_in review' -l staged -d 'Only what is staged'
complete -c dgc -n '__dgc_in review' -l base -xa '(__dgc_refs)' -d 'All since the branch left a ref'
complete -c dgc -n '__dgc_in review' -l commit -xa '(__dgc_refs)' -d 'That commit'

complete -c dgc -n '__dgc_in run' -l keep -d "Use the project's kept boundary"
complete -c dgc -n '__dgc_in run' -l timeout -x -d 'End the command after that many seconds'
complete -c dgc -n '__dgc_in run' -l dry-run -d 'Print the launch, and run nothing'

complete -c dgc -n '__dgc_in doctor' -l json -d 'Report as JSON'
complete -c dgc -n '__dgc_in doctor' -l exercise -d 'Try the tools, with no model'

complete -c dgc -n '__dgc_in clean' -l dry-run -d 'Only list'
