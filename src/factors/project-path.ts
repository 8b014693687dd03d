import { realpath } from 'node:fs/promises';
import { posix } from 'node:path';
import type { Capsule } from '../capsule/schema.js';
import { guestPaths } from '../support/guest-paths.js';
import { shellWord } from '../support/shell.js';
import { type Factor, singleValue } from './factor.js';
import type { PathShape } from './situation.js';

const PLAIN: PathShape = { folders: [], length: null, isLinked: false };
/** With a file's name after it, a longer one nears the 108 bytes that a socket's path may have. */
const LONG_BYTES = 72;
const MAX_FOLDER_LENGTH = 120;
const LINK = `${guestPaths.root}/link`;

export const projectPath: Factor = {
  ...singleValue('path', {
    read: shapeOf,
    show: (shape) => traitsOf(shape).join(', ') || null,
    word(shape) {
      const traits = new Intl.ListFormat('en').format(traitsOf(shape));
      return traits ? `${traits} in the project's path` : 'a plain path';
    },
  }),
  async probe({ root, cwd, env: { PWD } }) {
    const linked = PWD !== undefined && PWD !== cwd && (await realpath(PWD).catch(() => null)) === cwd;
    return { command: { pathPattern: patternOf(root), ...(linked && { linked }) } };
  },
  apply({ path: shape = PLAIN }, setup) {
    if (shape.folders.length > 0 || shape.length) {
      // Installs hold the usual path, which stays as a link.
      setup.root = rootWith(shape);
      const [parent, root] = [posix.dirname(setup.root), setup.root].map(shellWord);
      setup.prepare.push(
        `cd / && mkdir -p ${parent} && mv ${guestPaths.repo} ${root} && ln -s ${root} ${guestPaths.repo}`,
      );
      setup.checks.push({
        key: 'path',
        test: `[ -L ${guestPaths.repo} ]`,
        note: "The project could not be moved to a path like the reporter's.",
      });
    }
    if (shape.isLinked) {
      setup.prepare.push(`ln -s ${shellWord(setup.root)} ${LINK}`);
      setup.cwd = setup.cwd.replace(guestPaths.repo, LINK);
      setup.env.PWD = setup.cwd;
    }
  },
  guesses: (own) => (own.path === undefined ? [{ path: { ...PLAIN, folders: ['x é'] } }] : []),
  usual: (own) => ({ path: own.path && PLAIN }),
  parts({ path: { folders, length, isLinked } = PLAIN }) {
    const characters = [...new Set(folders.join('').match(/[^\w.-]/g))].map((character) => `x${character}x`);
    const shapes = [
      ...[...new Set([...characters, ...folders])].map((folder) => ({ ...PLAIN, folders: [folder] })),
      ...(length ? [{ ...PLAIN, length }] : []),
      ...(isLinked ? [{ ...PLAIN, isLinked }] : []),
    ];
    return shapes.map((path) => ({ path }));
  },
};

/** A path with nothing left of its words: `/home/zoë/c++` becomes `/xxxx/xxé/x++`. */
function patternOf(path: string): string {
  return path
    .replace(/^[A-Za-z]:|^~/, '')
    .replaceAll('\\', '/')
    .replace(/[A-Za-z\d:\p{Cc}]/gu, 'x')
    .replace(/[^ -~]/gu, (letter) => (letter <= 'ÿ' ? 'é' : 'ж'))
    .slice(0, 1024);
}

function shapeOf({ command: { pathPattern, root, linked = false } }: Capsule): PathShape | undefined {
  const known = pathPattern ?? root;
  if (known === undefined) return undefined;
  const pattern = patternOf(known);
  const folders = pattern.split('/').filter((name) => /^\.+[^.]|[^\w.-]/.test(name));
  const bytes = Buffer.byteLength(pattern);
  return {
    folders: folders.map((name) => name.slice(0, MAX_FOLDER_LENGTH)),
    length: bytes > LONG_BYTES ? bytes : null,
    isLinked: linked,
  };
}

function rootWith({ folders, length }: PathShape): string {
  const parent = posix.join(guestPaths.root, 'p', ...folders);
  const lacking = Math.max(0, (length ?? 0) - Buffer.byteLength(`${parent}//repo`));
  return posix.join(parent, `${'x'.repeat(49)}/`.repeat(lacking / 50), 'x'.repeat(lacking % 50), 'repo');
}

function traitsOf({ folders, length, isLinked }: PathShape): string[] {
  const names = folders.join('');
  const signs = [...new Set(names.match(/[^\w .éж-]/g))].join('');
  return [
    names.includes(' ') && 'a space',
    /[éж]/.test(names) && 'a non-ASCII letter',
    signs !== '' && `"${signs}"`,
    folders.some((name) => name.startsWith('.')) && 'a hidden folder',
    length !== null && `${length} bytes`,
    isLinked && 'a link',
  ].filter((trait) => trait !== false);
}
