import { TwinError } from '../../../support/errors.js';
import { exactly, formatRequirement, isRelease, type Requirement } from '../requirement.js';
import { dependencyGraph, reachable } from './graph.js';
import { checkInstalled, type Installer, isNetworkFailure } from './installer.js';
import type { PinTask } from './job.js';
import { applicable, note, outputOf } from './programs.js';

/** Why each of these packages could not be installed. */
type Failures = Map<string, string>;

/** Makes the environment hold the reporter's versions. Only a package that the project does not need may fail. */
export function pin(task: PinTask, installer: Installer): void {
  const needed = applicable(task.needed);
  const failures: Failures = new Map();
  const wanted = task.pins.flatMap(([name, version]): Requirement[] => {
    const url = needed.find((one) => one.name === name && one.url)?.url;
    if (isRelease(name, version)) return [{ ...exactly(name, version), url }];
    failures.set(name, `${JSON.stringify(version)} is not a version that an index can hold.`);
    return [];
  });
  const pip = task.withPip ? wanted.filter(({ name }) => name === 'pip') : [];
  const hasPip = pip.length > 0 && installer.place(pip).ok;
  const byPip = hasPip ? installer.placeWithPip(wanted) : null;
  if (byPip?.ok) console.log(byPip.output);
  else placeEach(wanted, { installer, hasPip, failures });
  checkInstalled(wanted.filter(({ name }) => !failures.has(name)));

  const graph = dependencyGraph();
  reportFailures(
    task,
    failures,
    reachable(
      graph,
      needed.map(({ name }) => name),
    ),
  );
  const settled = [...task.absent, ...failures.keys(), ...graph.keys()];
  const required = [...graph.values(), applicable(task.conditional)].flat();
  addUnmet(
    required.filter(({ name }) => !settled.includes(name)),
    settled,
    installer,
  );
}

/** Sets apart the package that uv blames, or else halves the list, until those that fail stand alone. */
function placeEach(
  wanted: Requirement[],
  context: { installer: Installer; hasPip: boolean; failures: Failures },
): void {
  if (wanted.length === 0) return;
  const outcome = context.installer.place(wanted);
  if (outcome.ok || isNetworkFailure(outcome)) {
    console.log(outputOf(outcome, "The reporter's packages could not be downloaded."));
    return;
  }
  const [, named] = /(?:you require |build `)([\w-]+)==/.exec(outcome.output) ?? [];
  const blamed = wanted.find(({ name }) => wanted.length === 1 || name === named);
  if (!blamed) {
    const half = Math.ceil(wanted.length / 2);
    placeEach(wanted.slice(0, half), context);
    placeEach(wanted.slice(half), context);
    return;
  }
  // pip accepts some old packages that uv refuses.
  const worthRetrying = context.hasPip && !outcome.output.includes('No solution found');
  if (!worthRetrying || !context.installer.placeWithPip([blamed]).ok)
    context.failures.set(blamed.name, outcome.output);
  placeEach(
    wanted.filter((one) => one !== blamed),
    context,
  );
}

function reportFailures({ pins }: PinTask, failures: Failures, needed: Set<string>): void {
  const failed = pins.filter(([name]) => failures.has(name));
  for (const [name, version] of failed.filter(([name]) => needed.has(name))) {
    const message = `${name} ${version}, which the reporter has and the project needs, cannot be installed.`;
    throw new TwinError('python-install', `${failures.get(name)?.trim()}\n${message}`);
  }
  if (failed.length === 0) return;
  const list = failed.map((entry) => entry.join(' ')).join(', ');
  note(
    `These of the reporter's Python packages cannot be installed here, and no manifest asks for them: ${list}.`,
  );
}

/** Adds what is needed here and was not there: on another system, another Python, or beside another version. */
function addUnmet(requirements: Requirement[], excluded: string[], installer: Installer): void {
  if (requirements.length === 0) return;
  const outcome = installer.tryResolve(
    { requirements, constraints: [], overrides: [] },
    { preferred: [], excluded },
  );
  if (!outcome.ok && !isNetworkFailure(outcome)) {
    note(
      `Python packages require these, which cannot be had: ${requirements.map(({ name }) => name).join(', ')}.`,
    );
    return;
  }
  outputOf(outcome, 'Required packages could not be looked up.');
  const added = [...outcome.resolution.values()];
  installer.apply(added);
  note(
    `The capsule lacks Python packages that are required here, so twin added ${added.map(formatRequirement).join(', ')}.`,
  );
}
