import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { inTurns, timed } from '../support/measure.mjs';
import { moreNodeTests, plainBugs, stage } from '../support/projects.mjs';
import { verifyFix, withServer } from '../support/server.mjs';
import { compare } from '../support/table.mjs';
import { bareNode, OFFLINE, settle, twin } from '../support/workspace.mjs';

const NEW_TEST =
  "test('is due in March', () => expect(summarise({ ...invoice, issued: '2024-02-10' }).due).toBe('2024-03-11'));\n";

export async function change() {
  await newEdits('No capsule, 20 test files', moreNodeTests(19));
  const { cwd } = await newEdits('No capsule, 1 test file', {});
  const stop = () => twin(['hook'], { input: JSON.stringify({ cwd, session_id: 'bench' }), env: OFFLINE });
  await stop();
  const { node, hook } = await inTurns(15, { node: () => timed(bareNode), hook: () => timed(stop) });
  compare('The hook on an unchanged tree', hook, '`node -e 0`', node, { atMost: 5 });
}

/** An agent's loop: it has written a test, and edits the code again and again. The base's own tests pass. */
async function newEdits(title, files) {
  const { clone } = await stage({ ...plainBugs.node, files });
  const { cwd } = clone;
  await clone.shell(
    "sed -i '/is due 30 days/,$d' test/invoice.test.js; git commit -qam 'Only passing tests'",
  );
  appendFileSync(join(cwd, 'test/invoice.test.js'), NEW_TEST);
  const times = await withServer(async (client) => {
    const verify = (args) => {
      clone.edit({ fixed: true });
      return timed(() => verifyFix(client, { cwd, ...args }));
    };
    await verify();
    await settle();
    return inTurns(
      5,
      {
        bare: () => clone.bareRun({ fixed: true }),
        three: verify,
        one: () => verify({ attempts: 1 }),
      },
      { rests: true },
    );
  });
  compare(`${title}: warm check of a new edit`, times.three, '1 bare run', times.bare, { atMost: 2 });
  compare(`${title}: with 1 attempt`, times.one, '1 bare run', times.bare, { atMost: 2 });
  return clone;
}
