import { inTurns, median, sum, timed } from '../support/measure.mjs';
import { Clone, moreNodeTests, stage } from '../support/projects.mjs';
import { verifyFix, withServer } from '../support/server.mjs';
import { compare } from '../support/table.mjs';
import { newFolder, settle } from '../support/workspace.mjs';

const WARM_ROUNDS = 5;
const TEST_FILE = 'test/invoice.test.js';
const OTHER_ZONES = ['America/Los_Angeles', 'America/Mexico_City', 'America/Sao_Paulo'];

export async function warmVerifies(project, { title = project.title, atMost = 1 } = {}) {
  const times = await onWarmServer(project, (verify, clone) => ({
    bare: async () => sum(await bareRuns(clone, 3, true)),
    three: () => verify(),
    one: () => verify({ attempts: 1 }),
    bareOne: () => clone.bareRun({ fixed: true }),
  }));
  compare(`${title}: warm verify, 3 attempts`, times.three, '3 bare runs', times.bare, { atMost });
  compare(`${title}: warm verify, 1 attempt`, times.one, '1 bare run', times.bareOne, { atMost: 1.3 });
}

/** For a project whose command builds nothing. */
export async function warmRebuilds(project) {
  const times = await onWarmServer(project, (verify, clone) => ({
    async bare() {
      const run = (isEdited) => clone.bareRun({ fixed: true, isEdited });
      return (await run(true)) + (await run(false)) + (await run(false));
    },
    three: () => verify(),
  }));
  compare(`${project.title}: warm verify`, times.three, '1 incremental build, 3 runs', times.bare, {
    atMost: 1.5,
  });
}

/** What other fixes cost, beside a true one to code alone. It needs the Node project. */
export async function kindsOfFix(project) {
  const times = await onWarmServer(project, (verify, clone) => ({
    plain: () => verify(),
    wrong: async () => verify({ patch: await clone.newPatch({ fixed: false }) }, 'still-failing'),
    async withTest() {
      await clone.shell(
        `echo "test('is a function', () => expect(summarise).toBeDefined());" >>${TEST_FILE}`,
      );
      const patch = await clone.newPatch();
      await clone.shell(`git checkout -q ${TEST_FILE}`);
      return verify({ patch });
    },
    ref: async () => verify({ ref: await clone.newFixCommit() }),
  }));
  compare('A wrong fix', times.wrong, 'the true one', times.plain, { atMost: 0.8 });
  compare('A fix that also edits tests', times.withTest, 'the same without them', times.plain, {
    atMost: 1.5,
  });
  compare('A fix given as a `ref`', times.ref, 'a patch', times.plain, { atMost: 1.5 });
}

/** A wrong fix is spared the runs in other zones. */
export async function wrongZoneFix(project) {
  const times = await onWarmServer({ ...project, rounds: 3 }, (verify, clone) => ({
    plain: () => verify(),
    wrong: async () => verify({ patch: await clone.newPatch({ fixed: false }) }, 'still-failing'),
  }));
  compare('A wrong fix to a zone bug', times.wrong, 'the true one', times.plain, { atMost: 0.8 });
}

/** What the tests beside the captured one add. It needs the Node project. */
export async function relatedTests(project) {
  const related = moreNodeTests(5);
  const narrow = { ...project, files: related, argv: [...project.argv, '--', TEST_FILE] };
  const times = await onWarmServer(narrow, (verify, clone) => ({
    with: () => verify({ attempts: 1 }),
    without: () => verify({ attempts: 1, noRelated: true }),
    bare: () => clone.bareRun({ fixed: true, argv: [...project.argv, '--', ...Object.keys(related)] }),
  }));
  const added = times.with.map((ms) => ms - median(times.without));
  compare('What related tests add', added, 'those tests by hand', times.bare, { atMost: 1.2 });
}

async function onWarmServer(project, jobsOf) {
  const { clone, capsule } = await stage(project);
  return withServer(async (client) => {
    const verify = verifier(client, clone, capsule);
    await verify();
    await settle();
    return inTurns(project.rounds ?? WARM_ROUNDS, jobsOf(verify, clone), { rests: true });
  });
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
        const warm = verifier(client, clone, capsule);
        return (await inTurns(2, { warm }, { rests: true })).warm[1];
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
  return async (args = {}, outcome = undefined) => {
    const fix = args.ref || args.patch ? {} : { patch: await clone.newPatch() };
    return timed(() => verifyFix(client, { capsule, cwd: clone.cwd, ...fix, ...args }, outcome));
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
