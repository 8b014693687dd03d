import { execa } from 'execa';
import { inTurns, median } from '../support/measure.mjs';
import { projects, stage } from '../support/projects.mjs';
import { memoryOf, withServer } from '../support/server.mjs';
import { figure } from '../support/table.mjs';
import { settle } from '../support/workspace.mjs';
import { verifier } from './verify.mjs';

const VERIFIES = 100;

/** What many verdicts leave behind: in twin's whole home, run records included, and in the server. */
export async function growth() {
  const { clone, capsule } = await stage(projects.node);
  await withServer(async (client) => {
    const verify = verifier(client, clone, capsule);
    await verify();
    const before = await kilobytesIn(process.env.TWIN_HOME);
    const { memory } = await inTurns(VERIFIES, {
      times: () => verify({ attempts: 1 }),
      memory: () => memoryOf(client).now,
    });
    const grown = (await kilobytesIn(process.env.TWIN_HOME)) - before;
    const install = await kilobytesIn(`${clone.cwd}/node_modules`);
    const quarter = (nth) => median(memory.slice(((nth - 1) * VERIFIES) / 4, (nth * VERIFIES) / 4));
    figure(`${VERIFIES} verifies: disk used, as a share of one install`, (100 * grown) / install, '%', 10);
    figure(
      `${VERIFIES} verifies: server memory, last quarter over second`,
      quarter(4) / quarter(2),
      '×',
      1.1,
    );
    figure(`${VERIFIES} verifies: server's peak memory`, memoryOf(client).peak, ' MB', 250);
  });
}

async function kilobytesIn(folder) {
  await settle();
  return Number.parseInt((await execa('du', ['-sk', folder], { reject: false })).stdout, 10);
}
