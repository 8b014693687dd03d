import { readdirSync, readFileSync } from 'node:fs';

// Each fixture holds real runs of one tool on one small project; docs/failure-identity.md names the runs.
const folder = new URL('./fixtures/', import.meta.url);

export const recorded = Object.fromEntries(
  readdirSync(folder)
    .filter((file) => file.endsWith('.json'))
    .map((file) => [file.replace('.json', ''), JSON.parse(readFileSync(new URL(file, folder), 'utf8'))]),
);

export const failed = (output, more = {}) => ({ exitCode: 1, output, ...more });
export const passed = (output) => ({ exitCode: 0, output });
export const edited = (run, from, to) => ({ ...run, output: run.output.replaceAll(from, to) });
