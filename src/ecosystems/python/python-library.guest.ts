import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Installed, printLibrary } from '../library-files.js';
import { places } from './places.js';
import { normaliseName } from './requirement.js';

const [name = ''] = process.argv.slice(2);
printLibrary(places.environment, /\.py$/, pythonPackageIn);

function pythonPackageIn(folder: string): Installed | undefined {
  if (!folder.endsWith('/site-packages')) return undefined;
  const record = readdirSync(folder)
    .filter((entry) => normaliseName(entry.split('-')[0] ?? '') === normaliseName(name))
    .map((entry) => join(folder, entry, 'RECORD'))
    .find(existsSync);
  if (!record) return undefined;
  const rows = readFileSync(record, 'utf8').split('\n');
  return { folder, paths: rows.map((row) => row.split(',')[0] ?? '') };
}
