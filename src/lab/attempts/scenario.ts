import { isDeepStrictEqual } from 'node:util';
import type { ForkSpec, SuppliedLayer, Upload } from '../../backends/backend.js';
import { setupFor } from '../../factors/index.js';
import type { Setup } from '../../factors/setup.js';
import type { Change } from '../../factors/situation.js';
import type { Snapshot } from '../../source/snapshot.js';
import { TwinError } from '../../support/errors.js';
import { guestPaths } from '../../support/guest-paths.js';
import { keyOf } from '../../support/hash.js';
import { guestProgram } from '../../support/package.js';
import { clockEnv, provideClock, provideLocales } from '../../toolchains/system/index.js';
import { buildEnvironment, type Environment, type Subject } from '../environment/build.js';
import { type Carried, withCarried } from '../environment/carried.js';
import type { Replacement } from '../environment/recipe.js';
import type { Lab } from '../lab.js';
import { type Conditions, conditionsFor } from './conditions.js';

/** Everything that decides a run of the command. */
export interface Scenario {
  environment: Environment;
  conditions: Conditions;
  /** What the command itself had to download, in a run that was let online. */
  downloads?: Carried;
  /** Only saves time, and so is not part of the key. */
  compileCache?: Carried;
  /** Takes the compile cache even where that may be out of date. */
  acceptsStale?: boolean;
  /** What is left of a budget. A run that it cuts short is never remembered, so it is not part of the key. */
  limitMs?: number;
}

/** A scenario as a machine needs it. */
export interface MachinePlan {
  fork: Omit<ForkSpec, 'signal'>;
  uploads(): Promise<Upload[]>;
  /** Its `env` is the command's whole environment. */
  setup: Setup;
}

export async function scenarioFor(lab: Lab, subject: Subject): Promise<Scenario> {
  const conditions = conditionsFor(lab, subject.capsule);
  // Locales are built while the packages install. A failure is met again when a machine needs them.
  const locales = localesFor(lab, setupFor(conditions, conditions.cwd, []).locales);
  locales.catch(() => {});
  const environment = await buildEnvironment(lab, subject);
  await locales;
  return { environment, conditions };
}

/** For a change that needs no other checkout. */
export function withConditions(scenario: Scenario, change: Partial<Conditions>): Scenario {
  return { ...scenario, conditions: { ...scenario.conditions, ...change } };
}

/** The scenario with shell text for its command. */
export function withShellLine(scenario: Scenario, line: string, change: Partial<Conditions> = {}): Scenario {
  // Linux takes at most 128 KB in one argument, and a list of tests can be longer.
  const parts = line.match(/.{1,30000}/gsu) ?? [];
  const argv =
    parts.length > 1 ? ['sh', '-c', 'eval "$(printf %s "$@")"', 'sh', ...parts] : ['sh', '-c', line];
  return withConditions(scenario, { ...change, argv });
}

/** The same project under other values of some factors. Other line ends need another checkout. */
export async function withSituation(lab: Lab, like: Scenario, change: Change): Promise<Scenario> {
  const conditions = { ...like.conditions, ...change };
  const { subject, toolchains } = like.environment;
  const environment =
    conditions.lineEnds === like.conditions.lineEnds
      ? like.environment
      : await buildEnvironment(lab, { ...subject, toolchains, crlf: conditions.lineEnds === 'CRLF' });
  return { environment, conditions, downloads: like.downloads };
}

/** The same toolchains, values, clock and caches, on another state of the project. */
export async function scenarioOn(
  lab: Lab,
  like: Scenario,
  snapshot: Snapshot,
  replacement?: Replacement,
): Promise<Scenario> {
  const { subject, toolchains } = like.environment;
  return inEnvironment(
    like,
    await buildEnvironment(lab, {
      ...subject,
      unfixed: subject.snapshot,
      firstBuilt: subject.firstBuilt ?? subject.snapshot,
      snapshot,
      toolchains,
      replacement,
    }),
  );
}

export function inEnvironment(like: Scenario, environment: Environment): Scenario {
  // A compile cache is keyed by the source, but not always by the compiler's own packages.
  const sameCompiler =
    environment.dependenciesId === like.environment.dependenciesId &&
    environment.areCachesSound === like.environment.areCachesSound &&
    isDeepStrictEqual(environment.compileCaches, like.environment.compileCaches);
  return { ...like, environment, compileCache: sameCompiler ? like.compileCache : undefined };
}

export function scenarioKey({ environment, conditions, downloads }: Scenario): string {
  const { stack, subject, env } = environment;
  return keyOf(stack.id, subject.snapshot.tree.id, env, conditions, downloads?.stack.id);
}

/** The environment with the downloads in it, which is where a compile cache goes on top. */
export async function withDownloads(lab: Lab, { environment, downloads }: Scenario): Promise<Environment> {
  return downloads ? withCarried(lab, environment, downloads) : environment;
}

export async function machinePlanOf(lab: Lab, scenario: Scenario): Promise<MachinePlan> {
  const { conditions, environment, acceptsStale } = scenario;
  const compileCache = environment.areCachesSound || acceptsStale ? scenario.compileCache : undefined;
  const plain = await withDownloads(lab, scenario);
  const { stack, uploads, env } = compileCache ? await withCarried(lab, plain, compileCache) : plain;
  const setup = setupFor(conditions, conditions.cwd, plain.subject.snapshot.tree.paths);
  const [locales, clock] = await Promise.all([localesFor(lab, setup.locales), clockFor(lab, setup.clock)]);
  const programs = setup.programs.map((name) => ({
    path: `${guestPaths.root}/${name}.cjs`,
    content: guestProgram(name),
  }));
  const files = [...setup.files, ...programs];
  setup.enter.push(...plain.preludes, ...(compileCache ? await plain.dropStale(compileCache.tree) : []));
  const { cpus = Infinity } = setup.fork;
  setup.env = { ...env, ...locales.env, ...setup.env, ...clock.env };
  return {
    fork: {
      ...setup.fork,
      cpus: cpus < lab.system.cpus ? cpus : undefined,
      layers: [...stack.layers, ...locales.layers, ...clock.layers],
      network: conditions.network,
      purpose: 'attempt',
      runId: lab.runId,
      runsServices: Boolean(conditions.before),
    },
    uploads: async () => [...(await uploads()), ...(files.length > 0 ? [{ files }] : [])],
    setup,
  };
}

interface Supplies {
  layers: SuppliedLayer[];
  env: Record<string, string>;
}

async function localesFor(lab: Lab, names: string[]): Promise<Supplies> {
  const step = { id: 'build-locales', title: 'build the locales' };
  const { notes, ...supplies } = await lab.journal.orFailStep(step, () => provideLocales(names, lab));
  for (const note of notes) lab.journal.note(note);
  return supplies;
}

async function clockFor(lab: Lab, start: string | null): Promise<Supplies> {
  if (start === null) return { layers: [], env: {} };
  const step = { id: 'set-clock', title: 'set the clock' };
  return lab.journal.orFailStep(step, async () => {
    const { layers, env, notes } = await provideClock(lab);
    if (layers.length === 0) throw new TwinError('no-clock', notes.join(' '));
    return { layers, env: { ...env, ...clockEnv(new Date(start)) } };
  });
}
