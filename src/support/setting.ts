import { usageError } from './errors.js';

/** How long a download may stay silent before twin gives it up. */
export function stallSeconds(): number {
  return setting('TWIN_STALL_SECONDS', 120);
}

/** A whole number above 0 from the environment. */
export function setting(name: string, fallback: number): number {
  const text = process.env[name];
  if (!text) return fallback;
  if (!/^[1-9]\d{0,8}$/.test(text)) {
    throw usageError(`${name} is "${text}", which is not a whole number above 0`, 'Correct it or unset it.');
  }
  return Number(text);
}
