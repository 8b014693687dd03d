import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const manifestPath = createRequire(import.meta.url).resolve('twin-mcp/package.json');

const manifest = JSON.parse(readFileSync(manifestPath, 'utf8'));

export const twinVersion: string = manifest.version;
/** Where npm can install twin from. An install from a git URL records it; a clone may not know. */
export const twinGitUrl: string | undefined = manifest.repository?.url;

/** A file of twin's own build: `name.main.ts` becomes `name.js`, and `name.guest.ts` `guest/name.cjs`. */
export function builtFile(path: string): string {
  return join(dirname(manifestPath), 'dist', path);
}

const guestPrograms = new Map<string, string>();

/** The bundled text of `<name>.guest.ts`, a program that runs inside a machine. */
export function guestProgram(name: string): string {
  const text = guestPrograms.get(name) ?? readFileSync(builtFile(`guest/${name}.cjs`), 'utf8');
  guestPrograms.set(name, text);
  return text;
}
