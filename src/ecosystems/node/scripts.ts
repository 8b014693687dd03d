// Which of a package's scripts a word starts.
import { escapePattern } from '../../support/escape-pattern.js';
import { allWords } from '../../support/shell-words.js';

export type Scripts = Record<string, unknown>;

/** In their order, with their hooks. npm-run-all and concurrently take `*` for a part of a name, and `**` for any. */
export function scriptsNamed(scripts: Scripts, word: string): string[] {
  const glob = word.replace(/^npm:/, '');
  const pattern = glob
    .split('**')
    .map((part) => part.split('*').map(escapePattern).join('[^:]*'))
    .join('.*');
  const isGlob = /^[\w:.-]+(?:\*\*?[\w:.-]*){1,3}$/.test(glob);
  const names = isGlob
    ? Object.keys(scripts).filter((name) => new RegExp(`^${pattern}$`).test(name))
    : [glob];
  return names
    .flatMap((name) => [`pre${name}`, name, `post${name}`])
    .filter((name) => Object.hasOwn(scripts, name));
}

/** The texts of all the scripts that these words may lead to, in any of the packages. */
export function scriptsReached(start: string[], packages: Scripts[]): string[] {
  const words = new Set(start);
  const texts = new Set<string>();
  for (const word of words) {
    for (const text of packages.flatMap((scripts) =>
      scriptsNamed(scripts, word).map((name) => String(scripts[name])),
    )) {
      if (!texts.has(text)) for (const next of allWords(text)) words.add(next);
      texts.add(text);
    }
  }
  return [...texts];
}
