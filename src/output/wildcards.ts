/** The project's folder: as the caller gave it, and as the output suggests it. */
export const ROOT = '<root>';
export const GUESSED_ROOT = '<project>';
export const HOME = '<home>';
/** Any other folder of the machine. */
export const FOLDER = '<dir>';
/** Text that the runner left out of a value. */
export const ELIDED = '<…>';

const PLACES = [ROOT, GUESSED_ROOT, HOME];
const WILDCARD = /(<redacted:[^<>]{0,80}>|<root>|<project>|<home>|<dir>|<…>)/;

/** Whether two lines can be the same text, given what either leaves open. */
export function sameText(a: string, b: string): boolean {
  return a === b || covers(a, b) || covers(b, a);
}

function covers(pattern: string, text: string): boolean {
  if (!pattern.includes('<')) return false;
  const pieces = [''];
  for (const [index, part] of pattern.split(WILDCARD).entries()) {
    // A folder that both lines know is the same folder, and what follows it must agree.
    const isWild = index % 2 === 1 && !(PLACES.includes(part) && text.includes(part));
    if (isWild) pieces.push('');
    else pieces[pieces.length - 1] += part;
  }
  const [first = '', ...middle] = pieces;
  const last = middle.pop();
  if (last === undefined || !text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}
