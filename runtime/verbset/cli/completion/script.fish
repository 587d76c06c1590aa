function __@WORD@_complete
    set -l program (string replace -r '^~' -- $HOME (commandline -opc)[1])
    # Quoted afresh, since fish's quotes follow other rules than those of bash and zsh.
    set -l line (string escape --no-quoted -- (commandline -opc)) (commandline -ct | string collect --allow-empty)
    set -l lines ($program completion reply fish "$line" 2>/dev/null </dev/null)

    if test "$lines[1]" = files
        # An unknown command gets fish's own completion of file names.
        complete --do-complete "__@WORD@_files "(commandline -ct)
    else
        string join \n -- $lines[2..-1]
    end
end

complete -c @NAME@ -e
complete -c @NAME@ -f -k -a '(__@WORD@_complete)'
