// `twin capture` without `--sandbox` or `--why`, which the build makes into one file.
import { captureCommand } from './commands/capture.js';
import { runProgram } from './program.js';

void runProgram([captureCommand]);
