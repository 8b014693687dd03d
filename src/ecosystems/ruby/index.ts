import type { Ecosystem } from '../ecosystem.js';
import { probeVersion } from '../host.js';
import { minitest } from './output/minitest.js';
import { seeds } from './seeds.js';

const programs = ['ruby', 'bundle', 'rake', 'rspec', 'rails', 'minitest'];

/** twin reads its tests' output, and installs nothing for it. */
export const rubyEcosystem: Ecosystem = {
  name: 'ruby',
  title: 'Ruby',
  programs,
  extensions: ['rb'],
  output: { readers: [minitest] },
  seeds,
  probe: (host) => probeVersion(host, { name: 'ruby', kind: 'runtimes', programs, files: ['Gemfile'] }),
};
