// Real: Chromium, the built console and status controller, the API server, and Gitea as forge and issuer.
// The test plays Flux, and writes the status of Cluster API's objects and the releases.
import { readFileSync } from 'node:fs';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { ConsoleClient } from '../support/console/client.js';
import { hashPassword } from '../../gitops/secrets/password.js';
import { clusterOf, emailOf, person } from '../support/console/fleet.js';
import { type ConsoleLab, secretOf, startConsoleLab } from '../support/console/lab.js';
import {
  button,
  expectText,
  field,
  goTo,
  link,
  openLocalConsole,
  openPage,
  phaseOf,
  planOf,
  rowOf,
  signInWithGitea,
  statusOf,
  visitAs,
} from '../support/console/pages.js';
import { consoleServerCases } from '../support/console/server-cases.js';
import { fleetOf, resource, synth } from '../support/fleet.js';
import { type Browser, startBrowser } from '../support/lab/browser.js';
import { describeLab, eventually, output } from '../support/lab/index.js';
import { Sandbox } from '../support/lab/sandbox.js';
import { prepareForController, startController } from '../support/status-controller.js';
import { healthyStatus } from '../support/upstream-status.js';

const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';
const CLUSTER_API = ['clusters', 'machinedeployments', 'machinesets', 'machines'].map(
  (plural) => `cluster-api/cluster.x-k8s.io_${plural}.yaml`,
);

let browser: Browser;
const faults: string[] = [];

