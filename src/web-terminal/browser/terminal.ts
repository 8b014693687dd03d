import { useClipboardKeys } from './clipboard.js';
import { Connection } from './connection.js';
import { element } from './element.js';
import { useKeyBar } from './key-bar.js';
import { openScreen } from './screen.js';
import { describe, type State } from './states.js';
import { scrollByTouch } from './touch.js';
import './terminal.css';

const [main, status, next] = [element('main'), element('[role=status]'), element('#next')];
let state: State = 'connecting';

const { terminal, windowSize } = openScreen(main, () => {
  connection.tellSize();
  show(state);
});
const connection = new Connection({
  ticket: document.body.dataset.ticket ?? '',
  windowSize,
  draw: (drawing, done) => terminal.write(drawing, done),
  onState: show,
});
const withControl = useKeyBar(terminal);
const isClipboardKey = useClipboardKeys(terminal);
scrollByTouch(terminal, main);

terminal.onData((text) => connection.type(new TextEncoder().encode(withControl(text))));
terminal.onBinary((text) => connection.type(Uint8Array.from(text, (character) => character.charCodeAt(0))));
terminal.onResize(() => show(state));
terminal.attachCustomKeyEventHandler((event) => !leavesTerminal(event) && !isClipboardKey(event));
main.addEventListener('click', () => terminal.focus());
next.addEventListener('click', () => {
  // Only a new page makes the browser ask for the new password.
  if (state === 'passwordReplaced') location.reload();
  else connection.open();
  terminal.focus();
});
// Some phones lay their keyboard over the page instead of shrinking it.
visualViewport?.addEventListener('resize', () => {
  if (visualViewport) document.body.style.height = `${visualViewport.height * visualViewport.scale}px`;
});
connection.open();
terminal.focus();

/** Tab is the shell's while there is one. Shift+Tab always reaches the buttons. */
function leavesTerminal({ key, shiftKey }: KeyboardEvent): boolean {
  return key === 'Tab' && (shiftKey || state !== 'connected');
}

function show(newState: State): void {
  state = newState;
  const { text, action } = describe(state);
  const { columns, rows } = windowSize();
  const isShrunk = terminal.cols < columns || terminal.rows < rows;
  element('#size').textContent = isShrunk ? `${terminal.cols}×${terminal.rows}, to fit a smaller window` : '';
  if (status.textContent !== text) status.textContent = text;
  next.textContent = action ?? '';
  next.hidden = !action;
  document.body.dataset.state = state;
  moveClearOf(element('#state'));
}

/** Moves the last screen down from under a notice, as far as leaves the cursor's row in view. */
function moveClearOf(notice: HTMLElement): void {
  const { element: screen, buffer, rows } = terminal;
  if (!screen) return;
  const covered = notice.getBoundingClientRect().bottom - element('header').offsetHeight;
  const room = main.clientHeight - ((buffer.active.cursorY + 1) * screen.clientHeight) / rows;
  screen.style.translate = `0 ${Math.max(0, Math.min(covered, room))}px`;
}
