import { readFileSync } from 'node:fs';
import { builtFile } from '../support/package.js';
import type { PageAssets } from './page.js';

/** For the host only: a server inside a machine is handed these as data. */
export function pageAssets(): PageAssets {
  const read = (name: string): string => readFileSync(builtFile(`browser/${name}`), 'utf8');
  return { script: read('terminal.js'), style: read('terminal.css') };
}
