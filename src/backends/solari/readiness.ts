import type { Readiness } from '../backend.js';

export function readiness(): Readiness {
  return process.env.SOLARI_API_KEY
    ? { state: 'unchecked', detail: 'SOLARI_API_KEY is set. Its machines are billed, so none was started.' }
    : { state: 'not-set-up', detail: 'Set SOLARI_API_KEY.' };
}
