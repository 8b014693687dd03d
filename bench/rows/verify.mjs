import { inTurns, sum, timed } from '../support/measure.mjs';
import { Clone, stage } from '../support/projects.mjs';
import { verifyFix, withServer } from '../support/server.mjs';
import { compare } from '../support/table.mjs';
import { newFolder, settle } from '../support/workspace.mjs';

const WARM_ROUNDS = 9;
const OTHER_ZONES = ['America/Los_Angeles', 'America/Mexico_City', 'America/Sao_Paulo'];

export async function warmVerifies(project) {
  const { clone, capsule } = await stage(project);
  const times = await withServer(async (client) => {
    const verify = verifier(client, clone, capsule);
    await verify();
    await settle();
    return inTurns(WARM_ROUNDS, {
      bare: async () => sum(await bareRuns(clone, 3, true)),
      three: () => verify(),
      ref: async () => verify({ ref: await clone.newFixCommit() }),
      one: () => verify({ attempts: 1 }),
      bareOne: () => clone.bareRun({ fixed: true }),
    });
  });
  const { title } = project;
  compare(`${title}: warm verify, 3 attempts`, times.three, '3 bare runs', times.bare, { atMost: 1 });
  compare(`${title}: warm verify, 1 attempt`, times.one, '1 bare run', times.bareOne, { atMost: 1.3 });
  compare(`${title}: verify of a \`ref\``, times.ref, 'warm verify', times.three, { atMost: 1.5 });
}

export async function coldVerifies(project) {
  const { clone, capsule } = await stage(project);
  const zones = [...OTHER_ZONES];
  const onNewServer = (path, args) =>
    withServer((client) => verifier(client, clone, path)(args)).finally(settle);
  // Brings the toolchains, which the other side has too.
  await onNewServer(capsule, { attempts: 1 });
  const { hand, cold, warm, other } = await inTurns(OTHER_ZONES.length, {
    hand: () => byHand(clone).finally(settle),
    cold: () => onNewServer(capsule, { noCache: true }),
    warm: () =>
      withServer(async (client) => {
        await verifier(client, clone, capsule)();
        return verifier(client, clone, capsule)();
      }),
    other: async () => onNewServer(await clone.captureLater({ TZ: zones.shift() })),
  });
  const once = hand.map(({ install, runs }) => install + sum(runs));
  const twice = hand.map(({ install, runs }) => 2 * (install + runs[0]) + sum(runs.slice(-2)));
  const { title } = project;
  compare(`${title}: warm verify`, warm, '2 installs, 4 runs', twice, { timesFaster: 20 });
  compare(`${title}: cold verify`, cold, '1 install, 6 runs', once, { atMost: 1.15 });
  compare(`${title}: another capsule`, other, 'cold verify', cold, { timesFaster: 4 });
}

/** Times one verdict on a fix that the server has not seen. */
export function verifier(client, clone, capsule) {
  return async (args = {}) => {
    const fix = args.ref ? {} : { patch: await clone.newPatch() };
    return timed(() => verifyFix(client, { capsule, cwd: clone.cwd, ...fix, ...args }));
  };
}

async function byHand({ project, cwd }) {
  const clone = new Clone(project, newFolder('by-hand'));
  const install = await timed(() => clone.shell(`git clone -q '${cwd}' .; ${project.install}`));
  return { install, runs: [...(await bareRuns(clone, 3, false)), ...(await bareRuns(clone, 3, true))] };
}

async function bareRuns(clone, count, fixed) {
  return (await inTurns(count, { runs: () => clone.bareRun({ fixed }) })).runs;
}
