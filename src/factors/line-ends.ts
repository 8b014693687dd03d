import { type Factor, singleValue } from './factor.js';
import type { Host } from './host.js';

export const lineEnds: Factor = {
  ...singleValue('lineEnds', {
    read({ repo, origin, os }) {
      // A bundle holds its files as they were, and other programs do not record line ends.
      if (!repo || (origin === undefined && os.platform === 'win32' && !repo.crlf)) return undefined;
      return repo.crlf ? 'CRLF' : 'LF';
    },
    show: String,
    word: (ends) => `${ends} line ends`,
  }),
  probe: async (host) => ((await checksOutCrlf(host)) ? { repo: { crlf: true } } : {}),
  // They are part of the checkout's layer: see `withSituation`.
  apply() {},
  guesses: (own, { capsule }) => (capsule.repo && own.lineEnds === undefined ? [{ lineEnds: 'CRLF' }] : []),
  usual: (own) => ({ lineEnds: own.lineEnds && 'LF' }),
  others: (own) => (own.lineEnds ? [{ lineEnds: 'CRLF' }] : []),
};

async function checksOutCrlf({ git, gitSettings, platform }: Host): Promise<boolean> {
  if (platform !== 'win32' && !/ (true|yes|on|1|crlf)$/im.test(await gitSettings)) return false;
  // Settings say what git would do now; the files say what it did.
  const files = await git(['ls-files', '-z', '--eol', '--', ':(glob)*', ':(glob)*/*']);
  return (files ?? '')
    .split('\0')
    .some((entry) => /^i\/lf +w\/crlf /.test(entry) && !entry.includes('eol=crlf'));
}
