import { ruleFor } from './assignments.js';
import { strengthOf } from './names.js';
import type { Span } from './span.js';
import { isSecretValue } from './values.js';

/** Values in `argv.join(' ')` that only the word boundaries show whole, such as a password with spaces. */
export function findArguments(argv: readonly string[]): Span[] {
  let end = -1;
  return argv.flatMap((word, at) => {
    end += word.length + 1;
    const flag = /^--?(?!no-)[\w.-]+$/.exec(argv[at - 1] ?? '')?.[0];
    const own = /^(-[\w.-]+|[A-Z\d_]+(?==\S*$))=(.*)$/s.exec(word);
    const [name, value] = own ? own.slice(1) : [word.startsWith('-') ? undefined : flag, word];
    return name && value && isSecretSetting(name, value)
      ? [{ start: end - value.length, end, rule: ruleFor(name) }]
      : [];
  });
}

/** For a name and a value that are known to belong together. */
export function isSecretSetting(name: string, value: string): boolean {
  const strength = strengthOf(name);
  return strength !== null && isSecretValue(value.replaceAll(' ', '_'), strength, 'literal');
}
