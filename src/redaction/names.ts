import { wordsOf } from './looks.js';

/**
 * How surely a name announces a secret. `password` holds one whatever its value looks like; `token` may be
 * a parser's; `key` is mostly a map's or a cache's.
 */
export type Strength = 'sure' | 'likely' | 'possible';

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join('|')})`;

const KEY_KINDS = anyOf(`api access secret private priv signing sign encryption encrypt master license licence
  account app application auth client consumer subscription service role shared preshared admin session deploy
  hmac jwt aes crypto cipher webhook functions write ssh`);
const TOKEN_KINDS = anyOf(
  'api access auth refresh bearer private secret session security bot oauth personal',
);
const SURE = new RegExp(
  `(?:password|passwd|passphrase|passcode|mnemonic|secret|pwd|\\b(?:pass|pw|psk)|(?:db|require|store|key|smtp)pass|masterauth|${KEY_KINDS} ?key|${TOKEN_KINDS} ?token)$`,
);
const LIKELY =
  /(?:token|\b(?:auth|authorization|credentials?|creds|secrets|passwords|pat|bearer|salt|pepper)|\bapi keys|(?:\bj|php)sess(?:ion)?id)$/;
const POSSIBLE = /(?:key|\b(?:keys|tokens|sig|signature|session|sid|cookie|hmac|dsn)|session ?id)$/;
const HARMLESS = new RegExp(
  `\\bpublic key|\\b${anyOf(`pub publishable cache primary foreign sort partition idempotency row object map config
    routing translation storage host lookup`)} ?keys?$|\\b${anyOf('page next continuation cancellation unexpected')} token$|^(?:old)?pwd$|^(?:desktop|xdg|gdm|term|iterm|wt) session|\\b(?:first|second|did|should|will|must|tests?|render) pass$`,
);
/** Words that may follow the telling one, as in `SECRET_KEY_BASE` or `PASSWORD_PROD`. */
const QUALIFIERS = new RegExp(
  `(?: ${anyOf('\\d+ b v base data value hex json raw plain text string str confirm confirmation prod production dev test staging live old new ci')})+$`,
);
/** A variable that ends in one of these tells about a secret, and is not one. */
const ABOUT_A_SECRET = new RegExp(
  ` ${anyOf(`file path dir url uri endpoint host port name user username id type mode sock ttl length size limit count
    expiry expires timeout header prefix enabled required provider method region domain issuer audience algorithm
    store helper command version`)}$`,
);

export function strengthOf(name: string): Strength | null {
  const words = wordsOf(name).join(' ').replace(QUALIFIERS, '');
  if (HARMLESS.test(words)) return name === 'Pwd' || name === 'pwd' ? 'sure' : null;
  if (SURE.test(words)) return 'sure';
  if (LIKELY.test(words)) return 'likely';
  if (!POSSIBLE.test(words)) return null;
  return /^[A-Z\d_]+_KEY$/.test(name) ? 'likely' : 'possible';
}

/** Wider than `strengthOf`, because a variable's exact value is known and little else can match it. */
export function isSecretVariable(name: string): boolean {
  if (strengthOf(name) || /webhook|seed_?(?:phrase|words)$/i.test(name)) return true;
  const words = wordsOf(name).join(' ');
  return (
    /passw|secret|\btoken\b|\bcredential|\b(?:api|private|access) ?key/.test(words) &&
    !ABOUT_A_SECRET.test(words)
  );
}
