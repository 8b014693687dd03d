import { MAX_ATTEMPTS } from '../../runs/option-limits.js';
import { usageError } from '../../support/errors.js';

export interface Inputs {
  capsule: string | undefined;
  attempts: number | undefined;
  comment: boolean;
  token: string | undefined;
  backend: string | undefined;
  setup: string | undefined;
}

/** action.yml passes each input as a variable. */
export function readInputs(): Inputs {
  const attempts = input('attempts');
  if (attempts !== undefined && !(/^[1-9]\d*$/.test(attempts) && Number(attempts) <= MAX_ATTEMPTS))
    throw usageError(`the input attempts takes a whole number from 1 to ${MAX_ATTEMPTS}`);
  const comment = input('comment')?.toLowerCase() ?? 'true';
  if (comment !== 'true' && comment !== 'false') throw usageError('the input comment takes true or false');
  return {
    capsule: input('capsule'),
    attempts: attempts === undefined ? undefined : Number(attempts),
    comment: comment === 'true',
    token: input('github-token'),
    backend: input('backend'),
    setup: input('setup'),
  };
}

export function tokens(): string[] {
  return [input('github-token') ?? '', process.env.SOLARI_API_KEY ?? ''];
}

function input(name: string): string | undefined {
  return process.env[`INPUT_${name.toUpperCase().replaceAll('-', '_')}`]?.trim() || undefined;
}
