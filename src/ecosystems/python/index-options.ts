/** The options that give pip or uv these indexes, the main one first. */
export function indexOptions(indexes: string[]): string[] {
  return indexes.map((url, place) => `--${place > 0 ? 'extra-' : ''}index-url=${url}`);
}
