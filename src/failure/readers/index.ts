import { ecosystems } from '../../ecosystems/index.js';
import type { Output, Reader } from '../../output/reader.js';
import { compilers } from './diagnostics.js';

export const outputs: Output[] = ecosystems.flatMap(({ output }) => output ?? []);

export const readers: Reader[] = [...outputs.flatMap((output) => output.readers), compilers].sort(
  (one, other) => Number(other.runsPrograms ?? false) - Number(one.runsPrograms ?? false),
);
