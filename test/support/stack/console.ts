// The shared console as a pod, and a platform admin at its pages, who reaches it through `kubectl port-forward`.
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { field, openPage } from '../console/pages.js';
import { startBrowser } from '../lab/browser.js';
import { eventually, labProgram } from '../lab/index.js';
import { Sandbox } from '../lab/sandbox.js';
import { startTlsFront } from '../lab/tls-front.js';
import { platform } from './fleet.js';
import { GATEWAY } from './network.js';
import type { Stack } from './stack.js';
import { minutes } from './user.js';

/** Where a console with no host name believes itself to be. The tier's network is its own, so the port is free. */
const URL = 'http://localhost:8080';
const [EMAIL, PASSWORD] = ['pat@lab.example', 'correct horse battery'];

/** As docs/guides/console.md says. */
export async function installConsole({ user, gitea }: Stack) {
  const front = await startTlsFront(GATEWAY, () => gitea.url);
  const token = user.file('console-token', await gitea.createUser('console'));
  await gitea.api('PUT', '/repos/alice/fleet/collaborators/console', { permission: 'write' });
  await user.land(
    `butleradm console setup --forge-login console --repository-url ${front.url}/alice/fleet.git --token-file`,
    token,
  );
  await user.land(`butleradm user create --email ${EMAIL} --admin`);
  await user.land(`butleradm user password ${EMAIL} --password-file`, user.file('password', PASSWORD));
  const { imageMirror, chartMirror } = (await user.management.get('butlerinstallation', 'butler')).spec;
  const console = { replicas: 1, caBundle: front.ca };
  await user.land('butlerctl apply -f', user.file('console.yaml', platform({ imageMirror, chartMirror, console })));
  await user.sync();
}

export async function signInToConsole({ user }: Stack, faults: string[]): Promise<Page> {
  const deployment = () => user.management.get('deployment', 'butler-console', 'butler-system');
  await eventually(async () => expect((await deployment()).status.readyReplicas).toBe(1), minutes(10));
  const forward = 'port-forward --namespace=butler-system --address=127.0.0.1 service/butler-console 8080:80';
  const { logs } = new Sandbox('port-forward').spawn(labProgram('kubectl'), forward.split(' '), {
    env: { KUBECONFIG: user.management.kubeconfig },
  });
  const hasPasswords = async () =>
    ((await (await fetch('http://127.0.0.1:8080/api/session')).json()) as any).hasPasswords;
  await eventually(async () => expect(await hasPasswords()).toBe(true), { ...minutes(5), logs });

  const page = await openPage(await startBrowser(), URL, faults);
  await page.goto('/');
  await field(page, 'Email').fill(EMAIL);
  await field(page, 'Password').fill(PASSWORD);
  await page.keyboard.press('Enter');
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
  return page;
}
