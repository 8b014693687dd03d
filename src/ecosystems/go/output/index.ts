import { byVariable } from '../../../output/naming.js';
import type { Output } from '../../../output/reader.js';
import { panic } from './crash.js';
import { goTest } from './go-test.js';

export const output: Output = {
  readers: [goTest],
  crash: panic,
  naming: { 'go test': byVariable('GOFLAGS', '-v') },
  wrapperLines: [/^(?:exit status \d|go: downloading )/],
  libraryPath: /\/go\/(?:src|pkg)\//,
  unwrap,
};

/** `go test -json` wraps each line in an event of its package. */
function unwrap(line: string): { label: string; text: string } | undefined {
  if (!/^\{"(?:Time|ImportPath)":"[^"]*","Action":"/.test(line)) return undefined;
  try {
    const { Package = '', Output = '' } = JSON.parse(line);
    return { label: String(Package), text: String(Output).trimEnd() };
  } catch {
    // A line that was shortened stays as it is.
    return undefined;
  }
}
