import { TwinError } from '../support/errors.js';

/** A zone's name becomes part of a path on the machine. */
export function checkedZone(name = 'UTC'): string {
  if (/^[\w+-]+(\/[\w+-]+)*$/.test(name)) return name;
  throw new TwinError('invalid-zone', `${JSON.stringify(name)} is not the name of a time zone`);
}
