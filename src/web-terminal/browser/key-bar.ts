import type { Terminal } from '@xterm/xterm';
import { element } from './element.js';

const plainKeys: Record<string, string> = { Escape: '\x1b', Tab: '\t' };
const arrows: Record<string, string> = { Up: 'A', Down: 'B', Right: 'C', Left: 'D' };

export function sequenceOf(key: string, terminal: Terminal): string {
  return plainKeys[key] ?? `\x1b${terminal.modes.applicationCursorKeysMode ? 'O' : '['}${arrows[key]}`;
}

/** The keys that a phone lacks. Answers a function that applies a pressed Ctrl to the next key typed. */
export function useKeyBar(terminal: Terminal): (typed: string) => string {
  const [bar, control] = [element('nav'), element('#control')];
  const isHeld = (): boolean => control.getAttribute('aria-pressed') === 'true';
  const hold = (held: boolean): void => control.setAttribute('aria-pressed', String(held));
  // A tap must not take the focus, which would close the phone's keyboard.
  bar.addEventListener('mousedown', (event) => event.preventDefault());
  for (const button of bar.querySelectorAll<HTMLElement>('[data-key]'))
    button.addEventListener('click', () => terminal.input(sequenceOf(button.dataset.key ?? '', terminal)));
  control.addEventListener('click', () => {
    hold(!isHeld());
    terminal.focus();
  });
  element('#paste').addEventListener('click', () =>
    navigator.clipboard.readText().then(
      (text) => terminal.paste(text),
      // The browser has asked, and was told no.
      () => {},
    ),
  );
  return (typed) => {
    if (!isHeld()) return typed;
    hold(false);
    if (/^[ @-_a-z]$/.test(typed)) return String.fromCharCode(typed.charCodeAt(0) & 0x1f);
    return typed.replace(/^\x1b[[O]([A-D])$/, '\x1b[1;5$1');
  };
}
