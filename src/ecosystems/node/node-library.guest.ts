import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { guestPaths } from '../../support/guest-paths.js';
import { type Installed, printLibrary } from '../library-files.js';

interface PlugAndPlay {
  setup(): void;
  getAllLocators(): { name: string }[];
  getPackageInformation(locator: { name: string }): { packageLocation: string };
}

const [name = ''] = process.argv.slice(2);
printLibrary(guestPaths.repo, /\.[cm]?[jt]sx?$/, nodePackageIn);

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
