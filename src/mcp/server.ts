import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  type GetPromptRequest,
  GetPromptRequestSchema,
  type GetPromptResult,
  ListPromptsRequestSchema,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { twinVersion } from '../support/package.js';
import { callTool, type Host } from './call-tool.js';
import { listTools } from './catalogue.js';
import { instructions, prompts } from './guidance.js';
import { readResource, resourceTemplates } from './resources.js';

/** A capsule and a patch at their limits, escaped as JSON. */
export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

// HTTP makes a server for each request, and each would otherwise build a validator of its own.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

/** The low-level server, because the SDK's high-level one labels schemas draft-07, which clients refuse. */
export function createServer(host: Host): Server {
  const server = new Server(
    { name: 'twin', version: twinVersion },
    { capabilities: { tools: {}, resources: {}, prompts: {} }, instructions, jsonSchemaValidator },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listTools() }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => callTool(params, extra, host));
  // A run's resources are linked from its results, and not listed for every client to see.
  server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources: [] }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates }));
  server.setRequestHandler(ReadResourceRequestSchema, ({ params }) => readResource(params.uri));
  server.setRequestHandler(ListPromptsRequestSchema, () => ({
    prompts: prompts.map(({ text: _text, ...facts }) => facts),
  }));
  server.setRequestHandler(GetPromptRequestSchema, ({ params }) => getPrompt(params));
  return server;
}

function getPrompt({ name, arguments: args = {} }: GetPromptRequest['params']): GetPromptResult {
  const prompt = prompts.find((candidate) => candidate.name === name);
  if (!prompt) throw new McpError(ErrorCode.InvalidParams, `Unknown prompt: ${name.slice(0, 100)}`);
  const missing = prompt.arguments.find((argument) => argument.required && !args[argument.name]);
  if (missing) throw new McpError(ErrorCode.InvalidParams, `${name} needs the argument "${missing.name}".`);
  return {
    description: prompt.description,
    messages: [{ role: 'user', content: { type: 'text', text: prompt.text(args) } }],
  };
}
