import type { z } from 'zod';
import { type ListedTool, listTools } from '../../src/mcp/catalogue.js';
import { prompts } from '../../src/mcp/guidance.js';
import { resourceTemplates } from '../../src/mcp/resources.js';
import { page, prose, table } from './markdown.js';

type Schema = z.core.JSONSchema._JSONSchema;

export function toolsPage(): string {
  return page('MCP tools', [
    'What the server lists. [MCP](../mcp.md) covers set-up, and [`schemas/tools`](../../schemas/tools) holds the whole schemas.',
    ...listTools().flatMap(toolBlocks),
    '## Resources',
    table(
      ['URI', 'Content'],
      resourceTemplates.map(({ uriTemplate, description = '' }) => [`\`${uriTemplate}\``, description]),
    ),
    '## Prompts',
    table(
      ['Prompt', 'Arguments', 'Purpose'],
      prompts.map((prompt) => [
        `\`${prompt.name}\``,
        names(prompt.arguments.map(({ name }) => name)),
        prompt.description,
      ]),
    ),
  ]);
}

function toolBlocks({ name, description, inputSchema, outputSchema, annotations }: ListedTool): string[] {
  const rows = Object.entries(inputSchema.properties ?? {}).map(([argument, schema]) => [
    `\`${argument}\`${inputSchema.required?.includes(argument) ? ' (required)' : ''}`,
    typeOf(schema),
    meaningOf(schema),
  ]);
  const hints = Object.entries(annotations).flatMap(([hint, value]) => (value === true ? hint : []));
  return [
    `## ${name}`,
    prose(description),
    table(['Argument', 'Type', 'Meaning'], rows),
    `Result: ${names(Object.keys(outputSchema.properties ?? {}))}.`,
    `Annotations that are true: ${names(hints) || 'none'}.`,
  ];
}

function typeOf(schema: Schema): string {
  if (typeof schema === 'boolean') return 'any';
  const [item] = [schema.items ?? []].flat();
  return item ? `${typeOf(item)}[]` : String(schema.type);
}

function meaningOf(schema: Schema): string {
  if (typeof schema === 'boolean') return '';
  return (
    prose(schema.description ?? '') + (schema.default === undefined ? '' : ` Default \`${schema.default}\`.`)
  );
}

function names(list: string[]): string {
  return list.map((name) => `\`${name}\``).join(', ');
}
