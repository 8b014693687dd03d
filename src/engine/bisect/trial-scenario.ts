import type { Capsule } from '../../capsule/schema.js';
import type { ToolchainRequest } from '../../ecosystems/ecosystem.js';
import { ecosystems } from '../../ecosystems/index.js';
import type { Reading } from '../../failure/index.js';
import { inEnvironment, type Scenario } from '../../lab/attempts/scenario.js';
import { buildEnvironment, type Environment } from '../../lab/environment/build.js';
import { supplyToolchains } from '../../lab/environment/toolchains.js';
import type { Lab } from '../../lab/lab.js';
import { LabFailure } from '../../lab/lab-failure.js';
import { withFailingTests } from '../../source/carry-tests.js';
import { carryReporterChanges, withReporterChanges } from '../../source/reporter-changes.js';
import type { Snapshot } from '../../source/snapshot.js';
import { keyOf } from '../../support/hash.js';
import { capsuleWith, type Side, situationIn, withToolchain } from './side.js';

export interface Reproduced {
  side: Side;
  scenario: Scenario;
}

/**
 * Ways to run a side, the cheapest first. Another release of some runtimes can usually run the packages that are already
 * installed. A native addon cannot: it then fails in another way, and the next way installs afresh.
 */
export async function* scenariosFor(
  lab: Lab,
  failing: { capsule: Capsule; failure: Reading },
  side: Side,
  reproduced: Reproduced,
): AsyncIterable<Scenario> {
  const like = reproduced.scenario;
  const conditions = { ...like.conditions, ...situationIn(side) };
  const snapshot = await snapshotOf(lab, failing, side, reproduced);
  const captured = side.hasOwnVersions ? like.environment.subject.snapshot : snapshot;
  const environmentOf = (installed: Side): Promise<Environment> =>
    buildEnvironment(lab, {
      ...{ snapshot, captured, anchor: side.commit },
      capsule: capsuleWith(failing.capsule, installed),
    });
  const name = ecosystems.find(({ runtime }) => runtime?.sharesInstall)?.runtime?.name ?? '';
  const [installedWith, wanted] = [reproduced.side.toolchains[name], side.toolchains[name]];
  if (like.environment.toolchains.has(name) && installedWith && wanted && wanted !== installedWith) {
    const installed = await environmentOf(withToolchain(side, name, installedWith));
    yield {
      ...inEnvironment(like, await withOtherRuntime(lab, installed, { name, version: wanted })),
      conditions,
    };
  }
  yield { ...inEnvironment(like, await environmentOf(side)), conditions };
}

/** Any commit but the failing side's own gets its failing tests, or it would pass for the lack of them. */
export function isOtherCommit(side: Side, bad: Side): boolean {
  return side.commit !== bad.commit;
}

async function snapshotOf(
  lab: Lab,
  { capsule, failure }: { capsule: Capsule; failure: Reading },
  side: Side,
  { side: bad, scenario }: Reproduced,
): Promise<Snapshot> {
  const isOther = isOtherCommit(side, bad);
  const apply = isOther ? carryReporterChanges : withReporterChanges;
  const { snapshot, missing } = await apply(lab, side.commit, capsuleWith(capsule, side));
  // What the failing side's own diff lacks, it lacked when the failure was reproduced.
  if (missing.length > 0 && (isOther || !bad.diff.includes(side.diff)))
    throw new LabFailure('diff-does-not-apply', 'that diff does not apply to that commit.');
  if (!isOther) return snapshot;
  const { tree } = scenario.environment.subject.snapshot;
  return withFailingTests(snapshot, { ...capsule.command, tree, failure, committed: bad.commit.tree });
}

async function withOtherRuntime(
  lab: Lab,
  environment: Environment,
  request: ToolchainRequest,
): Promise<Environment> {
  const other = (await supplyToolchains(lab, [request])).get(request.name);
  const aside = (path: string): string => path.replace(/^\/opt\/twin\/[^/]+/, '$&-other');
  const layers = (other?.layers ?? []).map((layer) => ({ ...layer, guestPath: aside(layer.guestPath) }));
  const { stack, env } = environment;
  const id = keyOf(
    stack.id,
    layers.map((layer) => layer.key),
  );
  return {
    ...environment,
    stack: { layers: [...stack.layers, ...layers], id },
    dependenciesId: id,
    env: {
      ...env,
      ...Object.fromEntries(Object.entries(other?.env ?? {}).map(([name, value]) => [name, aside(value)])),
      PATH: [...(other?.path ?? []).map(aside), env.PATH].join(':'),
    },
  };
}
