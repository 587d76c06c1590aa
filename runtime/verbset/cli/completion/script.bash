_@WORD@_complete() {
    local mode line
    COMPREPLY=()
    {
        read -r mode
        while IFS= read -r line; do COMPREPLY+=("$line"); done
    } < <("${1/#\~/$HOME}" completion reply bash "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null </dev/null)

    case $mode in
        files) compopt -o default 2>/dev/null ;;
        partial) compopt -o nospace 2>/dev/null ;;
    esac
    return 0
}
complete -F _@WORD@_complete @NAME@
