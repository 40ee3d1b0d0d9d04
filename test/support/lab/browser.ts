import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { BrowserContextOptions } from 'playwright-core';
import { Sandbox } from './sandbox.js';

export type Browser = Awaited<ReturnType<typeof startBrowser>>;

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  // Chromium's own toolbar costs a renderer for each window. This replaces Playwright's list, so it has the quiet ones too.
  '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI,' +
    'AimEnabled,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,Translate',
  // It looks up no name, so it can reach nothing but the lab.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];

function chromiumPath() {
  const { BUTLER_CHROMIUM: chosen, PATH = '' } = process.env;
  const candidates = chosen ? [chosen] : PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  return candidates.find((path) => existsSync(path));
}

export const whyNoBrowser = () =>
  chromiumPath() ? undefined : 'there is no Chromium: put `chromium` on PATH, or its path in BUTLER_CHROMIUM';

export async function startBrowser() {
  const { chromium } = await import('playwright-core');
  const sandbox = new Sandbox('chromium');
  const browser = await chromium.launch({ executablePath: chromiumPath(), args: FLAGS, env: sandbox.env });
  return {
    /** A person's own browser, with no cookies and nothing cached. */
    async newPage(options: BrowserContextOptions = {}) {
      const context = await browser.newContext({
        viewport: { width: 1360, height: 900 },
        reducedMotion: 'reduce',
        // The lab's issuer has a certificate of the lab's own making.
        ignoreHTTPSErrors: true,
        ...options,
      });
      context.setDefaultTimeout(90_000);
      return context.newPage();
    },
    async stop() {
      await browser.close();
      await sandbox.close();
    },
  };
}
