import { sha256 } from '../support/hash.js';

/** Stands for a text that is too long to show in a comparison. */
export function digest(text: string): string {
  return `sha256:${sha256(text).slice(0, 12)}`;
}
