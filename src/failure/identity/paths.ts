import { anyOf } from '../../output/lines.js';
import { baseName, withForwardSlashes } from '../../output/path-text.js';
import type { Site } from '../../output/reading.js';
import { FOLDER, GUESSED_ROOT, HOME, ROOT } from '../../output/wildcards.js';
import { escapePattern } from '../../support/escape-pattern.js';
import { guestPaths } from '../../support/guest-paths.js';
import { outputs } from '../readers/index.js';

const DECLARED_ROOT = /^(?:rootdir: | RUN {2}v\S+ )([^,]+)/;
const POSITION =
  /File "([^"]{1,400})", line (\d+)|(?:^\s*(?:at )?|[(' ])(?:file:\/\/)?((?:(?:[A-Z]:)?[/\\~][^:()'"]{0,300}|[\w.@][^\s:()'"]{0,300})\.[a-z]{1,6}):(\d+)/;
const NOT_THE_PROJECT = anyOf(
  outputs.flatMap(({ libraryPath }) => libraryPath ?? []),
  'i',
);
const LIBRARY_FRAME = anyOf(outputs.flatMap(({ libraryFrame }) => libraryFrame ?? []));
const ABOVE_PACKAGES = new RegExp(
  String.raw`<\w+>[\w@.+/-]{0,400}/(${outputs.flatMap(({ packagesFolder }) => packagesFolder ?? []).join('|')})/`,
  'g',
);
const SOURCE_FOLDER = /\/(?:src|lib|tests?|__tests__|spec|dist|scripts)\/.*$|\/[^/]*$/;

const WINDOWS_PATH =
  /\b[A-Z]:(?:\\{1,2}[^\\\s'"`:*?<>|]+(?: [A-Z(][^\\\s'"`:*?<>|]*)*)+|~(?:\\{1,2}[^\\\s'"`:*?<>|]+)+/g;
const SEGMENT = String.raw`[^\s/'"\x60:,;()<>[\]]+`;
const MACHINE_FOLDERS =
  'home|Users|root|tmp|var|private|opt|usr|srv|mnt|media|nix|Volumes|Library|builds?|work|workspaces?|app|code|src|github|__w';
const PATH = new RegExp(
  String.raw`(?<![\w./>-])(?:~|<home>|[A-Z]:|/(?:${MACHINE_FOLDERS}))(?:/${SEGMENT}(?:(?: [A-Z\d]${SEGMENT}){1,3}(?=/))?)+`,
  'g',
);
const TEMPORARY = /^.*?\/(?:tmp|temp|var\/folders\/[^/]+\/[^/]+\/T)(?:\/twin\/tmp)?(?=\/)/i;
/** What mkdtemp and its kin add to a name. */
const RANDOM_NAME =
  /^\.?tmp[\w.-]{6,}$|^\w+-of-|^py\w+-\d+$|^cc\w{6}$|\d{6}|[-_.](?:[A-Za-z\d]{6}|[a-z\d_]{8})$|(?=\w{6}$)\w*(?:\d[A-Za-z]|[a-z][A-Z]\w*[A-Z\d])/;

export type PathMask = (line: string, isValue: boolean) => string;

/** Takes the machine out of the paths in a run's lines. An asserted path keeps all that is not the machine's. */
export function pathMask(output: string[], root: string | undefined): PathMask {
  const guessed = root === undefined ? guessRoot(output) : undefined;
  const places = [
    ...spellings(root).map((path) => ({ path, token: ROOT })),
    ...spellings(guessed).map((path) => ({ path, token: GUESSED_ROOT })),
    { path: guestPaths.repo, token: ROOT },
    { path: guestPaths.home, token: HOME },
  ].map(({ path, token }) => ({
    pattern: new RegExp(`(?<![\\w./-])(?:/private)?${escapePattern(path)}(?![\\w.-]*\\w)`, 'g'),
    token,
  }));
  return (line, isValue) => {
    if (!/[/\\]/.test(line)) return line;
    let text = line.replace(/file:\/\/(?:\/(?=[A-Z]:|~))?/g, '').replace(WINDOWS_PATH, withForwardSlashes);
    for (const { pattern, token } of places) text = text.replace(pattern, token);
    return text
      .replace(PATH, (path) => (isValue ? maskAsserted(path) : maskMentioned(path)))
      .replace(ABOVE_PACKAGES, `${FOLDER}/$1/`);
  };
}

/** The project's own source positions in some lines. */
export function sitesIn(lines: string[]): Site[] {
  return lines.flatMap((line) => {
    const match =
      /:\d|, line \d/.test(line) && !LIBRARY_FRAME.test(line) ? POSITION.exec(line.slice(0, 1000)) : null;
    const file = withForwardSlashes(match?.[1] ?? match?.[3] ?? '').replaceAll('%20', ' ');
    return file && !NOT_THE_PROJECT.test(file) ? [{ file, line: Number(match?.[2] ?? match?.[4]) }] : [];
  });
}

/** Whether two paths, from different folders or machines, can name one file. */
export function samePath(a: string, b: string): boolean {
  const [x, y] = [a, b].map((path) => `/${path.replace(/^(?:<\w+>|\.{1,2})?\//, '')}`);
  return x !== undefined && y !== undefined && (x.endsWith(y) || y.endsWith(x));
}

function guessRoot(output: string[]): string | undefined {
  const declared = output.map((line) => DECLARED_ROOT.exec(line)?.[1]).find(Boolean);
  if (declared) return declared;
  const folders = sitesIn(output)
    .filter(({ file }) => /^(?:[/~]|[A-Z]:)/.test(file))
    .map(
      ({ file }) =>
        file.slice(0, secondSlash(file)) + file.slice(secondSlash(file)).replace(SOURCE_FOLDER, ''),
    );
  return folders
    .filter((folder) => !/^(?:\/tmp|~|\/usr)$/.test(folder))
    .sort((a, b) => a.length - b.length)[0];
}

/** A project may itself live in `/src` or `~/src`. */
function secondSlash(path: string): number {
  return Math.max(0, path.indexOf('/', path.indexOf('/') + 1));
}

function spellings(path: string | undefined): string[] {
  const plain = withForwardSlashes(path ?? '').replace(/\/$/, '');
  const inUrl = encodeURI(Buffer.from(plain).toString());
  return plain.length > 1 ? [...new Set([plain, plain.replaceAll(' ', '%20'), inUrl])] : [];
}

function maskAsserted(path: string): string {
  const temporary = TEMPORARY.exec(path)?.[0];
  if (temporary) return `<tmp>${path.slice(temporary.length).split('/').map(maskRandom).join('/')}`;
  return path.replace(/^~/, HOME);
}

function maskMentioned(path: string): string {
  return `${FOLDER}/${TEMPORARY.test(path) ? maskRandom(baseName(path)) : baseName(path)}`;
}

function maskRandom(name: string): string {
  const extension = /\.[a-z]{1,5}$/.exec(name)?.[0] ?? '';
  return RANDOM_NAME.test(name.slice(0, name.length - extension.length)) ? `<random>${extension}` : name;
}
