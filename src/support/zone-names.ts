import { existsSync } from 'node:fs';
import { TwinError } from './errors.js';

export const ZONE_FOLDER = '/usr/share/zoneinfo';

// Intl resolves every other alias, but keeps these old names for good. Ubuntu has them only in tzdata-legacy.
const RENAMED = new Map(
  Object.entries({
    'Africa/Asmera': 'Africa/Asmara',
    'America/Buenos_Aires': 'America/Argentina/Buenos_Aires',
    'America/Catamarca': 'America/Argentina/Catamarca',
    'America/Coral_Harbour': 'America/Atikokan',
    'America/Cordoba': 'America/Argentina/Cordoba',
    'America/Godthab': 'America/Nuuk',
    'America/Indianapolis': 'America/Indiana/Indianapolis',
    'America/Jujuy': 'America/Argentina/Jujuy',
    'America/Louisville': 'America/Kentucky/Louisville',
    'America/Mendoza': 'America/Argentina/Mendoza',
    'Asia/Calcutta': 'Asia/Kolkata',
    'Asia/Katmandu': 'Asia/Kathmandu',
    'Asia/Rangoon': 'Asia/Yangon',
    'Asia/Saigon': 'Asia/Ho_Chi_Minh',
    'Atlantic/Faeroe': 'Atlantic/Faroe',
    'Europe/Kiev': 'Europe/Kyiv',
    'Pacific/Enderbury': 'Pacific/Kanton',
    'Pacific/Ponape': 'Pacific/Pohnpei',
    'Pacific/Truk': 'Pacific/Chuuk',
  }),
);

export function isZoneName(name: string): boolean {
  return /^[\w+-]+(\/[\w+-]+)*$/.test(name);
}

/** A zone's name becomes part of a path on the machine. */
export function checkedZone(name = 'UTC'): string {
  if (isZoneName(name)) return name;
  throw new TwinError('invalid-zone', `${JSON.stringify(name)} is not the name of a time zone`);
}

/** One spelling for all names of a zone, such as `Asia/Calcutta` and `Asia/Kolkata`: the present one. */
export function canonicalZone(name: string): string {
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', {
      timeZone: name.replace(/^:/, ''),
    }).resolvedOptions();
    return RENAMED.get(timeZone) ?? timeZone;
  } catch {
    // A POSIX rule such as `CET-1CEST` has no other name.
    return name;
  }
}

/** The name under which this system has a zone's data. */
export function installedZone(name: string, folder = ZONE_FOLDER): string {
  return existsSync(`${folder}/${name}`) ? name : canonicalZone(name);
}
