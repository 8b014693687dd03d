import { expect, test } from 'vitest';
import { reportOf } from '../../support/bug.js';
import { withCapsule } from '../../support/cases.js';
import { AS_ORDINARY, AS_ROOT, captureAfter, listedInOrder } from '../../support/situations.js';
import { commitAll, git, makeRepo, patchFor, twin } from '../../support/twin.js';

const CHECK = ['sh', 'check.sh'];
const copyTo = (folder) =>
  `mkdir -p "$HOME/${folder}"; cp -a . "$HOME/${folder}/shop"; cd "$HOME/${folder}/shop"`;
const run = ({ capsule, repo }, command, ...options) =>
  reportOf([command, capsule, '--attempts', '1', ...options], { cwd: repo });

/** The check fails, printing what `probe` does, when that is `bad`. */
async function failingWhen(probe, bad, how = '', settings = {}) {
  const repo = await makeRepo({
    'check.sh': `eval "$(tr -d '\\r' < probe.txt)" # \n`,
    'probe.txt': `seen=$(${probe}); [ "$seen" != '${bad}' ] || { echo "error: $seen"; exit 1; }\n`,
    '.gitattributes': 'check.sh eol=lf\n',
    ...Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [`data/${name}`, `${name}\n`])),
  });
  const staged = await captureAfter(repo, how, CHECK, settings);
  expect(staged.data.command.outcome, staged.printed).toBe('fail');
  return staged;
}

const tagged = 'git -c user.name=t -c user.email=t@example.com tag -m release v2.1.0';
const crlf = 'git config core.autocrlf true; git ls-files -z | xargs -0 rm; git checkout -q -- .';

test.for([
  ['a space', { key: 'path', bad: 'a space' }, "pwd -P | grep -c ' '", '1', copyTo('é/my shop')],
  [
    'a letter',
    { key: 'path', bad: 'a non-ASCII letter' },
    "pwd -P | LC_ALL=C grep -c '[^ -~]'",
    '1',
    copyTo('a b/zoë'),
  ],
  ['a long path', { key: 'path' }, 'pwd -P | grep -c ".\\{140\\}"', '1', copyTo('n'.repeat(140))],
  [
    'a link',
    { key: 'path', bad: 'a link' },
    '[ "$PWD" = "$(pwd -P)" ] || echo link',
    'link',
    'ln -s "$PWD" ~/shop; cd ~/shop',
  ],
  [
    'root',
    { key: 'user', bad: 'root' },
    'f=$(mktemp); chmod 0 $f; cat $f 2>&- && echo read',
    'read',
    '',
    { as: AS_ROOT },
  ],
  [
    'an ordinary user',
    { key: 'user', bad: 'ordinary' },
    '[ $(id -u) = 0 ] || echo plain',
    'plain',
    '',
    { as: AS_ORDINARY },
  ],
  [
    'a width',
    { key: 'terminal', good: '80x24', bad: '133x31' },
    'stty size',
    '31 133',
    '',
    { terminal: { columns: 133, rows: 31 } },
  ],
  ['a soft limit', { key: 'openFiles', bad: '200' }, 'ulimit -Sn', '200', 'ulimit -Sn 200'],
  [
    'an order',
    { key: 'listingOrder' },
    'ls -U data | xargs',
    'c a d b',
    listedInOrder('data', [...'cadb']),
    { as: AS_ROOT },
  ],
  ['CRLF', { key: 'lineEnds', bad: 'CRLF' }, 'wc -c < data/a', '3', crlf],
  ['a tag', { category: 'source', key: 'tag', bad: 'v2.1.0' }, 'git describe 2>&-', 'v2.1.0', tagged],
  ['piped input', { key: 'input' }, 'cat', 'tea for two', '', { input: 'tea for two\n' }],
])('%s is reproduced, and named from one capsule', async ([, cause, ...situation]) => {
  const report = await run(await failingWhen(...situation), 'bisect');
  expect(report.minimal, JSON.stringify(report, null, 1)).toMatchObject([{ category: 'system', ...cause }]);
});

test('git describe counts the commits since the tag', async () => {
  const repo = await makeRepo({ 'check.sh': 'echo "error: $(git describe)"; exit 1\n' });
  await git(repo, 'tag', '-m', 'release', 'v2.1.0');
  for (const message of ['One', 'Two', 'Three']) await commitAll(repo, message);
  const report = await run(await captureAfter(repo, '', CHECK), 'replay');
  expect(report.verdict).toBe('reproduced');
  expect(report.attempts[0].keyLines).toEqual([`error: ${await git(repo, 'describe')}`]);
});

