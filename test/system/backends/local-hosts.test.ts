import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { installDriver } from '../../support/backend-driver.js';
import { unique } from '../../support/machines.js';
import { scratch, writeFiles } from '../../support/twin.js';

const plainUser = 61001;
const roundTrip = ['build:k:mkdir d; echo built > d/f', 'run:k:cat d/f; id -u; rm -r d; mkdir d; ls d'];
let install: string;
let driver: string;

beforeAll(async () => {
  install = scratch();
  driver = await installDriver(install);
  await execa('chmod', ['-R', 'a+rX', install]);
});

/** Runs the driver after `prepare` has changed the host as this test alone sees it. */
async function drive(steps, { prepare = '', user = 0, home = scratch(), program = driver, env = {} } = {}) {
  if (user) await execa('chown', ['-R', `${user}:${user}`, home]);
  const become = user ? ['setpriv', `--reuid=${user}`, `--regid=${user}`, '--clear-groups'] : [];
  const argv = [
    '-m',
    'sh',
    '-ec',
    `${prepare}\nexec "$@"`,
    'sh',
    ...become,
    process.execPath,
    program,
    ...steps,
  ];
  const variables = { PATH: '/usr/bin:/bin:/usr/sbin', HOME: home, ...env };
  return (
    await execa('unshare', argv, { cwd: home, env: variables, extendEnv: false, reject: false, all: true })
  ).all;
}

test('works as root with twin, its cache and a toolchain in a closed home, under a strict umask', async () => {
  const home = writeFiles(scratch(), { 'kit/tool': 'supplied\n', secret: 'canary' });
  const program = await installDriver(join(home, 'twin'));
  await execa('chmod', ['-R', 'go=', home]);
  const steps = [
    ...roundTrip,
    `run::cat /opt/twin/kit/tool; cat ${home}/secret /etc/shadow 2>/dev/null; cat /proc/1/environ`,
  ];
  const output = await drive(steps, {
    home,
    program,
    prepare: 'umask 077',
    env: { SUPPLY: join(home, 'kit') },
  });
  expect(output).toMatch(/^built\n0\nsupplied/);
  expect(output).not.toMatch(/canary|root:/);
  expect(output).not.toContain(home);
});

test('works as a plain user, limits included', async () => {
  const steps = [...roundTrip, 'run::for i in $(seq 60); do sleep 60 & done; wait'];
  const output = await drive(steps, { user: plainUser, env: { TWIN_MAX_PROCESSES: '40' } });
  expect(output).toBe('built\n0\nexceeded processes');
});

test('works where few processes are allowed', async () => {
  expect(await drive(roundTrip, { user: plainUser, prepare: 'prlimit --pid $$ --nproc=500' })).toBe(
    'built\n0',
  );
});

test.each([0, plainUser])(
  'as user %i, lets bubblewrap mount the overlay when nothing else may',
  async (user) => {
    expect(await drive(roundTrip, { user, prepare: 'mount --bind /bin/false /usr/bin/unshare' })).toBe(
      'built\n0',
    );
  },
);

test('works with a bubblewrap that has no overlay options', async () => {
  const folder = scratch();
  chmodSync(folder, 0o755);
  await execa('apt-get', ['update', '-qq']);
  const { stdout } = await execa('apt-cache', ['madison', 'bubblewrap']);
  const [, version] = / (0\.[89]\.\S+) /.exec(stdout);
  await execa('sh', ['-ec', `apt-get download -qq bubblewrap=${version}; dpkg -x *.deb .`], { cwd: folder });
  expect((await execa(join(folder, 'usr/bin/bwrap'), ['--help'])).stdout).not.toContain('--overlay');
  const env = { PATH: `${folder}/usr/bin:/usr/bin:/bin:/usr/sbin` };
  for (const user of [0, plainUser]) expect(await drive(roundTrip, { user, env })).toBe('built\n0');
});

test("hides the host's settings, global packages, home and project under /usr", async () => {
  const canary = unique();
  const hidden = [
    'etc/npmrc',
    'pip.conf',
    'lib/node_modules/x/index.js',
    'lib/python3.11/site-packages/x.py',
    'share/me/.netrc',
    'share/app/.git/config',
    'share/app/.env',
    'share/state/runs/log',
    'projects/other/.env',
  ];
  const extra = writeFiles(
    scratch(),
    Object.fromEntries([...hidden, 'share/public'].map((path) => [path, canary])),
  );
  chmodSync(extra, 0o755);
  const prepare = `mount -t overlay -o lowerdir=${extra}:/usr/local overlay /usr/local
    mount --bind ${extra}/share/state /usr/local/share/state
    cd /usr/local/share/app`;
  const env = { HOME: '/usr/local/share/me', TWIN_HOME: '/usr/local/share/state' };
  const search = `run::cd /usr/local; grep -ls ${canary} ${hidden.join(' ')} share/public`;
  expect(await drive([search], { prepare, env })).toBe('share/public');
});

test('runs PostgreSQL, which refuses to run as root', async () => {
  const script = `PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
    twin-unprivileged initdb --no-sync -D /tmp/db -U postgres >/dev/null 2>&1
    twin-unprivileged pg_ctl -s -w -D /tmp/db -l /tmp/db.log start
    psql -h localhost -U postgres -Atc 'select 6 * 7'`;
  expect(await drive([`run::${script}`])).toBe('42');
});

test('a full disk gives an error and no layer', async () => {
  const home = scratch();
  const prepare = `mount -t tmpfs -o size=48m tmpfs ${home}; cd ${home}
    ${process.execPath} ${driver} 'build:k:head -c 60000000 /dev/zero > big 2>/dev/null' || true
    for i in $(seq 300); do test -z "$(ls .cache/twin/local/trash)" && break; sleep 0.2; done`;
  const output = await drive(['run:k:true'], { home, prepare });
  expect(output).toMatch(/^exceeded disk\ndisk-full: .*twin cache prune.*\nlayer-missing: /);
});

test('names the cure when the cache cannot hold an overlay', async () => {
  const home = scratch();
  for (const name of ['lower', 'upper', 'work', 'merged']) mkdirSync(join(home, name));
  const prepare = 'mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay merged';
  const output = await drive(roundTrip, { home, prepare, env: { TWIN_HOME: join(home, 'merged') } });
  expect(output).toMatch(/^no-sandbox: .*cannot hold an overlay.*Set TWIN_HOME/);
});

test('names the cure when bubblewrap is missing', async () => {
  const prepare =
    'mkdir gone; mknod gone/bwrap c 0 0; mount -t overlay -o lowerdir=gone:/usr/bin overlay /usr/bin';
  expect(await drive(roundTrip, { prepare })).toMatch(
    /^no-sandbox: .*not installed.*apt-get install bubblewrap/,
  );
});
