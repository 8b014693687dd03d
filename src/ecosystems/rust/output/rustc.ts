import { blockAfter, matchesIn } from '../../../output/lines.js';
import { diagnostic, type Reader } from '../../../output/reader.js';

const RUSTC = /^error(\[E\d+\])?: (.+)$/;

export const rustc: Reader = {
  opens: /^error\[E\d+\]: |^ +--> \S/,
  read: (lines) => ({
    failures: matchesIn(lines, RUSTC).flatMap(({ match: [, code = '', message], index }) => {
      const [, file, line] = /^ +--> (.+):(\d+):\d+$/.exec(lines[index + 1] ?? '') ?? [];
      if (!file) return [];
      const snippet = blockAfter(lines, index, (next) => next === '' || RUSTC.test(next));
      const labels = snippet.flatMap((next) => /\^ (expected .*)$/.exec(next)?.[1] ?? []);
      return [diagnostic(file, line, [`${code} ${message}`, ...labels])];
    }),
  }),
};
