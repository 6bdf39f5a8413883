// Each script hands the line so far to `taskfork __complete`, so it is never out of date.

/** The answer that leaves the word to the shell's own completion of paths. */
export const PATHS = ':paths';

export const SCRIPTS = {
  bash: `_taskfork() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    if [[ $candidate == ${PATHS} ]]; then
      compopt -o default 2>/dev/null
    else
      COMPREPLY+=("$candidate")
    fi
  done < <(command taskfork __complete bash "\${COMP_LINE:0:COMP_POINT}" "\${2-}" 2>/dev/null)
}
complete -F _taskfork taskfork`,

  zsh: `#compdef taskfork
_taskfork() {
  local -a candidates
  candidates=(\${(f)"$(command taskfork __complete zsh "\${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)"})
  if [[ $candidates == ${PATHS} ]]; then
    _files
  else
    _describe taskfork candidates
  fi
}
if [[ $funcstack[1] == _taskfork ]]; then
  _taskfork "$@"
else
  compdef _taskfork taskfork
fi`,

  fish: `function __taskfork_complete
    set -l candidates (command taskfork __complete fish (commandline -cp | string collect) 2>/dev/null)
    if test "$candidates" = ${PATHS}
        __fish_complete_path (commandline -ct)
    else
        string join -- \\n $candidates
    end
end
complete -c taskfork -f -a '(__taskfork_complete)'`,
};

export type Shell = keyof typeof SCRIPTS;
