import { posix } from 'node:path';
import { guestPaths } from '../../support/guest-paths.js';
import type { InstallPlan, PlanInput, Step } from '../ecosystem.js';
import { programName } from '../paths.js';
import { commandInvocation } from './command.js';
import { condaNotes } from './conda-packages.js';
import { declaredPython } from './defaults.js';
import type { Indexes } from './machine/job.js';
import { ARCHIVE } from './manifests/locations.js';
import { readNeeds } from './needs.js';
import { places } from './places.js';
import { projectOf } from './project.js';
import { refusalStep } from './refusal.js';
import { PUBLIC_INDEX } from './registry/public.js';
import { normaliseName } from './requirement.js';
import { runnersFor } from './runners.js';
import { needsNoPackages } from './standard-library.js';
import { aliasStep, buildToolsStep, environmentStep, jobStep, localsStep } from './steps.js';
import { pinTask, resolveTask, type Situation } from './tasks.js';

/** The uv that resolves and installs for twin. The installer program is written against its messages. */
export const RESOLVER_VERSION = '0.14.0';

export async function plan(input: PlanInput): Promise<InstallPlan | null> {
  const { capsule, capturedFiles, registries } = input;
  const project = await projectOf(capsule, capturedFiles);
  if (!project) return null;
  const entries = capsule.resolved.python && Object.entries(capsule.resolved.python);
  const installed = entries && new Map(entries.map(([name, version]) => [normaliseName(name), version]));
  const situation = { input, project, installed, ...(await readNeeds(project, capsule, input, installed)) };
  const program = programName(commandInvocation(capsule.command.argv)[0] ?? '');
  const used = [project.manager, program];
  const runners = runnersFor(capsule, { used, installed, indexes: registries.python });
  const hasUv =
    used.includes('uv') || program === 'uvx' || (project.record !== undefined && 'uv' in capsule.tools);
  const { locals } = situation.after;
  const isUndeclared = [situation.before, situation.after].every(
    (needs) => needs.requirements.length + needs.locals.length === 0,
  );
  const isBare =
    Boolean(installed?.size) && isUndeclared && !input.replacement && (await needsNoPackages(input));
  const install = isBare ? { dependencies: [], project: [] } : await installSteps(situation);
  const steps = [
    await refusalStep(situation, program),
    environmentStep(),
    ...runners.steps,
    locals.length > 0 && buildToolsStep(locals, registries.python),
    ...install.dependencies,
    aliasStep(project, capsule.command),
  ];
  return {
    toolchains: [
      {
        name: 'python',
        version: capsule.runtimes.python ?? (await declaredPython(capturedFiles, project.folder)) ?? null,
      },
      ...(hasUv ? [{ name: 'uv', version: capsule.tools.uv ?? RESOLVER_VERSION }] : []),
      { name: 'uv-resolver', version: RESOLVER_VERSION },
    ],
    inputs: archivesOf(situation),
    quoted: situation.origins,
    dependencies: steps.flatMap((step) => step || []),
    project: [...install.project, ...(locals.length > 0 ? [localsStep(locals, registries.python)] : [])],
    path: [places.launchers, `${places.environment}/bin`],
    env: {
      VIRTUAL_ENV: places.environment,
      ...indexVariables(registries.python),
      ...(hasUv && UV_VARIABLES),
      ...runners.env,
    },
    // Python checks a .pyc by the time and size of its source, which a fix may leave the same.
    compileCaches: [],
    // For `uvx` and scripts that list their own packages. uv would also keep a stale build of the project there.
    downloadCaches: hasUv && locals.length === 0 ? [`${guestPaths.home}/.cache/uv`] : [],
    notes: [
      ...(isBare
        ? [
            "The reporter's packages are installed only for source that imports more than Python's standard library.",
          ]
        : []),
      ...situation.ignored.map(
        (id) => `The fix changes ${id}, which the reporter does not seem to have installed.`,
      ),
      ...(await condaNotes(situation)),
    ],
  };
}

/** `uv run` would otherwise put the lockfile's versions back, or look for another interpreter. */
const UV_VARIABLES = {
  UV_NO_SYNC: '1',
  UV_PROJECT_ENVIRONMENT: places.environment,
  UV_PYTHON: places.python,
  UV_PYTHON_DOWNLOADS: 'never',
};

async function installSteps(situation: Situation): Promise<{ dependencies: Step[]; project: Step[] }> {
  const { input, project, before, after } = situation;
  const indexes = ({ indexes: urls, findLinks }: Situation['before']): Indexes => ({
    configured: input.registries.python,
    project: [...new Set(urls)].filter((url) => /^https?:/.test(url) && !isPublicIndex(url)),
    findLinks: [...new Set(findLinks)].filter(
      (link) => /^https?:/.test(link) || filesUnder(situation, link).length > 0,
    ),
  });
  const title = `install dependencies (${project.manager})`;
  const [pinning, resolving] = [pinTask(situation), await resolveTask(situation)];
  const pins = pinning ? [jobStep('python-pin', title, { indexes: indexes(before), task: pinning })] : [];
  if (!resolving) return { dependencies: pins, project: [] };
  const job = { indexes: indexes(after), task: resolving };
  const resolves: Step = input.replacement
    ? {
        ...jobStep('python-resolve', `install the fixed ${input.replacement.name}`, job),
        usesReplacement: true,
      }
    : jobStep('python-resolve', resolving.unpinned ? title : "install the fix's Python dependencies", job);
  return resolving.dynamic
    ? { dependencies: pins, project: [resolves] }
    : { dependencies: [...pins, resolves], project: [] };
}

/** The wheels and source archives in the repository that requirements lead to. Steps carry all else themselves. */
function archivesOf(situation: Situation): string[] {
  const targets = [situation.before, situation.after].flatMap((needs) => [
    ...needs.findLinks,
    ...[...needs.requirements, ...needs.overrides].flatMap(({ url }) =>
      url?.startsWith('file://') ? decodeURI(url.slice(7)) : [],
    ),
  ]);
  return [...new Set(targets.flatMap((target) => filesUnder(situation, target)))].sort();
}

function filesUnder({ input }: Situation, machinePath: string): string[] {
  const target = posix.relative(guestPaths.repo, posix.resolve('/', machinePath)) || '.';
  return input.files.paths.filter(
    (path) => ARCHIVE.test(path) && (path === target || posix.dirname(path) === target),
  );
}

function isPublicIndex(url: string): boolean {
  return URL.parse(PUBLIC_INDEX)?.host === URL.parse(url)?.host;
}

/** For `--setup` and for kept machines. */
function indexVariables([main, ...others]: string[]): Record<string, string> {
  const variables = {
    ...(main && !isPublicIndex(main) && { INDEX_URL: main }),
    ...(others.length > 0 && { EXTRA_INDEX_URL: others.join(' ') }),
  };
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) =>
      ['PIP', 'UV'].map((tool) => [`${tool}_${name}`, value]),
    ),
  );
}
