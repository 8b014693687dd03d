import { ecosystems } from '../../../src/ecosystems/index.js';
import { compareReadings, findBreakage, readRun } from '../../../src/failure/index.js';
import { TwinError } from '../../../src/support/errors.js';
import { publicRegistries } from '../../support/registries.js';
import { treeOf } from '../python/tree.js';

/** Gives what `read` gives, or the error if that is one that twin explains. */
export async function explained(read) {
  try {
    return await read();
  } catch (error) {
    if (error instanceof TwinError) return error;
    throw error;
  }
}

export const planAll = (capsule, files, capturedFiles) => {
  const trees = { files: treeOf(files), capturedFiles: treeOf(capturedFiles) };
  const input = { capsule, ...trees, pin: true, arch: 'x64', registries: publicRegistries };
  return Promise.all(
    ecosystems.flatMap((ecosystem) => [
      explained(() => ecosystem.plan?.(input)),
      explained(() => ecosystem.defaults?.(capsule, trees.files)),
    ]),
  );
};

/** All that a verdict does with two outputs. */
export function judge(one, other) {
  const [before, after] = [readRun(one), readRun(other)];
  findBreakage(before, after);
  return compareReadings(before, after).result;
}
