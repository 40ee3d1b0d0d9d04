// What helm, kubectl and sops write or read means the same in a fleet.
import { mkdirSync } from 'node:fs';
import { load as parse, loadAll } from 'js-yaml';
import { expect, it, onTestFinished } from 'vitest';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { apply } from '../../gitops/operations/apply.js';
import { GO_SCHEMA } from '../../lib/yaml-schema.js';
import { operate } from '../support/change.js';
import { cluster, fleetOf, harvesterProvider, resource, synth, toText } from '../support/fleet.js';
import { describeLab, labProgram, output } from '../support/lab/index.js';
import { Sandbox } from '../support/lab/sandbox.js';
import { newAgeKey } from '../support/secrets.js';

const SCALARS = `0755 -0644 +010 00 089 0o17 0O17 -0o17 0_7 0b101 0B11 -0b1_0 0b2 0b 0x1F 0X1F -0x1f +0xA 0x_1F 0xG
  1_000 1_000.5 1__0 1_ _1 -_1 1_e3 1e1_0 1.5_5 .5 -.5 .5_5 ._5 +._5 1. 1.e2 1e3 1E+3 01.50 123e456 1.30 1.2.3 12:30
  1:30.5 2001-01-01 2001-01-01T10:00:00Z 8Gi 1_0Mi y Y n N yes Yes YES yEs no NO on On off OFF oN True FALSE tRue
  ~ Null = "0755" 'no'`.split(/\s+/);

function tools(env = {}) {
  const sandbox = new Sandbox('tools');
  onTestFinished(sandbox.close);
  const options = { cwd: sandbox.folder, env: { ...sandbox.env, SOPS_DISABLE_VERSION_CHECK: '1', ...env } };
  const run = (line: string, input?: string) => {
    const [program, ...args] = line.split(' ');
    return output(labProgram(program), args, { ...options, input });
  };
  return { sandbox, run };
}

function suite() {
  const values = `list:\n${SCALARS.map((each) => `- ${each}\n`).join('')}flow: {mode: 0755, all: [on,0b11]} # off\nx: &x 0X10\nz: *x\n`;

  it('Helm values reach a chart as they would through helm itself', async () => {
    const { sandbox, run } = tools();
    mkdirSync(sandbox.path('templates'));
    sandbox.write('Chart.yaml', 'apiVersion: v2\nname: echo\nversion: 1.0.0\n');
    sandbox.write('templates/echo.yaml', 'seen: {{ toJson .Values | b64enc }}\n');
    const throughHelm = async (text: string) =>
      JSON.parse(atob((parse(await run('helm template . --values=-', text)) as any).seen));
    const expected = await throughHelm(values);
    expect(expected.flow).toEqual({ mode: 493, all: [true, 3] });

    const addon = toText(resource('TenantAddon', 'a', { clusterRef: { name: 'shop' }, addon: 'grafana' }));
    const { all } = synth({
      ...fleetOf([cluster('shop')]),
      'butler.yaml': { name: 'fleet', tool: { version: '0.2.0' } },
      'fleet/teams/web/addon.yaml': `${addon}  values:\n${values.replace(/^(?=.)/gm, '    ')}`,
    });
    const rendered = all('ConfigMap').map(({ data }) => data['values.yaml']);
    expect(await throughHelm(rendered.find((text) => text?.includes('flow:')))).toMatchObject(expected);

    const file = new SourceFile('values.yaml', Buffer.from(values), { isValuesFile: true });
    expect([file.syntaxError, file.documents]).toEqual([undefined, [expected]]);
  });

  it('manifests are read as kubectl reads them', async () => {
    const manifest = `apiVersion: example.com/v1\nkind: Echo\nmetadata: {name: a}\n${values}`;
    const expected = JSON.parse(await tools().run('kubectl label --local -f - -o json a=b', manifest));
    expect(loadAll(manifest, { schema: GO_SCHEMA })).toEqual([{ ...expected, metadata: { name: 'a' } }]);
  });

  const CREATE =
    'kubectl create secret generic db --from-literal=on=0755 --from-literal=empty= --dry-run=client -n web';
  const LIVE = '  uid: 0b5e\n  resourceVersion: "7"\n  creationTimestamp: "2026-01-01T00:00:00Z"\n  labels:\n';

  it.each([
    ['kubectl create', 'yaml', (text: string) => text],
    ['kubectl create', 'json', (text: string) => text],
    ['kubectl get', 'yaml', (text: string) => text.replace('  creationTimestamp: null\n', LIVE)],
  ])('a Secret from %s -o %s, then sops, is rendered and can still be opened', async (_, format, edit) => {
    const { identity, recipient } = await newAgeKey();
    const { run } = tools({ SOPS_AGE_KEY: identity });
    const encrypt = `sops encrypt --age=${recipient} --encrypted-regex=^(data|stringData)$ --filename-override=db.${format}`;
    const text = await run(encrypt, edit(await run(`${CREATE} -o ${format}`)));
    const opened = async (file: string, flags = '') =>
      (parse(await run(`sops decrypt --filename-override=db.yaml${flags}`, file)) as any).data;
    const data = { on: btoa('0755'), empty: '' };
    const team = resource('Team', 'web', { secrets: { ageRecipients: [recipient] } });
    const fleet = { 'fleet/platform/platform.yaml': [team, harvesterProvider()] };

    const { get, warnings } = synth({ ...fleet, [`fleet/teams/web/db.${format}`]: text });
    expect([Object.keys(get('Secret', 'db').metadata), warnings]).toEqual([['name', 'namespace', 'annotations'], []]);
    // Flux does not check the MAC either.
    expect(await opened(toText(get('Secret', 'db')) as string, ' --ignore-mac')).toEqual(data);

    const { intent } = await operate(fleet, apply({ files: [new SourceFile('db', Buffer.from(text))] }));
    expect(await opened(Object.values(intent).find((each) => each.includes('ENC[')))).toEqual(data);
  });
}

describeLab("other tools' files", suite, { needsUpstreamCrds: false });
