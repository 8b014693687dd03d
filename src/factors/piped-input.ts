import { isText } from '../support/is-text.js';
import { digest } from './digest.js';
import { type Factor, likelihood, singleValue } from './factor.js';

const TAKES_A_SECRET = /passw|passphrase|token|secret|credential|\b(?:login|sudo|gpg|ssh-add)\b/i;
/** One word of letters and digits, with nothing beside it to say what it is. */
const LONE_TOKEN = /^(?=\S*\d)(?=\S*[a-z])[^\s{[<"]\S{7,}\s*$/i;

export const pipedInput: Factor = {
  ...singleValue('input', {
    read: ({ command: { input } }) => (input ? (input.text ?? undefined) : null),
    show: (text) => text && digest(text),
    word: (text) => (text === null ? 'no input' : `the ${Buffer.byteLength(text)} bytes of piped input`),
  }),
  async probe({ run, argv, redact }) {
    const { input } = await run;
    if (!input) return {};
    const { bytes, isWhole } = input;
    const text = bytes.toString();
    const mayBeSecret = LONE_TOKEN.test(text) || argv.some((word) => TAKES_A_SECRET.test(word));
    const isKept = isWhole && isText(bytes) && !mayBeSecret;
    return { command: { input: { text: isKept ? redact(text) : null } } };
  },
  apply({ input }, setup) {
    if (input) setup.input = input;
  },
  usual: (own) => ({ input: own.input && null }),
  gaps: ({ capsule }) => [
    capsule.command.input?.text === null && {
      likelihood: likelihood.likely,
      suspect: 'the input that was piped to the command',
      note: "The command read input that the capsule leaves out, as too long, binary or a possible secret. Ask for it in a file, with --include-file and a command such as: sh -c 'program < file'",
    },
  ],
};
