import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { accountFrom } from '../../../src/backends/solari/account.js';
import { createSandbox, killSandbox } from '../../../src/backends/solari/sandboxes.js';
import { gatewayForTest } from '../../support/solari/gateway.js';
import { samples } from '../../support/twin.js';

const { sessionId, requests } = JSON.parse(
  readFileSync(join(samples, 'solari-request-fixtures.json'), 'utf8'),
);
const typesOf = (fields) =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, typeof value]));

test("create, get and kill have the shapes of Solari's own requests", async () => {
  const gateway = await gatewayForTest();
  gateway.nextReplies.push([201, { sandboxId: sessionId }]);
  await killSandbox(
    await createSandbox(accountFrom(gateway.env), { id: 'a1', runId: 'b2', state: 'running' }),
  );

  const [create, kill, get] = gateway.requests;
  const { body: sample, ...route } = requests.createSandbox;
  expect(create).toMatchObject({ ...route, body: { template: sample.template, kind: sample.kind } });
  // The service passes over a misspelt field in silence.
  expect(typesOf(sample)).toMatchObject(typesOf(create.body));
  expect(typesOf(sample.lifecycle)).toMatchObject(typesOf(create.body.lifecycle));
  expect(new Set(Object.values(typesOf(create.body.metadata)))).toEqual(new Set(['string']));
  expect(kill).toMatchObject({ ...requests.kill, body: undefined });
  expect(get).toMatchObject({ ...requests.get, body: undefined });
});
