import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, twin } from '../../support/twin.js';

// Written by twin 0.1.0: one machine stopped when idle, and the other's host went down.
const fixture = join(import.meta.dirname, 'fixtures/home-0.1.0');

test('the machine records and saved edits of twin 0.1.0 still open', async () => {
  const home = scratch();
  cpSync(fixture, home, { recursive: true });
  const patch = 'runs/e74c9c31/edits-7709c146.patch';
  const { stdout, stderr } = await twin(['list'], { env: { TWIN_HOME: home } });
  expect(stdout).toBe('No twin machines running.');
  expect(stderr).toMatch(/^Machine 0201d256 stopped when idle\. .* saved in \S+\/edits-0201d256\.patch$/m);
  expect(stderr).toContain(`The edits of 7709c146 are saved in ${join(home, patch)}`);
  expect(readFileSync(join(home, patch))).toEqual(readFileSync(join(fixture, patch)));
});
