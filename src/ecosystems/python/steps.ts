import { posix } from 'node:path';
import type { Capsule } from '../../capsule/schema.js';
import { guestPaths } from '../../support/guest-paths.js';
import { guestProgram } from '../../support/package.js';
import { shellCommand, shellWord } from '../../support/shell.js';
import type { Step } from '../ecosystem.js';
import { programName } from '../paths.js';
import { reusable } from '../reusable.js';
import { isInterpreter, wordsOf } from './command.js';
import { indexOptions } from './index-options.js';
import type { Job } from './machine/job.js';
import { repositoryPath } from './manifests/locations.js';
import type { Local } from './needs.js';
import { places } from './places.js';
import type { Project } from './project.js';
import { hasStockBuild } from './stock-build.js';
import { uvInstall, withScratch } from './uv-script.js';

/** The Windows launcher, without its choice of version. */
const PY_LAUNCHER = `#!/bin/sh\ncase "$1" in -[23]*|-V:*) shift;; esac\nexec ${places.python} "$@"\n`;

/** How build backends are told the version that they would read from git tags, which a machine lacks. */
const VERSION_VARIABLES = [
  'SETUPTOOLS_SCM_PRETEND_VERSION',
  'PDM_BUILD_SCM_VERSION',
  'POETRY_DYNAMIC_VERSIONING_BYPASS',
  'UV_DYNAMIC_VERSIONING_BYPASS',
  'PBR_VERSION',
];

export function environmentStep(): Step {
  return {
    id: 'python-environment',
    title: 'create the Python environment',
    files: { [`${places.launchers}/py`]: PY_LAUNCHER, [places.installer]: guestProgram('python-install') },
    script: `python -m venv --without-pip ${places.environment}\nchmod +x ${places.launchers}/py`,
  };
}

export function jobStep(id: string, title: string, job: Job): Step {
  const file = `${places.root}/${id}.json`;
  return {
    ...withScratch(id, title, [`${guestPaths.node} ${places.installer} ${file}`]),
    files: { [file]: JSON.stringify(job) },
  };
}

/** Fetches the build backends once, so that installing the project for each fix downloads nothing. */
export function buildToolsStep(locals: Local[], indexes: string[]): Step {
  const wanted = [...new Set(locals.flatMap((local) => local.package.buildRequirements))].sort();
  const install = uvInstall(indexes, [
    '--compile-bytecode',
    `--target=${places.buildTools}`,
    '--',
    ...wanted,
  ]);
  // If they cannot share one folder, each package is built in isolation later.
  return withScratch('python-build-tools', "install the project's build backend", [`${install} || true`]);
}

export function localsStep(locals: Local[], indexes: string[]): Step {
  const lines = locals.flatMap(({ package: { path }, editable, version }) => {
    const target = [...(editable ? ['--editable'] : []), posix.join(guestPaths.repo, path)];
    const versions = versionAssignments(version);
    const tools = `PYTHONPATH=${places.buildTools} PATH=${places.buildTools}/bin:"$PATH"`;
    const install = (...options: string[]): string =>
      `${versions}${uvInstall(indexes, ['--no-deps', '--no-sources', ...options, ...target])}`;
    return `${tools} ${install('--no-build-isolation')} || ${install()}`;
  });
  const step = withScratch('python-project', 'install the Python project', lines);
  return locals.every((local) => hasStockBuild(local.package)) ? reusable(step) : step;
}

/** Builds the package in the step's folder. `version` is for backends that would read it from git tags. */
export function wheelStep(into: string, version: string | undefined, indexes: string[]): Step {
  const options = [
    '--no-config',
    '--no-sources',
    '--no-python-downloads',
    '--index-strategy=unsafe-best-match',
  ];
  const build = [places.uv, 'build', '--wheel', `--out-dir=${into}`, ...options, ...indexOptions(indexes)];
  return withScratch('python-pack', 'build and pack the library', [
    // setuptools would prefer an earlier build's copy of a file, since all files here are of one age.
    'rm -rf build/lib build/lib.* build/bdist.*',
    `${versionAssignments(version)}${shellCommand(build)} --python="$(command -v python)" .`,
    `rm -f ${into}/.gitignore`,
  ]);
}

/** Makes the reporter's paths to the environment, and names for its interpreter, lead to the machine's. */
export function aliasStep(project: Project, { argv, cwd }: Capsule['command']): Step | null {
  const words = wordsOf(argv);
  const named = words.flatMap((word) => {
    const [, folder] = /^(.+)[/\\](?:bin|Scripts)[/\\](?:python|pytest|activate)[^/\\]*$/.exec(word) ?? [];
    return (folder && repositoryPath(cwd, folder)) || [];
  });
  const recorded = repositoryPath('.', project.record?.environment ?? '.') ?? '.';
  const folders = [...new Set([recorded, ...named])].filter((folder) => folder !== '.');
  const versioned = words
    .filter(isInterpreter)
    .map(programName)
    .filter((name) => /\d\.\d/.test(name));
  const lines = [
    ...folders
      .map(shellWord)
      .map((folder) =>
        [
          `mkdir -p ./${folder}`,
          `echo '*' > ./${folder}/.gitignore`,
          `ln -sf ${['bin', 'lib', 'pyvenv.cfg'].map((part) => `${places.environment}/${part}`).join(' ')} ./${folder}`,
          `ln -sfn bin ./${folder}/Scripts`,
        ].join('\n'),
      ),
    ...versioned.map(
      (name) => `test -e ${places.environment}/bin/${name} || ln -s python ${places.environment}/bin/${name}`,
    ),
  ];
  return lines.length > 0
    ? { id: 'python-aliases', title: 'link the Python environment', script: lines.join('\n') }
    : null;
}

function versionAssignments(version: string | undefined): string {
  return version ? VERSION_VARIABLES.map((name) => `${name}=${shellWord(version)} `).join('') : '';
}
