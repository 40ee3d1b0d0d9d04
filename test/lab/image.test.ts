// No tier builds the image. These hold its recipe to what the pods and the lab use.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT, synth } from '../support/fleet.js';
import { installed, ONLY_PROGRAMS } from '../support/installation.js';
import { describeLab, labProgram, output, run } from '../support/lab/index.js';
import { Sandbox } from '../support/lab/sandbox.js';

const read = (path) => readFileSync(join(PROJECT, path), 'utf8');

describeLab("Butler's image", suite, { needsUpstreamCrds: false });

function suite() {
  it('is published by a workflow that satisfies actionlint', async () => {
    const input = read('.github/workflows/image.yml');
    expect(await run(labProgram('actionlint'), ['-no-color', '-'], { input })).toMatchObject({ status: 0, stdout: '' });
  });

  it("holds the program of each Deployment, since it links all of package.json's", () => {
    const deployments = synth(installed({ ...ONLY_PROGRAMS, domain: 'example.com' })).all('Deployment');
    const programs = deployments.map(({ spec }) => spec.template.spec.containers[0].args[0]);
    const { bin } = JSON.parse(read('package.json'));
    expect(programs.sort()).toEqual(
      Object.keys(bin)
        .filter((name) => name.startsWith('butler-'))
        .sort(),
    );
  });

  it('holds the talosctl that the tests run', async () => {
    const [tested] = /v\d+\.\d+\.\d+/.exec(await output(labProgram('talosctl'), ['version', '--client', '--short']));
    expect(read('Dockerfile')).toContain(`=https://github.com/siderolabs/talos/releases/download/${tested}\n`);
  });

  it('is built with no other talosctl than the pinned one, whatever checksums are served beside it', async () => {
    const [, check] = /^RUN (.*sha256sum.*)$/m.exec(read('Dockerfile'));
    const [, pinned] = /^ARG TALOSCTL_SHA256=([0-9a-f]{64})$/m.exec(read('Dockerfile'));
    const sandbox = new Sandbox('image');
    const own = createHash('sha256').update('another').digest('hex');
    sandbox.write('talosctl-linux-amd64', 'another');
    sandbox.write('sha256sum.txt', `${own}  talosctl-linux-amd64\n`);
    const passesWith = async (TALOSCTL_SHA256) =>
      (await run('sh', ['-c', check], { cwd: sandbox.folder, env: { ...sandbox.env, TALOSCTL_SHA256 } })).status === 0;

    expect([await passesWith(pinned), await passesWith(''), await passesWith(own)]).toEqual([false, false, true]);
  });
}
