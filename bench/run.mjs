// Measures twin and its baselines side by side, and exits 1 if a target is missed.
//   npm run bench [-- part ...]
import { availableParallelism, cpus, loadavg } from 'node:os';
import { bisect } from './rows/bisect.mjs';
import { capture, output } from './rows/capture.mjs';
import { change } from './rows/change.mjs';
import { growth } from './rows/growth.mjs';
import { machines } from './rows/machines.mjs';
import { redaction } from './rows/redaction.mjs';
import { scale } from './rows/scale.mjs';
import { commits, order } from './rows/searches.mjs';
import { start } from './rows/start.mjs';
import {
  coldVerifies,
  kindsOfFix,
  relatedTests,
  warmRebuilds,
  warmVerifies,
  wrongZoneFix,
} from './rows/verify.mjs';
import { why } from './rows/why.mjs';
import { compiledProjects } from './support/compiled.mjs';
import { timed } from './support/measure.mjs';
import { plainBugs, projects } from './support/projects.mjs';
import { printHeader } from './support/table.mjs';
import { settle, withWorkspace } from './support/workspace.mjs';

const { cpp, ...selfBuilding } = compiledProjects;
const verifies = [
  ...Object.entries({ ...plainBugs, ...selfBuilding }).map(([name, project]) => [
    `${name}-warm`,
    () => warmVerifies(project, { atMost: /^(?:node|python)$/.test(name) ? 0.7 : 1 }),
  ]),
  ...Object.entries(projects).flatMap(([name, project]) => [
    [`${name}-zone`, () => warmVerifies(project, { title: `${project.title}, a zone bug` })],
    [`${name}-cold`, () => coldVerifies(project)],
  ]),
];
const parts = {
  ...Object.fromEntries(verifies),
  'cpp-warm': () => warmRebuilds(cpp),
  fixes: () => kindsOfFix(plainBugs.node),
  wrong: () => wrongZoneFix(projects.node),
  related: () => relatedTests(plainBugs.node),
  ...{ change, order, commits, capture, why, start, scale, growth, bisect, machines, output, redaction },
};

const asked = process.argv.slice(2);
const isNamedBy = (part, word) => part === word || part.split('-').includes(word);
const unknown = asked.find((word) => !Object.keys(parts).some((part) => isNamedBy(part, word)));
if (unknown) {
  console.error(`There is no part "${unknown}". Choose among ${Object.keys(parts).join(', ')}.`);
  process.exit(2);
}

const costs = [];
console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}\n`);
printHeader();
await withWorkspace(async () => {
  for (const [part, measure] of Object.entries(parts)) {
    if (asked.length > 0 && !asked.some((word) => isNamedBy(part, word))) continue;
    await settle();
    const seconds = Math.round((await timed(measure)) / 1000);
    costs.push(`${part} ${seconds} s (load ${loadavg()[0].toFixed(1)})`);
  }
});
console.log(`\n${Math.round(process.uptime())} s in all: ${costs.join(', ')}.`);
