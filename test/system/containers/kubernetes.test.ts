import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openBackend } from '../../../src/backends/index.js';
import { podFor } from '../../../src/backends/kubernetes/pod-spec.js';
import { podSettings } from '../../../src/backends/kubernetes/settings.js';
import { eventually, fork, sh } from '../../support/machines.js';
import { callToEnd, httpClient } from '../../support/mcp.js';
import { checkout, scratch } from '../../support/twin.js';
import { images } from './support/downloads.mjs';
import { backendWith, containerScenarios, freshHome, shellBug } from './support/scenarios.js';
import { relayTo, startCluster } from './support/services.mjs';

let cluster: Awaited<ReturnType<typeof startCluster>>;
beforeAll(async () => {
  cluster = await startCluster(scratch());
  Object.assign(process.env, cluster.env, { TWIN_HOME: freshHome() });
});
afterAll(() => cluster?.stop());

const machines = async (...args) =>
  JSON.parse(await cluster.kubectl(['get', '-n', 'twin-machines', '-o', 'json', ...args]));
const running = async () =>
  (await machines('pods')).items
    .filter(({ status }) => !['Succeeded', 'Failed'].includes(status.phase))
    .map(({ metadata }) => metadata.name);

containerScenarios('kubernetes', {
  async detour() {
    const { port, cut } = await relayTo(cluster.socketPath);
    return { env: cluster.envFor(port), cut };
  },
  running,
});

test('a pod is bounded, has no token, and falls under the shipped policy', async () => {
  const machine = await fork(await openBackend());
  const [policy] = (await machines('networkpolicies')).items;
  expect(policy.spec).toEqual({ podSelector: expect.anything(), policyTypes: ['Ingress', 'Egress'] });
  const [{ spec }] = (
    await machines('pods', '-l', `${policy.spec.podSelector.matchExpressions[0].key}=${machine.id}`)
  ).items;
  expect(spec.activeDeadlineSeconds).toBe(12 * 3600);
  expect(spec.containers[0].resources).toMatchObject({
    requests: { cpu: '250m', memory: '1Gi' },
    limits: { cpu: '2', memory: '4Gi' },
  });
  expect((await sh(machine, 'grep -c serviceaccount /proc/mounts')).output).toBe('0\n');
});

async function withFirewall(...rule) {
  await cluster.firewall(...rule);
  onTestFinished(() => cluster.firewall(true));
}

test('a pod cannot reach a listener on its node, unless the operator allows it', async () => {
  await withFirewall(false);
  const listener = cluster.inside(['socat', 'TCP-LISTEN:7000,fork', 'SYSTEM:echo reached'], {
    reject: false,
  });
  onTestFinished(() => void listener.kill());
  const call = (machine) => sh(machine, 'bash -c "cat < /dev/tcp/10.77.0.1/7000"');

  const closed = await fork(await openBackend());
  const allowed = await backendWith({ TWIN_POD_OPEN_NETWORK: 'allow' });
  expect((await allowed.system()).caveats).toEqual([expect.stringContaining("the cluster's network")]);
  expect((await call(await fork(allowed))).output).toBe('reached\n');
  expect((await call(closed)).output).toContain('Network is unreachable');
  expect((await sh(closed, 'grep CapBnd /proc/self/status')).output).toMatch(/\t0+\n/);
});

test('refuses an image with no program that can close the network', async () => {
  await withFirewall(false);
  await expect(fork(await backendWith({ TWIN_IMAGE: images.bare }))).rejects.toMatchObject({
    code: 'open-network',
    hint: expect.stringContaining('`ip` or `perl`'),
  });
});

test('where a pod may not close its network, refuses a cluster that leaves its node open', async () => {
  const enforce = (level) =>
    cluster.kubectl([
      'label',
      '--overwrite',
      'namespace/twin-machines',
      `pod-security.kubernetes.io/enforce=${level}`,
    ]);
  await enforce('baseline');
  onTestFinished(async () => void (await enforce('privileged')));
  const refusal = (what) => ({ code: 'open-network', message: expect.stringContaining(what) });

  // As on a worker node under an enforced policy.
  await withFirewall(true, '443');
  await expect(fork(await openBackend())).rejects.toMatchObject(refusal('its own node'));
  await cluster.firewall(true, '10250');
  await expect(fork(await openBackend())).rejects.toMatchObject(refusal('the API server'));
  expect(await running()).toEqual([]);
  await cluster.firewall(true);
  expect((await sh(await fork(await openBackend()), 'echo ran')).output).toBe('ran\n');
});