function inTheCluster() {
  let lab: ConsoleLab;
  let olga: Page;
  let visitor: Page | undefined;
  const pulls = async () => (await lab.gitea.api('GET', '/repos/alice/fleet/pulls?state=all')).body;
  const cart = { action: 'create', namespace: 'payments', name: 'cart-2' };

  /** They take turns at one window, since each costs seconds. */
  const visitorSignedInAs = async (name: string, path: string) =>
    visitAs((visitor ??= await openPage(browser, lab.url, faults)), lab, name, path);
  async function makeHealthy(kinds: object[]) {
    for (const type of kinds)
      for (const object of (await lab.kube.list<any>(type as any, { namespace: 'payments' })).items)
        await lab.kube.patchStatus(object, { ...object.metadata, resourceVersion: undefined }, healthyStatus(object));
  }

  beforeAll(async () => {
    const files = {
      'fleet/platform/pat.yaml': person('pat', { authType: 'local', isPlatformAdmin: true }),
      'fleet/teams/search/gus.yaml': resource(
        'ClusterAccess',
        'gus',
        { clusterRef: { name: 'index' }, user: emailOf('gus'), role: 'viewer' },
        { namespace: 'search' },
      ),
    };
    lab = await startConsoleLab({ files, apiServer: { crds: [...CLUSTER_API, 'capi-steward'], flux: true } });
    await lab.gitea.api('PUT', '/repos/alice/fleet/collaborators/olga', { permission: 'read' });
    await lab.kube.create(secretOf('butler-password-pat', { hash: await hashPassword('correct horse battery') }));
  });
  afterAll(() => lab?.stop());

  it('signs in with Gitea, plans a cluster, and proposes it as a pull request', async () => {
    olga = await openPage(browser, lab.url, faults);
    await signInWithGitea(olga, lab, 'olga');
    await link(olga, 'New cluster').click();
    await field(olga, 'Name').fill('cart');
    await field(olga, 'Workers').fill('40');
    await expectText(olga.getByRole('alert'), 'over its quota of nodes: 43, where 30 is the limit');
    await expectText(planOf(olga), 'This change is refused');
    expect(await button(olga, 'Propose').isDisabled()).toBe(true);

    await field(olga, 'Workers').fill('2');
    await expectText(planOf(olga), /This change is safe.*Create cluster payments\/cart.*2 machines added.*3 → 5 of 30/);
    expect(await pulls()).toEqual([]);
    await button(olga, 'Propose').click();

    const [onGitea] = await Promise.all([
      olga.context().waitForEvent('page'),
      link(olga, 'Open the pull request').click(),
    ]);
    await expectText(onGitea.locator('body'), /Create cluster payments\/cart[^]*2 machines added/);
    expect(await pulls()).toMatchObject([
      { html_url: onGitea.url(), user: { login: 'console' }, body: expect.stringContaining(emailOf('olga')) },
    ]);
    await onGitea.close();
  });

  it('shows a viewer the proposal, and the server refuses what he would propose', async () => {
    const vic = await visitorSignedInAs('vic', '/proposals/1');
    await expectText(planOf(vic), '2 machines added');
    expect(await button(vic, 'Close').count()).toBe(0);
    await goTo(vic, 'Fleet');
    await rowOf(vic, 'shop').waitFor();
    expect(await link(vic, 'New cluster').count()).toBe(0);

    await vic.evaluate("history.pushState(null, '', '/clusters/payments/shop/scale')");
    await field(vic, 'Workers').fill('1');
    await expectText(vic.getByRole('alert'), 'your role does not let you');
    expect(await button(vic, 'Propose').isDisabled()).toBe(true);
    expect(await statusOf(vic, '/api/proposals', cart)).toBe(403);
    expect(await statusOf(vic, '/api/proposals/1/close', {})).toBe(403);
    expect(await pulls()).toMatchObject([{ state: 'open' }]);
  });

  it('offers the holder of a grant no tab that would be empty for lack of rights', async () => {
    await lab.gitea.createUser('gus');
    const gus = await visitorSignedInAs('gus', '/clusters/search/index');
    await expectText(gus.getByRole('navigation', { name: 'Cluster' }), /^Overview$/);
    await goTo(gus, 'Fleet');
    await gus.getByRole('region', { name: 'Phases' }).waitFor();
    expect(await gus.getByRole('region', { name: /^(Quota|Address) use$/ }).count()).toBe(0);
  });

  it("shows another team's admin nothing of it, and the server refuses him", async () => {
    const sam = await visitorSignedInAs('sam', '/clusters/payments/shop');
    await expectText(sam.getByRole('alert'), 'there is no such cluster that you may see');
    await expectText(sam.getByRole('status', { name: 'Connection' }), 'Live');
    for (const [section, text] of Object.entries({
      Fleet: 'index',
      Proposals: 'Nothing is waiting',
      Teams: 'Search',
    })) {
      await goTo(sam, section);
      await expectText(sam.getByRole('main'), text);
      expect(await sam.content()).not.toMatch(/payments|shop|cart/i);
    }
    expect(await link(sam, 'Platform').count()).toBe(0);
    expect(await statusOf(sam, '/api/proposals', cart)).toBe(404);
    expect(await statusOf(sam, '/api/proposals/1')).toBe(404);
    expect(await statusOf(sam, '/api/stream?cluster=payments/shop')).toBe(404);
    expect(await statusOf(sam, '/api/platform')).toBe(403);
    expect(await pulls()).toHaveLength(1);
    await sam.context().close();
  });

  it('follows the cluster through the gate and its merge to Running, with no reload', async () => {
    let loads = 0;
    olga.on('load', () => loads++);
    await link(olga, 'payments/cart').click();
    await expectText(phaseOf(olga), 'Proposed');
    const { status, author } = await lab.gate('1');
    expect([status, author]).toMatchObject([0, { verifiedEmail: emailOf('olga'), identityProvider: 'gitea' }]);
    await eventually(async () => expect((await lab.merge('1')).status).toBe('merged'));
    await expectText(phaseOf(olga), 'Not synced');

    const controller = startController(await prepareForController(lab.api), '--no-leader-elect');
    try {
      await lab.sync('payments', 'cart');
      await expectText(phaseOf(olga), 'Pending');
      const { objects } = synth(fleetOf([clusterOf('web', 'any', 16)]));
      const typesOf = (...kinds) => kinds.map((kind) => objects.find((each) => each.kind === kind));
      await lab.sync('payments', 'cart', ['Cluster', 'StewardControlPlane', 'MachineDeployment', 'HelmRelease']);
      await makeHealthy(typesOf('Cluster', 'StewardControlPlane', 'MachineDeployment'));
      await expectText(phaseOf(olga), 'Installing');
      await expectText(olga.getByRole('table', { name: 'Conditions' }), /WorkersReady\s*True/);

      await goTo(olga, 'Fleet');
      await expectText(rowOf(olga, 'cart'), 'Installing');
      await makeHealthy(typesOf('HelmRelease'));
      await expectText(rowOf(olga, 'cart'), /Running.*2 of 2 ready/);
    } finally {
      await controller.stop();
    }
    expect(loads).toBe(0);
  });

  it("shows a cluster's machines, addons, events, access and history, and keeps markup as text", async () => {
    const tab = async (name: string) => {
      await link(olga.getByRole('navigation', { name: 'Cluster' }), name).click();
      return olga.getByRole('main');
    };
    await link(olga, 'cart').click();
    await expectText(await tab('Addons'), /cilium\s*Ready/);
    await expectText(
      await tab('Access'),
      /vic@lab\.example\s*Viewer\s*User.*alice@lab\.example\s*Admin\s*User\s*Platform admin/,
    );
    await expectText(await tab('History'), 'Create cluster payments/cart');

    await expectText(await tab('Machines'), 'No machines');
    const metadata = {
      name: 'cart-default-a',
      namespace: 'payments',
      labels: { 'cluster.x-k8s.io/cluster-name': 'cart' },
    };
    const infrastructureRef = { apiGroup: 'infrastructure.cluster.x-k8s.io', kind: 'KubevirtMachine', name: 'a' };
    const spec = { clusterName: 'cart', bootstrap: { dataSecretName: 'a' }, infrastructureRef };
    await lab.kube.create({ apiVersion: 'cluster.x-k8s.io/v1beta2', kind: 'Machine', metadata, spec } as any);
    await expectText(olga.getByRole('table', { name: 'Machines' }), 'cart-default-a');

    const events = await tab('Events');
    const involvedObject = { kind: 'Machine', ...metadata, labels: undefined };
    await lab.kube.create({ apiVersion: 'v1', kind: 'Event', metadata, involvedObject, message: MARKUP } as any);
    await expectText(events, MARKUP);
    expect(await events.locator('img, b').count()).toBe(0);
  });

  it('downloads a kubeconfig', async () => {
    const server = 'https://192.0.2.9:6443';
    await lab.report('payments', 'cart', {
      phase: 'Running',
      controlPlaneEndpoint: server,
      certificateAuthority: 'CA',
    });
    await button(olga, 'Kubeconfig').click();
    const [download] = await Promise.all([
      olga.waitForEvent('download'),
      olga.getByRole('menuitem', { name: 'As yourself' }).click(),
    ]);
    expect(download.suggestedFilename()).toBe('payments-cart.kubeconfig');
    expect(readFileSync(await download.path(), 'utf8')).toContain(server);
  });

  it('says when the stream is lost, and catches up when it is back', async () => {
    await olga.route('**/api/stream*', (route) => route.fulfill({ status: 502 }));
    await goTo(olga, 'Fleet');
    await olga.getByText('Live updates have stopped').waitFor();
    await lab.report('payments', 'cart', { phase: 'Failed', message: 'the disk is full' });
    await olga.unrouteAll();
    await expectText(rowOf(olga, 'cart'), 'Failed');
    await expectText(olga.getByRole('region', { name: 'Needs attention' }), 'payments/cart');
    expect(await olga.getByText('Live updates have stopped').count()).toBe(0);
  });

  it("signs out, then signs an admin in with a password, who sees the platform's health", async () => {
    await olga.getByRole('button', { name: /^Account of/ }).click();
    await olga.getByRole('menuitem', { name: 'Sign out' }).click();
    const page = olga;
    await field(page, 'Email').fill(emailOf('pat'));
    await field(page, 'Password').fill('wrong');
    await page.keyboard.press('Enter');
    await expectText(page.getByRole('alert'), 'the address or the password is wrong');
    await field(page, 'Password').fill('correct horse battery');
    await page.keyboard.press('Enter');
    await rowOf(page, 'index').waitFor();
    await goTo(page, 'Platform');
    await expectText(page.getByRole('region', { name: 'Console' }), /Repository\s*OK/);
    await page.context().close();
  });

  describe('its server', () => consoleServerCases(() => lab));
}

