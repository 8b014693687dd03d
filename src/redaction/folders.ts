// Folders whose names tell who the reporter is.
import { type Span, spansOf } from './span.js';

export const PROJECT_RULE = 'project-folder';

const SEPARATOR = String.raw`(?:/|\\{1,4}/?|%2[Ff]|%5[Cc])`;
// It must start a path: `/srv/home/ada` is another folder. A compiler's `-I` and an escaped line end may lead.
const START = String.raw`(?<![\w.~-](?<!\\[nt]|\s-[A-Za-z]|%[\dA-F]{2}))`;
// `</root>` closes a tag.
const END = String.raw`(?![\w-]|\.\w|(?<=</\w+)>)`;

const HOLDS_HOMES = /^(?:home\d*|users|media|u|people|documents and settings)$/i;
/** Names that any computer has. */
const COMMON_FOLDER =
  /^(?:my )?(?:[a-z]|__w|te?mp|var|private|folders|opt|usr|local|share|lib|srv|www|mnt|run|media|volumes|home|users|root|data|scratch|builds?|work|workspaces?|src|source|code|apps?|dev|git|github|repos?|projects?|documents|desktop|downloads|node|go|runner)$/i;

interface Folder {
  drive: string | undefined;
  names: string[];
}

export function createHomeSearch(home: string | undefined): (text: string) => Span[] {
  const folder = parse(home ?? '');
  if (folder.names.length === 0) return () => [];
  const { hint, pattern } = patternsFor(folder, []);
  return (text) =>
    hint.test(text) ? spansOf(text, pattern, 'home-folder').map((span) => ({ ...span, standIn: '~' })) : [];
}

/**
 * For a project outside the home folder: `/srv/ada/shop` becomes `/srv/_/shop`. A folder that is surely a
 * user's goes wherever it is mentioned. Any other above the project only may be, so it goes only from the
 * project's whole path, and files keep it.
 */
export function createProjectSearch({
  root,
  users,
}: {
  root: string;
  users: string[];
}): (text: string, isFile: boolean) => Span[] {
  const { drive, names } = parse(root);
  const logins = users
    .filter((user) => user.length > 1 && !COMMON_FOLDER.test(user))
    .map((user) => new RegExp(`(?<![a-z])${literal(user)}(?![a-z])`, 'i'));
  const uncommon = names.flatMap((name, at) => (COMMON_FOLDER.test(name) ? [] : at));
  const ofUsers = uncommon.filter(
    (at) => HOLDS_HOMES.test(names[at - 1] ?? '') || logins.some((login) => login.test(names[at] ?? '')),
  );
  const above = uncommon.filter((at) => at < names.length - 1);
  const sure = ofUsers.map((at) => searchFor({ drive, names: names.slice(0, at + 1) }, [at]));
  const all = above.length > 0 ? [...sure, searchFor({ drive, names }, above)] : sure;
  return (text, isFile) => (isFile ? sure : all).flatMap((search) => search(text));
}

function searchFor(folder: Folder, hidden: number[]): (text: string) => Span[] {
  const { hint, pattern } = patternsFor(folder, hidden);
  return (text) =>
    (hint.test(text) ? [...text.matchAll(pattern)] : []).flatMap(({ indices = [] }) =>
      indices
        .slice(1)
        .flatMap((at) => (at ? { start: at[0], end: at[1], rule: PROJECT_RULE, standIn: '_' } : [])),
    );
}

function parse(path: string): Folder {
  const [, drive, rest = ''] = /^(?:([A-Za-z]):)?(.*)$/s.exec(path) ?? [];
  return { drive, names: rest.split(/[\\/]/).filter(Boolean) };
}

/** A folder as programs spell it: either slash, escaped, in a URL, or as Git Bash and WSL do. */
function patternsFor({ drive, names }: Folder, grouped: number[]): { hint: RegExp; pattern: RegExp } {
  const parts = names.map((name, at) => {
    const spellings = [name, encodeURIComponent(name)].map(literal);
    return `(${grouped.includes(at) ? '' : '?:'}${[...spellings, ...(drive ? [shortName(name)] : [])].join('|')})`;
  });
  const top = drive ? `(?:${drive}(?::|%3A)|(?:/mnt|/cygdrive)?/${drive})` : '';
  const flags = `${drive ? 'i' : ''}${grouped.length > 0 ? 'd' : ''}`;
  return {
    hint: new RegExp(parts.at(-1) ?? '', flags),
    pattern: new RegExp(`${START}${top}${SEPARATOR}${parts.join(SEPARATOR)}${END}`, `g${flags}`),
  };
}

/** The 8.3 form, such as `ADMINI~1`, which Windows puts in `TEMP`. */
function shortName(folder: string): string {
  const stem = folder.replace(/\.[^.]*$/, '').replace(/[ .]/g, '');
  return String.raw`${literal(stem.slice(0, 6))}~\d(?:\.\w{1,3})?`;
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
