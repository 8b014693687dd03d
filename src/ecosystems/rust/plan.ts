import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { guestPaths } from '../../support/guest-paths.js';
import { guestProgram } from '../../support/package.js';
import { shellCommand } from '../../support/shell.js';
import { findUsage, isUsed } from '../builds/usage.js';
import type { InstallPlan, PlanInput, ProjectFiles, Step } from '../ecosystem.js';
import { reusable } from '../reusable.js';
import { type PinRequest, preferredCrates } from './pins.js';
import { buildTestsScript, precompileScript } from './precompile.js';
import { PUBLIC_INDEX } from './registry.js';
import {
  cargoTool,
  declaredRust,
  findWorkspaces,
  gitDependencies,
  isVendored,
  type Manifests,
  patchesOf,
  readLocked,
  readManifests,
  settingsFiles,
  targetFiles,
} from './workspace.js';

const CARGO_HOME = `${guestPaths.home}/.cargo`;
const OWN = `${guestPaths.root}/cargo`;
const PLACEHOLDER = 'compile_error!("placeholder");\n';

/** There is no rustup on a machine, and the toolchain is already the one that `+name` chose. */
const CARGO_WITHOUT_RUSTUP = `#!/bin/sh
case "$1" in +*) shift ;; esac
exec "$(dirname "$(command -v rustc)")/cargo" "$@"
`;

/** A build holds the project's path, and cargo does not always notice another. */
const REBUILD_ELSEWHERE = `case "$(pwd -P)/" in ${guestPaths.repo}/*) ;; *) find ${guestPaths.repo}/ -name '*.rs' ! -path '*/target/*' -exec touch -t 210001010000 {} + ;; esac`;

export async function plan(input: PlanInput): Promise<InstallPlan | null> {
  const { capsule, files } = input;
  const usage = await findUsage(capsule.command, files, cargoTool);
  if (!isUsed(usage, capsule, 'rustc')) return null;
  const found = await findWorkspaces(usage.folders, files);
  const vendored = await Promise.all(found.map((workspace) => isVendored(workspace, files)));
  const workspaces = found.filter((_workspace, index) => !vendored[index]);
  const manifests: Manifests = workspaces.length > 0 ? await readManifests(files) : new Map();
  const requests = await Promise.all(
    workspaces.map((workspace) => pinRequest(workspace, workspace === found[0], manifests, input)),
  );
  const [main] = workspaces;
  const restoresLock = main !== undefined && requests[0] && files.has(posix.join(main, 'Cargo.lock'));
  const version = capsule.runtimes.rustc ?? (await declaredRust(found[0], input.capturedFiles));
  const placeholders = targetFiles(manifests, files);
  const precompile = main !== undefined && precompileScript(capsule.command.argv);
  const build =
    main !== undefined && !runsCodeToBuild(manifests, files) && buildTestsScript(capsule.command.argv);
  return {
    toolchains: [{ name: 'rustc', version }],
    inputs: [
      ...[...manifests.keys()].map((folder) => posix.join(folder, 'Cargo.toml')),
      ...workspaces.map((workspace) => posix.join(workspace, 'Cargo.lock')).filter((path) => files.has(path)),
      ...new Set([...workspaces, ...usage.folders].flatMap((folder) => settingsFiles(folder, files))),
    ],
    dependencies: [
      setUpStep(input.registries.cargo, placeholders),
      ...workspaces.map((workspace, index) => fetchStep(workspace, requests[index] ?? null, index)),
      ...(precompile ? [precompileStep(precompile, usage.folders[0] ?? '.')] : []),
      ...(placeholders.length > 0 ? [cleanUpStep(placeholders)] : []),
    ],
    project: [
      ...(restoresLock ? [restoreLockStep(main)] : []),
      ...(build ? [buildStep(build, usage.folders[0] ?? '.')] : []),
    ],
    prelude: build ? REBUILD_ELSEWHERE : undefined,
    path: [`${OWN}/bin`],
    // The nearest stable release stands in for a nightly one, and must accept its features.
    env: version?.includes('-nightly') ? { RUSTC_BOOTSTRAP: '1' } : {},
    compileCaches: [],
    downloadCaches: [`${CARGO_HOME}/registry`, `${CARGO_HOME}/git`],
    notes: [],
  };
}

