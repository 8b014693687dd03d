import { randomUUID } from 'node:crypto';
import { appendFile } from 'node:fs/promises';
import { indented } from '../../report/text.js';
import { masked } from '../../report/withhold.js';
import { tokens } from './inputs.js';

/** A runner obeys `::` at the start of a line, and `##[` anywhere in one. */
export function log(text: string): void {
  for (const line of indented(masked(text, tokens()).replaceAll('##[', '## ['), '| ')) write(line);
}

/** Has the runner ignore workflow commands, whichever process prints them, until `work` ends. */
export async function withoutCommands<T>(work: () => Promise<T>): Promise<T> {
  const resume = randomUUID();
  write(`::stop-commands::${resume}`);
  try {
    return await work();
  } finally {
    write(`::${resume}::`);
  }
}

/** `message` is one line of twin's own. */
export function failJob(message: string): void {
  write(`::error title=twin::${message}`);
  process.exitCode = 1;
}

export function setOutput(name: string, word: string): Promise<void> {
  return appendTo('GITHUB_OUTPUT', `${name}=${word}\n`);
}

export function addSummary(markdown: string): Promise<void> {
  return appendTo('GITHUB_STEP_SUMMARY', markdown);
}

async function appendTo(variable: string, text: string): Promise<void> {
  const path = process.env[variable];
  if (path) await appendFile(path, text);
}

function write(line: string): void {
  process.stdout.write(`${line}\n`);
}
