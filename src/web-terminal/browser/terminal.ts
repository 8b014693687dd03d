import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import { closeCodes, type PageMessage, subprotocol } from '../protocol.js';
import './terminal.css';

const maxKeysPerFrame = 64 * 1024;
const endings: Record<number, string> = {
  [closeCodes.sessionEnded]: 'The session has ended. The machine runs on.',
  [closeCodes.noSession]: 'The machine does not answer. It may have stopped.',
};
const lostConnection = 'Disconnected: the machine stopped, the password was replaced, or the network failed.';

const [main, status, again] = [element('main'), element('p'), element('button')];
const terminal = new Terminal({
  cursorBlink: true,
  fontFamily: 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace',
  fontSize: 14,
  // Tighter rows cut off the underscores of some fonts.
  lineHeight: 1.2,
  scrollback: 10_000,
  theme: { background: '#14171c', foreground: '#d8dee9' },
  // A stranger's program may print a link whose text hides its target.
  linkHandler: { activate: () => {} },
});
const fit = new FitAddon();
terminal.loadAddon(fit);
terminal.open(main);
fit.fit();
new ResizeObserver(() => fit.fit()).observe(main);
// A reload asks for the password again if it has changed.
again.addEventListener('click', () => location.reload());

// The page's own address, with whatever a tunnel needs in it.
const address = `${location.origin.replace(/^http/, 'ws')}${location.pathname}${location.search}`;
const socket = new WebSocket(address, [subprotocol, document.body.dataset.ticket ?? '']);
socket.binaryType = 'arraybuffer';
socket.addEventListener('open', () => {
  tellSize();
  terminal.onResize(tellSize);
  terminal.onData((text) => type(new TextEncoder().encode(text)));
  terminal.onBinary((text) => type(Uint8Array.from(text, (character) => character.charCodeAt(0))));
  terminal.focus();
  show('Connected', true);
});
socket.addEventListener('message', ({ data }: MessageEvent<ArrayBuffer>) => {
  if (data.byteLength > 0) terminal.write(new Uint8Array(data), () => tell({ drawn: data.byteLength }));
});
socket.addEventListener('close', ({ code }) => show(endings[code] ?? lostConnection, false));

function tellSize(): void {
  tell({ columns: terminal.cols, rows: terminal.rows });
}

function tell(message: PageMessage): void {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function type(keys: Uint8Array): void {
  for (let at = 0; at < keys.length && socket.readyState === WebSocket.OPEN; at += maxKeysPerFrame)
    socket.send(keys.slice(at, at + maxKeysPerFrame));
}

function show(text: string, isConnected: boolean): void {
  status.textContent = text;
  status.classList.toggle('connected', isConnected);
  again.hidden = isConnected;
}

function element(tag: 'main' | 'p' | 'button'): HTMLElement {
  const found = document.querySelector(tag);
  if (!found) throw new Error(`the page has no ${tag}`);
  return found;
}
