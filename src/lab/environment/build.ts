import { memoize, once } from 'es-toolkit/function';
import type { LayerRecord, NetworkPolicy, Upload } from '../../backends/backend.js';
import type { Capsule } from '../../capsule/schema.js';
import type { InstallPlan } from '../../ecosystems/ecosystem.js';
import { ecosystems } from '../../ecosystems/index.js';
import { isReusable } from '../../ecosystems/reusable.js';
import type { Snapshot } from '../../source/snapshot.js';
import type { Tree } from '../../source/tree.js';
import { uncommittedIn } from '../../source/uncommitted.js';
import { TwinError } from '../../support/errors.js';
import { guestPaths } from '../../support/guest-paths.js';
import { PROJECT_PACKAGES } from '../../toolchains/conda/packages.js';
import type { Lab } from '../lab.js';
import { reportingFullDisk } from '../lab-failure.js';
import { networkPolicy } from '../network-policy.js';
import { whyClosed } from './private-source.js';
import { type Recipe, type Replacement, recipeFor, type Stage, type Top } from './recipe.js';
import { runStep } from './run-step.js';
import type { LayerInputs, Stack } from './stack.js';
import { supplyToolchains, type Toolchains, toolchainEnv, toolchainStack } from './toolchains.js';
import { areUntouched, contentEdits, watchFiles } from './untouched.js';

/** What to rebuild: whose versions, on which state of the project. */
export interface Subject {
  capsule: Capsule;
  snapshot: Snapshot;
  /** The state that the reporter ran, against which pins are released. */
  captured: Snapshot;
  /** For a fix, the state that the baseline ran, whose project layer may serve again. */
  unfixed?: Snapshot;
  firstBuilt?: Snapshot;
  /** A commit near the snapshot, to check out. */
  anchor: Snapshot;
  /** Toolchains to keep, whatever the snapshot asks for: a fix is judged on the baseline's. */
  toolchains?: Toolchains;
  replacement?: Replacement;
  /** Whether text files are checked out with CRLF, where that is not as the capsule says. */
  crlf?: boolean;
  /** Leaves the optional steps out. */
  skipsScripts?: boolean;
}

/** A rebuilt environment, ready to fork. */
export interface Environment {
  subject: Subject;
  stack: Stack;
  /** Equal for environments with the very same installed packages. */
  dependenciesId: string;
  /** Sent to each fork. They are made once, when first asked for, and can be sent many times. */
  uploads(): Promise<Upload[]>;
  env: Record<string, string>;
  toolchains: Toolchains;
  compileCaches: string[];
  /** False where a hit in them may be out of date. */
  areCachesSound: boolean;
  /** Shell text that drops what this tree outdates from compile caches that another one filled. */
  dropStale(filledBy: Tree): Promise<string[]>;
  downloadCaches: string[];
  /** How long the project's steps took, if all are optional. */
  optionalMs: number;
  /** A small fix is likely to run on these very layers. */
  servesFixes: boolean;
  preludes: string[];
  /** What code that sees this source may reach. */
  projectNetwork: NetworkPolicy;
}

export async function buildEnvironment(lab: Lab, subject: Subject): Promise<Environment> {
  const planning = { id: 'plan', title: "read the project's manifests" };
  const plans = await lab.journal.orFailStep(planning, () => plansFor(lab, subject));
  return reportingFullDisk(buildPlanned(lab, subject, plans));
}

/** Stands for "now" in a plan, where the exact time would give each run layers of its own. */
export function endOfToday(): string {
  return new Date(new Date().setUTCHours(24, 0, 0, 0)).toISOString();
}

export async function buildPlanned(lab: Lab, subject: Subject, plans: InstallPlan[]): Promise<Environment> {
  const { capsule, snapshot, captured, unfixed, anchor, replacement } = subject;
  for (const note of [...snapshot.notes, ...plans.flatMap((plan) => plan.notes)]) lab.journal.note(note);
  const named = lab.options.conda?.length ? [{ name: PROJECT_PACKAGES, version: null }] : [];
  const requests = [...plans.flatMap((plan) => plan.toolchains), ...named];
  const toolchains = await supplyToolchains(lab, requests, subject.toolchains);
  const env = toolchainEnv(toolchains, plans);
  const addsNothingPrivate =
    anchor.anonymous && captured.anonymous && !replacement && Object.keys(lab.options.env ?? {}).length === 0;
  const networkFor = (source: Snapshot): NetworkPolicy =>
    networkPolicy(lab, addsNothingPrivate && source.anonymous);
  const recipe = recipeFor({
    plans: subject.skipsScripts ? plans.map((plan) => ({ ...plan, project: [] })) : plans,
    replacement,
    snapshot,
    captured,
    unfixed,
    firstBuilt: subject.firstBuilt,
    anchor,
    uncommitted: await uncommittedIn(snapshot.tree, subject.captured, capsule),
    crlf: subject.crlf ?? capsule.repo?.crlf === true,
    setup: lab.options.setup,
    installNetworks: { open: networkPolicy(lab, true), closed: networkPolicy(lab, false) },
    networkFor,
  });
  const stepEnv = { LANG: 'C.UTF-8', ...env };
  let stack = await toolchainStack(lab, toolchains);
  for (const stage of recipe.dependencies) ({ stack } = await buildStage(lab, stack, stage, stepEnv));
  const dependenciesId = stack.id;
  ({ stack } = await buildStage(lab, stack, recipe.checkout, stepEnv));
  const top = await topFor(lab, stack, recipe, stepEnv);
  let stepsMs = 0;
  for (const stage of [top.earlier, top.stage])
    if (stage) ({ stack, stepsMs } = await buildStage(lab, stack, stage, stepEnv));
  return {
    subject,
    stack,
    dependenciesId,
    uploads: once(top.forkUploads),
    env,
    toolchains,
    ...compileCachesOf(plans),
    dropStale: dropStaleFor(plans, snapshot.tree),
    servesFixes: top.stage?.steps.every(isReusable) ?? true,
    optionalMs: top.stage?.steps.every((step) => step.isOptional) ? stepsMs : 0,
    downloadCaches: plans.flatMap((plan) => plan.downloadCaches),
    preludes: plans.flatMap((plan) => plan.prelude ?? []),
    projectNetwork: networkFor(snapshot),
  };
}

