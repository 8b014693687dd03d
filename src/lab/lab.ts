import type { Backend, GuestSystem } from '../backends/backend.js';
import { openBackend } from '../backends/index.js';
import type { Capsule } from '../capsule/schema.js';
import { checkOptions } from '../runs/check-options.js';
import { type AnyOptions, budgetMsOf, type RunOptions } from '../runs/options.js';
import type { RunContext } from '../runs/progress.js';
import type { SourceContext } from '../source/locate.js';
import { ObjectStore } from '../source/object-store.js';
import { explain } from '../support/errors.js';
import type { Registries } from '../support/network/registries.js';
import { Turns } from './attempts/turns.js';
import { Budget } from './budget.js';
import { cacheLimitBytes, shrinkCache } from './cache/prune.js';
import { askSystem } from './environment/ask-system.js';
import { Layers } from './environment/stack.js';
import { Forks } from './forks.js';
import { Journal } from './journal.js';
import { networkPolicy } from './network-policy.js';
import { ownRegistries } from './own-registries.js';
import { withProjectSettings } from './project-settings.js';

const AFTER_ANSWER_MS = 20;

/** The equipment of one replay, verify or bisect. What the runs show is returned, never kept here. */
export interface Lab extends Readonly<SourceContext> {
  readonly options: RunOptions;
  readonly runId: string;
  readonly backend: Backend;
  readonly system: GuestSystem;
  readonly registries: Registries;
  readonly layers: Layers;
  readonly forks: Forks;
  readonly turns: Turns;
  readonly journal: Journal;
  readonly budget: Budget;
  askSystem(script: string): Promise<string>;
}

/** `work` gets the options with the project's own settings filled in. */
export async function withLab<Options extends AnyOptions, T>(
  capsule: Capsule,
  given: Options,
  context: RunContext,
  work: (lab: Lab, options: Options) => Promise<T>,
): Promise<T> {
  const started = performance.now();
  const [{ options, notes }, { registries, notes: loginNotes }] = await Promise.all([
    withProjectSettings(capsule, given),
    ownRegistries(capsule, given),
  ]);
  checkOptions(options);
  const cacheLimit = cacheLimitBytes();
  const { runId, signal } = context;
  const journal = new Journal(context);
  const title = 'prepare workspace';
  journal.emit({ type: 'step-started', title });
  const backend = await openBackend(options.backend);
  const system = await backend.system();
  const forks = new Forks(backend, signal);
  const lab: Lab = {
    ...{ options, runId, signal, backend, system, registries, journal, forks },
    policy: { ...networkPolicy({ options, registries }, true), publicAddresses: true },
    store: await ObjectStore.temporary(signal),
    layers: new Layers(backend, forks, journal, { runId, signal, useCache: options.cache !== false }),
    askSystem: (script) => askSystem(lab.layers, system, script),
    budget: new Budget(budgetMsOf(options)),
    turns: new Turns(options.allowHost?.length ? 1 : system.capacity),
  };
  for (const note of [...notes, ...loginNotes, ...system.caveats]) journal.note(note);
  journal.recordStep({ id: 'prepare', title, durationMs: performance.now() - started });
  try {
    return await work(lab, options);
  } finally {
    await endRun(lab);
    await lab.store.remove();
    // A cache that cannot be shrunk now is no reason to lose a verdict.
    if (lab.layers.hasBuilt && !signal.aborted) await shrinkCache(cacheLimit).catch(() => {});
    if (context.expectsMore && options.fix && options.cache !== false && !signal.aborted)
      setTimeout(() => forks.expectAgain(system.capacity), AFTER_ANSWER_MS).unref();
  }
}

/** A machine that may still be billed shows as a failed step, and costs no verdict. */
async function endRun({ backend, runId, journal }: Lab): Promise<void> {
  const started = performance.now();
  await backend.endRun?.(runId).catch((error) => {
    const title = `stop: ${explain(error)}`;
    journal.recordStep({ id: 'stop', title, ok: false, durationMs: performance.now() - started });
  });
}
