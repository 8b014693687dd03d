import { posix } from 'node:path';
import { guestPaths } from '../../support/guest-paths.js';
import { shellWord } from '../../support/shell.js';
import type { ProjectFiles, Step } from '../ecosystem.js';
import type { JavaBuild } from './builds.js';
import { OWN } from './paths.js';

const STAGE = `${OWN}/rehearsal`;
/** A build tool's run is too short to repay the optimising compiler. */
export const QUICK_START = '-XX:TieredStopAtLevel=1';
export const PLACEHOLDER_TEST = 'TwinPlaceholderTest';

interface Rehearsal {
  title: string;
  inputs: string[];
  /** Shell text that must succeed, and then the build, which need not. */
  prepare: string;
  command: string;
  /** Matches a line of the build's output that says a download broke off. */
  networkError: string;
}

/**
 * Maven and Gradle fetch things only as a build comes to need them. So the build is run on its build files
 * and one empty class for each source set, in a folder that is then deleted.
 */
export function rehearsalStep(build: JavaBuild, rehearsal: Rehearsal, files: ProjectFiles): Step {
  const name = `${build.tool}${build.folder === '.' ? '' : `:${build.folder}`}`;
  const folder = shellWord(posix.join(STAGE, build.folder));
  return {
    id: `install-${name}-dependencies`,
    title: `install dependencies (${rehearsal.title})${build.folder === '.' ? '' : ` in ${build.folder}`}`,
    files: { ...placeholders(rehearsal.inputs, files), [`${OWN}/inputs`]: rehearsal.inputs.join('\0') },
    env: { JAVA_TOOL_OPTIONS: QUICK_START },
    script: [
      `mkdir -p ${folder}; xargs -0 -r cp -P --parents -t ${STAGE} -- < ${OWN}/inputs; cd ${folder}`,
      rehearsal.prepare,
      `{ ${rehearsal.command}; } 2>&1 | tee ${OWN}/log`,
      `if grep -E -m 3 ${shellWord(rehearsal.networkError)} ${OWN}/log; then exit 1; fi`,
      `cd ${guestPaths.root}; rm -rf ${STAGE} ${OWN}/log`,
    ].join('\n'),
  };
}

/** Shell text that starts the build tool, in the rehearsal's folder or in the checkout. */
export function launcherOf({ folder, wrapper }: JavaBuild, program: string): string {
  return wrapper ? `bash ${shellWord(`./${posix.relative(`/${folder}`, `/${wrapper.path}`)}`)}` : program;
}

function placeholders(inputs: string[], files: ProjectFiles): Record<string, string> {
  const modules = new Set(inputs.map((path) => posix.dirname(path)));
  const sourceSets = files.paths.flatMap((path) => {
    const [, module = '.', set] = /^(?:(.*?)\/)??src\/(\w+)\/(?:java|kotlin|groovy|scala)\//.exec(path) ?? [];
    return set && modules.has(module) ? [posix.join(module, 'src', set)] : [];
  });
  return Object.fromEntries(
    [...new Set(sourceSets)].sort().map((set) => {
      const name = set.endsWith('/main') ? 'TwinPlaceholder' : PLACEHOLDER_TEST;
      // Bundle plugins refuse a class that has no package.
      return [`${STAGE}/${set}/java/twin/${name}.java`, `package twin;\npublic class ${name} {}\n`];
    }),
  );
}
