import { afterAll, beforeAll } from 'vitest';
import { type ConsoleLab, startConsoleLab } from '../support/console/lab.js';
import { consoleServerCases, SERVER_FILES } from '../support/console/server-cases.js';
import { describeLab } from '../support/lab/index.js';

describeLab('butler-console', () => {
  let lab: ConsoleLab;
  beforeAll(async () => {
    lab = await startConsoleLab({ files: SERVER_FILES });
  });
  afterAll(() => lab?.stop());
  consoleServerCases(() => lab);
});
