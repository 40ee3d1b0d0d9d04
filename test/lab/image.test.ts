// No tier builds the image. These hold its recipe to what the pods and the lab use.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT } from '../support/fleet.js';
import { describeLab, labProgram, output, run } from '../support/lab/index.js';

const read = (path) => readFileSync(join(PROJECT, path), 'utf8');

describeLab("Butler's image", suite, { needsUpstreamCrds: false });

function suite() {
  it('is published by a workflow that satisfies actionlint', async () => {
    const input = read('.github/workflows/image.yml');
    expect(await run(labProgram('actionlint'), ['-no-color', '-'], { input })).toMatchObject({ status: 0, stdout: '' });
  });

  it('holds the talosctl that the tests run, and checks the sum of all that it downloads', async () => {
    const [tested] = /v\d+\.\d+\.\d+/.exec(await output(labProgram('talosctl'), ['version', '--client', '--short']));
    const dockerfile = read('Dockerfile').replaceAll('\\\n', '');
    const downloads = dockerfile.split('\n').filter((line) => line.includes('https://'));

    expect(downloads.join()).toContain(`/download/${tested}/talosctl-linux-amd64`);
    for (const line of downloads) expect(line).toMatch(/^ADD .*--checksum=sha256:[0-9a-f]{64} /);
  });
}
