import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HostProject } from '../ecosystem.js';

/** The host, without a run for the version of npm, whose start takes as long as a whole capture, or of twin's own Node. */
export function withKnownVersions(host: HostProject): HostProject {
  return { ...host, run: async (argv, options) => knownVersion(host, argv) ?? host.run(argv, options) };
}

/** Null behind a shim, which may choose another. */
function knownVersion(host: HostProject, [name = '', ...args]: string[]): string | null {
  if (!/^(node|npm)$/.test(name) || args.join(' ') !== '--version') return null;
  try {
    const program = host.locate(name);
    if (name === 'node' && program === process.execPath) return process.version;
    if (!program?.endsWith('/bin/npm-cli.js')) return null;
    return JSON.parse(readFileSync(join(program, '../../package.json'), 'utf8')).version;
  } catch {
    return null;
  }
}
