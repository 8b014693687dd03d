import type { EmbeddedFile } from '../capsule/schema.js';
import { guestPaths } from '../support/guest-paths.js';
import { listSome } from '../support/list-some.js';
import { digest } from './digest.js';
import { type Factor, likelihood } from './factor.js';

/** Ignored files and settings in the home folder. Only `capture --why` records them. */
export const privateFiles: Factor = {
  read: (capsule) => ({ privateFiles: capsule.privateFiles ?? [] }),
  apply({ privateFiles: files = [] }, setup) {
    // A checkout overwrites an ignored file once a commit tracks its path.
    for (const { path, content, encoding, executable } of files.filter(
      ({ path }) => !setup.paths.includes(path),
    )) {
      setup.files.push({
        path: isInHome(path) ? guestPaths.home + path.slice(1) : `${guestPaths.repo}/${path}`,
        content: Buffer.from(content, encoding),
        mode: executable ? 0o755 : 0o644,
      });
    }
  },
  usual: () => ({ privateFiles: [] }),

  differences({ privateFiles: good = [] }, { privateFiles: bad = [] }) {
    return [...new Set([...good, ...bad].map(({ path }) => path))].flatMap((path) => {
      const [one, other] = [good, bad].map((files) => files.find((file) => file.path === path));
      if (one?.content === other?.content) return [];
      return {
        category: 'file',
        key: path,
        good: one ? digest(one.content) : null,
        bad: other ? digest(other.content) : null,
        words: { good: one ? wordFile(one) : `no ${path}`, bad: other ? wordFile(other) : `no ${path}` },
        undo: ({ privateFiles: files = [] }) => ({
          privateFiles: [...files.filter((file) => file.path !== path), ...(one ? [one] : [])],
        }),
      };
    });
  },
  facts: ({ privateFiles: files = [] }) => ({
    file: Object.fromEntries(files.map(({ path, content }) => [path, digest(content)])),
  }),

  gaps({ capsule: { repo, why, origin, builds = [] }, output }) {
    const ignored = (repo?.ignored ?? []).filter(
      (path) => !builds.some(({ folder }) => `${folder}/`.startsWith(path)),
    );
    const withheld = why?.withheld.filter((name) => /[./]/.test(name)) ?? [];
    const wasSearched = why !== undefined || origin === 'sandbox';
    return [
      withheld.length > 0 && {
        likelihood: likelihood.shownInOutput,
        suspect: `what ${listSome(withheld)} holds`,
        note: `The reporter's search showed that ${listSome(withheld)} causes the failure, by a secret or by content that the capsule leaves out.`,
      },
      ignored.length > 0 && {
        likelihood: ignored.some((path) => output.includes(path))
          ? likelihood.shownInOutput
          : likelihood.likely,
        suspect: `the ignored ${listSome(ignored)}`,
        note: `The reporter has these files that git ignores, which the project may read: ${listSome(ignored)}. They are not here.`,
      },
      !wasSearched && { likelihood: likelihood.possible, suspect: 'a settings file in the home folder' },
      !wasSearched &&
        ignored.length === 0 && { likelihood: likelihood.remote, suspect: 'a file that git ignores' },
    ];
  },
};

export function isInHome(path: string): boolean {
  return path.startsWith('~/');
}

/** A file that was cut to a line or two is quoted. */
export function wordFile({ path, content, encoding }: EmbeddedFile): string {
  const name = isInHome(path) ? path : `the ignored file ${path}`;
  const text = content.replace(/\s+/g, ' ').trim();
  return encoding === 'utf8' && text !== '' && text.length <= 80 ? `"${text}" in ${name}` : name;
}
