// For the programs `<language>-library`, which run on a machine.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const WORTH_PARSING =
  /exit|quit|assert|expect|TestCase|pytest|uncaught|unhandled|excepthook|new Promise|Object\.is/i;
const NOT_LOADED = /(?:^|\/)(?:node_modules|tests?|__tests__|examples?|benchmarks?)\/|\.d\.[cm]?ts$/;

export interface Installed {
  folder: string;
  paths: string[];
}

/**
 * Prints, as JSON, those source files of an installed library that could end a process or replace an assertion.
 * It prints null if the library is not found.
 */
export function printLibrary(
  start: string,
  source: RegExp,
  packageIn: (folder: string) => Installed | undefined,
): void {
  const library = nearest(start, packageIn);
  const files = library?.paths
    .filter((path) => source.test(path) && !NOT_LOADED.test(path))
    .filter((path) => statSync(join(library.folder, path), { throwIfNoEntry: false })?.isFile())
    .map((path) => ({ path, text: readFileSync(join(library.folder, path), 'utf8') }))
    .filter(({ text }) => WORTH_PARSING.test(text));
  process.stdout.write(JSON.stringify(files ?? null));
}

/** The copy that lies least deep. */
function nearest(start: string, packageIn: (folder: string) => Installed | undefined): Installed | undefined {
  const folders = [start];
  for (const folder of folders) {
    const found = packageIn(folder);
    if (found) return found;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
    }
  }
  return undefined;
}
