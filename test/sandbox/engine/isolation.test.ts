import { test } from 'vitest';
import { expectIsolation } from '../../support/isolation.js';

test("a capsule's command and its install scripts reach no file, variable or listener of the host", () =>
  expectIsolation());
