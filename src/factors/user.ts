import { type Factor, singleValue } from './factor.js';

// The same user under another number: it gains nothing, and keeps its files.
const AS_ORDINARY = 'unshare --user --map-user=1000 --map-group=1000';

export const user: Factor = {
  ...singleValue('user', {
    // A reconstructed capsule was made by a machine's own user, which is neither.
    read({ os: { superuser }, origin }) {
      if (superuser === undefined || origin === 'sandbox') return undefined;
      return superuser ? 'root' : 'ordinary';
    },
    show: String,
    word: (kind) => (kind === 'root' ? 'the root user' : 'an ordinary user'),
  }),
  probe: ({ platform }) => (platform === 'win32' ? {} : { os: { superuser: process.getuid?.() === 0 } }),
  apply(situation, setup) {
    if (situation.user === 'root') {
      setup.fork.superuser = true;
      setup.checks.push({
        key: 'user',
        test: 'file=$(mktemp) && chmod 0 "$file" && cat "$file" && rm "$file"',
        note: 'The reporter was root, whom no file permission stops. On this backend permissions stop the command.',
      });
    } else if (situation.user === 'ordinary') {
      setup.wrappers.push(`! ${AS_ORDINARY} true 2>/dev/null || exec ${AS_ORDINARY} -- "$@"\nexec "$@"`);
      setup.checks.push({
        key: 'user',
        test: '[ "$(id -u)" != 0 ]',
        note: 'The reporter was an ordinary user. On this backend the command has uid 0, though file permissions stop it.',
      });
    }
  },
  guesses: (own) => (own.user === undefined ? [{ user: 'ordinary' }, { user: 'root' }] : []),
  usual: (own) => ({ user: own.user && 'ordinary' }),
  others: (own) => (own.user ? [{ user: 'root' }] : []),
};
