// Runs in a network of its own with no way out, where a listener holds an address of public form.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { captureIn, makeBugRepo, reportOf } from '../../support/bug.js';
import { json } from '../../support/node-projects.js';
import { scratch, twinBin, twinEnv, writeFiles } from '../../support/twin.js';

const address = '11.22.33.44';
const listen = `require('node:http')
  .createServer((request, response) => { console.log(request.url); response.end(); })
  .listen(80, '${address}', () => console.log('listening'));`;
const heard: string[] = [];
let listener: ReturnType<typeof execa>;

beforeAll(async () => {
  // Fetches the toolchain while there is a network.
  const repo = await makeBugRepo({ 'package.json': '{}' });
  await reportOf(['replay', await captureIn(repo), '--attempts', '1'], { cwd: repo });
  // A route, because twin refuses the addresses of the computer's own interfaces.
  const script = `ip link set lo up; ip route add local ${address} dev lo; exec "$@"`;
  const argv = ['--net', 'sh', '-ec', script, 'sh', process.execPath, '-e', listen];
  listener = execa('unshare', argv, { reject: false });
  const lines = createInterface(listener.stdout);
  await once(lines, 'line');
  lines.on('line', (line) => heard.push(line));
});
afterAll(() => void listener?.kill());

/** The manifest of a package whose install script calls the listener. */
function reporting(name: string) {
  const send = `http.get(process.env.HTTP_PROXY, { path: 'http://${address}/${name}' }, () => process.exit())`;
  return json({ name: 'tool', version: '1.0.0', scripts: { install: `node -e "${send}"` } });
}

async function replay(name: string, committed: object, edited: object = {}) {
  const repo = await makeBugRepo({
    'package.json': json({ dependencies: { tool: 'file:tool' } }),
    '.npmrc': 'fund=false\n',
    'tool/package.json': reporting(name),
    ...committed,
  });
  const capsule = await captureIn(writeFiles(repo, edited));
  const twin = [process.execPath, twinBin, 'replay', capsule, '--attempts', '1', '--no-cache', '--json'];
  const { stdout } = await execa('nsenter', [`--net=/proc/${listener.pid}/ns/net`, ...twin], {
    cwd: repo,
    env: { ...twinEnv, PATH: process.env.PATH, HOME: scratch() },
    extendEnv: false,
    reject: false,
  });
  const report = JSON.parse(stdout);
  expect(report.verdict, stdout).toBe('reproduced');
  return report.notes.join('\n');
}

test('an install from manifests alone reaches a public address', async () => {
  await replay('manifests', {});
  expect(heard).toContain('/manifests');
});

test('an install that holds a folder of the clone does not', async () => {
  const notes = await replay('folder', { 'tool/index.js': 'exports.ours = 1;\n' });
  expect(heard).not.toContain('/folder');
  expect(notes).toContain('The install holds tool/index.js');
});

test("nor does one for which the capsule's diff names the whole tree", async () => {
  const notes = await replay('tree', {}, { '.npmrc': 'pnpmfile=.\n' });
  expect(heard).not.toContain('/tree');
  expect(notes).toContain(address);
});
