import type { Terminal } from '@xterm/xterm';

/** Answers a function that handles the keys that copy and paste, and tells whether it was given one. */
export function useClipboardKeys(terminal: Terminal): (event: KeyboardEvent) => boolean {
  // There the Command key does both, and Ctrl is left to the shell.
  if (/Mac|iPhone|iPad/.test(navigator.platform)) return () => false;
  return (event) => {
    if (!event.ctrlKey || event.altKey || event.metaKey) return false;
    // On a layout without Latin letters, the key's place says which it is.
    const key = /^[\x20-\x7e]+$/.test(event.key)
      ? event.key.toLowerCase()
      : event.code.slice(3).toLowerCase();
    if (key === 'v') return true;
    if (key !== 'c' || !(event.shiftKey || terminal.hasSelection())) return false;
    event.preventDefault();
    if (event.type === 'keydown' && terminal.hasSelection()) {
      document.execCommand('copy');
      // The next Ctrl+C interrupts.
      terminal.clearSelection();
    }
    return true;
  };
}
