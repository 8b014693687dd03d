// What a piece of text looks like: words, chance, or a stand-in for a secret.

const PIECES = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const JUDGED_LENGTH = 120;

/** The words that code, examples and messages put where a secret would stand. */
const PLAIN_WORDS = new Set(
  `a abc access admin an and any api app args argument array auth authorization bad bar basic be baz bearer blank
  bool boolean buffer bytes can cannot change changeme char client config confirm cookie correct credential
  credentials current data database db debug default demo dev development disabled dummy email empty enabled
  encrypted enter env error example expected expired failed fake false field file filtered flag foo for from function
  github goes guest has hash hashed header here hidden id in include incorrect info input insert int integer
  invalid is it jwt key keys label local localhost login masked me missing mock mongo must my mysql name new nil
  no none not npm null number object of off ok old omit on option optional options or origin other pass passphrase passwd
  password passwords path placeholder plain please postgres postgresql private prod production prompt provided pw
  pwd raw real redacted redis refresh removed replace required reset root same sample secret secrets session set
  short should some staging stdin str string test testing text the this to todo token tokens too true type
  undefined unknown unset use user username valid value var was weak with wrong x yes you your`.split(/\s+/),
);

export function wordsOf(text: string): string[] {
  return (text.match(PIECES) ?? []).map((piece) => piece.toLowerCase());
}

/** The share of letters and digits that stand in words one could pronounce. */
export function wordShare(text: string): number {
  let all = 0;
  let inWords = 0;
  for (const word of wordsOf(text.slice(0, JUDGED_LENGTH))) {
    all += word.length;
    if (isPronounceable(word)) inWords += word.length;
  }
  return inWords / (all || 1);
}

export function looksRandom(text: string): boolean {
  return /[A-Za-z]/.test(text) && wordShare(text) < 0.7;
}

/** Has more than a word or a name would: digits or symbols among its letters, or no words at all. */
export function looksCryptic(text: string): boolean {
  return (
    /[A-Za-z]/.test(text) &&
    !/\s/.test(text) &&
    (/[\d!@#$%^&*+]/.test(text) || (text.length >= 10 && looksRandom(text)))
  );
}

/** A word or a short name, as settings hold them: `integration`, `eu-west-1`, `shop_test`, `Acme Shop`. */
export function looksOrdinary(text: string): boolean {
  const parts = text.split(/[ _.:,/-]+|(?<=[a-z]{2})(?=[A-Z][a-z]{2})/);
  const words = parts.filter((part) => !/^(?:[a-z]{0,3}(?:\d{1,2}[a-z]?)?|[A-Z]{1,3}\d{0,2})$/.test(part));
  // More words are a passphrase, and digits on a word make a password.
  return (
    words.length <= 3 &&
    parts.length <= 5 &&
    words.every((word) => /^(?:\p{Lu}?\p{Ll}+|\p{Lu}+)\d?$/u.test(word) && isWord(word))
  );
}

/** Made by a machine: a long run of hex digits, a UUID, or letters and digits in no readable order. */
export function looksLikeToken(text: string): boolean {
  if (!/^[\w+/=.~:|$!@#%^&*-]{16,}$/.test(text)) return false;
  if (isUuid(text) || /(?=\d*[a-f])[\da-f]{20}/i.test(text)) return true;
  const runs = text.slice(0, 2 * JUDGED_LENGTH).match(/[A-Za-z\d]+/g) ?? [];
  const count = (pattern: RegExp): number => runs.join(' ').match(pattern)?.length ?? 0;
  const digitsInside = count(/[A-Za-z]\d+(?=[A-Za-z])/g);
  const caseChanges = count(/[a-z][A-Z]|[A-Z]{2}[a-z]/g);
  if (caseChanges > 0) return caseChanges + digitsInside >= 3 && wordShare(text) < 0.8;
  return runs.some((run) => run.length >= 14 && (looksRandom(run) || /\d[a-z]+\d+[a-z]+\d/i.test(run)));
}

export function looksLikePath(text: string): boolean {
  if (!/^(?:~?\/|\.\.?[\\/]|[A-Za-z]:\\)[\w ./\\@~-]*$/.test(text)) return false;
  // Base64 may start with a slash too, but has none of these.
  return (
    (/^.+[\\/]/.test(text) && /[.\\_-]/.test(text)) ||
    !looksRandom(text) ||
    /^\/(?:tmp|etc|run|var|usr|opt)\//.test(text)
  );
}

export function isUuid(text: string): boolean {
  return /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
}

export function hasPlainWord(text: string, minLength: number): boolean {
  return wordsOf(text).some((word) => word.length >= minLength && PLAIN_WORDS.has(word));
}

const REFERENCE =
  /^(?:\$[({]|\$(?:[A-Z_][A-Z\d_]*|[a-z_]+|env:\w+)$|[#%]\{|\{\{|\{[\w.[\]'"!]*\}$|%\(?\w+[%)]s?$|<%|<[\w :.|-]+>|<[a-z-]+$|\[[A-Za-z :]+\]|(?:%[sdvq]:?)+$)/;

/** A reference, a mask or a dummy, such as `${TOKEN}`, `<your-key>`, `****` or `test-password`. */
export function isPlaceholder(text: string): boolean {
  if (REFERENCE.test(text) || text.includes('<redacted:')) return true;
  return (
    /^[ -~•●…]*$/.test(text) && wordsOf(text).every((word) => PLAIN_WORDS.has(word) || /^x+$/.test(word))
  );
}

function isWord(word: string): boolean {
  const letters = word
    .normalize('NFD')
    .replace(/[\p{M}\d]/gu, '')
    .toLowerCase();
  return (
    letters.length <= 20 &&
    // As generators of passwords that one can pronounce write them.
    !/^(?:[^aeiouy][aeiou]){5,}$/.test(letters) &&
    /[aeiouy]|[^a-z]/.test(letters) &&
    !/[b-df-hj-np-tv-xz]{6}|q[^ul]|j[b-df-hj-np-rt-xz]/.test(letters)
  );
}

function isPronounceable(word: string): boolean {
  if (word.length < 3 || word.length > 22) return false;
  if (PLAIN_WORDS.has(word)) return true;
  return /[aeiouy]/.test(word) && !/[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouyptcs]|[^aeioubdnrlst][jxzq]/.test(word);
}
