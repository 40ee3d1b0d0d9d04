// A person at the console's pages.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import type { Browser } from '../lab/browser.js';
import type { ConsoleLab } from './lab.js';
import { type FleetFiles, PROJECT } from '../fleet.js';
import { eventually, output } from '../lab/index.js';
import type { Sandbox } from '../lab/sandbox.js';
import { consoleFleet, foundIn, gitEnvironment, newSigningKey } from './fleet.js';

/** Waits until it holds the text. */
export const expectText = (locator: Locator, text: string | RegExp) =>
  locator.filter({ hasText: text }).first().waitFor();

export const field = (page: Page, label: string) =>
  page.getByLabel(label, { exact: true }).and(page.locator('input, select'));
export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
export const link = (within: Page | Locator, name: string) => within.getByRole('link', { name, exact: true });
export const planOf = (page: Page) => page.getByRole('region', { name: 'Plan', exact: true });
export const rowOf = (page: Page, name: string) => page.getByRole('row').filter({ has: link(page, name) });
export const goTo = (page: Page, section: string) =>
  link(page.getByRole('navigation', { name: 'Main' }), section).click();
export const phaseOf = (page: Page) => page.getByRole('status', { name: 'Phase' });

/** `faults` gathers uncaught errors, what the CSP blocks, and what the console loads from elsewhere. */
export async function openPage(browser: Browser, origin: string, faults: string[], options?: BrowserContextOptions) {
  const page = await browser.newPage({ baseURL: origin, ...options });
  const isOurs = () => page.url().startsWith(origin);
  page.on('pageerror', (error) => isOurs() && faults.push(error.message));
  page.on(
    'console',
    (message) => /Content.Security.Policy/i.test(message.text()) && isOurs() && faults.push(message.text()),
  );
  page.on('request', (request) => {
    if (isOurs() && !request.isNavigationRequest() && new URL(request.url()).origin !== origin)
      faults.push(request.url());
  });
  return page;
}

/** Through Gitea's own pages, which work without their scripts and styles. */
export async function signInWithGitea(page: Page, { issuer, gitea }: ConsoleLab, name: string, path = '/') {
  await page.context().route(`${issuer.url}/assets/**`, (route) => route.abort());
  await page.goto(path);
  await link(page, 'Continue with Gitea').click();
  await page.locator('[name=user_name]').fill(name);
  await page.locator('[name=password]').fill(gitea.password);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Authorize Application' }).click();
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
}

/** What the server says to a request with this page's session, where the page itself offers no way to make it. */
export const statusOf = (page: Page, path: string, body?: object) =>
  page.evaluate(
    async ([path, body]) => {
      const { csrfToken } = await (await fetch('/api/session')).json();
      const headers = { 'content-type': 'application/json', 'x-csrf-token': csrfToken };
      return (await fetch(path, body ? { method: 'POST', headers, body } : {})).status;
    },
    [path, body && JSON.stringify(body)] as const,
  );

/** Signs in with Gitea outside the window, which saves its pages. */
export async function visitAs(page: Page, lab: ConsoleLab, name: string, path: string) {
  const cookies = [...(await lab.signIn(name)).cookies.values()].map((cookie) => /^(.+?)=(.*)$/.exec(cookie)!);
  await page.context().addCookies(cookies.map(([, name, value]) => ({ name, value, url: lab.url })));
  await page.goto(path);
  return page;
}

/** `butleradm console` in Alice's checkout of `remote.git`, on a dark phone. */
export async function openLocalConsole(sandbox: Sandbox, browser: Browser, files: FleetFiles, faults: string[]) {
  const [cwd, remote] = [sandbox.path('fleet'), sandbox.path('remote.git')];
  await output('git', ['init', '--quiet', '--bare', remote]);
  mkdirSync(cwd);
  const workspace = await foundIn(cwd, { ...consoleFleet(newSigningKey().publicKey), ...files }, { remote });
  const args = [join(PROJECT, 'dist/bin/butleradm.js'), 'console'];
  const command = sandbox.spawn(process.execPath, args, { cwd, env: gitEnvironment('alice') });
  const address = await eventually(() => new URL(/http:\S+#token=\S+/.exec(command.logs())![0]), sandbox);
  const page = await openPage(browser, address.origin, faults, {
    viewport: { width: 390, height: 800 },
    colorScheme: 'dark',
  });
  await page.goto(address.href);
  return { page, workspace };
}