test('a file that exists in another case is named', async () => {
  const repo = await makeRepo({ 'check.sh': 'cat Data/prices.txt\n', 'data/prices.txt': '3\n' });
  const staged = await captureAfter(repo, '', CHECK);
  expect((await run(staged, 'replay')).notes[0]).toContain('Data finds data');
  expect((await run(staged, 'bisect')).minimal).toMatchObject([{ key: 'caseInsensitive', good: 'true' }]);
});

test('a fix is judged at the odd path, and a kept machine is at it too', async () => {
  const repo = await makeRepo({ 'list.sh': 'cd $(pwd -P) 2>&- || { echo "error: no folder"; exit 1; }\n' });
  const staged = await captureAfter(repo, copyTo('my shop'), ['sh', 'list.sh']);
  const verdictOn = async (text) =>
    (await run(staged, 'verify', '--patch', await patchFor(repo, { 'list.sh': text }))).outcome;
  expect(await verdictOn('cd $PWD 2>&- || { echo "error: no folder"; exit 1; }\n')).toBe('still-failing');
  const { machineId } = await run(staged, 'replay', '--keep');
  const inside = await twin(['exec', machineId, '--', 'sh', '-c', 'echo mended > new.txt; sh list.sh']);
  const stopped = await twin(['stop', machineId], { all: true });
  expect(inside.stdout).toBe('error: no folder');
  expect(stopped.all).toMatch(/edits-\w+\.patch/);
});

test('input that the command did not read, or that may be a password, is not recorded', async () => {
  const repo = await makeRepo({ 'check.sh': 'exit 1\n' });
  const unread = await captureAfter(repo, '', CHECK, { input: 'the rest of a script\n' });
  expect(unread.data.command.input).toBeUndefined();
  const secret = await captureAfter(repo, '', ['sh', '-c', 'read word; exit 1'], {
    input: 'hunter2hunter2\n',
  });
  expect(secret.data.command.input).toEqual({ text: null });
  expect((await run(secret, 'replay')).notes.join()).toContain('read input that the capsule leaves out');
});

test('a zone that the machine lacks is in the notes', async () => {
  const staged = await failingWhen('echo any', 'any');
  const onMars = withCapsule(staged, ({ locale }) =>
    Object.assign(locale, { timeZone: 'Mars/Olympus_Mons' }),
  );
  expect((await run(onMars, 'replay')).notes.join()).toContain('no data for the zone Mars/Olympus_Mons');
});

test('where the capsule is silent, twin tries values of its own', async () => {
  const staged = await failingWhen('echo $SHOP_CLOSED | grep -c .', '1', 'export SHOP_CLOSED=today');
  const report = await run(staged, 'replay');
  expect(report.verdict).toBe('reproduced');
  expect(report.notes.join()).toContain(
    "only with SHOP_CLOSED=1, so attempts run with that. It is twin's guess",
  );
});

test('a failure that does not show ends in suspects and a request', async () => {
  const how = 'export SHOP_MODE=sale; echo .shoprc > .git/info/exclude; touch .shoprc';
  const staged = await failingWhen('echo $SHOP_MODE; cat .shoprc 2>&-', 'sale', how);
  expect(staged.printed).toMatch(/mentions SHOP_MODE[\s\S]*may read \.shoprc/);
  for (const command of ['replay', 'bisect']) {
    const { verdict, suspects, request } = await run(staged, command);
    expect(verdict).toBe('not-reproduced');
    expect(suspects.slice(0, 3)).toEqual([
      'the value of SHOP_MODE',
      'the ignored .shoprc',
      'a settings file in the home folder',
    ]);
    expect(request).toContain('    twin capture --why -- sh check.sh\n');
  }
});

test('when nothing passes, bisect says what it tried and claims no more', async () => {
  const report = await run(await failingWhen('echo any', 'any'), 'bisect');
  expect(report.verdict).toBe('baseline-fails');
  expect(report.summary).toMatch(
    /^Nothing that twin tried makes it pass.*Tokyo.*CRLF line ends.*did not vary\.$/,
  );
});
