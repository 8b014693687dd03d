// What the machine's emulator and the page's must agree on.
import { Unicode11Addon } from '@xterm/addon-unicode11';
import type { IUnicodeHandling, IUnicodeVersionProvider } from '@xterm/headless';

export const scrollbackRows = 5000;

/** `ESC ] <this> ; columns ; rows BEL` tells the page to start again on an empty screen of that size. */
export const newScreenCode = 7681;

const firstEmoji = 0x1f300;

/** Gives characters the widths that programs expect. Emoji newer than the add-on's tables are wide too. */
export function useUnicodeWidths(unicode: IUnicodeHandling): void {
  const register = (provider: IUnicodeVersionProvider): void => {
    const listedWidth = provider.wcwidth.bind(provider);
    provider.wcwidth = (code) =>
      code >= firstEmoji && /\p{Emoji_Presentation}/u.test(String.fromCodePoint(code))
        ? 2
        : listedWidth(code);
    unicode.register(provider);
    unicode.activeVersion = provider.version;
  };
  new Unicode11Addon().activate({ unicode: { register } } as Parameters<Unicode11Addon['activate']>[0]);
}