/** Null when the tree's own lockfile already says it all. A capsule's crates are those of the main workspace. */
async function pinRequest(
  workspace: string,
  isMain: boolean,
  manifests: Manifests,
  { capsule, files, capturedFiles, pin }: PlanInput,
): Promise<PinRequest | null> {
  const locked = await readLocked(workspace, files);
  const captured = pin && isMain ? (capsule.resolved.rust ?? {}) : {};
  if (Object.keys(captured).length === 0) {
    return locked ? null : { crates: {}, strict: false, patched: [], before: capsule.createdAt.slice(0, 10) };
  }
  const [lockedBefore, manifestsBefore] = await Promise.all([
    readLocked(workspace, capturedFiles),
    readManifests(capturedFiles),
  ]);
  const crates = preferredCrates(
    captured,
    { locked: lockedBefore, gitDependencies: gitDependencies(manifestsBefore) },
    { locked, gitDependencies: gitDependencies(manifests) },
  );
  if (isDeepStrictEqual(crates, locked)) return null;
  const strict = isDeepStrictEqual([manifests, locked], [manifestsBefore, lockedBefore]);
  // Cargo ignores a patch for a crate that the tree's own lockfile still takes from the registry.
  const patchesBefore = patchesOf(manifestsBefore.get(workspace));
  const patched = [...patchesOf(manifests.get(workspace))]
    .filter(([name, entry]) => !isDeepStrictEqual(entry, patchesBefore.get(name)) && !locked?.[name])
    .map(([name]) => name);
  return { crates, strict, patched, before: null };
}

function setUpStep(registry: string, placeholders: string[]): Step {
  const mirror = `[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\nregistry = ${JSON.stringify(`sparse+${registry}`)}\n`;
  return {
    id: 'cargo-set-up',
    title: 'set up cargo',
    files: {
      ...Object.fromEntries(placeholders.map((path) => [`${guestPaths.repo}/${path}`, PLACEHOLDER])),
      [`${OWN}/bin/cargo`]: CARGO_WITHOUT_RUSTUP,
      [`${CARGO_HOME}/config.toml`]:
        registry === PUBLIC_INDEX ? '[registries.crates-io]\nprotocol = "sparse"\n' : mirror,
    },
    script: `chmod +x ${OWN}/bin/cargo`,
  };
}

function fetchStep(workspace: string, request: PinRequest | null, index: number): Step {
  const saved = `${OWN}/${index}`;
  const where = workspace === '.' ? '' : ` in ${workspace}`;
  const step = {
    id: `cargo-fetch${index || ''}`,
    title: `install dependencies (cargo fetch)${where}`,
    cwd: workspace,
  };
  if (request) {
    return {
      ...step,
      files: { [`${OWN}/pin.cjs`]: guestProgram('cargo-pin'), [`${saved}.json`]: JSON.stringify(request) },
      script: `${guestPaths.node} ${OWN}/pin.cjs ${saved}.json\ncargo fetch\ncp Cargo.lock ${saved}.lock`,
    };
  }
  // The checkout brings a stale lockfile back, and cargo must then mend it from what was fetched here.
  const stayOffline = `grep -q offline ${CARGO_HOME}/config.toml || printf '[net]\\noffline = true\\n' >> ${CARGO_HOME}/config.toml`;
  return {
    ...step,
    env: { CARGO_NET_OFFLINE: 'false' },
    script: `cargo fetch --locked 2>${saved}.log || { cargo fetch; ${stayOffline}; }`,
  };
}

function precompileStep(script: string, folder: string): Step {
  return { id: 'cargo-build', title: 'compile dependencies (cargo build)', cwd: folder, script };
}

function restoreLockStep(folder: string): Step {
  const script = `cp ${OWN}/0.lock Cargo.lock`;
  return reusable({ id: 'cargo-pins', title: 'pin crates', cwd: folder, script, updatesAfter: ['rs'] });
}

/** Once for all attempts, and for a fix only what changed. */
function buildStep(script: string, folder: string): Step {
  return {
    id: 'cargo-tests',
    title: 'build the tests (cargo test --no-run)',
    cwd: folder,
    script,
    updatesAfter: ['rs'],
  };
}

/** Such code must run under the reporter's values, which only attempts have. */
function runsCodeToBuild(manifests: Manifests, files: ProjectFiles): boolean {
  return (
    files.paths.some((path) => posix.basename(path) === 'build.rs') ||
    /"proc[-_]macro":true|"build":"/.test(JSON.stringify([...manifests.values()]))
  );
}

function cleanUpStep(placeholders: string[]): Step {
  return {
    id: 'cargo-clean-up',
    title: 'remove placeholder sources',
    script: shellCommand(['rm', '-f', '--', ...placeholders]),
  };
}
