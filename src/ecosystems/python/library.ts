import { guestPaths } from '../../support/guest-paths.js';
import type { InstallPlan, Libraries, PackInput } from '../ecosystem.js';
import { isProject, readPackage } from './manifests/package.js';
import { RESOLVER_VERSION } from './plan.js';
import { normaliseName } from './requirement.js';
import { wheelStep } from './steps.js';

export const libraries: Libraries = {
  manifests: ['pyproject.toml', 'setup.py'],
  normalise: normaliseName,
  async inFolder(files, folder) {
    const found = await readPackage(files, folder);
    return isProject(found) ? { name: found.name } : null;
  },
  async inArchive(fileName, read) {
    if (fileName.endsWith('.whl')) return { name: fileName.split('-')[0] };
    const metadata = await read('PKG-INFO');
    if (metadata !== null) return { name: /^Name: *(\S+)/m.exec(metadata)?.[1] };
    return libraries.inFolder({ read, has: () => false, paths: [] }, '.');
  },
  pack,
};

/** The wheel is built on the reporter's Python, which a compiled extension has to fit. */
async function pack({ capsule, name, folder, registries }: PackInput): Promise<InstallPlan> {
  const installed = Object.entries(capsule.resolved.python ?? {});
  const [, version] = installed.find(([other]) => normaliseName(other) === normaliseName(name)) ?? [];
  return {
    toolchains: [
      { name: 'python', version: capsule.runtimes.python ?? null },
      { name: 'uv-resolver', version: RESOLVER_VERSION },
    ],
    project: [{ ...wheelStep(guestPaths.library, version, registries.python), cwd: folder }],
    ...{ inputs: [], dependencies: [], path: [], env: {}, compileCaches: [], downloadCaches: [], notes: [] },
  };
}
