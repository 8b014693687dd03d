import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { guestPaths } from '../../../support/guest-paths.js';
import { normaliseName, parseRequirements, type Requirement } from '../requirement.js';
import { countedSections, type Section } from '../sections.js';
import type { Installer } from './installer.js';
import type { DynamicPackages } from './job.js';
import { applicable, distributions, installedVersions, outputOf, workFolder } from './programs.js';

/** What `setup.py` and its like require in each tree, learnt by building a copy of it. */
export function dynamicRequirements(
  dynamic: DynamicPackages,
  installer: Installer,
): { before: Requirement[]; after: Requirement[] } {
  const after = sectionsOfCopy(dynamic, [], installer);
  const { capturedManifests } = dynamic;
  const before = capturedManifests.length > 0 ? sectionsOfCopy(dynamic, capturedManifests, installer) : after;
  const counted = countedSections(
    before,
    after,
    dynamic.guessFromInstalled ? installedVersions() : undefined,
  );
  const listed = (sections: Section[]): Requirement[] => sections.flatMap(({ requirements }) => requirements);
  return { before: listed(counted.before), after: listed(counted.after) };
}

function sectionsOfCopy(
  { packages }: DynamicPackages,
  manifests: DynamicPackages['capturedManifests'],
  installer: Installer,
): Section[] {
  const copy = workFolder();
  cpSync(guestPaths.repo, copy, { recursive: true, verbatimSymlinks: true });
  for (const [path, text] of manifests) {
    rmSync(join(copy, path), { force: true });
    mkdirSync(dirname(join(copy, path)), { recursive: true });
    if (text !== null) writeFileSync(join(copy, path), text);
  }
  return packages.flatMap(({ path, extras }) => {
    const target = workFolder();
    const outcome = installer.uv(['install', '--no-deps', '--target', target, join(copy, path)]);
    outputOf(outcome, `The package in ${path} could not be built to read its requirements.`);
    const requires = parseRequirements(
      distributions(target).find(({ folder }) => folder === target)?.requires ?? [],
    );
    const declared = requires.flatMap(
      ({ marker = '' }) => /extra ?== ?["']([\w.-]+)/.exec(marker)?.[1] ?? [],
    );
    return ['', ...new Set(declared)].map((extra) => ({
      id: `${extra} of ${path}`,
      always: extra === '' || extras.includes(normaliseName(extra)),
      requirements: applicable(requires, extra).map(({ marker, ...requirement }) => requirement),
    }));
  });
}
