import { posix } from 'node:path';
import type { Build, Capsule } from '../../capsule/schema.js';
import { guestPaths } from '../../support/guest-paths.js';
import { shellCommand, shellWord } from '../../support/shell.js';
import type { InstallPlan, PlanInput, ProjectFiles, Step } from '../ecosystem.js';
import { programName } from '../paths.js';
import { type BuildSystem, COMPILER } from './build-system.js';
import { buildSystems, buildsOf, wordsOf } from './builds.js';
import { EXTENSIONS } from './sources.js';

/** It exists while the tree does not build, and holds the build's output. */
const FAILED_BUILD = `${guestPaths.root}/failed-build.log`;
const CLANG = { CC: 'clang', CXX: 'clang++' };

export async function plan({ capsule, capturedFiles }: PlanInput): Promise<InstallPlan | null> {
  const [build] = await buildsOf(capsule, capturedFiles);
  if (!build) return null;
  const { [COMPILER]: family, ...options } = build.options;
  const system = buildSystems.find(({ name }) => name === build.tool);
  const words = wordsOf(capsule.command).map(programName);
  const buildsItself = words.some((word) => /^(?:--build|g?make|ninja|meson|cmake)$|\.sh$/.test(word));
  const steps = system
    ? build.folder === build.source && buildsItself
      ? []
      : [buildStep(system, { ...build, options }, buildsItself)]
    : makeSteps(capsule.command, build, capturedFiles);
  const names = [family === 'clang' ? 'clang' : 'gcc', ...(system?.toolchains(options) ?? ['make'])];
  return {
    // Which make or Ninja runs the compiler changes nothing.
    toolchains: names.map((name) => ({
      name,
      version: /^(?:make|ninja)$/.test(name) ? null : (capsule.tools[name] ?? null),
    })),
    ...{ inputs: [], dependencies: [], path: [], compileCaches: [], downloadCaches: [] },
    project: steps,
    env: { ...(family === 'clang' && CLANG), ...(!system && flagsIn(options)) },
    // The programs of an earlier build must not answer for a tree that does not compile.
    prelude:
      steps.length > 0 && !buildsItself
        ? `if [ -e ${FAILED_BUILD} ]; then cat ${FAILED_BUILD}; exit 2; fi`
        : undefined,
    notes: Object.values(options).some((value) => value.includes('<redacted:'))
      ? ['A secret was removed from an option of the build, which has a placeholder instead.']
      : [],
  };
}

function buildStep(system: BuildSystem, build: Build, buildsItself: boolean): Step {
  const [source = '', folder = ''] = [build.source, build.folder].map((path) =>
    posix.join(guestPaths.repo, path),
  );
  const configured = shellWord(`${folder}/.twin-configured`);
  const configure = shellCommand(system.configure(source, folder, build.options));
  return {
    id: 'c-build',
    title: `build the project (${system.name})`,
    updatesAfter: EXTENSIONS,
    script: [
      `if [ ! -e ${configured} ]; then`,
      // The command may be there to show that this fails.
      `  ${configure}${buildsItself ? ' || exit 0' : ''}`,
      `  touch ${configured}`,
      ...(folder === source ? [] : [`  echo '*' >${shellWord(`${folder}/.gitignore`)}`]),
      'fi',
      recordingFailure(system.build(folder, build.options)),
    ].join('\n'),
  };
}

/** A hand-written Makefile seldom lists every header, so each tree is built from nothing. */
function makeSteps(
  { argv: [program = ''], cwd }: Capsule['command'],
  { folder }: Build,
  files: ProjectFiles,
): Step[] {
  const path = posix.join(cwd, program);
  if (!program.includes('/') || files.has(path) || posix.isAbsolute(program)) return [];
  const goal = shellWord(posix.relative(folder, path));
  const script = recordingFailure(`{ make -s ${goal} || { make -s && test -e ${goal}; }; }`);
  return [{ id: 'c-build', title: 'build the project (make)', cwd: folder, script }];
}

function recordingFailure(line: string): string {
  return `if ${line} >${FAILED_BUILD} 2>&1; then rm ${FAILED_BUILD}; else cat ${FAILED_BUILD}; fi`;
}

function flagsIn(options: Build['options']): Build['options'] {
  return Object.fromEntries(Object.entries(options).filter(([name]) => /^(?:C|CXX|CPP|LD)FLAGS$/.test(name)));
}
