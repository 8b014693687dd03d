import { stripVTControlCharacters } from 'node:util';
import { createRedactor } from '../../../src/redaction/index.js';

/** Whether any eight characters of the secret are still together. */
export function leaks(text, secret) {
  const plain = stripVTControlCharacters(text);
  const size = Math.min(8, secret.length);
  return Array.from({ length: secret.length - size + 1 }, (_, at) => secret.slice(at, at + size)).some(
    (part) => plain.includes(part),
  );
}

export function redactSample({ text, where, env = {} }) {
  const redactor = createRedactor({ env });
  if (where === 'argv') return redactor.argv(text.split(' ')).join(' ');
  return where === 'diff' ? redactor.diff(text) : redactor.text(text);
}

/** What a generator of samples shows to be wrong at one seed. */
export function score({ samples, benign }, seed) {
  const secrets = samples(seed);
  const harmless = benign(seed);
  const missed = secrets.filter((sample) => leaks(redactSample(sample), sample.secret));
  const changed = harmless.filter((text) => redactSample({ text, where: 'output' }) !== text);
  return {
    missed,
    changed,
    removed: 1 - missed.length / secrets.length,
    kept: 1 - changed.length / harmless.length,
  };
}
