import { indentOf } from '../../../output/lines.js';

export const TRACEBACK = /^ *(?:\+ Exception Group )?Traceback \(most recent call last\):$/;
const CHAINED = /^(?:During handling of the above|The above exception was the direct)/;

/** The exceptions in Python tracebacks, without the frames and their source lines. */
export function pythonExceptions(lines: string[]): string[] {
  const messages: string[] = [];
  let inFrames = false;
  for (const line of lines) {
    if (TRACEBACK.test(line) || line.startsWith('  File "')) inFrames = true;
    else if (
      inFrames &&
      (line === '' || indentOf(line) > 0) &&
      !/^ +\| \w[\w.]*(?:Error|Exception|Group)\b/.test(line)
    )
      continue;
    else if (!CHAINED.test(line)) {
      inFrames = indentOf(line) > 0 && inFrames;
      // Newer versions add guesses to the message.
      messages.push(line.replace(/\. Did you (?:mean|forget).*\?$/, ''));
    }
  }
  return messages;
}
