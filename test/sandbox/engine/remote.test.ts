import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { captureIn, makeBugRepo, mended, reportOf } from '../../support/bug.js';
import { serveGit } from '../../support/git-server.js';
import { commitAll, git, scratch, twin, writeFiles } from '../../support/twin.js';

async function published(intercept) {
  const repo = await makeBugRepo();
  const server = await serveGit({ 'app.git': repo }, intercept);
  onTestFinished(server.close);
  await git(repo, 'remote', 'add', 'origin', `${server.url}/app.git`);
  return { repo, server, capsule: await captureIn(repo) };
}

test("with no clone at hand, commits come from the capsule's remote, once and without the user's login", async () => {
  const { repo, server, capsule } = await published();
  await git(repo, 'checkout', '-q', '-b', 'fix');
  writeFiles(repo, { 'day.js': mended });
  const commit = await commitAll(repo);
  const home = writeFiles(scratch(), { '.gitconfig': '[http]\nextraHeader = Authorization: Basic mine\n' });
  const env = { ...server.env, GIT_CONFIG_GLOBAL: join(home, '.gitconfig') };
  const verify = (ref) =>
    reportOf(['verify', capsule, '--ref', ref, '--attempts', '1', '--allow-host', server.host], {
      cwd: scratch(),
      env,
    });
  expect(await verify('fix')).toMatchObject({ outcome: 'fixed', commit });
  expect(server.requests.filter((request) => request.authorization)).toEqual([]);
  server.requests.length = 0;
  expect((await verify(commit)).outcome).toBe('fixed');
  expect(server.requests).toEqual([]);
});

test('a redirect to a private address is not followed', async () => {
  const inner = await serveGit({});
  onTestFinished(inner.close);
  const { server, capsule } = await published((request, response) =>
    Boolean(response.writeHead(302, { location: `${inner.url}${request.url}` }).end()),
  );
  const { stderr, exitCode } = await twin(['replay', capsule, '--allow-host', server.host], {
    cwd: scratch(),
    env: server.env,
  });
  expect(stderr).toContain(`twin refused to connect to ${inner.host}`);
  expect([exitCode, inner.requests]).toEqual([1, []]);
});
