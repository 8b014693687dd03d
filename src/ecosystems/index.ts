import { cEcosystem } from './c/index.js';
import type { Ecosystem } from './ecosystem.js';
import { goEcosystem } from './go/index.js';
import { javaEcosystem } from './java/index.js';
import { nodeEcosystem } from './node/index.js';
import { otherEcosystems } from './others.js';
import { pythonEcosystem } from './python/index.js';
import { rubyEcosystem } from './ruby/index.js';
import { rustEcosystem } from './rust/index.js';

export const ecosystems: Ecosystem[] = [
  nodeEcosystem,
  pythonEcosystem,
  goEcosystem,
  rustEcosystem,
  javaEcosystem,
  cEcosystem,
  rubyEcosystem,
  ...otherEcosystems,
];
