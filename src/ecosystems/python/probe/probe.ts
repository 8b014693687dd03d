import { existsSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { PackageManager } from '../../../capsule/schema.js';
import { sha256 } from '../../../support/hash.js';
import type { HostProject, Probe } from '../../ecosystem.js';
import { ancestorsOf, programName } from '../../paths.js';
import { managesEnvironment } from '../command.js';
import { type Distribution, type Inventory, inventoryCall, parseInventory } from '../inventory.js';
import { candidateFolders, findProjectFolder, isAside, lockfileOf, managerOf } from '../project.js';
import { parseRequirements } from '../requirement.js';
import { fromRoot, hostFiles } from './host-files.js';
import { interpreterOf, likelyInterpreters } from './interpreter.js';
import { interpreterIn } from './launchers.js';
import type { Signs } from './signs.js';

type LocalPackage = NonNullable<PackageManager['localPackages']>[number];

export async function probe(host: HostProject, { words, launcher }: Signs): Promise<Probe | null> {
  const command = { argv: words.length > 0 ? words : host.argv, cwd: fromRoot(host.root, host.cwd) ?? '.' };
  const files = await hostFiles(host.root, candidateFolders(command));
  const found = await findProjectFolder(command, files);
  const folder = found ?? '.';
  const used = words.length > 0 ? await interpreterOf(words, join(host.root, folder), host) : launcher;
  if (!used && words.length === 0) {
    const hasEnvironment = ['.venv', 'venv'].some((name) => interpreterIn(join(host.root, folder, name)));
    if (found === undefined || (!hasEnvironment && (await isAside(host.argv, files, folder)))) return null;
  }

  // Another environment's packages would pass for the reporter's, so a manager's own is never guessed at.
  const guesses = managesEnvironment(words[0] ?? '') ? [] : likelyInterpreters(join(host.root, folder), host);
  const inventory = await firstInventory(used ? [used] : guesses, host);
  if (!inventory) {
    const warnings = ["The command's Python could not be run, so its version and packages are not recorded."];
    return { runtimes: {}, tools: {}, packageManagers: [], resolved: {}, warnings };
  }
  const { distributions } = inventory;
  const installers = distributions.map(
    ({ installer }) => installer.trim().split(' ')[0]?.toLowerCase() ?? '',
  );
  const manager = await managerOf(
    command.argv,
    files,
    folder,
    installers.length > 0 ? installers : undefined,
  );
  const root = await realpath(host.root);
  const localPackages = (await Promise.all(distributions.map((one) => asLocal(one, root)))).flat();
  const others = distributions.filter(({ name }) => !localPackages.some((local) => local.name === name));
  const resolved = Object.fromEntries(others.map(({ name, version }) => [name, version]));
  const tools = {
    ...(resolved.pip && { pip: resolved.pip }),
    ...(await toolVersions(manager, words, distributions, host)),
  };
  const lockfile = lockfileOf({ folder, manager });
  const lock = lockfile ? await readFile(join(host.root, lockfile)).catch(() => null) : null;
  const environment = fromRoot(root, inventory.prefix) ?? fromRoot(host.root, inventory.prefix);
  const record: PackageManager = {
    name: manager,
    ecosystem: 'python',
    version: new Map(Object.entries(tools)).get(manager) ?? null,
    declared: null,
    lockfile: (lock && lockfile) ?? null,
    lockfileSha256: lock && sha256(lock),
    directory: folder,
    // tox clears a folder of its own that it did not make.
    ...(environment && !environment.includes('.tox/') && { environment }),
    localPackages,
    missing: missingFrom(distributions),
  };
  return {
    runtimes: { python: inventory.version },
    tools,
    packageManagers: [record],
    resolved: { python: resolved },
    warnings: warningsAbout(inventory, others),
  };
}

async function firstInventory(interpreters: string[][], host: HostProject): Promise<Inventory | null> {
  for (const interpreter of interpreters) {
    const inventory = parseInventory(
      (await host.run([...interpreter, ...inventoryCall.args], { env: inventoryCall.env })) ?? '',
    );
    if (inventory) return inventory;
  }
  return null;
}

async function toolVersions(
  manager: string,
  [program = '']: string[],
  distributions: Distribution[],
  host: HostProject,
): Promise<Record<string, string>> {
  const used = ['uv', 'poetry', 'pipenv', 'pdm', 'hatch', 'tox'].filter(
    (tool) => tool === manager || tool === programName(program),
  );
  const entries = used.map(async (tool) => {
    // Poetry is slow to start, and signs what it installs.
    const signed =
      tool === 'poetry' && distributions.find(({ installer }) => installer.startsWith('Poetry '));
    const output = signed
      ? signed.installer
      : await host.run([tool === programName(program) ? program : tool, '--version']);
    const version = /^(?:uv |Poetry (?:\(?version )?|\w+, version )?(\d+\.\d+[\w.]*)/m.exec(
      output ?? '',
    )?.[1];
    return version ? [[tool, version]] : [];
  });
  return Object.fromEntries((await Promise.all(entries)).flat());
}

/** The distribution as a package of the repository, if it was installed from there. */
async function asLocal(distribution: Distribution, root: string): Promise<LocalPackage[]> {
  const { name, version } = distribution;
  const source = sourceFolderOf(distribution);
  const inside = source && fromRoot(root, await realpath(source.folder).catch(() => source.folder));
  const holdsManifest = (folder: string): boolean =>
    ['pyproject.toml', 'setup.py'].some((file) => existsSync(join(root, folder, file)));
  const path = inside && ancestorsOf(inside).slice(0, 2).find(holdsManifest);
  return source && path ? [{ name, version, path, editable: source.editable }] : [];
}

function sourceFolderOf({ origin, folder }: Distribution): { folder: string; editable: boolean } | undefined {
  // `setup.py develop` leaves the metadata among the sources.
  if (!origin) return /-packages\b|\.egg$/.test(folder) ? undefined : { folder, editable: true };
  const { url, dir_info: details }: { url: string; dir_info?: { editable?: boolean } } = JSON.parse(origin);
  return details && url.startsWith('file:')
    ? { folder: fileURLToPath(url), editable: details.editable === true }
    : undefined;
}

function missingFrom(distributions: Distribution[]): string[] {
  const required = distributions
    .flatMap(({ requires }) => parseRequirements(requires))
    .filter(({ marker }) => !marker);
  const names = new Set(required.map(({ name }) => name));
  return [...names].filter((name) => !distributions.some((one) => one.name === name)).sort();
}

function warningsAbout({ implementation }: Inventory, others: Distribution[]): string[] {
  const outside = others.filter(
    (one) => one.installer.trim() !== 'conda' && one.origin && sourceFolderOf(one),
  );
  return [
    ...(implementation === 'CPython' ? [] : [`The command ran on ${implementation}; a replay uses CPython.`]),
    ...outside.map(
      ({ name }) =>
        `${name} is installed from a folder outside the repository; a replay takes it from the index.`,
    ),
  ];
}
