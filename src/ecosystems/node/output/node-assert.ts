const LEGEND = '+ actual - expected';

/**
 * One form for the messages of `node:assert`, whose layout changes with Node's version and with colour.
 * `properties` are the lines that hold the error's `actual:` and `expected:`.
 */
export function nodeMessage(message: string[], properties: string[]): string[] {
  const lines = message.map((line) => line.trim()).filter((line) => line !== '');
  const legendAt = lines.findIndex((line) => line.startsWith(LEGEND) || line === 'actual expected');
  if (legendAt < 0) {
    const [, actual, expected] = /^(.+) !== (.+)$/.exec(lines.at(-1) ?? '') ?? [];
    return actual && lines.length > 1
      ? [...lines.slice(0, -1), LEGEND, `+ ${actual}`, `- ${expected}`]
      : lines;
  }
  const head = [...lines.slice(0, legendAt), LEGEND];
  if (lines[legendAt] === 'actual expected') {
    // Two strings merged into one, told apart only by colour.
    const property = (key: string): string =>
      properties
        .map((line) => line.trim())
        .find((line) => line.startsWith(key))
        ?.slice(key.length)
        .replace(/,$/, '') ?? '';
    return [...head, `+ ${property('actual: ')}`, `- ${property('expected: ')}`];
  }
  const side = (sign: string): string[] =>
    lines
      .slice(legendAt + 1)
      .filter((line) => line.startsWith(sign))
      .map((line) => `${sign}${line.slice(2).trim().replace(/,$/, '')}`);
  return [...head, ...side('+ '), ...side('- ')];
}
