import { type Factor, likelihood, singleValue } from './factor.js';

const STANDARD = { columns: 80, rows: 24 };
const WIDE = { columns: 120, rows: 40 };

export const terminal: Factor = {
  ...singleValue('terminal', {
    read({ command }) {
      if (command.terminal === undefined) return undefined;
      return command.terminal ? (command.terminalSize ?? WIDE) : null;
    },
    show: (size) => size && `${size.columns}x${size.rows}`,
    word: (size) => (size ? `a terminal of ${size.columns} columns and ${size.rows} rows` : 'no terminal'),
  }),
  async probe({ run }) {
    const { terminal: size } = await run;
    return { command: { terminal: size !== null, ...(size && { terminalSize: size }) } };
  },
  // On a terminal some runners wait for a key.
  standIn: (own) => (own.terminal ? { terminal: null } : undefined),
  apply({ terminal: size }, setup) {
    if (size) setup.terminal = size;
  },
  guesses: (own) => (own.terminal === undefined ? [{ terminal: WIDE }] : []),
  usual: (own) => ({ terminal: own.terminal && null }),
  others: (own) => (own.terminal === null ? [{ terminal: STANDARD }] : []),
  parts: (own) => (own.terminal ? [{ terminal: STANDARD }] : []),
  gaps: ({ capsule }) => [
    capsule.command.terminal === true && {
      likelihood: likelihood.remote,
      suspect: 'keys that the reporter typed',
      note: 'The reporter ran the command on a terminal; attempts get no typed input.',
    },
  ],
};
