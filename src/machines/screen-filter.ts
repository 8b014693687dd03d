import { Transform } from 'node:stream';

// After ESC, these open a string that speaks to the terminal program instead of drawing: the clipboard,
// file transfers, titles, links and pass-through to a multiplexer.
const stringOpeners = ']PX^_k';
const maxStringLength = 1024 * 1024;
const esc = '\x1b';

/** Lets a stranger's programs draw on a terminal, and nothing more. */
export function withoutHostControls(): Transform {
  const decoder = new TextDecoder('utf8', { ignoreBOM: true });
  let afterEscape = false;
  /** How much of a string has been dropped, or null outside one. */
  let dropped: number | null = null;

  function filter(character: string): string {
    if (character === esc) {
      afterEscape = true;
      return '';
    }
    // Some terminals read C1 controls as escapes in one character.
    if (character >= '\x80' && character <= '\x9f') return '';
    if (afterEscape) {
      // A terminal would carry on with the escape after these, and so could be led into a string.
      if (character < ' ' || character > '~') return '';
      afterEscape = false;
      dropped = stringOpeners.includes(character) ? 0 : null;
      return dropped === 0 || character === '\\' ? '' : esc + character;
    }
    if (dropped === null) return character;
    dropped = '\x07\x18\x1a\n'.includes(character) || dropped > maxStringLength ? null : dropped + 1;
    return '';
  }

  return new Transform({
    transform(chunk, _encoding, done) {
      done(null, Array.from(decoder.decode(chunk, { stream: true }), filter).join(''));
    },
  });
}