function atTheKeyboard() {
  let sandbox: Sandbox;
  let page: Page;
  const git = (...args: string[]) => output('git', ['--git-dir', sandbox.path('remote.git'), ...args]);
  const shopOnMain = () => git('show', 'main:fleet/teams/payments/shop.yaml');

  beforeAll(async () => {
    sandbox = new Sandbox('local-console');
    const files = { 'fleet/platform/odd.yaml': resource('Team', 'odd', { displayName: MARKUP }) };
    ({ page } = await openLocalConsole(sandbox, browser, files, faults));
  });
  afterEach(async () => {
    const overflow = await page.evaluate('document.documentElement.scrollWidth - innerWidth');
    if (overflow) faults.push(`${page.url()} is wider than a narrow window`);
  });
  afterAll(() => sandbox?.close());

  it('signs in with the link, and shows the fleet from Git with no cluster within reach', async () => {
    await page.getByText('No management cluster is within reach').waitFor();
    expect(page.url()).not.toContain('token');
    expect(await page.locator('html').getAttribute('data-mantine-color-scheme')).toBe('dark');
    await expectText(page.getByRole('region', { name: 'Kubernetes versions' }), /v1\.34\.3.*2 clusters/);
    await expectText(page.getByRole('region', { name: 'Quota use' }), 'payments clusters 1 of 10');
    await expectText(page.getByRole('region', { name: 'Address use' }), /lab 16 of \d+/);
    await goTo(page, 'Teams');
    await link(page, MARKUP).click();
    await expectText(page.getByRole('heading', { level: 1 }), MARKUP);
  });

  it('gives a server on another port nothing that it can use, and keeps the session for a new tab', async () => {
    const { origin } = new URL(page.url());
    let cookie = '';
    const other = createServer(({ headers }, response) => {
      cookie = headers.cookie ?? '';
      response.writeHead(200, { 'content-type': 'text/html' }).end('<title>Other</title>');
    });
    onTestFinished(() => void other.close());
    await once(other.listen(0, '127.0.0.1'), 'listening');
    const tab = await page.context().newPage();
    await tab.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}/`);
    expect([cookie, await tab.evaluate('localStorage.length')]).toEqual([expect.stringContaining('butler-session'), 0]);

    const thief = new ConsoleClient(origin);
    thief.cookies.set('session', cookie);
    expect(await thief.ok('/api/session')).not.toHaveProperty('csrfToken');
    for (const path of ['/api/fleet', '/api/stream']) expect((await thief.call(path)).status).toBe(401);
    expect((await thief.call('/api/session/token', { token: '' })).status).toBe(401);

    await tab.goto(origin);
    await rowOf(tab, 'shop').waitFor();
    await tab.close();
  });

  it('finds a cluster from the keyboard, and plans its upgrade', async () => {
    await goTo(page, 'Fleet');
    await rowOf(page, 'index').waitFor();
    await page.keyboard.press('/');
    await page.keyboard.type('sho');
    await rowOf(page, 'index').waitFor({ state: 'detached' });
    await link(page, 'shop').press('Enter');
    await link(page, 'Upgrade').press('Enter');
    await expectText(
      planOf(page),
      /disruptive.*3 machines replaced\s*because spec\.controlPlane\.version v1\.34\.3 becomes v1\.35\.0/,
    );
    await page.goBack();
  });

  it('gives each fate its cause, worst first, and merges what was planned', async () => {
    await link(page, 'Scale').click();
    await field(page, 'Workers').fill('2');
    await field(page, 'Memory').fill('16GB');
    await expectText(page.getByRole('alert'), 'as in 8Gi');
    expect(await field(page, 'Memory').getAttribute('aria-invalid')).toBe('true');
    await field(page, 'Memory').fill('16Gi');
    await expectText(
      planOf(page),
      /destructive.*1 machine removed.*replicas 3 becomes 2.*2 machines replaced.*memory 8Gi becomes 16Gi/,
    );

    await field(page, 'Workers').fill('1');
    await expectText(planOf(page), '2 machines removed');
    await button(page, 'Propose').click();
    await button(page, 'Merge').click();
    await expectText(page.getByRole('dialog'), 'removes 2 machines and replaces 1 machine');
    expect(await shopOnMain()).toContain('replicas: 3');
    await button(page.getByRole('dialog'), 'Merge').click();
    await link(page, 'Go to shop').click();
    await expectText(page.getByRole('table', { name: 'Pools' }), '16Gi memory');
    expect(await shopOnMain()).toMatch(/replicas: 1[^]*memory: 16Gi/);
  });

  it('proposes nothing while the plan on the screen is that of another form', async () => {
    await link(page, 'Scale').click();
    await field(page, 'Workers').fill('5');
    await expectText(planOf(page), '4 machines added');
    await page.route('**/api/plans', () => undefined);
    await Promise.all([page.waitForRequest('**/api/plans'), field(page, 'Workers').fill('0')]);
    expect(await button(page, 'Propose').isDisabled()).toBe(true);
    await page.goBack();
    await page.unrouteAll();
  });

  it('proposes a deletion only once the name is typed, and closes that again', async () => {
    await link(page, 'Delete').click();
    await expectText(planOf(page), 'deletes 1 cluster and removes 1 machine');
    expect(await button(page, 'Propose').isDisabled()).toBe(true);
    await field(page, 'Type shop to confirm').fill('shop');
    await page.keyboard.press('Enter');
    await page.getByText('Your proposal is open').waitFor();
    await goTo(page, 'Proposals');
    await expectText(page.getByRole('row'), /Destructive.*payments\/shop.*1 removed/);

    await page.getByRole('link', { name: /payments\/shop/ }).click();
    await button(page, 'Close').click();
    await button(page.getByRole('dialog'), 'Close').click();
    await page.getByText('This proposal is closed').waitFor();
    expect(await git('branch', '--list', 'butler/*')).toBe('');
    expect(await shopOnMain()).not.toContain('Deleted');
  });

  it('plans an addon from the catalog', async () => {
    await goTo(page, 'Addons');
    await page.getByRole('searchbox').fill('grafana');
    await link(page, 'Enable Grafana').click();
    await field(page, 'Cluster').fill('index');
    await page.getByRole('option', { name: 'search/index' }).click();
    await expectText(planOf(page), /Update cluster search\/index.*\+ grafana/);
    expect(await planOf(page).getByText('removed').count()).toBe(0);
  });

  it('serves the licences of the libraries in its pages', async () => {
    const text = await (await page.request.get('/licenses.txt')).text();
    expect(text).toMatch(/@fontsource-variable\/inter .*OFL[^]*@mantine\/core [^]*\nreact-dom .*MIT/);
  });
}

describeLab(
  "the console's pages",
  () => {
    beforeAll(async () => {
      browser = await startBrowser();
    });
    afterEach(() => expect(faults.splice(0)).toEqual([]));
    afterAll(() => browser?.stop());
    describe('in the management cluster', inTheCluster);
    describe('from butleradm console', atTheKeyboard);
  },
  { needsBrowser: true },
);
