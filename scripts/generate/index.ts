import { z } from 'zod';
import { capsuleSchema } from '../../src/capsule/schema.js';
import { bisectReportSchema } from '../../src/engine/bisect/report.js';
import { projectSettingsSchema } from '../../src/lab/project-settings.js';
import { listTools } from '../../src/mcp/catalogue.js';
import { reportSchema } from '../../src/runs/report.js';
import { commandLinePage } from './command-line-page.js';
import { reasonsPage } from './reasons-page.js';
import { toolsPage } from './tools-page.js';

/** The content of every generated file, by its path. */
export function generatedFiles(): Record<string, string> {
  return {
    'schemas/bisect-report.schema.json': schemaFile('twin bisect report', bisectReportSchema),
    'schemas/capsule.schema.json': schemaFile('twin capsule', capsuleSchema),
    'schemas/settings.schema.json': schemaFile('twin.json', projectSettingsSchema),
    'schemas/report.schema.json': schemaFile('twin replay or verify report', reportSchema),
    ...Object.fromEntries(listTools().map((tool) => [`schemas/tools/${tool.name}.json`, json(tool)])),
    'docs/reference/cli.md': commandLinePage(),
    'docs/reference/reasons.md': reasonsPage(),
    'docs/reference/mcp-tools.md': toolsPage(),
  };
}

/** The input side of a schema allows unknown fields, as twin's readers do. */
function schemaFile(title: string, schema: z.ZodType): string {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return json({ $schema, title, ...rest });
}

function json(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
