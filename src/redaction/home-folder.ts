import { HOME_RULE, type Span, spansOf } from './span.js';

const SEPARATOR = String.raw`(?:/|\\{1,4}/?|%2[Ff]|%5[Cc])`;
// It must start a path: `/srv/home/ada` is another folder. A compiler's `-I` and an escaped line end may lead.
const START = String.raw`(?<![\w.~-](?<!\\[nt]|\s-[A-Za-z]|%[\dA-F]{2}))`;
const END = String.raw`(?![\w-]|\.\w)`;

/** Finds the home folder as programs spell it: either slash, escaped, in a URL, or as Git Bash and WSL do. */
export function createHomeSearch(home: string | undefined): (text: string) => Span[] {
  const [, drive, path = ''] = /^(?:([A-Za-z]):)?(.*)$/s.exec(home ?? '') ?? [];
  const folders = path.split(/[\\/]/).filter(Boolean);
  if (folders.length === 0) return () => [];
  const names = folders.map((folder) => {
    const spellings = [folder, encodeURIComponent(folder)].map(literal);
    return `(?:${[...spellings, ...(drive ? [shortName(folder)] : [])].join('|')})`;
  });
  const root = drive ? `(?:${drive}(?::|%3A)|(?:/mnt|/cygdrive)?/${drive})` : '';
  const flags = drive ? 'gi' : 'g';
  const pattern = new RegExp(`${START}${root}${SEPARATOR}${names.join(SEPARATOR)}${END}`, flags);
  const hint = new RegExp(names.at(-1) ?? '', drive ? 'i' : '');
  return (text) => (hint.test(text) ? spansOf(text, pattern, HOME_RULE) : []);
}

/** The 8.3 form, such as `ADMINI~1`, which Windows puts in `TEMP`. */
function shortName(folder: string): string {
  const stem = folder.replace(/\.[^.]*$/, '').replace(/[ .]/g, '');
  return String.raw`${literal(stem.slice(0, 6))}~\d(?:\.\w{1,3})?`;
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
