import { Command } from 'commander';

export function logsCommand(): Command {
  return new Command('logs')
    .description("Print a run's log: every step and attempt, with its output.")
    .summary("print a run's log")
    .argument('<run>', "the run's id, or the start of it")
    .action(async (prefix: string) => {
      const { findRunId, isActive, readRecord } = await import('../../runs/record.js');
      const { readLog } = await import('../../runs/log.js');
      const record = await readRecord(findRunId(prefix));
      process.stdout.write((await readLog(record.id)).text);
      if (isActive(record)) process.stderr.write(`Run ${record.id} is still going.\n`);
      if (record.status === 'lost')
        process.stderr.write(`The process of run ${record.id} died before it ended.\n`);
    });
}
