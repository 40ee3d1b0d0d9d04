// Each script, in its own shell.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Scratch } from '../support/cli.js';
import { describeLab, labProgram, output } from '../support/lab/index.js';

const SHELLS = {
  bash: (script: string, line: string) => [
    'bash',
    `source ${script}; COMP_WORDS=(${line.replace(/ $/, " ''")}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
     _butlerctl; printf '%s\\n' "\${COMPREPLY[@]}"`,
  ],
  // Outside a terminal zsh completes nothing, so the two functions that would show the choices print them.
  zsh: (script: string, line: string) => [
    labProgram('zsh'),
    `compdef() { completer=$1 }; _files() {}; _describe() { print -rl -- \${(M)\${(P)2}:#\${words[CURRENT]}*} }
     source ${script}; words=(${line.replace(/ $/, " ''")}); CURRENT=$#words; $completer`,
  ],
  fish: (script: string, line: string) => [labProgram('fish'), `source ${script}; complete -C '${line}'`],
};

describeLab(
  'completion',
  () => {
    const home = new Scratch();
    afterAll(() => home.remove());

    describe.each(Object.keys(SHELLS))('in %s', (shell) => {
      const script = join(home.folder, `.${shell}`);
      beforeAll(async () => home.write({ [`.${shell}`]: (await home.ok(`butlerctl completion ${shell}`)).stdout }));

      it.each([
        ['butlerctl cl', ['cluster']],
        ['butlerctl cluster pool ', ['add', 'remove']],
        ['butlerctl --repo cluster pr me', ['merge']],
        ['butlerctl cluster scale list -n web --dr', ['--dry-run']],
        ['butlerctl synth --ch', ['--check']],
        ['butlerctl apply -f cl', []],
      ])('offers for "%s": %j', async (line, expected) => {
        const [program, code] = SHELLS[shell](script, line);
        const printed = await output(program, ['-c', code], { cwd: home.folder, env: home.env });
        expect(printed.match(/^[\w-]+/gm) ?? []).toEqual(expected);
      });
    });
  },
  { needsUpstreamCrds: false },
);
