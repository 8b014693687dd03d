import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './twin.js';

const CLIENTS = ['micromamba', 'mamba', 'conda'];

/** The `PATH`, with each folder that has a conda client swapped for one that has only the rest. */
export function pathWithoutConda() {
  const without = (folder) => {
    if (!CLIENTS.some((name) => existsSync(join(folder, name)))) return folder;
    const links = scratch();
    for (const name of readdirSync(folder))
      if (!CLIENTS.includes(name)) symlinkSync(join(folder, name), join(links, name));
    return links;
  };
  return process.env.PATH.split(':').map(without).join(':');
}