async function plansFor(lab: Lab, subject: Subject): Promise<InstallPlan[]> {
  const { capsule, snapshot, captured, replacement } = subject;
  const input = {
    capsule,
    files: snapshot.tree,
    capturedFiles: captured.tree,
    pin: lab.options.pin !== false,
    arch: lab.system.arch,
    registries: lab.registries,
  };
  const packed = replacement && { name: replacement.name, folder: guestPaths.library };
  const found = await Promise.all(
    ecosystems.map((each) =>
      each.plan?.(each.name === replacement?.ecosystem ? { ...input, replacement: packed } : input),
    ),
  );
  const plans = found.filter((plan) => plan != null);
  const steps = plans.flatMap((plan) => [...plan.dependencies, ...plan.project]);
  if (replacement && !steps.some((step) => step.usesReplacement))
    throw new TwinError(
      'not-installed',
      `no manifest of the reporter's project installs ${replacement.name}`,
    );
  return plans;
}

function compileCachesOf(plans: InstallPlan[]): Pick<Environment, 'compileCaches' | 'areCachesSound'> {
  const sound = plans.flatMap((plan) => plan.compileCaches);
  const unsound = plans.flatMap((plan) => plan.unsoundCaches ?? []);
  const areCachesSound = sound.length > 0 || unsound.length === 0;
  return { compileCaches: areCachesSound ? sound : unsound, areCachesSound };
}

function dropStaleFor(plans: InstallPlan[], tree: Tree): Environment['dropStale'] {
  return memoize(async (filledBy: Tree) => {
    const edited = contentEdits(filledBy, tree);
    if (edited?.length === 0) return [];
    return Promise.all(plans.flatMap((plan) => plan.dropStale?.(filledBy, edited) ?? []));
  });
}

async function topFor(
  lab: Lab,
  below: Stack,
  { top, reusable }: Recipe,
  env: Record<string, string>,
): Promise<Top> {
  const found = reusable && (await lab.layers.find(below, layerOf(reusable.stage, env)));
  return found && areUntouched(reusable.edited, reusable.tree, found.record.data?.untouched) ? reusable : top;
}

function layerOf({ content, steps, network }: Stage, env: Record<string, string>): LayerInputs {
  return { inputs: [content, steps, steps.length > 0 ? env : null], network };
}

async function buildStage(
  lab: Lab,
  below: Stack,
  stage: Stage,
  env: Record<string, string>,
): Promise<{ stack: Stack; stepsMs: number }> {
  const { steps, watched } = stage;
  lab.signal.throwIfAborted();
  const started = performance.now();
  const { stack, record, state } = await lab.journal.orFailStep(stage, () =>
    lab.layers.add(below, {
      title: steps[0]?.title ?? stage.title,
      ...layerOf(stage, env),
      async fill(machine): Promise<Partial<LayerRecord>> {
        if (steps[0]?.title !== stage.title) lab.journal.startStep(stage.title);
        for (const upload of await stage.uploads()) await machine.upload(upload);
        const notes: string[] = [];
        const runSteps = async (): Promise<void> => {
          for (const step of steps) notes.push(...(await runStep(lab, machine, step, env)));
        };
        const explainRefusals = (): void => {
          if (stage.privateFile && machine.refusedHosts().length > 0)
            lab.journal.note(whyClosed(stage.privateFile));
        };
        if (watched)
          return {
            notes,
            data: { untouched: await watchFiles(machine, lab.system.arch, watched, runSteps) },
          };
        const stepsStarted = performance.now();
        await runSteps().finally(explainRefusals);
        return { notes, data: { stepsMs: (performance.now() - stepsStarted).toFixed() } };
      },
    }),
  );
  for (const note of record.notes) lab.journal.note(note);
  if (state === 'cached') {
    for (const { id, title } of steps.length > 0 ? steps : [stage])
      lab.journal.recordStep({ id, title, cached: true });
  } else if (state === 'built' && steps.length === 0) {
    lab.journal.recordStep({ id: stage.id, title: stage.title, durationMs: performance.now() - started });
  }
  return { stack, stepsMs: Number(record.data?.stepsMs ?? 0) };
}
