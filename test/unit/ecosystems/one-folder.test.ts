import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { expect, test } from 'vitest';
import { ecosystems } from '../../../src/ecosystems/index.js';
import { checkout } from '../../support/twin.js';

/** Tools whose names are ordinary words too. twin itself runs on Node. */
const WORDS = ['node', 'go', 'tap', 'bundle', 'mix', 'java', 'py', 'hatch', 'coverage'];
const FILES = [
  'node_modules',
  'package.json',
  'pyproject.toml',
  'go.mod',
  'Cargo.toml',
  'pom.xml',
  'CMakeLists',
];
/** An example for users, twin's own install, and an import of a language's own code. */
const HARMLESS =
  /-- npm test|\["npm", ?"test"\]|python@3\.11|ruby=3\.3|npm install -g|["'][./]+\/ecosystems\/[^"']+["']/g;
const EXCEPTIONS = {
  'where secrets are kept, also by tools that twin does not know': [
    ...['redaction/', 'backends/local/host-view.ts', 'backends/local/system-folder.ts'],
    ...['engine/why/gather.ts', 'lab/library/source.ts'],
  ],
  'the fields of the stored format': ['capsule/schema.ts'],
  "twin's own package": ['support/package.ts', 'backends/remote/kit.ts', 'backends/local/host.ts'],
};

const names = [...ecosystems.flatMap(({ programs }) => programs), ...FILES].filter(
  (name) => !WORDS.includes(name),
);
const NAMED = new RegExp(String.raw`(?<!\w)(?:${names.join('|').replace(/[.+]/g, '\\$&')})(?!\w)`, 'gi');

async function toolsIn(source) {
  const { code } = await transform(source, { loader: 'ts', minifyWhitespace: true });
  return [...new Set(code.replace(HARMLESS, '').match(NAMED))];
}

test('a name counts in code, and not in a comment', async () => {
  expect(await toolsIn("// as mvn does\nrun(['cargo'], /pytest|go\\b/);")).toEqual(['cargo', 'pytest']);
});

test("no code outside src/ecosystems names a language's tools", async () => {
  const exempt = ['ecosystems/', ...Object.values(EXCEPTIONS).flat()];
  const named = {};
  for (const folder of ['src', 'tools'])
    for (const path of readdirSync(join(checkout, folder), { recursive: true })) {
      if (!path.endsWith('.ts') || exempt.some((start) => path.startsWith(start))) continue;
      const tools = await toolsIn(readFileSync(join(checkout, folder, path), 'utf8'));
      if (tools.length > 0) named[path] = tools;
    }
  expect(named).toEqual({});
});
