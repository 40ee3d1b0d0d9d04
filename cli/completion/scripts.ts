// Each script holds the whole outline, so pressing Tab starts no program. Where nothing fits, files are offered.
import { shellQuoted } from '../../lib/text.js';
import type { Choice, Outline } from './outline.js';

type Script = (program: string, outline: Outline) => string;

const fishQuoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;

const cases = ({ choices }: Outline, line: (path: string, list: readonly Choice[]) => string): string =>
  [...choices].map(([path, list]) => `    ${line(path, list)}`).join('\n');

/** In the syntax that bash and zsh share: leaves the command's words in `route`, or returns if a value comes next. */
const findRoute = (
  { choices, valueFlags }: Outline,
  typed: string,
  forValue: string,
): string => `  local route='' word skip=''
  for word in ${typed}; do
    if [ -n "$skip" ]; then skip=''; continue; fi
    case "$word" in ${valueFlags.join('|')}) skip=1; continue ;; esac
    case "\${route:+$route }$word" in
    ${[...choices.keys()].filter(Boolean).map(shellQuoted).join('|')}) route="\${route:+$route }$word" ;;
    esac
  done
  if [ -n "$skip" ]; then ${forValue}; fi`;

const bash: Script = (program, outline) => `_${program}() {
  COMPREPLY=()
${findRoute(outline, '"${COMP_WORDS[@]:1:COMP_CWORD-1}"', 'return')}
  local choices current=\${COMP_WORDS[COMP_CWORD]}
  case "$route" in
${cases(outline, (path, list) => `${shellQuoted(path)}) choices=${shellQuoted(list.map(({ word }) => word).join(' '))} ;;`)}
  esac
  for word in $choices; do
    [[ $word == "$current"* && ($current == -* || $word != -*) ]] && COMPREPLY+=("$word")
  done
  return 0
}
complete -o default -F _${program} ${program}
`;

const zsh: Script = (program, outline) => `#compdef ${program}
_${program}() {
${findRoute(outline, '"${(@)words[2,CURRENT-1]}"', '_files; return')}
  local -a choices
  case "$route" in
${cases(outline, (path, list) => `${shellQuoted(path)}) choices=(${list.map(({ word, description }) => shellQuoted(`${word}:${description}`)).join(' ')}) ;;`)}
  esac
  [[ \${words[CURRENT]} == -* ]] || choices=(\${choices:#-*})
  _describe ${program} choices || _files
}
if [ "\${funcstack[1]}" = _${program} ]; then _${program} "$@"; else compdef _${program} ${program}; fi
`;

const fish: Script = (program, outline) => `function __${program}_choices
  set -l route
  set -l skip
  for word in (commandline -opc)[2..]
    if test -n "$skip"
      set skip
    else if contains -- $word ${outline.valueFlags.join(' ')}
      set skip 1
    else if contains -- (string join -- ' ' $route $word) ${[...outline.choices.keys()].filter(Boolean).map(fishQuoted).join(' ')}
      set -a route $word
    end
  end
  test -z "$skip"; or return 1
  set -l choices
  switch "$route"
${cases(outline, (path, list) => `case ${fishQuoted(path)}; set choices ${list.map(({ word, description }) => fishQuoted(`${word}\t${description}`)).join(' ')}`)}
  end
  string match -q -- '-*' (commandline -ct); or set choices (string match -v -- '-*' $choices)
  string join -- \\n $choices
  set -q choices[1]
end
complete -c ${program} -f -n '__${program}_choices >/dev/null' -a '(__${program}_choices)'
`;

export const SCRIPTS = { bash, zsh, fish };
