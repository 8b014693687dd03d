import { z } from 'zod';
import type { RunQueue } from '../../src/runs/queue.js';
import { usageError } from '../../src/support/errors.js';
import type { Access } from './access.js';
import type { ToolResult } from './result.js';

export interface ToolContext {
  access: Access;
  queue: RunQueue;
  /** Ends with the request. Only waiting may hang on it: never a run or a machine. */
  signal: AbortSignal;
  /** When the request arrived, by `performance.now()`. */
  startedAt: number;
  /** Tells the client what is going on, if it asked. Repeats are thinned out. */
  progress(message: string): void;
}

export interface Annotations {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
}

interface ToolFacts {
  name: string;
  title: string;
  /** Says when to use the tool. Clients cut it at 2 KB. */
  description: string;
  annotations: Annotations;
}

interface ToolDefinition<Input extends z.ZodRawShape> extends ToolFacts {
  input: Input;
  /** Without the fields that every result has. */
  output: z.ZodRawShape;
  /** Every start of the server loads the tools, so this imports heavy modules itself. */
  handle(args: z.output<z.ZodObject<Input>>, context: ToolContext): Promise<ToolResult>;
}

export interface Tool extends ToolFacts {
  input: z.ZodObject;
  output: z.ZodObject;
  call(args: unknown, context: ToolContext): Promise<ToolResult>;
}

const commonOutput = {
  next: z.string().describe('What to do next.'),
  notice: z.string().optional().describe("Marks the result's quoted text as a stranger's."),
  truncated: z.boolean().optional().describe('Long texts and lists lost their middle, to fit.'),
};

export function defineTool<Input extends z.ZodRawShape>(definition: ToolDefinition<Input>): Tool {
  const { handle, ...facts } = definition;
  const input = z.strictObject(definition.input);
  return {
    ...facts,
    input,
    output: z.object({ ...definition.output, ...commonOutput }),
    async call(args, context) {
      const parsed = input.safeParse(withoutClientsOwn(args ?? {}), { error: nameMissingArgument });
      if (parsed.success) return handle(parsed.data, context);
      const known = Object.keys(definition.input);
      const problems = parsed.error.issues.slice(0, 5).map((issue) => describeIssue(issue, known));
      throw usageError(problems.join('; '), `The arguments of ${facts.name} are: ${known.join(', ')}.`);
    },
  };
}

/** Gemini CLI adds this to every call, to order its own. */
function withoutClientsOwn(args: object): object {
  return Object.fromEntries(Object.entries(args).filter(([name]) => name !== 'wait_for_previous'));
}

function nameMissingArgument(issue: z.core.$ZodRawIssue): string | undefined {
  return issue.code === 'invalid_type' && issue.input === undefined ? 'it is required' : undefined;
}

function describeIssue(issue: z.core.$ZodIssue, known: string[]): string {
  if (issue.code !== 'unrecognized_keys') return `argument "${issue.path.join('.')}": ${issue.message}`;
  const bare = (name: string): string => name.toLowerCase().replace(/^no|[_-]|s$/g, '');
  const describeKey = (key: string): string => {
    const meant = known.find((name) => bare(name) === bare(key));
    return `unknown argument "${key.slice(0, 60)}"${meant ? ` (did you mean "${meant}"?)` : ''}`;
  };
  return issue.keys.slice(0, 5).map(describeKey).join('; ');
}
