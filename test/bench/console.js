// Times the fleet page in Chromium, with an empty cache, against the built butler-console, a real API server and Gitea.
import { mkdtempSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createJiti } from 'jiti';
import { installLab, whyNoPrograms } from '../support/lab/install.js';
import { clustersOf, writeFleet } from './fleet.js';
import { median } from './measure.js';

const COUNT = 1000;
const RUNS = 5;
const TARGET_SECONDS = 2;
/** The lab's fleet has these already. */
const OWN_CLUSTERS = [
  { name: 'shop', team: 'payments' },
  { name: 'index', team: 'search' },
];

const jiti = createJiti(import.meta.url);
const support = (name) => jiti.import(`../support/${name}.ts`);
const { startConsoleLab } = await support('console/lab');
const { cluster, filesIn, harvesterProvider, resource } = await support('fleet');
const { startBrowser, whyNoBrowser } = await support('lab/browser');
const { eventually } = await support('lab/eventually');
const { condition } = await support('upstream-status');

function filesOf(clusters) {
  const root = mkdtempSync(join(tmpdir(), 'butler-bench-'));
  try {
    writeFleet(root, clusters);
    rmSync(join(root, 'fleet/platform/provider.yaml'));
    const pools = Object.entries({ lab: '192.0.2.0/24', bench: '198.18.0.0/18' });
    const providers = [
      harvesterProvider({ network: { poolRefs: pools.map(([name]) => ({ name })) } }),
      ...pools.map(([name, cidr]) => resource('NetworkPool', name, { cidr })),
    ];
    return { ...filesIn(root), 'fleet/platform/providers.yaml': providers };
  } finally {
    rmSync(root, { recursive: true });
  }
}

/** One in fifty has failed, so that the page has something that needs attention. */
async function storeStatuses({ kube }, clusters) {
  async function store({ name, team }, index) {
    const object = await kube.create(cluster(name, {}, { namespace: team }));
    const hasFailed = index === 49;
    await kube.patchStatus(object, object.metadata, {
      observedGeneration: object.metadata.generation,
      phase: hasFailed ? 'Failed' : 'Running',
      workerNodesDesired: 5,
      workerNodesReady: hasFailed ? 0 : 5,
      conditions: [condition('Ready', hasFailed ? 'False' : 'True')],
    });
  }
  for (let first = 0; first < clusters.length; first += 50)
    await Promise.all(clusters.slice(first, first + 50).map(store));
}

/** Usable: the charts and the table show every cluster's live phase, and a search has found the last one. */
async function timeOneVisit(browser, { url, cookies }, { name }) {
  const page = await browser.newPage();
  const cookieOf = ([key, pair]) => ({ url, name: key, value: pair.slice(key.length + 1) });
  await page.context().addCookies([...cookies].map(cookieOf));
  const timeOf = async (selector, text) => {
    const holds = ([where, what]) =>
      globalThis.document.querySelector(where)?.textContent.includes(what) && performance.now();
    return (await (await page.waitForFunction(holds, [selector, text])).jsonValue()) / 1000;
  };
  await page.goto(url, { waitUntil: 'commit' });
  const shown = await timeOf('.table-footer', `of ${COUNT.toLocaleString('en')}`);
  await timeOf('.ring', 'Running');
  await page.locator('[type=search]').fill(name);
  const usable = await timeOf('tbody tr:only-child', name);
  await page.context().close();
  return { shown, usable };
}

async function benchmark(lab, browser, clusters) {
  await storeStatuses(lab, [...clusters, ...OWN_CLUSTERS]);
  const admin = await lab.signIn('alice');
  await eventually(async () => {
    const rows = (await admin.ok('/api/fleet')).clusters.filter(({ workersReady }) => workersReady !== undefined);
    if (rows.length !== COUNT) throw new Error(`${rows.length} clusters have status`);
  }, lab);

  const visits = [];
  for (let run = 0; run < RUNS; run++) visits.push(await timeOneVisit(browser, admin, clusters.at(-1)));
  const [shown, usable] = ['shown', 'usable'].map((moment) => median(visits.map((visit) => visit[moment])));
  const slowest = Math.max(...visits.map((visit) => visit.usable));
  const isMet = usable <= TARGET_SECONDS;
  console.log(
    `The fleet page with ${COUNT} clusters, median of ${RUNS} first visits, at load ${loadavg()[0].toFixed(1)}`,
  );
  console.log(`  charts and table shown after ${shown.toFixed(2)} s`);
  console.log(
    `  a search answered after ${usable.toFixed(2)} s, at worst ${slowest.toFixed(2)} s (target ${TARGET_SECONDS} s): ${isMet ? 'met' : 'MISSED'}`,
  );
  if (!isMet) process.exitCode = 1;
}

await installLab();
const obstacle = whyNoPrograms() ?? whyNoBrowser();
if (obstacle) throw new Error(`the console benchmark needs the lab: ${obstacle}`);
const clusters = clustersOf(COUNT - OWN_CLUSTERS.length);
const lab = await startConsoleLab({ files: filesOf(clusters), pollSeconds: 15 });
const browser = await startBrowser();
await benchmark(lab, browser, clusters).finally(() => Promise.all([browser.stop(), lab.stop()]));
