import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkout } from '../../support/twin.js';

// Beside a bundled dependency, npm fails a global install even for an optional package that does not compile.
test('installing twin runs no script of a dependency', () => {
  const { packages } = JSON.parse(readFileSync(join(checkout, 'package-lock.json'), 'utf8'));
  const scripted = Object.keys(packages).filter((path) => packages[path].hasInstallScript);
  expect(scripted.filter((path) => path && !packages[path].dev)).toEqual([]);
});
