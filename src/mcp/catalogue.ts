import { z } from 'zod';
import { tools } from '../../tools/index.js';
import type { Annotations } from '../../tools/shared/tool.js';

type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface ListedTool {
  name: string;
  title: string;
  description: string;
  inputSchema: JsonSchema & { type: 'object' };
  outputSchema: JsonSchema & { type: 'object' };
  annotations: Annotations & { title: string };
}

let listed: ListedTool[] | undefined;

/** The tools as `tools/list` publishes them. */
export function listTools(): ListedTool[] {
  listed ??= tools.map(({ name, title, description, input, output, annotations }) => ({
    name,
    title,
    description,
    inputSchema: portableSchema(input),
    outputSchema: portableSchema(output),
    annotations: { title, ...annotations },
  }));
  return listed;
}

/**
 * JSON Schema 2020-12 in the forms that every client takes. It describes what the zod schema accepts, so
 * an output may gain fields without failing a client's check.
 */
function portableSchema(schema: z.ZodObject): JsonSchema & { type: 'object' } {
  const text = JSON.stringify(z.toJSONSchema(schema, { io: 'input' }), (key, value) => {
    if ((key === 'minimum' || key === 'maximum') && Math.abs(value) === Number.MAX_SAFE_INTEGER)
      return undefined;
    if (!Array.isArray(value?.type)) return value;
    const { type: types, ...rest } = value;
    return { ...rest, anyOf: types.map((type: string) => ({ type })) };
  });
  return JSON.parse(text);
}
