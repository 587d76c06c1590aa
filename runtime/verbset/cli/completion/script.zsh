#compdef @NAME@

_@WORD@_complete() {
    local program=${${(Q)words[1]}/#\~/$HOME} line="${words[1,CURRENT-1]} $QIPREFIX$PREFIX"
    local -a lines values
    lines=("${(@f)$($program completion reply zsh $line 2>/dev/null </dev/null)}")
    values=("${(@)lines[2,-1]}")

    case $lines[1] in
        files) compset -P '--[^=]#='; _files ;;
        partial) _describe -V @NAME@ values -S '' ;;
        words) _describe -V @NAME@ values ;;
    esac
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _@WORD@_complete
else
    (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
    compdef _@WORD@_complete @NAME@
fi
