import { shellCommand, shellWord } from '../support/shell.js';
import { type Factor, singleValue } from './factor.js';

const HISTORY = 'refs/twin/history';
const MAX_DISTANCE = 100_000;
const ANY_RELEASE = { name: 'v1.0.0', distance: 0, annotated: true };

/** The tag that `git describe` finds. A machine has no history, so commits with no content stand in for it. */
export const gitTag: Factor = {
  ...singleValue('tag', {
    category: 'source',
    read: ({ repo }) => repo?.tag,
    show: (tag) => tag && (tag.distance > 0 ? `${tag.name}-${tag.distance}` : tag.name),
    word(tag) {
      if (!tag) return 'no git tag';
      return `the git tag ${tag.name}${tag.distance > 0 ? `, ${tag.distance} commits back` : ''}`;
    },
  }),
  async probe({ git, redact }) {
    const [, name, distance] =
      /^(.+)-(\d+)-g[\da-f]+$/.exec((await git(['describe', '--tags', '--long'])) ?? '') ?? [];
    if (!name) return { repo: { tag: null } };
    const annotated = (await git(['cat-file', '-t', `refs/tags/${name}`])) === 'tag';
    return { repo: { tag: { name: redact(name), distance: Number(distance), annotated } } };
  },
  // A clone of the project, and git libraries, miss the parent that the stand-ins replace.
  standIn: ({ tag }) => (tag?.distance ? { tag: null } : undefined),
  apply({ tag }, setup) {
    if (!tag) return;
    const distance = Math.min(tag.distance, MAX_DISTANCE);
    const identity = ['-c', 'user.name=twin', '-c', 'user.email=twin@localhost'];
    const target = distance > 0 ? `${HISTORY}~${distance - 1}` : 'HEAD';
    if (distance > 0) {
      setup.prepare.push(
        `printf 'commit ${HISTORY}\\ncommitter twin <> 0 +0000\\ndata 0\\n%.0s' $(seq ${distance}) | git fast-import --quiet`,
        `git replace --graft HEAD ${HISTORY} && rm .git/shallow`,
      );
    }
    setup.prepare.push(
      shellCommand([
        'git',
        ...identity,
        'tag',
        ...(tag.annotated ? ['-m', 'Release'] : []),
        '--',
        tag.name,
        target,
      ]),
    );
    setup.checks.push({
      key: 'tag',
      test: `[ "$(git describe --tags --abbrev=0)" = ${shellWord(tag.name)} ]`,
      note: `git on the machine does not find the reporter's tag ${tag.name}.`,
    });
  },
  guesses: (own, clues) =>
    own.tag === undefined && speaksOfTags(clues.output) ? [{ tag: ANY_RELEASE }] : [],
  usual: ({ tag }) => ({ tag: tag && null }),
  others: ({ tag }) => (tag === null ? [{ tag: ANY_RELEASE }] : []),
};

function speaksOfTags(output: string): boolean {
  return /no names found|git.{1,4}describe/i.test(output);
}
