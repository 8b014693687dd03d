import { expect, test } from 'vitest';
import { reportOf } from '../../support/bug.js';
import { makeRepo, patchFor, scratch, twin } from '../../support/twin.js';

const START_DATABASE = `set -e
PATH=$(ls -d /usr/lib/postgresql/*/bin | tail -1):$PATH
twin-unprivileged initdb --no-sync -D /tmp/db -U postgres >/dev/null
twin-unprivileged pg_ctl -s -w -D /tmp/db -l /tmp/db.log start
`;
// A database that outlived an attempt would already have the table.
const CHECK = `set -e
sql() { psql -h localhost -U postgres -qAt -v ON_ERROR_STOP=1 "$@"; }
sql -c 'create table prices (amount int); insert into prices values (1), (2)'
average=$(sql -f average.sql)
test "$average" = 1.5 || { echo "Error: the average is $average, not 1.5"; exit 1; }
`;

test('--before starts a real PostgreSQL in each attempt', async () => {
  const repo = await makeRepo({
    'start-database.sh': START_DATABASE,
    'check.sh': CHECK,
    'average.sql': 'select sum(amount) / count(*) from prices;\n',
  });
  const capsule = `${scratch()}/capsule.json`;
  const before = ['--before', 'sh start-database.sh'];
  const captured = await twin(
    ['capture', '--sandbox', '-y', '-o', capsule, ...before, '--', 'sh', 'check.sh'],
    { cwd: repo },
  );
  expect(captured.stdout, captured.stderr).toContain('the average is 1, not 1.5');

  const verifyWith = async (query, ...more) =>
    reportOf(['verify', capsule, '--patch', await patchFor(repo, { 'average.sql': query }), ...more], {
      cwd: repo,
    });
  const mended = 'select round(avg(amount), 1) from prices;\n';
  const fixed = await verifyWith(mended, '--attempts', '2', ...before);
  expect(fixed.outcome, JSON.stringify(fixed, null, 1)).toBe('fixed');
  const wrong = await verifyWith(
    'select sum(amount) / count(amount) from prices;\n',
    '--attempts',
    '1',
    ...before,
  );
  expect(wrong.outcome).toBe('still-failing');
  expect((await verifyWith(mended)).reason.code).toBe('baseline-different');
});
