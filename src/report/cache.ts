import type { CacheEntry } from '../lab/cache/entries.js';
import { oneLine } from './text.js';

const MAX_ROWS = 30;

interface CacheView {
  folder: string;
  totalBytes: number;
  limitBytes: number;
  entries: Omit<CacheEntry, 'remove'>[];
}

export function renderCache({ folder, totalBytes, limitBytes, entries }: CacheView): string {
  const largest = entries.toSorted((one, other) => other.bytes - one.bytes);
  const row = (size: string, used: string, place: string, title: string): string =>
    `${size.padStart(9)}  ${used.padEnd(16)}  ${place.padEnd(10)}  ${title}`;
  const rows = largest
    .slice(0, MAX_ROWS)
    .map(({ bytes, lastUsedMs, place, title }) =>
      row(
        size(bytes),
        new Date(lastUsedMs).toISOString().slice(0, 16).replace('T', ' '),
        place,
        oneLine(title),
      ),
    );
  return [
    ...(rows.length > 0 ? [row('SIZE', 'LAST USED (UTC)', 'PLACE', 'CONTENT'), ...rows] : []),
    ...(largest.length > MAX_ROWS ? [`and ${largest.length - MAX_ROWS} smaller ones`] : []),
    `${entries.length} cached, ${size(totalBytes)} of at most ${size(limitBytes)}, in ${folder}`,
  ].join('\n');
}

export function size(bytes: number): string {
  const megabytes = bytes / 1024 ** 2;
  return megabytes < 1024 ? `${megabytes.toFixed(1)} MB` : `${(megabytes / 1024).toFixed(1)} GB`;
}
