// Prints, as JSON, those source files of an installed library that could end a process or replace an assertion.
// It prints null if the library is not found.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { places } from '../../ecosystems/python/places.js';
import { normaliseName } from '../../ecosystems/python/requirement.js';
import { guestPaths } from '../../support/guest-paths.js';

const WORTH_PARSING =
  /exit|quit|assert|expect|TestCase|pytest|uncaught|unhandled|excepthook|new Promise|Object\.is/i;
const NOT_LOADED = /(?:^|\/)(?:node_modules|tests?|__tests__|examples?|benchmarks?)\/|\.d\.[cm]?ts$/;

interface Installed {
  folder: string;
  paths: string[];
}

interface PlugAndPlay {
  setup(): void;
  getAllLocators(): { name: string }[];
  getPackageInformation(locator: { name: string }): { packageLocation: string };
}

const [ecosystem, name = ''] = process.argv.slice(2);
const library =
  ecosystem === 'python'
    ? nearest(places.environment, pythonPackageIn)
    : nearest(guestPaths.repo, nodePackageIn);
const files = library?.paths
  .filter((path) => /\.(?:[cm]?[jt]sx?|py)$/.test(path) && !NOT_LOADED.test(path))
  .filter((path) => statSync(join(library.folder, path), { throwIfNoEntry: false })?.isFile())
  .map((path) => ({ path, text: readFileSync(join(library.folder, path), 'utf8') }))
  .filter(({ text }) => WORTH_PARSING.test(text));
process.stdout.write(JSON.stringify(files ?? null));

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

function nodePackageIn(project: string): Installed | undefined {
  const folder = plugAndPlayFolder(project) ?? join(project, 'node_modules', name);
  return existsSync(folder) ? { folder, paths: pathsUnder(folder) } : undefined;
}

/** Yarn keeps packages in archives, which its loader makes readable as folders. */
function plugAndPlayFolder(project: string): string | undefined {
  const loader = join(project, '.pnp.cjs');
  if (!existsSync(loader)) return undefined;
  const yarn: PlugAndPlay = createRequire(loader)(loader);
  const locator = yarn.getAllLocators().find((locator) => locator.name === name);
  if (!locator) return undefined;
  yarn.setup();
  return yarn.getPackageInformation(locator).packageLocation;
}

/** Older loaders of Yarn ignore the `recursive` option. */
function pathsUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() && entry.name !== 'node_modules'
      ? pathsUnder(join(folder, entry.name)).map((path) => join(entry.name, path))
      : entry.name,
  );
}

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
