import type { BackendCheck } from '../engine/doctor.js';
import { type Colour, indented, type Paint } from './text.js';

const states: Record<BackendCheck['state'], { mark: string; colour: Colour; words: string }> = {
  ready: { mark: '✓', colour: 'green', words: 'ready' },
  broken: { mark: '✗', colour: 'red', words: 'not working' },
  'not-set-up': { mark: '-', colour: 'dim', words: 'not set up' },
  unchecked: { mark: '?', colour: 'yellow', words: 'not checked' },
};

export function renderBackendChecks(checks: BackendCheck[], paint: Paint): string {
  return checks
    .flatMap(({ name, isDefault, state, detail, caveats }) => {
      const { mark, colour, words } = states[state];
      const heading = `${paint(colour, mark)} ${name}${isDefault ? ' (default)' : ''}: ${words}`;
      return [heading, ...[detail, ...caveats].flatMap((text) => indented(text, '    '))];
    })
    .join('\n');
}
