import type { Capsule } from '../../capsule/schema.js';
import { shellWord } from '../../support/shell.js';
import { type InstallPlan, NOTE_MARKER, type Step } from '../ecosystem.js';
import { programName } from '../paths.js';
import { wordsOf } from './command.js';
import { places } from './places.js';
import { isRelease, type Versions } from './requirement.js';
import { uvInstall, withScratch } from './uv-script.js';

/** Tools that run a command in the project's environment, with what makes each take the machine's. */
const RUNNERS: Record<string, Record<string, string>> = {
  poetry: {},
  pipenv: { PIPENV_VERBOSITY: '-1' },
  pdm: { PDM_PYTHON: places.python, PDM_CHECK_UPDATE: 'false' },
  hatch: { HATCH_ENV_TYPE_VIRTUAL_PATH: places.environment },
};
const CONDA_CLIENTS = ['conda', 'mamba', 'micromamba'];

/** `conda run`, for a machine whose one environment is already active. */
const CONDA_LAUNCHER = `#!/bin/sh
runs=
while [ $# -gt 0 ]; do
  case "$1" in
    --cwd=*|--env=*) option=$1; shift; set -- "\${option%%=*}" "\${option#*=}" "$@"; continue ;;
    --cwd) cd "$2" || exit; shift ;;
    -e|--env) export "$2"; shift ;;
    -n|--name|-p|--prefix|-r|--root-prefix|-a|--attach|--label|--rc-file) shift ;;
    -*) ;;
    *) [ "$runs" ] && exec "$@"; [ "$1" = run ] || break; runs=1 ;;
  esac
  shift
done
echo "twin: a machine has only '\${0##*/} run'" >&2
exit 127
`;

/**
 * Runs tox's commands in the environment that is there, where tox would build another. The plugin links to
 * `sys.executable`, and a Python that is started through a link from elsewhere does not find its environment.
 */
const TOX_LAUNCHER = `#!/bin/sh
exec ${places.python} -c "
import runpy, sys
sys.path[0] = '${places.root}/tox'
sys.executable = '${places.launchers}/py'
runpy.run_module('tox', run_name='__main__')
" --current-env "$@"
`;

/** What the command needs to reach the environment. `used` are the project's manager and the command's program. */
export function runnersFor(
  { command, tools }: Capsule,
  { used, installed, indexes }: { used: string[]; installed: Versions | undefined; indexes: string[] },
): { steps: Step[]; env: InstallPlan['env'] } {
  const runners = Object.entries(RUNNERS).filter(([name]) => used.includes(name));
  const clients = CONDA_CLIENTS.filter((name) => wordsOf(command.argv).map(programName).includes(name));
  return {
    steps: [
      ...runners.flatMap(([name]) => (installed?.has(name) ? [] : runnerStep(name, tools[name], indexes))),
      ...(used.includes('tox') || tools.tox !== undefined ? [toxStep(tools.tox, indexes)] : []),
      ...clients.map(condaStep),
    ],
    env: Object.fromEntries(runners.flatMap(([, env]) => Object.entries(env))),
  };
}

/** The tool gets an environment of its own, as its installer gives it. */
function runnerStep(name: string, version: string | undefined, indexes: string[]): Step {
  const home = `${places.root}/${name}`;
  const install = (...wanted: string[]): string =>
    uvInstall(indexes, ['--compile-bytecode', ...wanted], `${home}/bin/python`);
  const exact = `${name}==${version}`;
  // Older Hatch admits virtualenv 21 and fails with it. A release that needs it falls to the next try.
  const tries = [...(name === 'hatch' ? [install(exact, 'virtualenv<21')] : []), install(exact)];
  const fallback = `${NOTE_MARKER}${name} ${version} does not install on this Python, so another version is used.`;
  return withScratch(`python-${name}`, `install ${name} ${version ?? ''}`.trim(), [
    `python -m venv --without-pip ${home}`,
    version && isRelease(name, version)
      ? `${tries.join(' || ')} || { ${install(name)}; echo ${shellWord(fallback)}; }`
      : install(name),
    `ln -s ${home}/bin/${name} ${places.launchers}/${name}`,
  ]);
}

function toxStep(version: string | undefined, indexes: string[]): Step {
  const wanted = version && isRelease('tox', version) ? `tox==${version}` : 'tox';
  return {
    ...withScratch('python-tox', `install tox ${version ?? ''}`.trim(), [
      uvInstall(indexes, ['--compile-bytecode', `--target=${places.root}/tox`, wanted, 'tox-current-env']),
      `chmod +x ${places.launchers}/tox`,
    ]),
    files: { [`${places.launchers}/tox`]: TOX_LAUNCHER },
  };
}

function condaStep(client: string): Step {
  const launcher = `${places.launchers}/${client}`;
  return {
    id: `python-${client}`,
    title: `point \`${client} run\` at the Python environment`,
    files: { [launcher]: CONDA_LAUNCHER },
    script: `chmod +x ${launcher}`,
  };
}
