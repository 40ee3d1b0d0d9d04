import { defineConfig } from 'vitest/config';

const minutes = 60_000;

const lab = {
  globalSetup: 'test/support/lab/global-setup.ts',
  setupFiles: 'test/support/lab/file-setup.ts',
};

// The timeouts allow for two cores that are busy with other work.
const tier = (name: string, timeout: number, options = {}) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    testTimeout: timeout,
    hookTimeout: timeout,
    // Importing the source again for each file took as long as many of the tests.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    ...options,
  },
});

export default defineConfig({
  test: {
    // One more than CI has cores, since lab tests often wait.
    maxWorkers: 3,
    passWithNoTests: false,
    projects: [
      tier('unit', 1 * minutes),
      tier('cli', 3 * minutes),
      tier('lab', 6 * minutes, lab),
      tier('controllers', 10 * minutes, lab),
      tier('stack', 40 * minutes, lab),
    ],
  },
});
