// What the machine's emulator and the page's must agree on.
import { Unicode11Addon } from '@xterm/addon-unicode11';
import type { IUnicodeHandling, IUnicodeVersionProvider } from '@xterm/headless';

export const scrollbackRows = 5000;

/**
 * `ESC ] <this> ; columns ; rows ; characters BEL` tells the page to start again on an empty screen of that
 * size, on which those characters are wide.
 */
export const newScreenCode = 7681;

export interface Widths {
  /** In columns. */
  of(character: string): number;
  /** Makes these characters wide, besides those that are in Unicode 11. */
  widen(characters: string): void;
}

/** Gives characters the widths that programs expect. */
export function useUnicodeWidths(unicode: IUnicodeHandling): Widths {
  const codeOf = (character: string): number => character.codePointAt(0) ?? 0;
  let widened = new Set<number>();
  let widthOf: IUnicodeVersionProvider['wcwidth'];
  const register = (provider: IUnicodeVersionProvider): void => {
    const listedWidth = provider.wcwidth.bind(provider);
    widthOf = (code) => (widened.has(code) ? 2 : listedWidth(code));
    provider.wcwidth = widthOf;
    unicode.register(provider);
    unicode.activeVersion = provider.version;
  };
  new Unicode11Addon().activate({ unicode: { register } } as Parameters<Unicode11Addon['activate']>[0]);
  return {
    of: (character) => widthOf(codeOf(character)),
    widen(characters) {
      widened = new Set(Array.from(characters, codeOf));
    },
  };
}
