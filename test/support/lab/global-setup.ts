import { installLab } from './install.js';
import { downloadedCrds, upstreamCrds } from './locations.js';
import { downloadCrds } from './upstream-crds.js';

export async function setup() {
  try {
    if ((await installLab()) && upstreamCrds === downloadedCrds) await downloadCrds(downloadedCrds);
  } catch (error) {
    // The lab's suites then skip or fail by name, and the other tiers still run.
    console.error(error.message);
  }
}
