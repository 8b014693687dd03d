import { posix } from 'node:path';
import { guestPaths } from '../../support/guest-paths.js';
import { shellCommand, shellWord } from '../../support/shell.js';
import { filesNamed, findUsage, isUsed } from '../builds/usage.js';
import type { InstallPlan, PlanInput, ProjectFiles, Step } from '../ecosystem.js';
import { reusable } from '../reusable.js';
import { declaredGo, type GoBuild, goTool, readBuild, readBuilds, releaseOf } from './build.js';
import { findPins } from './pins.js';

const BUILD_CACHE = `${guestPaths.home}/.cache/go-build`;
const PINNED = `${guestPaths.root}/go-pins`;
const SCRATCH = `${guestPaths.root}/go-scratch`;

/** `go test` ignores the results in its cache that are older than this time, in nanoseconds. */
const NO_CACHED_RESULTS = { [`${BUILD_CACHE}/testexpire.txt`]: '9000000000000000000\n' };

const compileStandardLibrary: Step = {
  id: 'go-std',
  title: "compile Go's test libraries",
  beforeInputs: true,
  files: {
    ...NO_CACHED_RESULTS,
    [`${SCRATCH}/go.mod`]: 'module scratch\n',
    [`${SCRATCH}/scratch_test.go`]: 'package scratch\nimport "testing"\nfunc TestNothing(*testing.T) {}\n',
  },
  script: [
    `cd ${SCRATCH}; go test; rm -r ${SCRATCH}`,
    // Dated ahead, as carried entries are, so that Go neither renews nor expires them.
    `find ${BUILD_CACHE} -type f -exec touch -t 210001010000 {} +`,
  ].join('\n'),
};

export async function plan(input: PlanInput): Promise<InstallPlan | null> {
  const { capsule, files } = input;
  const usage = await findUsage(capsule.command, files, goTool);
  if (!isUsed(usage, capsule, 'go')) return null;
  const builds = await readBuilds(usage.folders, files);
  const capturedBuilds = await Promise.all(
    usage.folders.slice(0, 1).map((at) => readBuild(at, input.capturedFiles)),
  );
  const [main, ...others] = builds;
  const pins =
    input.pin && main && capturedBuilds[0]
      ? findPins(capsule.resolved.go ?? {}, capturedBuilds[0], main)
      : [];
  const pinned = main && pins.length > 0 ? pinSteps(main, pins, files) : null;
  const downloads = (pinned ? others : builds).filter((build) => !isVendored(build, files));
  return {
    toolchains: [{ name: 'go', version: releaseOf(capsule.runtimes.go) ?? declaredGo(capturedBuilds) }],
    inputs: builds.length > 0 ? filesNamed(files, ['go.mod', 'go.sum', 'go.work', 'go.work.sum']) : [],
    dependencies: [
      compileStandardLibrary,
      ...(pinned ? [pinned.download] : []),
      ...downloads.map((build) => downloadStep(build, files)),
    ],
    project: pinned ? [reusable(pinned.apply)] : [],
    path: [],
    env: { GOTOOLCHAIN: 'local', GOPROXY: `${input.registries.go},direct` },
    compileCaches: [BUILD_CACHE],
    downloadCaches: [`${guestPaths.home}/go/pkg/mod`],
    notes: [],
  };
}

function downloadStep(build: GoBuild, files: ProjectFiles): Step {
  // Only a download that names its modules writes their sums.
  const hasSums = build.kind === 'work' || files.has(posix.join(build.folder, 'go.sum'));
  return stepIn(build, 'go-modules', 'install dependencies (go mod download)', [
    hasSums ? 'go mod download' : 'go mod download all',
  ]);
}

/** The checkout is written over the edited files, so they are put aside and brought back afterwards. */
function pinSteps(
  build: GoBuild,
  pins: { path: string; version: string }[],
  files: ProjectFiles,
): { download: Step; apply: Step } {
  const edited = build.kind === 'work' ? 'go.work go.work.sum' : 'go.mod go.sum';
  const replacements = pins.map(({ path, version }) => `-replace=${path}=${path}@${version}`);
  const check = ({ path, version }: (typeof pins)[number]): string =>
    `go list -m ${shellWord(path)} | grep -F -- ${shellWord(`=> ${path} ${version}`)}`;
  return {
    download: stepIn(build, 'go-pins', `install dependencies (${pins.length} pinned Go modules)`, [
      shellCommand(['go', build.kind, 'edit', ...replacements]),
      ...(build.kind === 'mod' ? ['go list -mod=mod -m all >/dev/null'] : []),
      'go mod download all',
      ...pins.map(check),
      `touch ${edited}; mkdir -p ${PINNED}; cp ${edited} ${PINNED}`,
    ]),
    apply: stepIn(build, 'go-apply-pins', 'pin Go modules', [
      `cp ${PINNED}/* .`,
      ...(isVendored(build, files) ? [`go ${build.kind} vendor`] : []),
    ]),
  };
}

function stepIn(build: GoBuild, id: string, title: string, lines: string[]): Step {
  return {
    id: build.folder === '.' ? id : `${id}:${build.folder}`,
    title: build.folder === '.' ? title : `${title} in ${build.folder}`,
    cwd: build.folder,
    script: lines.join('\n'),
    env: { GOFLAGS: '-modcacherw', ...(build.kind === 'mod' && { GOWORK: 'off' }) },
  };
}

function isVendored(build: GoBuild, files: ProjectFiles): boolean {
  return files.has(posix.join(build.folder, 'vendor/modules.txt'));
}
