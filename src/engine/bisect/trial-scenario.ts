import type { Capsule } from '../../capsule/schema.js';
import { inEnvironment, type Scenario } from '../../lab/attempts/scenario.js';
import { buildEnvironment, type Environment } from '../../lab/environment/build.js';
import { supplyToolchains } from '../../lab/environment/toolchains.js';
import type { Lab } from '../../lab/lab.js';
import { LabFailure } from '../../lab/lab-failure.js';
import { carryReporterChanges, withReporterChanges } from '../../source/reporter-changes.js';
import { keyOf } from '../../support/hash.js';
import { capsuleWith, type Side, situationIn, withToolchain } from './side.js';

/**
 * Ways to run a side, the cheapest first. Another Node can usually run the packages that are already
 * installed. A native addon cannot: it then fails in another way, and the next way installs afresh.
 */
export async function* scenariosFor(
  lab: Lab,
  failing: Capsule,
  side: Side,
  reproduced: { side: Side; scenario: Scenario },
): AsyncIterable<Scenario> {
  const like = reproduced.scenario;
  const conditions = { ...like.conditions, ...situationIn(side) };
  const [installedWith, wanted] = [reproduced.side.toolchains.node, side.toolchains.node];
  if (like.environment.toolchains.has('node') && installedWith && wanted && wanted !== installedWith) {
    const installed = await environmentOf(
      lab,
      failing,
      withToolchain(side, 'node', installedWith),
      reproduced.side,
    );
    yield { ...inEnvironment(like, await withOtherNode(lab, installed, wanted)), conditions };
  }
  yield { ...inEnvironment(like, await environmentOf(lab, failing, side, reproduced.side)), conditions };
}

async function environmentOf(lab: Lab, failing: Capsule, side: Side, bad: Side): Promise<Environment> {
  const capsule = capsuleWith(failing, side);
  const isOwnCommit = side.commit === bad.commit;
  const { snapshot, missing } = await (isOwnCommit ? withReporterChanges : carryReporterChanges)(
    lab,
    side.commit,
    capsule,
  );
  // What the failing side's own diff lacks, it lacked when the failure was reproduced.
  if (missing.length > 0 && !(isOwnCommit && bad.diff.includes(side.diff))) {
    throw new LabFailure('diff-does-not-apply', 'that diff does not apply to that commit.');
  }
  return buildEnvironment(lab, { capsule, snapshot, captured: snapshot, anchor: side.commit });
}

async function withOtherNode(lab: Lab, environment: Environment, version: string): Promise<Environment> {
  const node = (await supplyToolchains(lab, [{ name: 'node', version }])).get('node');
  const aside = (path: string): string => path.replace(/^\/opt\/twin\/[^/]+/, '$&-other');
  const layers = (node?.layers ?? []).map((layer) => ({ ...layer, guestPath: aside(layer.guestPath) }));
  const { stack, env } = environment;
  const id = keyOf(
    stack.id,
    layers.map((layer) => layer.key),
  );
  return {
    ...environment,
    stack: { layers: [...stack.layers, ...layers], id },
    dependenciesId: id,
    env: { ...env, PATH: [...(node?.path ?? []).map(aside), env.PATH].join(':') },
  };
}
