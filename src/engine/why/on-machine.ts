import { offline } from '../../backends/backend.js';
import { findEndpoint } from '../../backends/docker/endpoint.js';
import type { Capsule } from '../../capsule/schema.js';
import type { Reporter } from '../../capture/host-capture.js';
import { deferredButClock } from '../../factors/index.js';
import type { Change } from '../../factors/situation.js';
import type { Reading } from '../../failure/index.js';
import { runAttempt, wasCutOffline } from '../../lab/attempts/attempt.js';
import { withFreshDownloads, withKnownDownloads } from '../../lab/attempts/caches.js';
import { type Scenario, scenarioFor } from '../../lab/attempts/scenario.js';
import { limitOfTry } from '../../lab/baseline/variants.js';
import type { Lab } from '../../lab/lab.js';
import { reporterState } from '../../lab/reporter-state.js';
import { capturedCommit } from '../../source/snapshot.js';
import { TwinError } from '../../support/errors.js';
import { guestPaths } from '../../support/guest-paths.js';
import { resultOf } from '../../verdict/attempts.js';
import { filesIn, type PrivateItem, type Rerun, variablesIn } from './private-item.js';

/** The machines get the reporter's secrets, so they must run on this computer. */
export function backendOnThisComputer(): string {
  if (process.platform === 'linux' && process.env.TWIN_BACKEND !== 'docker') return 'local';
  if (/^(?:unix|npipe):/.test(findEndpoint()?.address ?? '')) return 'docker';
  throw new TwinError('no-engine', 'no container engine runs on this computer');
}

/** Ways to rerun the command on offline machines: as a replay begins, and with all that the capsule records. */
export async function machineReruns(
  lab: Lab,
  capsule: Capsule,
  failure: Reading,
  reporter: Reporter,
): Promise<Rerun[]> {
  const anchor = await lab.journal.sourceStep(() => capturedCommit(lab, capsule));
  const { snapshot } = await reporterState(lab, capsule, anchor);
  let plain = await withKnownDownloads(
    lab,
    await scenarioFor(lab, { capsule, snapshot, captured: snapshot, anchor }),
  );
  let hasDownloaded = plain.downloads !== undefined;
  const quiet = { ...lab, journal: lab.journal.quiet() };

  const rerunWith =
    (change: Change): Rerun =>
    async (items) => {
      const scenario = withItems(plain, change, items, reporter);
      const limitMs = limitOfTry(scenario, capsule.command.durationMs);
      const attempt = await runAttempt(quiet, { ...scenario, limitMs }, { label: 'rerun' });
      const result = resultOf(failure, attempt);
      if (result !== 'same-failure' && wasCutOffline(attempt) && !hasDownloaded) {
        // That run is online, and has nothing private in it.
        hasDownloaded = true;
        plain = (await withFreshDownloads(lab, plain)) ?? plain;
        return rerunWith(change)(items);
      }
      if (result === 'same-failure') return 'fail';
      return attempt.report.outcome === 'pass' ? 'pass' : 'unresolved';
    };
  const deferred = deferredButClock(capsule);
  return [rerunWith({}), ...(deferred.length > 0 ? [rerunWith(Object.assign({}, ...deferred))] : [])];
}

function withItems(
  plain: Scenario,
  change: Change,
  items: PrivateItem[],
  { project, home }: Reporter,
): Scenario {
  const onMachine = (value: string): string => {
    const inProject = value.replaceAll(project.root, guestPaths.repo);
    return home.length > 1 && inProject === value ? value.replaceAll(home, guestPaths.home) : inProject;
  };
  const values = variablesIn(items).map(({ name, value }) => [name, onMachine(value)]);
  const privateFiles = filesIn(items).map(({ name, content, executable }) => ({
    ...{ path: name, executable },
    ...{ encoding: 'base64' as const, content: content.toString('base64') },
  }));
  const env = { ...plain.conditions.env, ...Object.fromEntries(values) };
  return { ...plain, conditions: { ...plain.conditions, ...change, env, privateFiles, network: offline } };
}
