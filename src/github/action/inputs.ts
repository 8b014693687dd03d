import { MAX_ATTEMPTS } from '../../runs/option-limits.js';
import { usageError } from '../../support/errors.js';

export interface Inputs {
  capsule: string | undefined;
  attempts: number | undefined;
  comment: boolean;
  token: string | undefined;
  backend: string | undefined;
  setup: string | undefined;
  anyPullRequest: boolean;
  command: string | undefined;
}

/** action.yml passes each input as a variable. */
export function readInputs(): Inputs {
  const attempts = input('attempts');
  if (attempts !== undefined && !(/^[1-9]\d*$/.test(attempts) && Number(attempts) <= MAX_ATTEMPTS))
    throw usageError(`the input attempts takes a whole number from 1 to ${MAX_ATTEMPTS}`);
  return {
    capsule: input('capsule'),
    attempts: attempts === undefined ? undefined : Number(attempts),
    comment: isOn('comment', true),
    token: input('github-token'),
    backend: input('backend'),
    setup: input('setup'),
    anyPullRequest: isOn('any-pull-request', false),
    command: input('command'),
  };
}

export function tokens(): string[] {
  return [input('github-token') ?? '', process.env.SOLARI_API_KEY ?? ''];
}

function isOn(name: string, byDefault: boolean): boolean {
  const word = input(name)?.toLowerCase() ?? String(byDefault);
  if (word !== 'true' && word !== 'false') throw usageError(`the input ${name} takes true or false`);
  return word === 'true';
}

function input(name: string): string | undefined {
  return process.env[`INPUT_${name.toUpperCase().replaceAll('-', '_')}`]?.trim() || undefined;
}
