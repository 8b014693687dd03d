import { existsSync } from 'node:fs';
import { defaultExclude, defineConfig } from 'vitest/config';

// `*.samples.test.ts` files read sample data that is kept beside the checkout, not in it.
const hasSamples = existsSync(new URL('../shared/cases', import.meta.url));
if (!hasSamples) {
  if (process.env.TWIN_TEST_REQUIRE_SAMPLES) throw new Error('The sample data in ../shared is missing.');
  console.warn('No sample data in ../shared: the *.samples.test.ts files are left out.');
}
const exclude = [...defaultExclude, '**/fixtures/**', ...(hasSamples ? [] : ['**/*.samples.test.ts'])];

const suite = (name: string, seconds: number) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    exclude,
    testTimeout: seconds * 1000,
    hookTimeout: seconds * 1000,
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    maxWorkers: 3,
    projects: [suite('unit', 60), suite('sandbox', 600), suite('system', 900), suite('cases', 1200)],
  },
});
