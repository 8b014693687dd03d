import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseGoFile } from '../../../src/ecosystems/go/go-mod.js';
import { goEcosystem } from '../../../src/ecosystems/go/index.js';
import { capsuleOf, filesOf, planOf, scriptsOf } from './project.js';

const goMod = (version, more = '') => `module app\n\ngo 1.21\n\nrequire example.com/lib ${version}\n${more}`;

test('reads blocks, quotes, comments and CRLF', () => {
  const text = `go 1.22 // least
toolchain go1.22.5
require (
	"example.com/a" v1.0.0 // indirect
)
replace (
	example.com/a v1.0.0=>example.com/b v2.0.0
	example.com/c => "../my c"
)`;
  const file = {
    go: '1.22',
    toolchain: 'go1.22.5',
    require: [{ path: 'example.com/a', version: 'v1.0.0' }],
    replace: [
      { path: 'example.com/a', version: 'v1.0.0', target: 'example.com/b', targetVersion: 'v2.0.0' },
      { path: 'example.com/c', target: '../my c' },
    ],
    exclude: [],
    use: [],
  };
  expect(parseGoFile(text)).toEqual(file);
  expect(parseGoFile(text.replaceAll('\n', '\r\n'))).toEqual(file);
});

test('a block says the same as its lines', () => {
  const line = fc.stringMatching(/^[a-z]{1,8}\.com\/[a-z]{1,8} v1\.[0-9]\.[0-9]$/);
  const property = fc.property(fc.array(line), (lines) => {
    const block = parseGoFile(`require (\n${lines.join('\n')}\n)`);
    expect(block).toEqual(parseGoFile(lines.map((one) => `require ${one}`).join('\n')));
    expect(block.require).toHaveLength(lines.length);
  });
  fc.assert(property, { seed: 1 });
});

test("a workspace takes its modules' highest requirement, and its own replacements first", async () => {
  const files = filesOf({
    'go.work':
      'go 1.22\ntoolchain go1.22.5\nuse (\n./a\n./b\n)\nreplace example.com/x => example.com/x v1.3.0',
    'a/go.mod': goMod('v1.10.0', 'require example.com/x v1.0.0\nreplace example.com/x => ../x'),
    'b/go.mod': goMod('v1.9.0', 'require example.com/y v1.0.0\nreplace example.com/y => ../y'),
  });
  expect(await goEcosystem.defaults(capsuleOf('go test', { cwd: 'b' }), files)).toEqual({
    runtimes: { go: '1.22.5' },
    supported: '>=1.22',
    tools: {},
    resolved: { go: { 'example.com/lib': 'v1.10.0', 'example.com/x': 'v1.3.0' } },
  });
});

describe('the pin rule', () => {
  const plan = (version, fixed, options) =>
    planOf(
      goEcosystem,
      capsuleOf('go test', { resolved: { go: { 'example.com/lib': version } } }),
      { 'go.mod': goMod('v1.0.0') },
      { fix: { 'go.mod': fixed }, ...options },
    );

  test.for([
    ['an unchanged tree', 'v1.5.0', goMod('v1.0.0'), true],
    ['a minimum that still admits it', 'v1.5.0', goMod('v1.2.0'), true],
    [
      'a replacement of another version',
      'v1.5.0',
      goMod('v1.0.0', 'replace example.com/lib v0.1.0 => ./lib'),
      true,
    ],
    ['a minimum above it', 'v1.5.0', goMod('v1.6.0'), false],
    ['a replacement', 'v1.5.0', goMod('v1.0.0', 'replace example.com/lib => example.com/lib v1.0.0'), false],
    ['a local replacement', 'v1.5.0', goMod('v1.0.0', 'replace example.com/lib => ./lib'), false],
    ['an exclusion', 'v1.5.0', goMod('v1.0.0', 'exclude example.com/lib v1.5.0'), false],
    ['a downgrade of the locked version', 'v1.0.0', goMod('v0.9.0'), false],
  ])('%s', async ([, version, fixed, pinned]) => {
    const { dependencies, project } = await plan(version, fixed);
    expect(scriptsOf(dependencies).includes(`example.com/lib@${version}`)).toBe(pinned);
    expect(project).toHaveLength(pinned ? 1 : 0);
  });

  test('--no-pin keeps the tree as it is', async () => {
    expect((await plan('v1.5.0', goMod('v1.0.0'), { pin: false })).project).toEqual([]);
  });

  test('refuses a version that is none', async () => {
    await expect(plan('v1 -toolexec=x', goMod('v1.0.0'))).rejects.toThrow('which is no Go module');
  });
});