test.each([
  [
    "the node's network",
    (spec) =>
      Object.assign(spec, {
        hostNetwork: true,
        securityContext: { seccompProfile: spec.securityContext.seccompProfile },
      }),
  ],
  ["the node's files", (spec) => spec.volumes.push({ name: 'node', hostPath: { path: '/' } })],
  [
    'privileges',
    (spec) =>
      Object.assign(spec.initContainers[0].securityContext, {
        privileged: true,
        allowPrivilegeEscalation: true,
      }),
  ],
  [
    'NET_ADMIN for the machine',
    (spec) => Object.assign(spec.containers[0].securityContext.capabilities, { add: ['NET_ADMIN'] }),
  ],
])('the shipped admission policy refuses a pod with %s', async (_, change) => {
  const plan = { id: 'dry', runId: 'dry', state: 'running', owner: 'tests', image: images.full } as const;
  const pod = { apiVersion: 'v1', kind: 'Pod', ...podFor({ ...plan, closesNetwork: true }, podSettings()) };
  const tryOut = () =>
    cluster.kubectl(['create', '-n', 'twin-machines', '--dry-run=server', '-f', '-'], JSON.stringify(pod));
  await tryOut();
  change(pod.spec);
  await expect(tryOut()).rejects.toThrow(/ValidatingAdmissionPolicy .* denied request: a machine/);
});

test('says why a pod does not start, and leaves none behind', async () => {
  const tooLarge = await backendWith({ TWIN_POD_CPUS: '9000', TWIN_POD_START_SECONDS: '5' });
  await expect(fork(tooLarge)).rejects.toThrow(/no room for a pod: .*Insufficient cpu/);
  const absent = await backendWith({
    TWIN_POD_CPUS: '',
    TWIN_POD_START_SECONDS: '',
    TWIN_IMAGE: '127.0.0.1:1/absent',
  });
  await expect(fork(absent)).rejects.toMatchObject({ code: 'bad-image' });
  expect((await machines('pods')).items).toEqual([]);
});

test('explains a refused token, and the role reaches no other namespace', async () => {
  const elsewhere = await backendWith({ TWIN_NAMESPACE: 'twin' });
  await expect(elsewhere.system()).rejects.toThrow(/would not list pods: .*forbidden/);
  const stranger = await backendWith(cluster.envFor(cluster.port, { token: 'expired' }));
  await expect(stranger.system()).rejects.toMatchObject({ code: 'cluster-401' });
});

test('the shipped server verifies a fix from inside the cluster', async () => {
  const token = 'a token for the tests';
  const inTwin = (...args) => cluster.kubectl(['-n', 'twin', ...args]);
  // With no registry here, the build comes from the checkout; and the node's network is past the firewall.
  const container = {
    name: 'twin',
    image: images.full,
    env: [{ name: 'TWIN_IMAGE', value: images.full }],
    volumeMounts: [{ name: 'app', mountPath: '/app', readOnly: true }],
  };
  const pod = {
    hostNetwork: true,
    containers: [container],
    volumes: [{ name: 'app', hostPath: { path: checkout } }],
  };
  await inTwin('label', 'namespace/twin', 'pod-security.kubernetes.io/enforce-');
  await inTwin('create', 'secret', 'generic', 'twin', `--from-literal=token=${token}`);
  await inTwin(
    'patch',
    'deployment/twin',
    '-p',
    JSON.stringify({ spec: { replicas: 1, template: { spec: pod } } }),
  );
  await inTwin('rollout', 'status', 'deployment/twin', '--timeout=300s');
  const door = await relayTo(join(cluster.folder, 'mcp.sock'));
  onTestFinished(door.cut);

  const { capsule, patchTo } = await shellBug(['--bundle']);
  const patch = await patchTo('echo "the total is right"');
  const client = await httpClient({ url: `http://127.0.0.1:${door.port}/mcp`, token });
  const fix = { capsule: readFileSync(capsule, 'utf8'), patch: readFileSync(patch, 'utf8'), attempts: 1 };
  const { data, text } = await callToEnd(client, 'verify_fix', fix);
  expect(data, text).toMatchObject({ outcome: 'fixed', backend: 'kubernetes' });
  await eventually(running).toEqual([]);
});
