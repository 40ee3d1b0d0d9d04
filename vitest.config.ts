import { defineConfig } from 'vitest/config';

const minutes = 60_000;

const lab = {
  globalSetup: 'test/support/lab/global-setup.ts',
  setupFiles: 'test/support/lab/file-setup.ts',
};

// The timeouts allow for two cores that are busy with other work.
const tier = (name: string, timeout: number, options = {}) => ({
  test: { name, include: [`test/${name}/**/*.test.ts`], testTimeout: timeout, hookTimeout: timeout, ...options },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    passWithNoTests: false,
    projects: [
      // Unit tests share no state, and importing the source again for each file took as long as many of them.
      tier('unit', 1 * minutes, { isolate: false }),
      tier('cli', 3 * minutes),
      tier('lab', 6 * minutes, lab),
      tier('controllers', 10 * minutes, lab),
    ],
  },
});
