import type { z } from 'zod';
import { type ListedTool, listTools } from '../../src/mcp/catalogue.js';
import { prompts } from '../../src/mcp/guidance.js';
import { resourceTemplates } from '../../src/mcp/resources.js';
import { hasRow, names, page, prose, table } from './markdown.js';

type Schema = z.core.JSONSchema._JSONSchema;

const HEADINGS = ['Argument', 'Type', 'Meaning'];

export function toolsPage(): string {
  const tools = listTools();
  const rows = tools.flatMap(argumentRows);
  const shared = rows.filter((row, at) => !hasRow(rows.slice(0, at), row) && hasRow(rows.slice(at + 1), row));
  const common = tools.map(resultFields).reduce((all, own) => all.filter((field) => own.includes(field)));
  return page('MCP tools', [
    'What the server lists. [MCP](../mcp.md) covers set-up, and [`schemas/tools`](../../schemas/tools) holds the whole schemas.',
    `Every result may also have ${names(common)}.`,
    ...tools.flatMap((tool, at) =>
      toolBlocks(tool, shared, describeResult(tool, tools.slice(0, at), common)),
    ),
    '## Shared arguments',
    table(HEADINGS, shared),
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

/** The arguments in `shared` are only named. */
function toolBlocks(tool: ListedTool, shared: string[][], result: string): string[] {
  const rows = argumentRows(tool);
  const own = rows.filter((row) => !hasRow(shared, row));
  const named = rows.filter((row) => hasRow(shared, row)).map(([argument]) => argument);
  const hints = Object.entries(tool.annotations).flatMap(([hint, value]) => (value === true ? hint : []));
  return [
    `## ${tool.name}`,
    prose(tool.description),
    table(HEADINGS, own),
    named.length > 0 ? `[Shared arguments](#shared-arguments): ${named.join(', ')}.` : '',
    `Result: ${result}.`,
    `Annotations: ${names(hints) || 'none'}.`,
  ];
}

function argumentRows({ inputSchema }: ListedTool): string[][] {
  return Object.entries(inputSchema.properties ?? {}).map(([argument, schema]) => [
    `\`${argument}\`${inputSchema.required?.includes(argument) ? ' (required)' : ''}`,
    typeOf(schema),
    meaningOf(schema),
  ]);
}

function resultFields({ outputSchema }: ListedTool): string[] {
  return Object.keys(outputSchema.properties ?? {});
}

/** A result that holds all of an earlier tool's names only what it adds. */
function describeResult(tool: ListedTool, earlier: ListedTool[], common: string[]): string {
  const fields = resultFields(tool);
  const base = earlier.find((other) => resultFields(other).every((field) => fields.includes(field)));
  const known = base ? resultFields(base) : common;
  const added = names(fields.filter((field) => !known.includes(field)));
  return [base && `as for \`${base.name}\``, added].filter(Boolean).join(', plus ');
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
