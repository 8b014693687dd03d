import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { generatedFiles } from '../../../scripts/generate/index.js';
import { listTools } from '../../../src/mcp/catalogue.js';
import { instructions } from '../../../src/mcp/guidance.js';
import { checkout } from '../../support/twin.js';

const read = (path) => readFileSync(join(checkout, path), 'utf8');

describe.each(listTools())('$name', ({ name, description, inputSchema, outputSchema, annotations }) => {
  test('has a file, a description that clients show whole, and all four annotations', () => {
    expect(read(`tools/${name.replaceAll('_', '-')}.ts`)).toContain(`name: '${name}'`);
    expect(description).toMatch(/\bUse /);
    expect(Buffer.byteLength(description)).toBeLessThan(2048);
    for (const hint of ['readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'])
      expect(annotations[hint]).toBeTypeOf('boolean');
  });

  test('takes strict, flat, described arguments', () => {
    expect(inputSchema.additionalProperties).toBe(false);
    for (const argument of Object.values(inputSchema.properties)) {
      expect(['string', 'number', 'integer', 'boolean']).toContain((argument.items ?? argument).type);
      expect(argument.description).toBeTypeOf('string');
    }
  });

  test('has portable 2020-12 schemas, and a next step in every result', () => {
    for (const schema of [inputSchema, outputSchema]) {
      expect(schema).toMatchObject({
        $schema: 'https://json-schema.org/draft/2020-12/schema',
        type: 'object',
      });
      expect(JSON.stringify(schema)).not.toMatch(/"type":\[|"\$ref"|"oneOf"|"allOf"/);
    }
    expect(outputSchema.required).toContain('next');
  });
});

test('the instructions fit in what clients show', () => {
  expect(Buffer.byteLength(instructions)).toBeLessThan(2048);
});

test('schemas/ and docs/reference/ are what `npm run generate` writes', () => {
  const files = generatedFiles();
  const stale = Object.keys(files).filter((path) => read(path) !== files[path]);
  const leftOver = readdirSync(join(checkout, 'schemas/tools')).filter(
    (name) => !files[`schemas/tools/${name}`],
  );
  expect({ stale, leftOver }, 'Run `npm run generate`.').toEqual({ stale: [], leftOver: [] });
});

test('server.json describes this package, and sends no client to a registry before it has an owner', () => {
  const { version, mcpName } = JSON.parse(read('package.json'));
  const server = JSON.parse(read('server.json'));
  expect(server).toMatchObject({ name: mcpName, version });
  expect('packages' in server).toBe(!mcpName.startsWith('invalid.'));
});

test('the tool list is under 5,000 tokens without its output schemas', () => {
  const listed = listTools().map(({ outputSchema, ...tool }) => tool);
  expect(JSON.stringify(listed).length / 4).toBeLessThan(5000);
});
